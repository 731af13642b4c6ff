-- Keys are bytes, so that any text fits and their order is the same under every locale.

CREATE TABLE thinkd_sessions (
    key bytea PRIMARY KEY,
    folded bytea NOT NULL, -- the key in lower case, for searches
    version bigint NOT NULL,
    record bytea NOT NULL,
    updated_at bigint,
    holder text
);
CREATE INDEX ON thinkd_sessions ((-updated_at), key) WHERE updated_at IS NOT NULL;
CREATE INDEX ON thinkd_sessions (holder) WHERE holder IS NOT NULL;

-- The number of listed sessions is the sum of these rows, so that writers rarely meet on one.
CREATE TABLE thinkd_listed (shard integer PRIMARY KEY, sessions bigint NOT NULL);

CREATE TABLE thinkd_items (
    session bytea,
    list smallint,
    index bigint,
    item bytea NOT NULL,
    PRIMARY KEY (session, list, index)
);

CREATE TABLE thinkd_values (key bytea PRIMARY KEY, value bytea NOT NULL);

CREATE TABLE thinkd_seen (id bytea PRIMARY KEY, number bigint GENERATED ALWAYS AS IDENTITY UNIQUE);

-- A replica's sessions and roles are its own for as long as it has a row here.
CREATE TABLE thinkd_replicas (
    name text PRIMARY KEY,
    beat bigint NOT NULL,
    renewed_at timestamptz NOT NULL
);

CREATE TABLE thinkd_roles (
    role text PRIMARY KEY,
    replica text NOT NULL REFERENCES thinkd_replicas ON DELETE CASCADE
);

-- False if the session has another version.
CREATE FUNCTION thinkd_change_session(
    _key bytea, _folded bytea, _version bigint, _record bytea, _updated_at bigint, _holder text,
    _remove_lists smallint[], _remove_starts bigint[], _remove_ends bigint[],
    _put_lists smallint[], _put_indexes bigint[], _put_items bytea[]
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    _old record;
    _listed integer;
BEGIN
    SELECT version, updated_at INTO _old FROM thinkd_sessions WHERE key = _key;
    IF coalesce(_old.version, 0) <> _version THEN
        RETURN false;
    END IF;
    _listed := (_record IS NOT NULL AND _updated_at IS NOT NULL)::integer
        - (_old.updated_at IS NOT NULL)::integer;
    IF _listed <> 0 THEN
        INSERT INTO thinkd_listed AS old VALUES (pg_backend_pid() % 64, _listed)
        ON CONFLICT (shard) DO UPDATE SET sessions = old.sessions + _listed;
    END IF;
    IF _record IS NULL THEN
        DELETE FROM thinkd_sessions WHERE key = _key;
        DELETE FROM thinkd_items WHERE session = _key;
        RETURN true;
    END IF;
    INSERT INTO thinkd_sessions VALUES (_key, _folded, _version + 1, _record, _updated_at, _holder)
    ON CONFLICT (key) DO UPDATE
    SET version = _version + 1, record = _record, updated_at = _updated_at, holder = _holder;
    FOR i IN 1..cardinality(_remove_lists) LOOP
        DELETE FROM thinkd_items
        WHERE session = _key AND list = _remove_lists[i]
            AND index >= _remove_starts[i] AND index < _remove_ends[i];
    END LOOP;
    IF cardinality(_put_lists) > 0 THEN
        INSERT INTO thinkd_items SELECT _key, * FROM unnest(_put_lists, _put_indexes, _put_items)
        ON CONFLICT (session, list, index) DO UPDATE SET item = excluded.item;
    END IF;
    RETURN true;
END $$;

-- False if the value is not as expected.
CREATE FUNCTION thinkd_change_value(_kind text, _key bytea, _value bytea)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    _old bytea;
BEGIN
    IF _kind IN ('expect', 'add') THEN
        SELECT value INTO _old FROM thinkd_values WHERE key = _key;
    END IF;
    IF _kind = 'expect' THEN
        RETURN _old IS NOT DISTINCT FROM _value;
    ELSIF _kind = 'add' AND encode(_old, 'escape') !~ '^[0-9]{1,20}$' THEN
        RAISE 'the value is no counter';
    ELSIF _kind = 'add' THEN
        _value := decode(least(
            encode(coalesce(_old, '0'), 'escape')::numeric + encode(_value, 'escape')::numeric,
            18446744073709551615
        )::text, 'escape');
    END IF;
    IF _value IS NULL THEN
        DELETE FROM thinkd_values WHERE key = _key;
    ELSE
        INSERT INTO thinkd_values VALUES (_key, _value)
        ON CONFLICT (key) DO UPDATE SET value = _value;
    END IF;
    RETURN true;
END $$;

-- A whole commit in one statement, so that a paused replica never holds a lock.
CREATE FUNCTION thinkd_commit(
    _key bytea, _folded bytea, _version bigint, _record bytea, _updated_at bigint, _holder text,
    _remove_lists smallint[], _remove_starts bigint[], _remove_ends bigint[],
    _put_lists smallint[], _put_indexes bigint[], _put_items bytea[],
    _kinds text[], _keys bytea[], _values bytea[], _seen bytea, _seen_ids bigint
) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    _number bigint;
BEGIN
    -- Rows that do not exist yet cannot be locked, so their names are, in one order for all.
    PERFORM pg_advisory_xact_lock(1952999022, lock) FROM (
        SELECT DISTINCT hashtext(encode(name, 'hex')) & 4095 AS lock
        FROM unnest(_keys || ARRAY[_key, _seen]) AS name WHERE name IS NOT NULL ORDER BY 1
    ) AS locks;
    IF _seen IS NOT NULL THEN
        INSERT INTO thinkd_seen VALUES (_seen) ON CONFLICT DO NOTHING RETURNING number INTO _number;
        IF NOT FOUND THEN
            RETURN 'repeat';
        END IF;
    END IF;
    IF _key IS NOT NULL AND NOT thinkd_change_session(
        _key, _folded, _version, _record, _updated_at, _holder,
        _remove_lists, _remove_starts, _remove_ends, _put_lists, _put_indexes, _put_items
    ) THEN
        RAISE SQLSTATE 'TD001';
    END IF;
    FOR i IN 1..cardinality(_kinds) LOOP
        IF NOT thinkd_change_value(_kinds[i], _keys[i], _values[i]) THEN
            RAISE SQLSTATE 'TD001';
        END IF;
    END LOOP;
    -- Conflicts leave gaps in the numbers, so the ids to keep are counted.
    IF _number % 1024 = 0 THEN
        DELETE FROM thinkd_seen WHERE number <= (
            SELECT number FROM thinkd_seen ORDER BY number DESC OFFSET _seen_ids LIMIT 1
        );
    END IF;
    RETURN 'done';
EXCEPTION WHEN SQLSTATE 'TD001' THEN
    RETURN 'conflict';
END $$;

-- Renews a replica's lease and makes `_wanted` its roles, as far as they are free. If `_judge` is
-- set, it also removes the replicas whose leases are over, and sends `_missed` to the rest.
CREATE FUNCTION thinkd_beat(
    _name text, _beat bigint, _wanted text[], _lease_seconds float8, _judge boolean, _missed text,
    OUT known boolean, OUT roles text[], OUT live text[]
) LANGUAGE plpgsql AS $$
DECLARE
    _lease interval := make_interval(secs => _lease_seconds);
BEGIN
    PERFORM pg_advisory_xact_lock(1952999022, -2);
    known := EXISTS (SELECT FROM thinkd_replicas WHERE name = _name);
    INSERT INTO thinkd_replicas AS old VALUES (_name, _beat, clock_timestamp())
    ON CONFLICT (name) DO UPDATE SET beat = _beat, renewed_at = excluded.renewed_at
    WHERE old.beat < _beat;
    IF NOT FOUND THEN
        RAISE 'a later beat came first';
    END IF;
    DELETE FROM thinkd_replicas WHERE _judge AND name <> _name AND renewed_at < now() - _lease;
    IF FOUND THEN
        PERFORM pg_notify('thinkd', _missed);
    END IF;
    DELETE FROM thinkd_roles WHERE replica = _name AND role <> ALL (_wanted);
    INSERT INTO thinkd_roles SELECT unnest(_wanted), _name ON CONFLICT DO NOTHING;
    roles := ARRAY(SELECT role FROM thinkd_roles WHERE replica = _name);
    live := ARRAY(
        SELECT name FROM thinkd_replicas WHERE renewed_at > now() - _lease / 2 ORDER BY name
    );
END $$;

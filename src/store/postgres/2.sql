-- An id is the SHA-256 of the content, in hexadecimal.
CREATE TABLE thinkd_attachments (
    session bytea,
    id text COLLATE "C",
    content bytea NOT NULL,
    PRIMARY KEY (session, id)
);
-- Media are compressed already.
ALTER TABLE thinkd_attachments ALTER content SET STORAGE EXTERNAL;

-- Unlike in format 1, `folded` also holds the names of a session, so it changes with them.
CREATE OR REPLACE FUNCTION thinkd_change_session(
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
    SET folded = _folded, version = _version + 1, record = _record, updated_at = _updated_at,
        holder = _holder;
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

//! The store's reads. Each is one statement, so it sees a consistent snapshot.

use std::ops::Range;
use std::time::Duration;

use tokio_postgres::Row;

use super::connection::{QUERY_TIMEOUT, single_row};
use super::pool::ConnectionPool;
use crate::store::cursor::PageCursor;
use crate::store::limits::{LOG_PART_BYTES, NUMBER_LIMIT};
use crate::store::{
    List, MAX_PAGE, Record, SessionChange, SessionPage, SessionPart, SessionQuery, StoreError, fold,
};

/// A part of a session may have several megabytes.
const SESSION_PART_TIMEOUT: Duration = Duration::from_secs(120);

type ReadResult<T> = Result<T, StoreError>;

impl ConnectionPool {
    pub(super) async fn load(&self, session: &str) -> ReadResult<Option<Record>> {
        let sql = "SELECT version, record FROM thinkd_sessions WHERE key = $1";
        self.query(QUERY_TIMEOUT, sql, &[&session.as_bytes()])
            .await?
            .first()
            .map(record)
            .transpose()
    }

    pub(super) async fn items(
        &self,
        key: &str,
        list: List,
        range: Range<u64>,
    ) -> ReadResult<Vec<Vec<u8>>> {
        let sql = "SELECT item FROM thinkd_items
            WHERE session = $1 AND list = $2 AND index >= $3 AND index < $4 ORDER BY index";
        let (list, start, end) = (list as i16, signed(range.start), signed(range.end));
        let rows = self.query(QUERY_TIMEOUT, sql, &[&key.as_bytes(), &list, &start, &end]).await?;
        rows.iter().map(|row| Ok(row.try_get("item")?)).collect()
    }

    pub(super) async fn seen(&self, id: &str) -> ReadResult<bool> {
        let sql = "SELECT FROM thinkd_seen WHERE id = $1";
        Ok(!self.query(QUERY_TIMEOUT, sql, &[&id.as_bytes()]).await?.is_empty())
    }

    pub(super) async fn list(&self, query: &SessionQuery) -> ReadResult<SessionPage> {
        let sql = "SELECT total, page.*
            FROM (SELECT coalesce(sum(sessions), 0)::bigint AS total FROM thinkd_listed) AS listed
            LEFT JOIN (
                SELECT key, version, record, updated_at FROM thinkd_sessions
                WHERE updated_at IS NOT NULL AND (-updated_at, key) > ($1, $2)
                    AND position($3 IN folded) > 0
                ORDER BY -updated_at, key LIMIT $4
            ) AS page ON true
            ORDER BY -updated_at, key";
        let (after, search) = (query.after()?, fold(&query.search));
        let (time, size) = (-signed(after.updated_at), query.size() as i64);
        let rows = self
            .query(QUERY_TIMEOUT, sql, &[&time, &after.key.as_bytes(), &search.as_bytes(), &size])
            .await?;
        let mut page =
            SessionPage { total: unsigned(single_row(&rows)?, "total")?, ..SessionPage::default() };
        for row in &rows {
            let Some(updated_at) = updated_at(row)? else { break };
            page.sessions.push((key(row)?, record(row)?));
            if page.sessions.len() == query.size() {
                page.cursor = Some(PageCursor { updated_at, key: key(row)? }.to_string());
            }
        }
        Ok(page)
    }

    pub(super) async fn get(&self, key: &str) -> ReadResult<Option<Vec<u8>>> {
        let sql = "SELECT value FROM thinkd_values WHERE key = $1";
        let rows = self.query(QUERY_TIMEOUT, sql, &[&key.as_bytes()]).await?;
        Ok(rows.first().map(|row| row.try_get("value")).transpose()?)
    }

    pub(super) async fn scan(&self, prefix: &str) -> ReadResult<Vec<(String, Vec<u8>)>> {
        let sql = "SELECT * FROM thinkd_values WHERE key >= $1 AND key < $2 ORDER BY key";
        // UTF-8 has no byte 0xff.
        let end = [prefix.as_bytes(), &[0xff]].concat();
        self.query(QUERY_TIMEOUT, sql, &[&prefix.as_bytes(), &end])
            .await?
            .iter()
            .map(value)
            .collect()
    }

    pub(super) async fn session_after(
        &self,
        after: &str,
        log_from: u64,
    ) -> ReadResult<Option<SessionPart>> {
        let sql =
            "WITH next AS (SELECT * FROM thinkd_sessions WHERE key > $1 ORDER BY key LIMIT 1),
            log AS (
                SELECT list, index, item, row_number() OVER earlier AS number,
                    sum(octet_length(item)) OVER earlier - octet_length(item) AS bytes_before
                FROM (
                    SELECT * FROM thinkd_items
                    WHERE session = (SELECT key FROM next) AND list = 0 AND index >= $2
                    ORDER BY index LIMIT $3::bigint + 1
                ) AS entries WINDOW earlier AS (ORDER BY index)
            ),
            part AS (
                SELECT list, index, item FROM log
                WHERE number <= 2 OR number <= $3::bigint AND bytes_before < $4::bigint
                UNION ALL SELECT list, index, item FROM thinkd_items
                WHERE session = (SELECT key FROM next) AND list > 0
            )
            SELECT key, record, updated_at, holder, whole.* FROM next, (
                SELECT coalesce(array_agg(list ORDER BY list, index), '{}') AS lists,
                    coalesce(array_agg(index ORDER BY list, index), '{}') AS indexes,
                    coalesce(array_agg(item ORDER BY list, index), '{}') AS items,
                    count(*) FILTER (WHERE list = 0) = (SELECT count(*) FROM log) AS is_last
                FROM part
            ) AS whole";
        let (from, entries, bytes) = (signed(log_from), MAX_PAGE as i64, LOG_PART_BYTES as i64);
        let rows = self
            .query(SESSION_PART_TIMEOUT, sql, &[&after.as_bytes(), &from, &entries, &bytes])
            .await?;
        let part = |row| {
            Ok(SessionPart {
                session: session_snapshot(row)?,
                is_last: Row::try_get(row, "is_last")?,
            })
        };
        rows.first().map(part).transpose()
    }

    pub(super) async fn value_after(&self, after: &str) -> ReadResult<Option<(String, Vec<u8>)>> {
        let sql = "SELECT * FROM thinkd_values WHERE key > $1 ORDER BY key LIMIT 1";
        self.query(QUERY_TIMEOUT, sql, &[&after.as_bytes()]).await?.first().map(value).transpose()
    }

    pub(super) async fn seen_after(&self, after: u64) -> ReadResult<Vec<(u64, String)>> {
        let sql = "SELECT number, id AS key FROM thinkd_seen
            WHERE number > $1 ORDER BY number LIMIT $2";
        let rows = self.query(QUERY_TIMEOUT, sql, &[&signed(after), &(MAX_PAGE as i64)]).await?;
        rows.iter().map(|row| Ok((unsigned(row, "number")?, key(row)?))).collect()
    }
}

/// Converts a number to a `bigint`. Clamping is safe, because nothing is stored at or above the
/// limit.
pub(super) fn signed(number: u64) -> i64 {
    number.min(NUMBER_LIMIT).cast_signed()
}

pub(super) fn key(row: &Row) -> ReadResult<String> {
    String::from_utf8(row.try_get("key")?).map_err(|_| malformed())
}

fn unsigned(row: &Row, column: &str) -> ReadResult<u64> {
    Ok(row.try_get::<_, i64>(column)?.cast_unsigned())
}

fn updated_at(row: &Row) -> ReadResult<Option<u64>> {
    Ok(row.try_get::<_, Option<i64>>("updated_at")?.map(i64::cast_unsigned))
}

fn record(row: &Row) -> ReadResult<Record> {
    Ok(Record { version: unsigned(row, "version")?, bytes: row.try_get("record")? })
}

fn value(row: &Row) -> ReadResult<(String, Vec<u8>)> {
    Ok((key(row)?, row.try_get("value")?))
}

fn session_snapshot(row: &Row) -> ReadResult<SessionChange> {
    let lists: Vec<i16> = row.try_get("lists")?;
    let indexes: Vec<i64> = row.try_get("indexes")?;
    let items: Vec<Vec<u8>> = row.try_get("items")?;
    let put = lists.into_iter().zip(indexes).zip(items).map(|((list, index), item)| {
        let list = List::ALL.get(list as usize).ok_or_else(malformed)?;
        Ok((*list, index.cast_unsigned(), item))
    });
    Ok(SessionChange {
        key: key(row)?,
        record: row.try_get("record")?,
        put: put.collect::<ReadResult<_>>()?,
        updated_at: updated_at(row)?,
        holder: row.try_get("holder")?,
        ..SessionChange::default()
    })
}

fn malformed() -> StoreError {
    StoreError::Corrupt("the database has a row that thinkd did not write".into())
}

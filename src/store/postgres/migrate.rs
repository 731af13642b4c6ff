//! Migrates the tables to the current format.

use super::connection::{Connector, QUERY_TIMEOUT, with_timeout};
use crate::store::StoreError;

/// The migration to each format, starting at 1. A released migration must never change.
const MIGRATIONS: [&str; 2] = [include_str!("1.sql"), include_str!("2.sql")];

/// The advisory lock makes replicas that start together migrate one at a time.
const BEGIN: &str = "
    BEGIN;
    SELECT pg_advisory_xact_lock(1952999022, -1);
    CREATE TABLE IF NOT EXISTS thinkd_formats (format integer PRIMARY KEY)";

pub(super) async fn run(connector: &Connector) -> Result<(), StoreError> {
    let client = with_timeout(QUERY_TIMEOUT, connector.connect(|_| ())).await?;
    with_timeout(3 * QUERY_TIMEOUT, async {
        client.batch_execute(BEGIN).await?;
        let latest = client.query_one("SELECT coalesce(max(format), 0) FROM thinkd_formats", &[]);
        let found: i32 = latest.await?.try_get(0)?;
        if found as usize > MIGRATIONS.len() {
            return Err(StoreError::Invalid(format!(
                "the database has format {found}, from a newer thinkd; this one reads format {}",
                MIGRATIONS.len()
            )));
        }
        for (format, migration) in (1_i32..).zip(MIGRATIONS).skip(found as usize) {
            client.batch_execute(migration).await?;
            client.execute("INSERT INTO thinkd_formats VALUES ($1)", &[&format]).await?;
        }
        Ok(client.batch_execute("COMMIT").await?)
    })
    .await
}

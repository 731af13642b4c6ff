//! Brings the tables up to this version's format.

use super::connection::{DEADLINE, Server, within};
use crate::store::StoreError;

/// The step to each format, from 1. A step that was released never changes.
const STEPS: [&str; 1] = [include_str!("1.sql")];

/// Replicas that start together take turns.
const BEGIN: &str = "
    BEGIN;
    SELECT pg_advisory_xact_lock(1952999022, -1);
    CREATE TABLE IF NOT EXISTS thinkd_formats (format integer PRIMARY KEY)";

pub(super) async fn run(server: &Server) -> Result<(), StoreError> {
    let connection = within(DEADLINE, server.connect(|_| ())).await?;
    let client = &connection.client;
    within(3 * DEADLINE, async {
        client.batch_execute(BEGIN).await?;
        let latest = client.query_one("SELECT coalesce(max(format), 0) FROM thinkd_formats", &[]);
        let found: i32 = latest.await?.try_get(0)?;
        if found as usize > STEPS.len() {
            return Err(StoreError::Invalid(format!(
                "the database has format {found}, from a newer thinkd; this one reads format {}",
                STEPS.len()
            )));
        }
        for (format, step) in (1_i32..).zip(STEPS).skip(found as usize) {
            client.batch_execute(step).await?;
            client.execute("INSERT INTO thinkd_formats VALUES ($1)", &[&format]).await?;
        }
        Ok(client.batch_execute("COMMIT").await?)
    })
    .await
}

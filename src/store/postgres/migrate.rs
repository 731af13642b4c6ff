//! Migrates the tables to the current format, in one transaction. If that is interrupted, the
//! database stays as it was.

use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use tokio_postgres::Client;

use super::connection::{Connector, QUERY_TIMEOUT, with_timeout};
use crate::conversation::{AttachmentId, extract_inline_images};
use crate::store::StoreError;

/// The migration to each format, starting at 1. A released migration must never change.
const MIGRATIONS: [&str; 2] = [include_str!("1.sql"), include_str!("2.sql")];

/// The advisory lock makes replicas that start together migrate one at a time.
const BEGIN: &str = "
    BEGIN;
    SELECT pg_advisory_xact_lock(1952999022, -1);
    CREATE TABLE IF NOT EXISTS thinkd_formats (format integer PRIMARY KEY)";

/// The search for the next entry with images may read most of a large table.
const ENTRY_TIMEOUT: Duration = Duration::from_secs(600);

pub(super) async fn run(connector: &Connector) -> Result<(), StoreError> {
    let client = with_timeout(QUERY_TIMEOUT, connector.connect(|_| ())).await?;
    let found = with_timeout(3 * QUERY_TIMEOUT, migrate_tables(&client)).await?;
    if found == 1 {
        tracing::info!("migrating the store to format {}", MIGRATIONS.len());
        move_inline_images(&client).await?;
    }
    with_timeout(3 * QUERY_TIMEOUT, async { Ok(client.batch_execute("COMMIT").await?) }).await
}

/// Begins the transaction, and returns the format that the database had.
async fn migrate_tables(client: &Client) -> Result<usize, StoreError> {
    client.batch_execute(BEGIN).await?;
    let latest = client.query_one("SELECT coalesce(max(format), 0) FROM thinkd_formats", &[]);
    let found = latest.await?.try_get::<_, i32>(0)? as usize;
    if found > MIGRATIONS.len() {
        return Err(StoreError::Invalid(format!(
            "the database has format {found}, from a newer thinkd; this one reads format {}",
            MIGRATIONS.len()
        )));
    }
    if (1..MIGRATIONS.len()).contains(&found) {
        // A replica that was killed keeps its lease for five seconds.
        let retries = ConstantBuilder::new().with_delay(Duration::from_secs(1)).with_max_times(6);
        (|| check_no_replicas(client)).retry(retries).await?;
    }
    for (format, migration) in (1_i32..).zip(MIGRATIONS).skip(found) {
        client.batch_execute(migration).await?;
        client.execute("INSERT INTO thinkd_formats VALUES ($1)", &[&format]).await?;
    }
    Ok(found)
}

/// A running replica of an earlier release would go on writing its own format.
async fn check_no_replicas(client: &Client) -> Result<(), StoreError> {
    let sql = "SELECT FROM thinkd_replicas WHERE renewed_at > clock_timestamp() - interval '5 s'";
    match client.query(sql, &[]).await?.is_empty() {
        true => Ok(()),
        false => Err(StoreError::Unavailable(
            "an earlier release of thinkd is using the database; stop all its replicas first"
                .into(),
        )),
    }
}

/// Moves the images of format 1 from the log entries to the table of attachments.
async fn move_inline_images(client: &Client) -> Result<(), StoreError> {
    let declare = r#"SET LOCAL idle_in_transaction_session_timeout = '60s';
        DECLARE entries CURSOR FOR SELECT session, index, item FROM thinkd_items
        WHERE list = 0 AND position('"base64"'::bytea IN item) > 0"#;
    with_timeout(QUERY_TIMEOUT, async { Ok(client.batch_execute(declare).await?) }).await?;
    while with_timeout(ENTRY_TIMEOUT, convert_next_entry(client)).await? {}
    Ok(())
}

/// Returns `false` after the last entry.
async fn convert_next_entry(client: &Client) -> Result<bool, StoreError> {
    let Some(row) = client.query_opt("FETCH entries", &[]).await? else { return Ok(false) };
    let (session, index): (&[u8], i64) = (row.try_get("session")?, row.try_get("index")?);
    let Some(converted) = extract_inline_images(row.try_get("item")?) else { return Ok(true) };
    for content in &converted.attachments {
        let sql = "INSERT INTO thinkd_attachments VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        let id = AttachmentId::of(content).to_string();
        client.execute(sql, &[&session, &id, &&content[..]]).await?;
    }
    let sql = "UPDATE thinkd_items SET item = $3 WHERE session = $1 AND list = 0 AND index = $2";
    client.execute(sql, &[&session, &index, &converted.entry]).await?;
    Ok(true)
}

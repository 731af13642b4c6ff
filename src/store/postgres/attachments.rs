//! Attachments as rows of `thinkd_attachments`.

use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;

use super::ReplicaState;
use crate::conversation::AttachmentId;
use crate::store::attachments::verified;
use crate::store::{AttachmentStore, StoreError};

/// A statement may move or delete many megabytes.
const TIMEOUT: Duration = Duration::from_secs(60);

#[async_trait]
impl AttachmentStore for ReplicaState {
    async fn put(&self, session: &str, content: Bytes) -> Result<AttachmentId, StoreError> {
        // The update repairs a damaged row.
        let sql = "INSERT INTO thinkd_attachments AS old VALUES ($1, $2, $3)
            ON CONFLICT (session, id) DO UPDATE SET content = $3 WHERE old.content <> $3";
        let id = AttachmentId::of(&content);
        self.pool
            .query(TIMEOUT, sql, &[&session.as_bytes(), &id.to_string(), &&content[..]])
            .await?;
        Ok(id)
    }

    async fn get(&self, session: &str, id: AttachmentId) -> Result<Option<Bytes>, StoreError> {
        let sql = "SELECT content FROM thinkd_attachments WHERE session = $1 AND id = $2";
        let rows = self.pool.query(TIMEOUT, sql, &[&session.as_bytes(), &id.to_string()]).await?;
        let Some(row) = rows.first() else { return Ok(None) };
        verified(session, id, row.try_get::<_, Vec<u8>>("content")?.into()).map(Some)
    }

    async fn list(&self, session: &str) -> Result<Vec<AttachmentId>, StoreError> {
        let sql = "SELECT id FROM thinkd_attachments WHERE session = $1 ORDER BY id";
        let rows = self.pool.query(TIMEOUT, sql, &[&session.as_bytes()]).await?;
        let malformed = |_| StoreError::Corrupt(format!("an attachment of {session} has no id"));
        rows.iter().map(|row| row.try_get::<_, &str>("id")?.parse().map_err(malformed)).collect()
    }

    async fn retain(&self, session: &str, keep: &[AttachmentId]) -> Result<(), StoreError> {
        let sql = "DELETE FROM thinkd_attachments WHERE session = $1 AND id <> ALL ($2)";
        let keep: Vec<_> = keep.iter().map(AttachmentId::to_string).collect();
        self.pool.query(TIMEOUT, sql, &[&session.as_bytes(), &keep]).await.map(drop)
    }
}

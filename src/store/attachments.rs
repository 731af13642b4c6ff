//! Attachments: the bytes of photos and other media, which a session's entries refer to by id.

use async_trait::async_trait;
use bytes::Bytes;

use super::StoreError;
use crate::conversation::AttachmentId;

/// The part of a [`Store`](super::Store) that holds attachments.
///
/// Each session has its own copy of an attachment, so erasing one conversation never affects
/// another. No commit changes an attachment, not even one that removes its session.
#[async_trait]
pub trait AttachmentStore: Send + Sync {
    /// Stores `content` and returns once it is durable. Storing it again takes no more room. The
    /// session need not exist yet.
    async fn put(&self, session: &str, content: Bytes) -> Result<AttachmentId, StoreError>;

    /// Reads an attachment. Fails with [`StoreError::Corrupt`] if its content does not match `id`.
    async fn get(&self, session: &str, id: AttachmentId) -> Result<Option<Bytes>, StoreError>;

    /// The ids of a session's attachments, in ascending order.
    async fn list(&self, session: &str) -> Result<Vec<AttachmentId>, StoreError>;

    /// Durably removes every attachment of `session` that is not in `keep`, and anything that an
    /// interrupted [`put`](Self::put) left. No put for the session may run
    /// meanwhile.
    async fn retain(&self, session: &str, keep: &[AttachmentId]) -> Result<(), StoreError>;
}

/// Returns `content` if it is what was stored under `id`.
pub(super) fn verified(
    session: &str,
    id: AttachmentId,
    content: Bytes,
) -> Result<Bytes, StoreError> {
    if AttachmentId::of(&content) == id {
        Ok(content)
    } else {
        Err(StoreError::Corrupt(format!("the attachment {id} of {session} is damaged")))
    }
}

//! Makes one attempt to send the file of an outbox entry.

use thinkd_channel::{Channel, OutgoingFile, SendError};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{
    conversation::StoredFile,
    session::{OutboxEntry, SessionKey},
    store::{Store, StoreError},
};

const LARGE_FILE_BYTES: u64 = 2 << 20;

/// Bounds the memory that large files take. Smaller ones do not wait for them.
static LARGE_FILES: Semaphore = Semaphore::const_new(4);

/// Waits until the file of `entry` may be read into memory.
pub(super) async fn permit(entry: &OutboxEntry) -> Option<SemaphorePermit<'static>> {
    entry.file.as_ref().filter(|file| file.size > LARGE_FILE_BYTES)?;
    LARGE_FILES.acquire().await.ok()
}

pub(super) async fn send(
    channel: &dyn Channel,
    store: &dyn Store,
    session: &SessionKey,
    entry: &mut OutboxEntry,
    StoredFile { name, mime, id, .. }: StoredFile,
) -> Result<(), SendError> {
    let content = match store.attachments().get(session.as_str(), id).await {
        Ok(Some(content)) => content,
        Ok(None) | Err(StoreError::Corrupt(_)) => {
            return Err(SendError::Rejected("the stored copy is missing or damaged".into()));
        }
        Err(error) => return Err(SendError::Transient(error.to_string())),
    };
    if let Some(preview) = entry.replaces.take() {
        let _ = channel.delete(&entry.to, &preview).await;
    }
    let file = OutgoingFile { name, mime, content };
    match channel.send_file(&entry.to, &entry.message, &file).await {
        // A bot that may not send files to a chat may still write there, and say so.
        Err(SendError::Unreachable(reason)) => Err(SendError::Rejected(reason)),
        result => result,
    }
}

//! Removes the attachments that a session no longer refers to.
//!
//! Only the worker that runs a session's turns does this, so no turn adds an attachment meanwhile.
//! The request is part of the session's record, so a crash only delays it until the next start.

use crate::{
    conversation::{AttachmentId, Entry},
    engine::session::{ActiveSessions, SessionHandle},
    session::{OutboxEntry, QueuedTurn, Session},
    store::{List, Store, StoreError, table::decode},
};

/// How many entries are in memory at once.
const PAGE: u64 = 100;

pub(super) async fn run(
    sessions: &ActiveSessions,
    session: &SessionHandle,
) -> Result<(), StoreError> {
    let _locked = session.attachment_lock.lock().await;
    session.reload().await?;
    let (store, key, record) = (sessions.store(), session.key.as_str(), session.current());
    if let Some(keep) = referenced(store, key, &record).await? {
        if !session.may_send() {
            return Err(StoreError::Unavailable("this replica has lost its lease".into()));
        }
        // Files that cannot be removed must not stop the conversation.
        if let Err(error) = store.attachments().retain(key, &keep).await {
            store.health()?;
            tracing::error!(session = key, "unused attachments were not removed: {error}");
        }
    }
    let done = session.update(None, |update| {
        if update.session.pending_cleanups == record.pending_cleanups {
            update.session.pending_cleanups = 0;
        }
    });
    done.await.map(drop)
}

/// Returns `None` if an entry cannot be read, since it may refer to any attachment.
async fn referenced(
    store: &dyn Store,
    key: &str,
    record: &Session,
) -> Result<Option<Vec<AttachmentId>>, StoreError> {
    let mut ids = Vec::new();
    if store.attachments().list(key).await.is_ok_and(|stored| stored.is_empty()) {
        return Ok(Some(ids));
    }
    if record.unreadable_record.is_some() {
        return Ok(None);
    }
    // Format 1 kept an unanswered question at the end of the log.
    let log =
        (0..=record.log.end).step_by(PAGE as usize).map(|start| (List::Log, start..start + PAGE));
    for (list, range) in log.chain([(List::Unanswered, 0..u64::MAX)]) {
        for item in store.items(key, list, range).await? {
            let Ok(entry) = decode::<Entry>(&item, key) else { return Ok(None) };
            ids.extend(entry.attachment_ids());
        }
    }
    for item in store.items(key, List::Queue, record.queue.clone()).await? {
        let Ok(turn) = decode::<QueuedTurn>(&item, key) else { return Ok(None) };
        ids.extend(turn.uploads().map(|file| file.id));
    }
    for item in store.items(key, List::Outbox, 0..record.outbox.total_added()).await? {
        let Ok(entry) = decode::<OutboxEntry>(&item, key) else { return Ok(None) };
        ids.extend(entry.file.map(|file| file.id));
    }
    ids.extend(record.deferred.iter().filter_map(|it| it.message.file()).map(|file| file.id));
    ids.extend(record.running.sent_files.iter().map(|file| file.id));
    Ok(Some(ids))
}

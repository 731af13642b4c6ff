//! The default backend: a sled database in a folder, which only one process can have open.
//!
//! One thread writes commits in batches. Reads run on the calling thread, unless they may take
//! long.

mod batch;
mod chunks;
mod error;
mod folder;
mod journal;
mod layout;
mod reader;
mod shared;
mod writer;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use async_trait::async_trait;
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use self::folder::StoreFolder;
use self::shared::SharedDb;
use self::writer::{CommitWriter, WriterCommand};
use super::attachments::AttachmentFiles;
use super::{
    AttachmentStore, Commit, CommitOutcome, Leadership, List, Record, SessionChange, SessionPage,
    SessionQuery, Store, StoreError, StoreEvent,
};

/// Once this many commits are queued for the writer, further callers wait.
const MAX_QUEUED_COMMITS: usize = 4096;

/// A longer range of items is read on the blocking thread pool.
const MAX_INLINE_ITEMS: u64 = 256;

/// A store in a folder, on sled.
pub struct SledStore {
    shared: Arc<SharedDb>,
    attachments: AttachmentFiles,
    commands: mpsc::Sender<WriterCommand>,
    events: Mutex<mpsc::UnboundedReceiver<StoreEvent>>,
    /// This must be declared after `commands`, because the thread ends when that is dropped.
    _writer: JoinOnDrop,
}

impl SledStore {
    /// Opens the store in `folder`, creating it if necessary.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        let attachments = AttachmentFiles::in_store(folder);
        let (folder, db, journal) = StoreFolder::open(folder)?;
        let (event_sender, events) = mpsc::unbounded_channel();
        for abandoned in reader::unfinished(&db).map_err(|error| folder.store_error(&error))? {
            let _ = event_sender.send(abandoned);
        }
        let shared = Arc::new(SharedDb::new(folder, db));
        let (commands, queue) = mpsc::channel(MAX_QUEUED_COMMITS);
        let writer = CommitWriter::new(shared.clone(), journal, event_sender);
        let thread = std::thread::Builder::new().name("store".into()).spawn(|| writer.run(queue));
        let thread = thread.map_err(|error| shared.folder.store_error(&error.into()))?;
        Ok(Self {
            shared,
            attachments,
            commands,
            events: Mutex::new(events),
            _writer: JoinOnDrop(Some(thread)),
        })
    }
}

#[async_trait]
impl Store for SledStore {
    async fn load(&self, session: &str) -> Result<Option<Record>, StoreError> {
        let key = layout::session(session);
        self.shared.read(|tree| reader::record(tree, &key))
    }

    async fn items(
        &self,
        session: &str,
        list: List,
        range: Range<u64>,
    ) -> Result<Vec<Vec<u8>>, StoreError> {
        if range.is_empty() {
            return Ok(Vec::new());
        }
        let short = range.end - range.start <= MAX_INLINE_ITEMS;
        let keys = layout::items(session, list, range);
        let read = move |tree: &sled::Tree| chunks::range(tree, keys).map(|e| Ok(e?.1)).collect();
        if short { self.shared.read(read) } else { self.shared.read_blocking(read).await }
    }

    async fn commit(&self, commit: Commit) -> Result<CommitOutcome, StoreError> {
        commit.check()?;
        let (reply, outcome) = oneshot::channel();
        let _ = self.commands.send(WriterCommand::Commit(Box::new(commit), reply)).await;
        outcome.await.unwrap_or_else(|_| Err(StoreError::closed()))
    }

    async fn seen(&self, id: &str) -> Result<bool, StoreError> {
        let key = layout::seen(id);
        self.shared.read(|tree| tree.contains_key(&key))
    }

    async fn list(&self, query: &SessionQuery) -> Result<SessionPage, StoreError> {
        let mut builder = reader::PageBuilder::new(query)?;
        while !builder.is_complete() {
            builder = self.shared.read_blocking(|tree| builder.advance(tree)).await?;
        }
        Ok(builder.into_page())
    }

    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let key = layout::value(key);
        self.shared.read(|tree| chunks::get(tree, &key))
    }

    async fn scan(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        let keys = layout::with_prefix(layout::value(prefix));
        self.shared.read_blocking(|tree| reader::entries_by_name(tree, keys).collect()).await
    }

    fn attachments(&self) -> &dyn AttachmentStore {
        &self.attachments
    }

    fn replica(&self) -> &str {
        &self.shared.replica
    }

    fn next_holder(&self) -> String {
        self.shared.replica.clone()
    }

    async fn next_event(&self) -> StoreEvent {
        match self.events.lock().await.recv().await {
            Some(event) => event,
            None => std::future::pending().await,
        }
    }

    async fn lead(&self, _role: &str) -> Leadership {
        Leadership::until(CancellationToken::new())
    }

    fn holds_lease(&self) -> bool {
        true
    }

    fn health(&self) -> Result<(), StoreError> {
        self.shared.health()?;
        self.shared.folder.check_free_space(0)
    }

    async fn close(&self) {
        let (reply, closed) = oneshot::channel();
        let _ = self.commands.send(WriterCommand::Close(reply)).await;
        let _ = closed.await;
    }

    async fn session_after(&self, after: &str) -> Result<Option<SessionChange>, StoreError> {
        let keys = layout::after(layout::session(after));
        self.shared.read(|tree| reader::session_snapshot(tree, keys))
    }

    async fn value_after(&self, after: &str) -> Result<Option<(String, Vec<u8>)>, StoreError> {
        let keys = layout::after(layout::value(after));
        self.shared.read(|tree| reader::entries_by_name(tree, keys).next().transpose())
    }

    async fn seen_after(&self, after: u64) -> Result<Vec<(u64, String)>, StoreError> {
        self.shared.read_blocking(move |tree| reader::seen_after(tree, after)).await
    }
}

/// Waits for the writer when the store is dropped, so that the folder can be opened again.
struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}

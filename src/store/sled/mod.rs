//! The default backend: a sled database in a folder, which only one process can have open.
//!
//! | Concern | Modules |
//! |---|---|
//! | Commits, which one thread writes in batches | `writer`, `batch`, `keeper`, `journal`, `sectors` |
//! | Reads | `shared`, `view`, `reader` |
//! | What is stored where | `folder`, `database`, `layout`, `chunks`, `attachments` |
//! | Opening only what is complete | `open`, `tree`, `trial`, `summary`, `format_1` |
//! | Erasure and disk space | `compactor`, `rebuild`, `space` |
//! | Reading a damaged store | `salvage`, `pages`, `log_reader` |

mod attachments;
mod batch;
mod chunks;
mod compactor;
mod database;
mod error;
mod folder;
mod format_1;
mod journal;
mod keeper;
mod layout;
mod log_reader;
mod open;
mod pages;
mod reader;
mod rebuild;
mod salvage;
mod search;
mod sectors;
mod shared;
mod space;
mod summary;
mod tree;
mod trial;
mod view;
mod writer;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use async_trait::async_trait;
use tokio::sync::{Mutex, Semaphore, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use self::attachments::AttachmentFiles;
use self::error::store_error;
use self::folder::StoreFolder;
use self::keeper::TreeKeeper;
use self::shared::SharedDb;
use self::tree::OpenTree;
use self::view::TreeView;
use self::writer::{CommitWriter, WriterCommand};
use super::{
    AttachmentStore, Commit, CommitOutcome, Leadership, List, Record, SessionPage, SessionPart,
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
    commands: std::sync::mpsc::Sender<WriterCommand>,
    queue_slots: Semaphore,
    events: Mutex<mpsc::UnboundedReceiver<StoreEvent>>,
    /// This must be declared after `commands`, because the thread ends when that is dropped.
    _writer: JoinOnDrop,
}

impl SledStore {
    /// Opens the store in `folder`, creating or migrating it if necessary. A damaged store is
    /// refused and left as it is.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        let opened = StoreFolder::create(folder).and_then(|locked| {
            let tree = open::open(&locked)?;
            Self::start(locked, tree, folder)
        });
        opened.map_err(|error| store_error(folder, &error))
    }

    /// Whether opening the closed store in `folder` would migrate it from an older format.
    pub fn needs_migration(folder: &Path) -> bool {
        StoreFolder::lock(folder).is_ok_and(|folder| open::needs_migration(&folder))
    }

    /// Copies the closed store in `folder`, which it does not change, to `scratch`. Fails unless
    /// every entry matches the checksums.
    pub fn verified_copy(folder: &Path, scratch: &Path) -> Result<Self, StoreError> {
        let copied = StoreFolder::lock(folder).and_then(|source| {
            let scratch = StoreFolder::create(scratch)?;
            let tree = open::verified_copy(&source, &scratch)?;
            Self::start(scratch, tree, folder)
        });
        copied.map_err(|error| store_error(folder, &error))
    }

    /// Reads what it can of the closed store in `folder`, which it does not change, into a new
    /// store in `scratch`. Also returns a sentence for each loss.
    pub fn salvage(folder: &Path, scratch: &Path) -> Result<(Self, Vec<String>), StoreError> {
        let salvaged = StoreFolder::lock(folder).and_then(|source| {
            let scratch = StoreFolder::create(scratch)?;
            let (tree, losses) = salvage::salvage(&source, &scratch)?;
            Ok((Self::start(scratch, tree, folder)?, losses))
        });
        salvaged.map_err(|error| store_error(folder, &error))
    }

    /// `original` is the store's folder with the attachments, which a copy shares.
    fn start(folder: StoreFolder, tree: OpenTree, original: &Path) -> sled::Result<Self> {
        let (event_sender, events) = mpsc::unbounded_channel();
        for abandoned in reader::unfinished(tree.database.view())? {
            let _ = event_sender.send(abandoned);
        }
        let shared = Arc::new(SharedDb::new(folder.path.clone(), tree.database.db.clone()));
        let keeper = TreeKeeper::new(shared.clone(), folder, tree);
        let writer = CommitWriter { shared: shared.clone(), events: event_sender, keeper };
        let (commands, queue) = std::sync::mpsc::channel();
        let thread =
            std::thread::Builder::new().name("store".into()).spawn(|| writer.run(queue))?;
        Ok(Self {
            shared,
            attachments: AttachmentFiles::in_store(original),
            commands,
            queue_slots: Semaphore::new(MAX_QUEUED_COMMITS),
            events: Mutex::new(events),
            _writer: JoinOnDrop(Some(thread)),
        })
    }
}

#[async_trait]
impl Store for SledStore {
    async fn load(&self, session: &str) -> Result<Option<Record>, StoreError> {
        let key = layout::session(session);
        self.shared.read(move |tree| reader::record(tree, &key)).await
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
        let read = move |tree: TreeView<'_>| chunks::range(tree, keys).map(|e| Ok(e?.1)).collect();
        if short { self.shared.read(read).await } else { self.shared.read_blocking(read).await }
    }

    async fn commit(&self, commit: Commit) -> Result<CommitOutcome, StoreError> {
        commit.check()?;
        let _slot = self.queue_slots.acquire().await;
        let (reply, outcome) = oneshot::channel();
        let _ = self.commands.send(WriterCommand::Commit(Box::new(commit), reply));
        outcome.await.unwrap_or_else(|_| Err(StoreError::closed()))
    }

    async fn seen(&self, id: &str) -> Result<bool, StoreError> {
        let key = layout::seen(id);
        self.shared.read(move |tree| Ok(tree.get(&key)?.is_some())).await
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
        self.shared.read(move |tree| chunks::get(tree, &key)).await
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
        self.shared.failure().or_else(|| self.shared.damage()).map_or(Ok(()), Err)?;
        space::check_room(&self.shared.folder, 0).map_err(|it| self.shared.store_error(&it.into()))
    }

    async fn close(&self) {
        let (reply, closed) = oneshot::channel();
        let _ = self.commands.send(WriterCommand::Close(reply));
        let _ = closed.await;
    }

    async fn compact(&self) -> Result<(), StoreError> {
        let (reply, result) = oneshot::channel();
        let _ = self.commands.send(WriterCommand::Compact(reply));
        result.await.unwrap_or_else(|_| Err(StoreError::closed()))
    }

    async fn session_after(
        &self,
        after: &str,
        log_from: u64,
    ) -> Result<Option<SessionPart>, StoreError> {
        let keys = layout::after(layout::session(after));
        self.shared.read(move |tree| reader::session_part(tree, keys, log_from)).await
    }

    async fn value_after(&self, after: &str) -> Result<Option<(String, Vec<u8>)>, StoreError> {
        let keys = layout::after(layout::value(after));
        self.shared.read(|tree| reader::entries_by_name(tree, keys).next().transpose()).await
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

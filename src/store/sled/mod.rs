//! The default backend: a folder that one process has open.
//!
//! One thread writes, a group of commits at a time. Callers read on their own threads.

mod draft;
mod folder;
mod journal;
mod layout;
mod pieces;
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

use self::folder::Folder;
use self::shared::Shared;
use self::writer::{Job, Writer};
use super::{
    Commit, CommitOutcome, Leadership, List, Record, SessionChange, SessionPage, SessionQuery,
    Store, StoreError, StoreEvent,
};

/// How many commits wait for the writer before further callers wait for a place.
const WAITING_COMMITS: usize = 4096;

/// The longest range of items that is read without leaving the caller's thread.
const SHORT_RANGE: u64 = 256;

/// A store in a folder, on sled.
pub struct SledStore {
    shared: Arc<Shared>,
    jobs: mpsc::Sender<Job>,
    hints: Mutex<mpsc::UnboundedReceiver<StoreEvent>>,
    /// Declared after `jobs`, whose drop ends the thread.
    _writer: Joined,
}

impl SledStore {
    /// Opens the store in `folder`, or makes one there.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        let (folder, db, journal) = Folder::open(folder)?;
        let (next_event, hints) = mpsc::unbounded_channel();
        for abandoned in reader::unfinished(&db).map_err(|error| folder.explain(&error))? {
            let _ = next_event.send(abandoned);
        }
        let shared = Arc::new(Shared::new(folder, db));
        let (jobs, queue) = mpsc::channel(WAITING_COMMITS);
        let writer = Writer::new(shared.clone(), journal, next_event);
        let thread = std::thread::Builder::new().name("store".into()).spawn(|| writer.run(queue));
        let thread = thread.map_err(|error| shared.folder.explain(&error.into()))?;
        Ok(Self { shared, jobs, hints: Mutex::new(hints), _writer: Joined(Some(thread)) })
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
        let short = range.end - range.start <= SHORT_RANGE;
        let keys = layout::items(session, list, range);
        let read = move |tree: &sled::Tree| pieces::range(tree, keys).map(|e| Ok(e?.1)).collect();
        if short { self.shared.read(read) } else { self.shared.read_long(read).await }
    }

    async fn commit(&self, commit: Commit) -> Result<CommitOutcome, StoreError> {
        commit.check()?;
        let (reply, outcome) = oneshot::channel();
        let _ = self.jobs.send(Job::Commit(Box::new(commit), reply)).await;
        outcome.await.unwrap_or_else(|_| Err(StoreError::closed()))
    }

    async fn seen(&self, id: &str) -> Result<bool, StoreError> {
        let key = layout::seen(id);
        self.shared.read(|tree| tree.contains_key(&key))
    }

    async fn list(&self, query: &SessionQuery) -> Result<SessionPage, StoreError> {
        let mut listing = reader::Listing::new(query)?;
        while !listing.is_complete() {
            listing = self.shared.read_long(|tree| listing.advance(tree)).await?;
        }
        Ok(listing.into_page())
    }

    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let key = layout::value(key);
        self.shared.read(|tree| pieces::get(tree, &key))
    }

    async fn scan(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        let keys = layout::under(layout::value(prefix));
        self.shared.read_long(|tree| reader::named(tree, keys).collect()).await
    }

    fn replica(&self) -> &str {
        &self.shared.replica
    }

    fn next_holder(&self) -> String {
        self.shared.replica.clone()
    }

    async fn next_event(&self) -> StoreEvent {
        match self.hints.lock().await.recv().await {
            Some(next_event) => next_event,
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
        self.shared.folder.room_for(0)
    }

    async fn close(&self) {
        let (reply, closed) = oneshot::channel();
        let _ = self.jobs.send(Job::Close(reply)).await;
        let _ = closed.await;
    }

    async fn session_after(&self, after: &str) -> Result<Option<SessionChange>, StoreError> {
        let keys = layout::after(layout::session(after));
        self.shared.read(|tree| reader::whole_session(tree, keys))
    }

    async fn value_after(&self, after: &str) -> Result<Option<(String, Vec<u8>)>, StoreError> {
        let keys = layout::after(layout::value(after));
        self.shared.read(|tree| reader::named(tree, keys).next().transpose())
    }

    async fn seen_after(&self, after: u64) -> Result<Vec<(u64, String)>, StoreError> {
        self.shared.read_long(move |tree| reader::seen_after(tree, after)).await
    }
}

/// Waits for the writer when the store is dropped, so that the folder can be opened again.
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}

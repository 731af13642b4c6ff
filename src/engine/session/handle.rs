//! A session while something uses it. An idle session has no handle and takes no memory.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::sync::watch;

use super::SessionUpdate;
use crate::{
    clock::now_ms,
    engine::stream::ReplyStream,
    session::{Destination, QueuedTurn, Session, SessionKey},
    store::{
        Commit, CommitOutcome, List, Store, StoreError, UnreadableKeys, ValueChange,
        table::{TableEvent, Tables, decode},
    },
};

/// The handles that are in use. There is at most one for each session.
pub(in crate::engine) struct ActiveSessions {
    tables: Tables,
    handles: Mutex<HashMap<SessionKey, Weak<SessionHandle>>>,
}

impl ActiveSessions {
    pub(in crate::engine) fn new(tables: Tables) -> Arc<Self> {
        Arc::new(Self { tables, handles: Mutex::default() })
    }

    pub(in crate::engine) fn store(&self) -> &dyn Store {
        &**self.tables.store()
    }

    pub(in crate::engine) fn unreadable(&self) -> &UnreadableKeys {
        self.tables.unreadable()
    }

    /// The handle of a session, which is created if none is in use.
    pub(in crate::engine) fn open(self: &Arc<Self>, key: &SessionKey) -> Arc<SessionHandle> {
        let mut handles = self.handles.lock();
        handles.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let handle = Arc::new(SessionHandle {
                key: key.clone(),
                registry: self.clone(),
                version: tokio::sync::Mutex::default(),
                current: watch::Sender::default(),
                workers: Mutex::default(),
                reply: Mutex::default(),
                attachment_lock: tokio::sync::Mutex::default(),
            });
            handles.insert(key.clone(), Arc::downgrade(&handle));
            handle
        })
    }

    pub(super) fn find(&self, key: &SessionKey) -> Option<Arc<SessionHandle>> {
        self.handles.lock().get(key).and_then(Weak::upgrade)
    }

    pub(in crate::engine) fn keys(&self) -> Vec<SessionKey> {
        self.handles.lock().keys().cloned().collect()
    }
}

/// The kinds of task that work for a session. Each session has at most one of each.
#[derive(Clone, PartialEq, Eq)]
pub(in crate::engine) enum WorkerKind {
    /// Runs the queued turns, and removes unused attachments between them.
    Turns,
    /// Sends the outbox entries for one destination.
    Delivery(Destination),
}

/// Orders the commits to one session, and caches its record.
pub(in crate::engine) struct SessionHandle {
    pub(in crate::engine) key: SessionKey,
    registry: Arc<ActiveSessions>,
    /// The version of `current`, or `None` if the record must be loaded. A commit holds the lock.
    version: tokio::sync::Mutex<Option<u64>>,
    current: watch::Sender<Arc<Session>>,
    workers: Mutex<Vec<WorkerKind>>,
    /// The reply that the running turn is writing.
    pub(in crate::engine) reply: Mutex<Weak<ReplyStream>>,
    /// Held while attachments are added or removed. Whoever is not the session's turn worker keeps
    /// it until a commit refers to what they have added, or a cleanup could remove that.
    pub(in crate::engine) attachment_lock: tokio::sync::Mutex<()>,
}

impl Drop for SessionHandle {
    fn drop(&mut self) {
        let mut handles = self.registry.handles.lock();
        if handles.get(&self.key).is_some_and(|handle| handle.strong_count() == 0) {
            handles.remove(&self.key);
        }
    }
}

impl SessionHandle {
    /// The record as it was last loaded or committed.
    pub(in crate::engine) fn current(&self) -> Arc<Session> {
        self.current.borrow().clone()
    }

    pub(in crate::engine) fn store(&self) -> &dyn Store {
        self.registry.store()
    }

    pub(in crate::engine) fn subscribe(&self) -> watch::Receiver<Arc<Session>> {
        self.current.subscribe()
    }

    pub(in crate::engine) async fn item<T: DeserializeOwned>(
        &self,
        list: List,
        index: u64,
    ) -> Result<Option<T>, StoreError> {
        let key = self.key.as_str();
        let item = self.registry.store().items(key, list, index..index + 1).await?.pop();
        let item = item.map(|bytes| decode(&bytes, key)).transpose();
        item.inspect_err(|_| self.registry.unreadable().insert(key))
    }

    /// Commits what `transition` does to the session, and returns its result. If another replica
    /// commits first, `transition` runs again. The caller starts a worker for any work that it adds.
    ///
    /// If there is something to commit and `request_id` was committed before, it changes nothing and
    /// returns `None`.
    pub(in crate::engine) async fn update<T>(
        &self,
        request_id: Option<&str>,
        transition: impl FnMut(&mut SessionUpdate) -> T,
    ) -> Result<Option<T>, StoreError> {
        self.update_with_turns(request_id, |_| 0..0, transition).await
    }

    /// [`Self::update`] for a transition that may revise the `wanted` turns of the queue. They are
    /// loaded under the same lock, so no other change to them can come in between.
    pub(in crate::engine) async fn update_with_turns<T>(
        &self,
        request_id: Option<&str>,
        wanted: impl Fn(&Session) -> Range<u64>,
        mut transition: impl FnMut(&mut SessionUpdate) -> T,
    ) -> Result<Option<T>, StoreError> {
        let store = self.registry.store();
        let mut cached_version = self.version.lock().await;
        loop {
            // The version is taken, so that the record is reloaded if this future fails or is dropped.
            let version = match cached_version.take() {
                Some(version) => version,
                None => self.load().await?,
            };
            let before = self.current();
            let mut update = SessionUpdate::new(Session::clone(&before));
            update.turns = self.turns(wanted(&before)).await?;
            let result = transition(&mut update);
            if update.changes_nothing(&before) {
                *cached_version = Some(version);
                return Ok(Some(result));
            }
            let change = update.take_change(&self.key, version, store.replica());
            let next_version = if change.record.is_some() { version + 1 } else { 0 };
            let events = TableEvent::for_changes(&update.values);
            let seen = request_id.map(String::from);
            let counters = counter_keys(&update.values);
            let commit = Commit { session: Some(change), seen, values: update.values };
            let outcome = store.commit(commit).await;
            if matches!(outcome, Err(StoreError::Invalid(_)))
                && self.registry.tables.remove_unreadable_counters(&counters).await?
            {
                continue;
            }
            match outcome? {
                CommitOutcome::Done => {
                    *cached_version = Some(next_version);
                    if update.clears_history {
                        self.registry.unreadable().remove(self.key.as_str());
                    }
                    self.current.send_replace(Arc::new(update.session));
                    self.registry.tables.publish(events);
                    return Ok(Some(result));
                }
                CommitOutcome::Repeat => return Ok(None),
                CommitOutcome::Conflict => {}
            }
        }
    }

    async fn turns(&self, range: Range<u64>) -> Result<Vec<(u64, QueuedTurn)>, StoreError> {
        if range.is_empty() {
            return Ok(Vec::new());
        }
        let key = self.key.as_str();
        let items = self.registry.store().items(key, List::Queue, range.clone()).await?;
        // The worker reports an unreadable turn when it gets to it.
        Ok(range
            .zip(items)
            .filter_map(|(index, item)| Some((index, decode(&item, key).ok()?)))
            .collect())
    }

    /// Loads the record again, since another replica may have changed it.
    pub(in crate::engine) async fn reload(&self) -> Result<(), StoreError> {
        let mut cached_version = self.version.lock().await;
        *cached_version = None;
        *cached_version = Some(self.load().await?);
        Ok(())
    }

    /// Loads the record, and returns its version. An unreadable one is replaced first.
    async fn load(&self) -> Result<u64, StoreError> {
        let (store, key) = (self.registry.store(), self.key.as_str());
        let (version, session) = loop {
            let Some(record) = store.load(key).await? else { break (0, Session::default()) };
            if let Some(session) = Session::from_record(&record.bytes) {
                break (record.version, session);
            }
            self.registry.unreadable().insert(key);
            let session = Session { updated_at: now_ms(), ..Session::in_place_of(&record.bytes) };
            let change =
                SessionUpdate::new(session).take_change(&self.key, record.version, store.replica());
            store.commit(Commit { session: Some(change), ..Commit::default() }).await?;
        };
        self.current.send_replace(Arc::new(session));
        Ok(version)
    }

    /// Whether this replica is the one that works for `session`.
    pub(in crate::engine) fn is_holder(&self, session: &Session) -> bool {
        session.holder.as_deref() == Some(self.registry.store().replica())
    }

    /// Whether this replica may call a platform for the session. It may not once others could take
    /// it for dead, or two replicas might send the same message.
    pub(in crate::engine) fn may_send(&self) -> bool {
        self.registry.store().holds_lease() && self.is_holder(&self.current.borrow())
    }

    /// Returns `true` if there is work for `kind` and no worker. The caller must then start one.
    pub(in crate::engine) fn register_worker(&self, kind: &WorkerKind) -> bool {
        let mut workers = self.workers.lock();
        let needed = !workers.contains(kind) && self.first_item(kind).is_some();
        if needed {
            workers.push(kind.clone());
        }
        needed
    }

    /// The index of the next item for the worker of `kind`. After `None`, that worker must end.
    pub(in crate::engine) fn next_item_or_unregister(&self, kind: &WorkerKind) -> Option<u64> {
        let mut workers = self.workers.lock();
        let next = self.first_item(kind);
        if next.is_none() {
            workers.retain(|worker| worker != kind);
        }
        next
    }

    fn first_item(&self, kind: &WorkerKind) -> Option<u64> {
        let session = self.current.borrow();
        let first = match kind {
            WorkerKind::Turns => (!session.queue.is_empty() || session.pending_cleanups > 0)
                .then_some(session.queue.start),
            WorkerKind::Delivery(destination) => session.outbox.first(destination),
        };
        first.filter(|_| self.is_holder(&session))
    }
}

fn counter_keys(changes: &[ValueChange]) -> Vec<String> {
    let key = |change: &ValueChange| match change {
        ValueChange::Add(key, _) => Some(key.clone()),
        _ => None,
    };
    changes.iter().filter_map(key).collect()
}

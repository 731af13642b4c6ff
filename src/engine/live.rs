//! A session while anything uses it: orders its commits, and starts the work that they leave.

use std::{
    ops::Range,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::sync::watch;

use super::{Engine, change::Change, delivery, events::Feed, lane};
use crate::{
    session::{Session, SessionKey},
    store::{Commit, CommitOutcome, List, StoreError},
};

pub(super) struct Live {
    pub(super) engine: Arc<Engine>,
    pub(super) key: SessionKey,
    /// The version of `latest`, or `None` if it must be loaded. It is held during a commit.
    version: tokio::sync::Mutex<Option<u64>>,
    latest: watch::Sender<Arc<Session>>,
    /// Whether each [`Duty`] has a task.
    staffed: Mutex<[bool; 2]>,
    /// The running turn's events.
    pub(super) feed: Mutex<Weak<Feed>>,
}

/// The two kinds of work that a session has.
#[derive(Clone, Copy)]
pub(super) enum Duty {
    Answer,
    Send,
}

/// Reads a record, an item or a value.
pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8], name: &str) -> Result<T, StoreError> {
    serde_json::from_slice(bytes).map_err(|error| {
        StoreError::Corrupt(format!(
            "what is stored for {name} cannot be read (at byte {})",
            error.column()
        ))
    })
}

impl Engine {
    pub(super) fn session(self: &Arc<Self>, key: &SessionKey) -> Arc<Live> {
        let mut all = self.live.lock();
        all.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let live = Arc::new(Live {
                engine: self.clone(),
                key: key.clone(),
                version: tokio::sync::Mutex::default(),
                latest: watch::Sender::default(),
                staffed: Mutex::default(),
                feed: Mutex::default(),
            });
            all.insert(key.clone(), Arc::downgrade(&live));
            live
        })
    }

    /// The items of one of a session's lists.
    pub(super) async fn items<T: DeserializeOwned>(
        &self,
        key: &SessionKey,
        list: List,
        range: Range<u64>,
    ) -> Result<Vec<T>, StoreError> {
        if range.is_empty() {
            return Ok(Vec::new());
        }
        let items = self.store.items(key.as_str(), list, range).await?;
        items.iter().map(|item| decode(item, key.as_str())).collect()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let mut all = self.engine.live.lock();
        if all.get(&self.key).is_some_and(|live| live.strong_count() == 0) {
            all.remove(&self.key);
        }
    }
}

impl Live {
    /// The session as it was last loaded or committed.
    pub(super) fn latest(&self) -> Arc<Session> {
        self.latest.borrow().clone()
    }

    pub(super) fn watch(&self) -> watch::Receiver<Arc<Session>> {
        self.latest.subscribe()
    }

    /// One item of one of its lists.
    pub(super) async fn item<T: DeserializeOwned>(
        &self,
        list: List,
        index: u64,
    ) -> Result<Option<T>, StoreError> {
        Ok(self.engine.items(&self.key, list, index..index + 1).await?.pop())
    }

    /// Commits what `transition` makes of the session, and gives its result; `None` if the request
    /// `seen` was committed before. If another replica commits first, `transition` runs again.
    pub(super) async fn update<T>(
        self: &Arc<Self>,
        seen: Option<&str>,
        mut transition: impl FnMut(&mut Change) -> T,
    ) -> Result<Option<T>, StoreError> {
        let store = &self.engine.store;
        let mut known = self.version.lock().await;
        loop {
            // Taken, so that the record is loaded again if this future is dropped or fails.
            let version = match known.take() {
                Some(version) => version,
                None => self.load().await?,
            };
            let before = self.latest();
            let mut change = Change::new(Session::clone(&before));
            let result = transition(&mut change);
            if change.is_nothing(&before) {
                *known = Some(version);
                return Ok(Some(result));
            }
            let holder = change.session.holder.take().unwrap_or_else(|| store.replica().into());
            change.session.holder = change.session.has_work().then_some(holder);
            let writes = change.take_writes(&self.key, version);
            let next = if writes.record.is_some() { version + 1 } else { 0 };
            let commit = Commit {
                session: Some(writes),
                seen: seen.map(String::from),
                values: change.values,
            };
            match store.commit(commit).await? {
                CommitOutcome::Done => {
                    *known = Some(next);
                    self.publish(change.session);
                    return Ok(Some(result));
                }
                CommitOutcome::Repeat => return Ok(None),
                CommitOutcome::Conflict => {}
            }
        }
    }

    /// Loads the record again, since another replica may have changed it.
    pub(super) async fn refresh(self: &Arc<Self>) -> Result<(), StoreError> {
        let mut known = self.version.lock().await;
        *known = None;
        *known = Some(self.load().await?);
        Ok(())
    }

    async fn load(self: &Arc<Self>) -> Result<u64, StoreError> {
        let (version, session) = match self.engine.store.load(self.key.as_str()).await? {
            Some(record) => (record.version, decode(&record.bytes, self.key.as_str())?),
            None => (0, Session::default()),
        };
        self.publish(session);
        Ok(version)
    }

    fn publish(self: &Arc<Self>, session: Session) {
        self.latest.send_replace(Arc::new(session));
        let mut staffed = self.staffed.lock();
        for duty in [Duty::Answer, Duty::Send] {
            if !staffed[duty as usize] && self.due(duty).is_some() {
                staffed[duty as usize] = true;
                match duty {
                    Duty::Answer => self.engine.tasks.spawn(lane::answer_queue(self.clone())),
                    Duty::Send => self.engine.tasks.spawn(delivery::send_outbox(self.clone())),
                };
            }
        }
    }

    /// Whether this replica sees to the work of `session`.
    pub(super) fn holds(&self, session: &Session) -> bool {
        session.holder.as_deref() == Some(self.engine.store.replica())
    }

    fn due(&self, duty: Duty) -> Option<u64> {
        let session = self.latest.borrow();
        let (list, over) = match duty {
            Duty::Answer => (&session.queue, &self.engine.closing),
            Duty::Send => (&session.outbox, &self.engine.closed),
        };
        (self.holds(&session) && !list.is_empty() && !over.is_cancelled()).then_some(list.start)
    }

    /// The index of the next item for the task of `duty`. After `None` that task must end.
    pub(super) fn next(&self, duty: Duty) -> Option<u64> {
        let mut staffed = self.staffed.lock();
        let next = self.due(duty);
        staffed[duty as usize] = next.is_some();
        next
    }

    /// Waits out a fault of the store, and then loads what it may have left.
    pub(super) async fn recover(self: &Arc<Self>, fault: &StoreError, failures: &mut u32) {
        tracing::error!(session = %self.key, "the store failed, and will be tried again: {fault}");
        if self.engine.pause(super::back_off((*failures).min(3))).await {
            let _ = self.refresh().await;
        }
        *failures += 1;
    }
}

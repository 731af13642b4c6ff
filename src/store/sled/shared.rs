//! Where readers meet the writer: they see whole groups of commits, and only safe ones.

use std::sync::Arc;

use parking_lot::RwLock;
use sled::{Batch, Db, Tree};
use tokio::sync::watch;

use super::folder::Folder;
use super::layout::Key;
use crate::store::StoreError;

pub(super) struct Shared {
    pub(super) folder: Folder,
    pub(super) db: Db,
    pub(super) replica: String,
    /// Held for writing while the tree changes, and for reading while it is read.
    latest: RwLock<Group>,
    /// The number of the latest group that is safe, or why no more will be.
    safe: watch::Sender<Result<u64, StoreError>>,
}

#[derive(Default)]
struct Group {
    number: u64,
    /// The keys that it changed, in order.
    keys: Vec<Key>,
}

/// What a read depends on.
pub(super) enum Scope<'a> {
    /// One key. Every change to a session's items changes the session's own key too.
    Key(&'a Key),
    All,
}

impl Shared {
    pub(super) fn new(folder: Folder, db: Db) -> Self {
        let replica = crate::store::new_replica_name();
        Self { folder, db, replica, latest: RwLock::default(), safe: watch::Sender::new(Ok(0)) }
    }

    /// Reads, and then waits until what was read is safe.
    pub(super) async fn read<T>(
        &self,
        scope: Scope<'_>,
        read: impl FnOnce(&Tree) -> sled::Result<T>,
    ) -> Result<T, StoreError> {
        let (found, group) = self.look(scope, read)?;
        self.wait_for(group).await.map(|()| found)
    }

    /// The same on a thread that may block, for one key or for all.
    pub(super) async fn read_long<T: Send + 'static>(
        self: &Arc<Self>,
        key: Option<Key>,
        read: impl FnOnce(&Tree) -> sled::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let shared = self.clone();
        let look = move || shared.look(key.as_ref().map_or(Scope::All, Scope::Key), read);
        let (found, group) =
            tokio::task::spawn_blocking(look).await.map_err(|_| StoreError::closed())??;
        self.wait_for(group).await.map(|()| found)
    }

    /// What `read` finds, and the latest group that may have written it.
    fn look<T>(
        &self,
        scope: Scope<'_>,
        read: impl FnOnce(&Tree) -> sled::Result<T>,
    ) -> Result<(T, u64), StoreError> {
        let latest = self.latest.read();
        let found = read(&self.db).map_err(|error| self.folder.explain(&error))?;
        let untouched = matches!(scope, Scope::Key(key) if latest.keys.binary_search(key).is_err());
        Ok((found, if untouched { 0 } else { latest.number }))
    }

    async fn wait_for(&self, group: u64) -> Result<(), StoreError> {
        let mut safe = self.safe.subscribe();
        let settled = safe.wait_for(|safe| !matches!(safe, Ok(number) if *number < group)).await;
        settled.map_err(|_| StoreError::closed())?.clone().map(drop)
    }

    /// Changes the tree. Readers of `keys` then wait for [`Self::settle`].
    pub(super) fn apply(&self, batch: Batch, keys: Vec<Key>) -> sled::Result<()> {
        let mut latest = self.latest.write();
        *latest = Group { number: latest.number + 1, keys };
        self.db.apply_batch(batch)
    }

    /// Declares the latest group safe, or the store unusable from now on.
    pub(super) fn settle(&self, outcome: Result<(), StoreError>) {
        let number = self.latest.read().number;
        self.safe.send_modify(|safe| *safe = outcome.map(|()| number));
    }

    pub(super) fn health(&self) -> Result<(), StoreError> {
        self.safe.borrow().clone().map(drop)
    }
}

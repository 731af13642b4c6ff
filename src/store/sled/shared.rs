//! Where readers meet the writer: they see whole groups of commits.

use std::sync::Arc;

use parking_lot::RwLock;
use sled::{Db, Tree};

use super::folder::Folder;
use super::journal::{Journal, Writes};
use crate::store::StoreError;

pub(super) struct Shared {
    pub(super) folder: Folder,
    pub(super) db: Db,
    pub(super) replica: String,
    /// Why the store is of no more use, if so. It is held for writing while the tree changes.
    state: RwLock<Result<(), StoreError>>,
}

impl Shared {
    pub(super) fn new(folder: Folder, db: Db) -> Self {
        Self { folder, db, replica: crate::store::new_replica_name(), state: RwLock::new(Ok(())) }
    }

    pub(super) fn read<T>(
        &self,
        read: impl FnOnce(&Tree) -> sled::Result<T>,
    ) -> Result<T, StoreError> {
        let state = self.state.read();
        state.clone()?;
        read(&self.db).map_err(|error| self.folder.explain(&error))
    }

    /// The same on a thread that may block.
    pub(super) async fn read_long<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(&Tree) -> sled::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let shared = self.clone();
        let read = tokio::task::spawn_blocking(move || shared.read(read));
        read.await.map_err(|_| StoreError::closed())?
    }

    /// Changes the tree. If that fails halfway, nobody reads it again.
    pub(super) fn apply(&self, journal: &mut Journal, writes: Writes) -> Result<(), StoreError> {
        let mut state = self.state.write();
        *state = journal.apply(&self.db, writes).map_err(|error| self.fatal(&error));
        state.clone()
    }

    /// Gives the store up: after a failed write nobody knows what the disk holds, until it is read
    /// afresh.
    pub(super) fn fail(&self, error: &sled::Error) -> StoreError {
        let error = self.fatal(error);
        *self.state.write() = Err(error.clone());
        error
    }

    pub(super) fn close(&self) {
        *self.state.write() = Err(StoreError::closed());
    }

    pub(super) fn health(&self) -> Result<(), StoreError> {
        self.state.read().clone()
    }

    fn fatal(&self, error: &sled::Error) -> StoreError {
        let error =
            StoreError::Unavailable(format!("{}; then restart thinkd", self.folder.explain(error)));
        tracing::error!("{error}");
        error
    }
}

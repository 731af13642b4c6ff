//! The database that readers share with the writer. A lock keeps readers from seeing part of a
//! batch.

use std::sync::Arc;

use parking_lot::RwLock;
use sled::{Db, Tree};

use super::folder::StoreFolder;
use super::journal::{Journal, Writes};
use crate::store::StoreError;

pub(super) struct SharedDb {
    pub(super) folder: StoreFolder,
    pub(super) db: Db,
    pub(super) replica: String,
    /// The error that has made the store unusable, if any. The write lock is held while the tree
    /// changes.
    state: RwLock<Result<(), StoreError>>,
}

impl SharedDb {
    pub(super) fn new(folder: StoreFolder, db: Db) -> Self {
        Self { folder, db, replica: crate::store::new_replica_name(), state: RwLock::new(Ok(())) }
    }

    pub(super) fn read<T>(
        &self,
        read: impl FnOnce(&Tree) -> sled::Result<T>,
    ) -> Result<T, StoreError> {
        let state = self.state.read();
        state.clone()?;
        read(&self.db).map_err(|error| self.folder.store_error(&error))
    }

    /// Like [`Self::read`], but on the blocking thread pool.
    pub(super) async fn read_blocking<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(&Tree) -> sled::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let shared = self.clone();
        let read = tokio::task::spawn_blocking(move || shared.read(read));
        read.await.map_err(|_| StoreError::closed())?
    }

    /// Applies writes to the tree. If that fails partway, all later reads fail too.
    pub(super) fn apply(&self, journal: &mut Journal, writes: Writes) -> Result<(), StoreError> {
        let mut state = self.state.write();
        *state = journal.apply(&self.db, writes).map_err(|error| self.fatal(&error));
        state.clone()
    }

    /// Marks the store as unusable. After a failed write, the content of the disk is unknown until
    /// the store is opened again.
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
        let cause = self.folder.store_error(error);
        let message = format!("{cause}; then restart thinkd");
        let error = match cause {
            StoreError::Corrupt(_) => StoreError::Corrupt(message),
            _ => StoreError::Unavailable(message),
        };
        tracing::error!("{error}");
        error
    }
}

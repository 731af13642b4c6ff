//! The database that readers share with the writer. A lock keeps readers from seeing part of a
//! batch.
//!
//! A short read runs on the calling thread, which saves two thread switches. It moves to the
//! blocking pool if it would have to wait for the writer, or if the disk is slow.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use sled::{Db, Tree};
use tokio::sync::Semaphore;

use super::error::store_error;
use crate::store::StoreError;

const MAX_INLINE_WAIT: Duration = Duration::from_micros(250);

/// A disk counts as slow while its latest sync took longer than this.
const SLOW_SYNC: Duration = Duration::from_millis(10);

/// How many threads of the blocking pool may read at once.
const MAX_READERS: usize = 8;

pub(super) struct SharedDb {
    pub(super) folder: PathBuf,
    pub(super) replica: String,
    /// The write lock is held while the tree changes.
    db: RwLock<Result<Db, StoreError>>,
    /// The error in `db`, readable without waiting for the writer.
    failure: Mutex<Option<StoreError>>,
    /// The first damage that was found. The rest of the store stays in use.
    damage: OnceLock<StoreError>,
    is_disk_slow: AtomicBool,
    readers: Semaphore,
}

impl SharedDb {
    pub(super) fn new(folder: PathBuf, db: Db) -> Self {
        Self {
            folder,
            replica: crate::store::new_replica_name(),
            db: RwLock::new(Ok(db)),
            failure: Mutex::default(),
            damage: OnceLock::new(),
            is_disk_slow: AtomicBool::new(false),
            readers: Semaphore::new(MAX_READERS),
        }
    }

    /// Runs a short read.
    pub(super) async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(&Tree) -> sled::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        if !self.is_disk_slow.load(Ordering::Relaxed)
            && let Some(db) = self.db.try_read_for(MAX_INLINE_WAIT)
        {
            return self.run(&db, read);
        }
        self.read_blocking(read).await
    }

    /// Runs a read on the blocking thread pool.
    pub(super) async fn read_blocking<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(&Tree) -> sled::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (shared, _permit) = (self.clone(), self.readers.acquire().await);
        let read = tokio::task::spawn_blocking(move || shared.run(&shared.db.read(), read));
        read.await.map_err(|_| StoreError::closed())?
    }

    fn run<T>(
        &self,
        db: &Result<Db, StoreError>,
        read: impl FnOnce(&Tree) -> sled::Result<T>,
    ) -> Result<T, StoreError> {
        read(db.as_ref().map_err(Clone::clone)?).map_err(|error| self.store_error(&error))
    }

    /// Runs `change` while nothing reads. If it fails partway, all later reads fail too.
    pub(super) fn change(&self, change: impl FnOnce() -> sled::Result<()>) -> sled::Result<()> {
        let mut db = self.db.write();
        change().inspect_err(|error| *db = Err(self.store_error(error)))
    }

    /// Gives readers another database, or the reason why there is none.
    pub(super) fn publish(&self, db: Result<Db, StoreError>) {
        let failure = db.as_ref().err().cloned();
        *self.db.write() = db;
        *self.failure.lock() = failure;
    }

    pub(super) fn record_sync(&self, duration: Duration) {
        self.is_disk_slow.store(duration > SLOW_SYNC, Ordering::Relaxed);
    }

    pub(super) fn failure(&self) -> Option<StoreError> {
        self.failure.lock().clone()
    }

    pub(super) fn damage(&self) -> Option<StoreError> {
        self.damage.get().cloned()
    }

    /// Converts an error, and remembers it if it shows damage.
    pub(super) fn store_error(&self, error: &sled::Error) -> StoreError {
        let error = store_error(&self.folder, error);
        if let StoreError::Corrupt(_) = error {
            let _ = self.damage.set(error.clone());
        }
        error
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_read_does_not_block_its_thread_while_the_writer_waits_for_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        let shared = Arc::new(SharedDb::new(folder.path().into(), sled::open(&folder).unwrap()));
        let mut read = Box::pin(shared.read(|tree| tree.contains_key("a")));
        let change = shared.change(|| {
            assert!((&mut read).now_or_never().is_none() && shared.failure().is_none());
            Ok(())
        });
        assert_eq!((change, read.await), (Ok(()), Ok(false)));
    }
}

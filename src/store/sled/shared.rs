//! The database and the write buffer that readers share with the writer. A lock keeps readers from
//! seeing part of a batch.
//!
//! A short read runs on the calling thread, which saves two thread switches. It moves to the
//! blocking pool if it would have to wait for the writer, or if the disk is slow.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use sled::Db;
use tokio::sync::Semaphore;

use super::error::store_error;
use super::journal::Writes;
use super::view::{TreeView, WriteBuffer};
use crate::store::StoreError;

const MAX_INLINE_WAIT: Duration = Duration::from_micros(250);

/// A disk counts as slow while its latest sync took longer than this.
const SLOW_SYNC: Duration = Duration::from_millis(10);

/// How many threads of the blocking pool may read at once.
const MAX_READERS: usize = 8;

pub(super) struct SharedDb {
    pub(super) folder: PathBuf,
    pub(super) replica: String,
    /// Only the writer thread takes the write lock.
    content: RwLock<Content>,
    /// The error in `content`, readable without waiting for the writer.
    failure: Mutex<Option<StoreError>>,
    /// The first damage that was found. The rest of the store stays in use.
    damage: OnceLock<StoreError>,
    is_disk_slow: AtomicBool,
    readers: Semaphore,
}

struct Content {
    db: Result<Db, StoreError>,
    buffer: WriteBuffer,
}

impl Content {
    fn view(&self) -> Result<TreeView<'_>, StoreError> {
        Ok(TreeView::new(self.db.as_ref().map_err(Clone::clone)?, &self.buffer))
    }
}

impl SharedDb {
    pub(super) fn new(folder: PathBuf, db: Db) -> Self {
        Self {
            folder,
            replica: crate::store::new_replica_name(),
            content: RwLock::new(Content { db: Ok(db), buffer: WriteBuffer::default() }),
            failure: Mutex::default(),
            damage: OnceLock::new(),
            is_disk_slow: AtomicBool::new(false),
            readers: Semaphore::new(MAX_READERS),
        }
    }

    /// Runs a short read.
    pub(super) async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(TreeView<'_>) -> sled::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        if !self.is_disk_slow.load(Ordering::Relaxed)
            && let Some(content) = self.content.try_read_for(MAX_INLINE_WAIT)
        {
            return self.run(&content, read);
        }
        self.read_blocking(read).await
    }

    /// Runs a read on the blocking thread pool.
    pub(super) async fn read_blocking<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(TreeView<'_>) -> sled::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (shared, _permit) = (self.clone(), self.readers.acquire().await);
        let read = tokio::task::spawn_blocking(move || shared.run(&shared.content.read(), read));
        read.await.map_err(|_| StoreError::closed())?
    }

    fn run<T>(
        &self,
        content: &Content,
        read: impl FnOnce(TreeView<'_>) -> sled::Result<T>,
    ) -> Result<T, StoreError> {
        read(content.view()?).map_err(|error| self.store_error(&error))
    }

    /// Lets the writer read. `db` is the database that was last published.
    pub(super) fn view<T>(&self, db: &Db, read: impl FnOnce(TreeView<'_>) -> T) -> T {
        read(TreeView::new(db, &self.content.read().buffer))
    }

    /// Shows readers all of `writes` at once.
    pub(super) fn buffer(&self, writes: Writes) {
        self.content.write().buffer.extend(writes);
    }

    pub(super) fn buffered_bytes(&self) -> u64 {
        self.content.read().buffer.bytes()
    }

    /// Empties the buffer once `apply` has given its writes to sled. Reads go on meanwhile, since
    /// the buffer hides every entry that changes.
    pub(super) fn flush(
        &self,
        apply: impl FnOnce(&WriteBuffer) -> sled::Result<()>,
    ) -> sled::Result<()> {
        if self.buffered_bytes() > 0 {
            apply(&self.content.read().buffer)?;
            let _freed_after_unlocking = std::mem::take(&mut self.content.write().buffer);
        }
        Ok(())
    }

    /// Gives readers another database, which has all of the buffered writes, or the reason why there
    /// is none.
    pub(super) fn publish(&self, db: Result<Db, StoreError>) {
        let failure = db.as_ref().err().cloned();
        *self.content.write() = Content { db, buffer: WriteBuffer::default() };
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
    async fn buffered_writes_can_be_read_while_they_are_flushed_and_after_that_has_failed() {
        let folder = tempfile::tempdir().unwrap();
        let shared = Arc::new(SharedDb::new(folder.path().into(), sled::open(&folder).unwrap()));
        shared.buffer(vec![(b"a".to_vec(), Some(b"1".to_vec()))]);
        let read = || shared.read(|tree| tree.get(b"a")).now_or_never();
        let flushed = shared.flush(|_| {
            assert_eq!(read(), Some(Ok(Some(b"1".into()))));
            Err(sled::Error::Unsupported("no room".into()))
        });
        assert!(flushed.is_err());
        assert_eq!(read(), Some(Ok(Some(b"1".into()))));
    }
}

//! One sled database and its files: `db` (the log), `conf` and snapshots.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::{BlockingRetryable, ConstantBuilder};
use sled::{Db, IVec};

use super::error::{damaged, is_locked};
use super::journal::Writes;
use super::view::{TreeView, WriteBuffer};

const CACHE_BYTES: u64 = 2 << 20;
pub(super) const SEGMENT_BYTES: usize = 512 << 10;

/// A process that is exiting, or a thread of sled's, may hold a lock for a moment longer.
const LOCK_RETRIES: usize = 200;
const LOCK_RETRY_DELAY: Duration = Duration::from_millis(3);

pub(super) struct Database {
    pub(super) db: Db,
    pub(super) folder: PathBuf,
    /// sled's log, which its `flush` writes but on Linux does not sync.
    log: File,
    /// The number of complete segments in the log when it was last checked.
    segments: u64,
}

impl Database {
    /// Opens or creates the database. sled overwrites whatever it cannot read.
    pub(super) fn open(folder: &Path) -> sled::Result<Self> {
        let config = sled::Config::new().path(folder).cache_capacity(CACHE_BYTES);
        let config = config.segment_size(SEGMENT_BYTES);
        let db = match retry_while_locked(|| config.open()) {
            // We always pass the same settings, so sled can only object to its stored copy of them.
            Err(sled::Error::Unsupported(_)) => Err(damaged("its file `conf` is not valid")),
            opened => opened,
        }?;
        Ok(Self { db, folder: folder.into(), log: File::open(folder.join("db"))?, segments: 0 })
    }

    /// Replaces or removes an entry, and returns the old one.
    ///
    /// The log is synced whenever it has grown by a segment. sled overwrites an old segment soon
    /// after it has moved that segment's pages. If it moved them to the end of the file and the new
    /// length was not synced, a power cut would lose them, and the journal has no record of them.
    pub(super) fn write(&mut self, key: &[u8], entry: Option<&[u8]>) -> sled::Result<Option<IVec>> {
        let old = match entry {
            Some(entry) => self.db.insert(key, entry)?,
            None => self.db.remove(key)?,
        };
        let segments = self.log_bytes()? / SEGMENT_BYTES as u64;
        if std::mem::replace(&mut self.segments, segments) < segments {
            self.log.sync_data()?;
        }
        Ok(old)
    }

    pub(super) fn apply(&mut self, writes: &Writes) -> sled::Result<()> {
        writes.iter().try_for_each(|(key, entry)| self.write(key, entry.as_deref()).map(drop))
    }

    pub(super) fn apply_buffer(&mut self, buffer: &WriteBuffer) -> sled::Result<()> {
        buffer.iter().try_for_each(|(key, entry)| self.write(key, entry).map(drop))
    }

    /// The entries that sled has. While the store is open, newer ones may be in its write buffer.
    pub(super) fn view(&self) -> TreeView<'_> {
        TreeView::unbuffered(&self.db)
    }

    pub(super) fn sync(&self) -> sled::Result<()> {
        self.db.flush()?;
        Ok(self.log.sync_data()?)
    }

    pub(super) fn log_bytes(&self) -> io::Result<u64> {
        Ok(self.log.metadata()?.len())
    }

    /// Returns once sled has stopped writing and its log is synced. No clone of `db` may be left.
    pub(super) fn close(self) -> sled::Result<()> {
        drop(self.db);
        lock(&self.log)?;
        self.log.unlock()?;
        Ok(self.log.sync_data()?)
    }

    /// Closes the database and removes its folder.
    pub(super) fn discard(self) -> io::Result<()> {
        drop(self.db);
        fs::remove_dir_all(self.folder)
    }
}

/// Takes the kind of lock that sled takes on its log.
pub(super) fn lock(file: &File) -> sled::Result<()> {
    retry_while_locked(|| Ok(file.try_lock().map_err(io::Error::from)?))
}

fn retry_while_locked<T>(action: impl FnMut() -> sled::Result<T>) -> sled::Result<T> {
    let retries = ConstantBuilder::new().with_delay(LOCK_RETRY_DELAY).with_max_times(LOCK_RETRIES);
    action.retry(retries).sleep(std::thread::sleep).when(is_locked).call()
}

/// The files in `folder` that sled reads, in a fixed order.
pub(super) fn files(folder: &Path) -> sled::Result<Vec<PathBuf>> {
    let mut files = snapshots(folder)?;
    files.retain(|file| !is_unfinished(file));
    for name in ["conf", "db"] {
        if !folder.join(name).try_exists()? {
            return Err(damaged(&format!("its file `{name}` is missing")));
        }
        files.push(folder.join(name));
    }
    Ok(files)
}

pub(super) fn snapshots(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(b"snap.") {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

/// Whether sled was interrupted while it wrote this snapshot. It would report that as corruption on
/// every later start.
pub(super) fn is_unfinished(snapshot: &Path) -> bool {
    snapshot.extension().is_some_and(|extension| extension == "generating")
}

/// The checksum of all of a closed database's files.
pub(super) fn checksum(folder: &Path) -> sled::Result<u32> {
    let mut checksum = crc32fast::Hasher::new();
    for file in files(folder)? {
        let mut reader = BufReader::with_capacity(64 << 10, File::open(file)?);
        while let bytes @ [_, ..] = reader.fill_buf()? {
            let length = bytes.len();
            checksum.update(bytes);
            reader.consume(length);
        }
    }
    Ok(checksum.finalize())
}

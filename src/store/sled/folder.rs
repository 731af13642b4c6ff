//! Opens the store's folder, and refuses to write to one that is damaged or has a newer format.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::{BlockingRetryable, ConstantBuilder};
use sled::Db;

use super::error::{damaged, is_locked, store_error};
use super::journal::Journal;
use super::layout;
use crate::store::StoreError;

/// The version of [`layout`]. The file `format` contains it once the store is initialized.
const FORMAT: u32 = 1;

const CACHE_BYTES: u64 = 2 << 20;
pub(super) const SEGMENT_BYTES: usize = 512 << 10;

/// sled cannot recover from a write to a full disk, so commits always leave this much space free.
const RESERVED_BYTES: u64 = 4 * SEGMENT_BYTES as u64;

/// A process that is exiting may hold its lock for a moment longer.
const LOCK_RETRIES: usize = 20;
const LOCK_RETRY_DELAY: Duration = Duration::from_millis(25);

pub(super) struct StoreFolder {
    path: PathBuf,
}

impl StoreFolder {
    pub(super) fn open(path: &Path) -> Result<(Self, Db, Journal), StoreError> {
        open(path).map_err(|error| store_error(path, &error))
    }

    /// Fails if the disk may be too full for a commit of this size.
    pub(super) fn check_free_space(&self, bytes: usize) -> Result<(), StoreError> {
        // The journal stores the data once, and sled rewrites a page several times as it fills.
        let needed = RESERVED_BYTES + 5 * bytes as u64;
        match fs2::available_space(&self.path) {
            Ok(free) if free >= needed => Ok(()),
            Ok(_) => Err(self.store_error(&io::Error::from(ErrorKind::StorageFull).into())),
            Err(error) => Err(self.store_error(&error.into())),
        }
    }

    pub(super) fn store_error(&self, error: &sled::Error) -> StoreError {
        store_error(&self.path, error)
    }
}

fn open(path: &Path) -> sled::Result<(StoreFolder, Db, Journal)> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o700))?;
    let is_initialized = has_format(path)?;
    if is_initialized {
        check_log(path)?;
    }
    let mut options = File::options();
    let journal =
        match options.read(true).write(true).create(!is_initialized).open(path.join("journal")) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(damaged("its file `journal` is missing"));
            }
            journal => journal?,
        };
    let db = lock_and_recover(path, is_initialized)?;
    if is_initialized && !db.contains_key(layout::GENERATION)? {
        return Err(layout::malformed());
    }
    let journal = Journal::recover(journal, File::open(path.join("db"))?, &db)?;
    if !is_initialized {
        for file in path.canonicalize()?.join("conf").ancestors().take(3) {
            File::open(file)?.sync_all()?;
        }
        fs::write(path.join("format"), format!("{FORMAT}\n"))?;
        File::open(path.join("format"))?.sync_all()?;
    }
    Ok((StoreFolder { path: path.to_owned() }, db, journal))
}

/// Whether the folder has an initialized store. Fails if this version cannot read its format.
fn has_format(path: &Path) -> sled::Result<bool> {
    let text = match fs::read_to_string(path.join("format")) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        text => text?,
    };
    match text.trim().parse::<u32>() {
        Ok(FORMAT) => Ok(true),
        Ok(newer) if newer > FORMAT => Err(sled::Error::Unsupported(format!(
            "it has format {newer}, from a newer thinkd; this one reads format {FORMAT}"
        ))),
        // The first start was interrupted before it wrote the number.
        _ if text.is_empty() => Ok(false),
        _ => Err(damaged("its file `format` holds no format number")),
    }
}

/// Checks that the log has a valid segment. Without one, sled would treat it as empty and overwrite
/// it.
fn check_log(path: &Path) -> sled::Result<()> {
    let log = match File::open(path.join("db")) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(damaged("its file `db` is missing"));
        }
        log => log?,
    };
    for offset in (0..log.metadata()?.len()).step_by(SEGMENT_BYTES) {
        // A segment starts with the inverted checksum of the sixteen bytes that follow.
        let mut header = [0; 20];
        if log.read_exact_at(&mut header, offset).is_ok()
            && header[..4] == (!crc32fast::hash(&header[4..])).to_le_bytes()
        {
            return Ok(());
        }
    }
    Err(damaged("its file `db` is no database"))
}

fn lock_and_recover(path: &Path, is_initialized: bool) -> sled::Result<Db> {
    let config = sled::Config::new().path(path).cache_capacity(CACHE_BYTES);
    let config = config.segment_size(SEGMENT_BYTES);
    let open = || {
        remove_partial_files(path, is_initialized)?;
        config.open()
    };
    let retries = ConstantBuilder::new().with_delay(LOCK_RETRY_DELAY).with_max_times(LOCK_RETRIES);
    match open.retry(retries).sleep(std::thread::sleep).when(is_locked).call() {
        // We always pass the same settings, so sled can only object to its stored copy of them.
        Err(sled::Error::Unsupported(_)) => Err(damaged("its file `conf` is not valid")),
        opened => opened,
    }
}

/// Removes the partial files of an interrupted start, which sled would report as corruption on
/// every later start. Does nothing while another process holds sled's lock.
fn remove_partial_files(path: &Path, is_initialized: bool) -> io::Result<()> {
    let log = File::options().append(true).create(true).open(path.join("db"))?;
    if log.try_lock().is_err() {
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let file = entry?.path();
        let is_unfinished_snapshot = file.extension().is_some_and(|it| it == "generating");
        if is_unfinished_snapshot || !is_initialized && file.ends_with("conf") {
            fs::remove_file(file)?;
        }
    }
    // sled's next snapshot refers to everything that a killed process wrote, synced or not.
    log.sync_data()
}

//! The store's folder: opening it without harm, and naming what is wrong with it.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sled::Db;

use super::journal::Journal;
use super::layout;
use crate::store::StoreError;

/// The version of [`layout`], which the file `format` holds once the store is made.
const FORMAT: u32 = 1;

const CACHE_BYTES: u64 = 2 << 20;
pub(super) const SEGMENT_BYTES: usize = 512 << 10;

/// sled fails for good once a write finds the disk full, so commits stop this far short of that.
const SPARE_BYTES: u64 = 4 * SEGMENT_BYTES as u64;

/// A process that is ending may keep its lock for a moment.
const LOCK_RETRIES: u32 = 20;
const LOCK_PAUSE: Duration = Duration::from_millis(25);

pub(super) struct Folder {
    path: PathBuf,
}

impl Folder {
    pub(super) fn open(path: &Path) -> Result<(Self, Db, Journal), StoreError> {
        open(path).map_err(|error| explain(path, &error))
    }

    /// Refuses content that the disk may have no room for.
    pub(super) fn room_for(&self, bytes: usize) -> Result<(), StoreError> {
        // The journal takes it once, and sled rewrites a page several times while it fills.
        let needed = SPARE_BYTES + 5 * bytes as u64;
        match fs2::available_space(&self.path) {
            Ok(free) if free >= needed => Ok(()),
            Ok(_) => Err(self.explain(&io::Error::from(ErrorKind::StorageFull).into())),
            Err(error) => Err(self.explain(&error.into())),
        }
    }

    pub(super) fn explain(&self, error: &sled::Error) -> StoreError {
        explain(&self.path, error)
    }
}

fn open(path: &Path) -> sled::Result<(Folder, Db, Journal)> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o700))?;
    let made = has_format(path)?;
    if made {
        check_log(path)?;
    }
    let mut options = File::options();
    let journal = match options.read(true).write(true).create(!made).open(path.join("journal")) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(damaged("its file `journal` is missing"));
        }
        journal => journal?,
    };
    let db = lock_and_recover(path, made)?;
    if made && !db.contains_key(layout::ROUND)? {
        return Err(layout::malformed());
    }
    let journal = Journal::recover(journal, File::open(path.join("db"))?, &db)?;
    if !made {
        for file in path.canonicalize()?.join("conf").ancestors().take(3) {
            File::open(file)?.sync_all()?;
        }
        fs::write(path.join("format"), format!("{FORMAT}\n"))?;
        File::open(path.join("format"))?.sync_all()?;
    }
    Ok((Folder { path: path.to_owned() }, db, journal))
}

/// Whether a store was made here; an error if this version cannot read it.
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
        // The first start ended before it had written the number.
        _ if text.is_empty() => Ok(false),
        _ => Err(damaged("its file `format` holds no format number")),
    }
}

/// sled takes a log without one sound segment for empty, and writes over it.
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

fn lock_and_recover(path: &Path, made: bool) -> sled::Result<Db> {
    let config = sled::Config::new().path(path).cache_capacity(CACHE_BYTES);
    let config = config.segment_size(SEGMENT_BYTES);
    let open = || {
        tidy(path, made)?;
        config.open()
    };
    for _ in 0..LOCK_RETRIES {
        match open() {
            Err(error) if is_locked(&error) => std::thread::sleep(LOCK_PAUSE),
            opened => return opened,
        }
    }
    open()
}

/// Removes what sled left half written when a start was cut short, since it would take that for
/// damage at every later start. Does nothing while another process has sled's lock.
fn tidy(path: &Path, made: bool) -> io::Result<()> {
    let log = File::options().append(true).create(true).open(path.join("db"))?;
    if log.try_lock().is_err() {
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let file = entry?.path();
        let is_unfinished_snapshot = file.extension().is_some_and(|it| it == "generating");
        if is_unfinished_snapshot || !made && file.ends_with("conf") {
            fs::remove_file(file)?;
        }
    }
    // sled's next snapshot points into all that a killed process wrote, synced or not.
    log.sync_data()
}

fn is_locked(error: &sled::Error) -> bool {
    matches!(error, sled::Error::Io(error) if error.to_string().contains("could not acquire lock"))
}

fn damaged(how: &str) -> sled::Error {
    io::Error::new(ErrorKind::InvalidData, how).into()
}

fn explain(path: &Path, error: &sled::Error) -> StoreError {
    let damaged = |how: &dyn std::fmt::Display| {
        format!("is damaged ({how}); restore a backup, or move it away to start afresh")
    };
    let fault = match error {
        _ if is_locked(error) => "is locked; most likely another thinkd is running".to_owned(),
        sled::Error::Io(error) => match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                "cannot be written, because the disk is full; free some space".to_owned()
            }
            ErrorKind::InvalidData | ErrorKind::UnexpectedEof => damaged(error),
            _ => format!("cannot be read or written: {error}; check the folder and its disk"),
        },
        sled::Error::Unsupported(why) => format!("cannot do this: {why}"),
        _ => damaged(&"a checksum or a link is wrong"),
    };
    StoreError::Unavailable(format!("the store in {} {fault}", path.display()))
}

//! Decides which commits fit on a disk that is nearly full.
//!
//! While the store is open, the file `reserve` occupies some space. It is given up when a commit
//! needs it, and the last of that space is kept for commands such as `/stop` and `/new`.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use super::database::SEGMENT_BYTES;
use crate::store::{Commit, List};

/// What sled needs for its own cleaning. No commit may use it.
const MIN_FREE_BYTES: u64 = 2 * SEGMENT_BYTES as u64;
/// What must be left by a commit that is large or queues a turn.
const MIN_FREE_FOR_TURNS: u64 = MIN_FREE_BYTES + (1 << 20);
const RESERVE_BYTES: u64 = 3 << 20;
/// What must be left by anything other than a commit, such as a copy of the tree.
const MIN_FREE_FOR_FILES: u64 = MIN_FREE_FOR_TURNS + RESERVE_BYTES;
const SMALL_COMMIT_BYTES: u64 = 64 << 10;
/// Data takes up to this many times its size in sled's log, which rewrites a page as it fills.
const LOG_FACTOR: u64 = 4;

const RESERVE_FILE: &str = "reserve";

/// The space that is left for one batch of commits.
pub(super) struct BatchSpace<'a> {
    folder: &'a Path,
    free: u64,
}

impl<'a> BatchSpace<'a> {
    /// `buffered_bytes` of earlier commits are in the journal, but not yet in sled's log.
    pub(super) fn measure(folder: &'a Path, buffered_bytes: u64) -> io::Result<Self> {
        let free = fs2::available_space(folder)?.saturating_sub(LOG_FACTOR * buffered_bytes);
        Ok(Self { folder, free })
    }

    /// Fails if `commit` does not fit, even with the reserve.
    pub(super) fn claim(&mut self, commit: &Commit) -> io::Result<()> {
        let bytes = commit.bytes() as u64;
        let mut items = commit.session.iter().flat_map(|change| &change.put);
        let is_turn = bytes > SMALL_COMMIT_BYTES || items.any(|item| item.0 == List::Queue);
        // The journal stores the data once more.
        let used = (LOG_FACTOR + 1) * bytes;
        let needed = used + if is_turn { MIN_FREE_FOR_TURNS } else { MIN_FREE_BYTES };
        if self.free < needed {
            let reserved = reserved_bytes(self.folder);
            require(self.free + reserved >= needed)?;
            release_reserve(self.folder);
            self.free += reserved;
        }
        self.free -= used;
        Ok(())
    }
}

/// Fails if writing `bytes` would leave too little for commits.
pub(super) fn check_room(folder: &Path, bytes: u64) -> io::Result<()> {
    require(fs2::available_space(folder)? + reserved_bytes(folder) >= MIN_FREE_FOR_FILES + bytes)
}

/// Fails if there is too little space for sled to open a database, even with the reserve.
pub(super) fn make_room_to_open(folder: &Path) -> io::Result<()> {
    BatchSpace::measure(folder, 0)?.claim(&Commit::default())
}

/// Takes the reserve if it is not held and there is room for it.
pub(super) fn take_reserve(folder: &Path) {
    if reserved_bytes(folder) == 0 && check_room(folder, 0).is_ok() {
        let file = File::create(folder.join(RESERVE_FILE));
        if let Err(error) = file.and_then(|file| fs2::FileExt::allocate(&file, RESERVE_BYTES)) {
            tracing::debug!("the store cannot reserve disk space: {error}");
        }
    }
}

pub(super) fn release_reserve(folder: &Path) {
    let _ = fs::remove_file(folder.join(RESERVE_FILE));
}

fn reserved_bytes(folder: &Path) -> u64 {
    folder.join(RESERVE_FILE).metadata().map_or(0, |file| file.len())
}

fn require(has_room: bool) -> io::Result<()> {
    if has_room { Ok(()) } else { Err(ErrorKind::StorageFull.into()) }
}

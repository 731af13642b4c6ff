//! Opens the current tree only if it is complete, and closes it.
//!
//! sled changes the files that it opens. After a clean stop, the journal has a seal: their checksum,
//! which is compared first. Without a seal, sled opens a copy, and every entry of that is read and
//! compared with the journal's tally.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::database::{self, Database};
use super::error::damaged;
use super::folder::StoreFolder;
use super::journal::{Journal, JournalContent};
use super::summary::{Tally, TreeSummary};
use super::view::WriteBuffer;
use super::{layout, log_reader, space, trial};

pub(super) struct OpenTree {
    pub(super) database: Database,
    pub(super) journal: Journal,
}

impl OpenTree {
    /// Makes `database` the current tree.
    pub(super) fn adopt(database: Database, summary: TreeSummary) -> sled::Result<Self> {
        database.sync()?;
        for file in database::files(&database.folder)? {
            File::open(file)?.sync_all()?;
        }
        Ok(Self { journal: Journal::create(&database.folder, summary)?, database })
    }

    /// Like [`Self::adopt`], for a copy that is only read.
    pub(super) fn adopt_copy(database: Database) -> sled::Result<Self> {
        let summary = TreeSummary::new(&database, Tally::of(&database.db)?)?;
        Self::adopt(database, summary)
    }

    /// Opens the current tree and removes all others.
    pub(super) fn open(folder: &StoreFolder) -> sled::Result<Self> {
        let (path, content) = read_current(folder)?;
        let summary = content.intact_summary()?;
        space::make_room_to_open(&folder.path)?;
        let tree = match content.seal {
            Some(seal) => Self::open_sealed(&path, seal, summary)?,
            None => {
                // An interrupted copy would otherwise stay, and take more room with every attempt.
                let unfinished = folder.trees()?.into_iter().skip_while(|it| *it != path).skip(1);
                unfinished.into_iter().try_for_each(fs::remove_dir_all)?;
                let database = trial::open(folder, &path, |database| replay(database, &content))?;
                Self::adopt(database, summary)?
            }
        };
        folder.remove_trees_except(Some(&tree.database.folder))?;
        Ok(tree)
    }

    fn open_sealed(path: &Path, seal: u32, summary: TreeSummary) -> sled::Result<Self> {
        check_seal(path, seal)?;
        let journal = Journal::unseal(path, summary)?;
        let database = Database::open(path)?;
        if database.db.get(layout::LAST_WRITE)?.unwrap_or_default() != summary.encode() {
            return Err(incomplete());
        }
        Ok(Self { database, journal })
    }

    /// Syncs the tree, which must have all of the journal's writes, so that the journal can be reused.
    pub(super) fn start_generation(&mut self) -> sled::Result<()> {
        self.database.sync()?;
        Ok(self.journal.start_generation(None)?)
    }

    /// Closes the tree, and seals it unless its log has been damaged while it was open.
    pub(super) fn close(self) -> sled::Result<()> {
        let Self { mut database, mut journal } = self;
        database.write(layout::LAST_WRITE, Some(&journal.summary().encode()))?;
        database.sync()?;
        let path = database.folder.clone();
        database.close()?;
        if log_reader::has_gaps(&path)? {
            return Err(unreadable_log());
        }
        Ok(journal.start_generation(Some(database::checksum(&path)?))?)
    }
}

/// Verifies the current tree's files, and all entries of a copy of it in `scratch`.
pub(super) fn verified_copy(folder: &StoreFolder, scratch: &StoreFolder) -> sled::Result<Database> {
    let (path, content) = read_current(folder)?;
    content.intact_summary()?;
    content.seal.into_iter().try_for_each(|seal| check_seal(&path, seal))?;
    trial::open_copy(scratch, &path, |database| replay(database, &content))
}

fn read_current(folder: &StoreFolder) -> sled::Result<(PathBuf, JournalContent)> {
    let path = folder.current_tree()?.ok_or_else(|| damaged("its file `journal` is missing"))?;
    let content = JournalContent::read(&path)?;
    Ok((path, content))
}

fn check_seal(path: &Path, seal: u32) -> sled::Result<()> {
    match database::checksum(path)? == seal {
        true => Ok(()),
        false => Err(damaged("its files have changed since thinkd closed them")),
    }
}

fn replay(database: &mut Database, journal: &JournalContent) -> sled::Result<()> {
    let mut latest = WriteBuffer::default();
    latest.extend(journal.writes.clone());
    database.apply_buffer(&latest)?;
    match Tally::of(&database.db)? == journal.intact_summary()?.tally {
        true => Ok(()),
        false => Err(incomplete()),
    }
}

pub(super) fn incomplete() -> sled::Error {
    damaged("its file `db` lacks some of what was stored")
}

pub(super) fn unreadable_log() -> sled::Error {
    damaged("a part of its file `db` has a wrong checksum")
}

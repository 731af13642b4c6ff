//! Copies the tree's entries into a new tree, a few at a time, while commits continue.
//!
//! The new tree's files have no trace of what was removed before the copy began.

use std::ops::Bound;

use sled::Tree;

use super::database::Database;
use super::folder::StoreFolder;
use super::journal::Writes;
use super::layout::{LAST_WRITE, TreeKey};
use super::space;
use super::summary::{Tally, TreeSummary};

/// How many entries one step copies. Commits wait for at most one step.
const STEP_ENTRIES: usize = 128;

pub(super) struct Rebuild {
    pub(super) target: Database,
    /// Every key up to this one has been copied.
    copied: TreeKey,
    tally: Tally,
    cleared_at: Option<u64>,
}

impl Rebuild {
    pub(super) fn start(folder: &StoreFolder, source: &Tally) -> sled::Result<Self> {
        space::check_room(&folder.path, 2 * source.content_bytes)?;
        let path = folder.new_tree()?;
        let target = Database::open(&path).inspect_err(|_| drop(std::fs::remove_dir_all(&path)))?;
        Ok(Self { target, copied: TreeKey::new(), tally: Tally::default(), cleared_at: None })
    }

    /// Copies the next entries. Returns whether all have been copied.
    pub(super) fn step(&mut self, source: &Tree) -> sled::Result<bool> {
        space::check_room(self.target.folder.parent().unwrap_or(&self.target.folder), 0)?;
        let mut rest = source.range((Bound::Excluded(self.copied.clone()), Bound::Unbounded));
        for _ in 0..STEP_ENTRIES {
            let Some((key, entry)) = rest.next().transpose()? else { return Ok(true) };
            if key != LAST_WRITE {
                self.write(&key, Some(&entry))?;
            }
            self.copied = key.to_vec();
        }
        Ok(false)
    }

    /// Repeats a batch's writes in the part that has been copied. `cleared_at` is set if the batch
    /// has cleared a conversation, whose text may then be in the new files too.
    pub(super) fn follow(&mut self, writes: &Writes, cleared_at: Option<u64>) -> sled::Result<()> {
        self.cleared_at = self.cleared_at.or(cleared_at);
        for (key, entry) in writes {
            if *key <= self.copied {
                self.write(key, entry.as_deref())?;
            }
        }
        Ok(())
    }

    /// Syncs the new tree and describes it.
    pub(super) fn summary(&self) -> sled::Result<TreeSummary> {
        Ok(TreeSummary { cleared_at: self.cleared_at, ..TreeSummary::new(&self.target, self.tally)? })
    }

    fn write(&mut self, key: &[u8], entry: Option<&[u8]>) -> sled::Result<()> {
        let old = self.target.write(key, entry)?;
        self.tally.replace(key, old.as_deref(), entry);
        Ok(())
    }
}

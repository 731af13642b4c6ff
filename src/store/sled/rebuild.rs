//! Copies the tree's entries into a new tree, a few at a time, while commits continue.
//!
//! The new tree's files have no trace of what was removed before the copy began.
//!
//! sled rewrites a large index page for every few entries that are added, and its background thread
//! reclaims only two segments a second. A copy of small entries would end up seven times their size.
//! But sled also moves one page out of a sparse segment for every ten changes to any page, so the
//! copy is interrupted by runs of tiny changes.

use std::ops::Bound;

use super::database::Database;
use super::folder::StoreFolder;
use super::journal::Writes;
use super::layout::{LAST_WRITE, TreeKey};
use super::space;
use super::summary::{Tally, TreeSummary};
use super::view::TreeView;

/// How many entries one step copies. Commits wait for at most one step.
const STEP_ENTRIES: usize = 128;

/// Of every `CYCLE_STEPS` steps, the last `CLEANING_STEPS` only make sled reclaim space. Shorter runs
/// would leave the pages that it moves in sparse segments again.
const CYCLE_STEPS: u64 = 64;
const CLEANING_STEPS: u64 = 32;
const CHANGES_PER_CLEANING_STEP: usize = 640;

pub(super) struct Rebuild {
    pub(super) target: Database,
    /// Every key up to this one has been copied.
    copied: TreeKey,
    steps: u64,
    tally: Tally,
    cleared_at: Option<u64>,
}

impl Rebuild {
    pub(super) fn start(folder: &StoreFolder, source: &Tally) -> sled::Result<Self> {
        space::check_room(&folder.path, 2 * source.content_bytes)?;
        let path = folder.new_tree()?;
        let target = Database::open(&path).inspect_err(|_| drop(std::fs::remove_dir_all(&path)))?;
        Ok(Self {
            target,
            copied: TreeKey::new(),
            steps: 0,
            tally: Tally::default(),
            cleared_at: None,
        })
    }

    /// Copies the next entries. Returns whether all have been copied.
    pub(super) fn step(&mut self, source: TreeView<'_>) -> sled::Result<bool> {
        space::check_room(self.target.folder.parent().unwrap_or(&self.target.folder), 0)?;
        self.steps += 1;
        if self.steps % CYCLE_STEPS >= CYCLE_STEPS - CLEANING_STEPS {
            return self.make_sled_clean().map(|()| false);
        }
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

    /// The changes go to a tree of their own, whose only key is empty.
    fn make_sled_clean(&self) -> sled::Result<()> {
        let tree = self.target.db.open_tree("cleaning")?;
        // sled skips a write that changes nothing.
        (0..CHANGES_PER_CLEANING_STEP).try_for_each(|n| tree.insert([], &[n as u8]).map(drop))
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
        Ok(TreeSummary {
            cleared_at: self.cleared_at,
            ..TreeSummary::new(&self.target, self.tally)?
        })
    }

    fn write(&mut self, key: &[u8], entry: Option<&[u8]>) -> sled::Result<()> {
        let old = self.target.write(key, entry)?;
        self.tally.replace(key, old.as_deref(), entry);
        Ok(())
    }
}

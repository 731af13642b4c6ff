//! What the journal knows about the tree. sled recovers from damage by going back to an earlier
//! state without an error, so the tree's checksums have to be kept outside it.

use bytes::{Buf, BufMut};
use sled::Tree;

use super::database::Database;
use super::layout::{self, EntryGroup};

/// Counts and checksums of a tree's entries, which do not depend on the order of the writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    groups: [GroupTally; EntryGroup::ALL.len()],
    /// The size of the keys and entries, without the indexes.
    pub(super) content_bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct GroupTally {
    pub(super) count: u64,
    checksum: u64,
}

impl Tally {
    /// Reads the whole tree.
    pub(super) fn of(tree: &Tree) -> sled::Result<Self> {
        tree.iter().try_fold(Self::default(), |mut tally, result| {
            let (key, entry) = result?;
            tally.replace(&key, None, Some(&entry));
            Ok(tally)
        })
    }

    /// Accounts for a write that changes the entry at `key` from `old` to `new`.
    pub(super) fn replace(&mut self, key: &[u8], old: Option<&[u8]>, new: Option<&[u8]>) {
        let Some(group) = EntryGroup::of(key) else { return };
        for (entry, sign) in [(old, -1), (new, 1)] {
            let Some(entry) = entry else { continue };
            let add = |total: &mut u64, amount| *total = total.wrapping_add_signed(sign * amount);
            let mut checksum = crc32fast::Hasher::new();
            checksum.update(key);
            checksum.update(entry);
            let tally = &mut self.groups[group as usize];
            add(&mut tally.checksum, i64::from(checksum.finalize()));
            add(&mut tally.count, i64::from(key[0] == group.counted_prefix()));
            if !layout::is_index(key) {
                add(&mut self.content_bytes, (key.len() + entry.len()) as i64);
            }
        }
    }

    pub(super) fn group(&self, group: EntryGroup) -> GroupTally {
        self.groups[group as usize]
    }
}

/// The state of the tree after a batch. Every record of the journal starts with one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct TreeSummary {
    pub(super) tally: Tally,
    /// When a conversation was first cleared whose text may still be in the tree's files.
    pub(super) cleared_at: Option<u64>,
    /// The sizes of sled's log and of the content when the tree was built.
    pub(super) built_log_bytes: u64,
    pub(super) built_content_bytes: u64,
}

impl TreeSummary {
    /// Describes a tree that has just been built.
    pub(super) fn new(database: &Database, tally: Tally) -> sled::Result<Self> {
        database.sync()?;
        let (built_log_bytes, built_content_bytes) = (database.log_bytes()?, tally.content_bytes);
        Ok(Self { tally, cleared_at: None, built_log_bytes, built_content_bytes })
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for group in self.tally.groups {
            bytes.put_u64(group.count);
            bytes.put_u64(group.checksum);
        }
        bytes.put_u64(self.tally.content_bytes);
        bytes.put_u64(self.cleared_at.unwrap_or(u64::MAX));
        bytes.put_u64(self.built_log_bytes);
        bytes.put_u64(self.built_content_bytes);
        bytes
    }

    /// Takes a summary from the start of `bytes`.
    pub(super) fn decode(bytes: &mut &[u8]) -> Option<Self> {
        let mut number = || bytes.try_get_u64().ok();
        let mut tally = Tally::default();
        for group in &mut tally.groups {
            *group = GroupTally { count: number()?, checksum: number()? };
        }
        tally.content_bytes = number()?;
        let cleared_at = Some(number()?).filter(|time| *time != u64::MAX);
        Some(Self { tally, cleared_at, built_log_bytes: number()?, built_content_bytes: number()? })
    }
}

//! A batch of commits that is evaluated in memory. Each commit sees the changes of the earlier
//! ones.

use std::collections::BTreeMap;
use std::ops::Range;

use super::journal::Writes;
use super::layout::{self, SessionEntry, TreeKey};
use super::summary::Tally;
use super::view::TreeView;
use super::{chunks, search};
use crate::store::{Commit, CommitOutcome, List, SessionChange, ValueChange, fold};

/// The new content of each key. `None` removes the key.
type Changes = BTreeMap<TreeKey, Option<Vec<u8>>>;

pub(super) struct CommitBatch<'a> {
    tree: TreeView<'a>,
    /// The changes of the commits that were accepted.
    accepted: Changes,
    /// The changes of the commit that is being evaluated.
    tentative: Changes,
    /// Whether a commit has removed a part of a conversation.
    clears_conversation: bool,
}

pub(super) struct BatchWrites {
    pub(super) writes: Writes,
    /// The tally of the tree with these writes.
    pub(super) tally: Tally,
    pub(super) clears_conversation: bool,
}

impl<'a> CommitBatch<'a> {
    pub(super) fn new(tree: TreeView<'a>) -> Self {
        Self {
            tree,
            accepted: Changes::new(),
            tentative: Changes::new(),
            clears_conversation: false,
        }
    }

    /// Adds all of `commit`, or none of it.
    pub(super) fn add(&mut self, commit: Commit) -> sled::Result<CommitOutcome> {
        let outcome = self.try_add(commit);
        let tentative = std::mem::take(&mut self.tentative);
        if matches!(outcome, Ok(CommitOutcome::Done)) {
            self.accepted.extend(tentative);
        }
        outcome
    }

    /// Returns the writes that store the accepted commits. `tally` is that of the tree before them.
    pub(super) fn finish(self, mut tally: Tally) -> sled::Result<BatchWrites> {
        let mut writes = Writes::new();
        for (key, content) in self.accepted {
            chunks::write(self.tree, &mut writes, &mut tally, key, content.as_deref())?;
        }
        Ok(BatchWrites { writes, tally, clears_conversation: self.clears_conversation })
    }

    /// Whether `session` already has unfinished work.
    pub(super) fn is_held(&self, session: &str) -> bool {
        matches!(self.get(&layout::unfinished(session)), Ok(Some(_)))
    }

    fn try_add(&mut self, commit: Commit) -> sled::Result<CommitOutcome> {
        if let Some(id) = commit.seen
            && !self.remember(id)?
        {
            return Ok(CommitOutcome::Repeat);
        }
        if let Some(change) = commit.session
            && !self.change_session(change)?
        {
            return Ok(CommitOutcome::Conflict);
        }
        for change in commit.values {
            if !self.change_value(change)? {
                return Ok(CommitOutcome::Conflict);
            }
        }
        Ok(CommitOutcome::Done)
    }

    /// Records a request id. Returns false if it was already recorded.
    fn remember(&mut self, id: String) -> sled::Result<bool> {
        let key = layout::seen(&id);
        if self.get(&key)?.is_some() {
            return Ok(false);
        }
        let slot = layout::ring(self.count(layout::SEEN, 1)?);
        if let Some(oldest) = self.get(&slot)? {
            self.set(layout::seen(&layout::text(&oldest)?), None);
        }
        self.set(slot, Some(id.into_bytes()));
        self.set(key, Some(Vec::new()));
        Ok(true)
    }

    /// Returns false if the stored session has a different version.
    fn change_session(&mut self, change: SessionChange) -> sled::Result<bool> {
        let SessionChange { key, version, record, remove, put, updated_at, names, holder } = change;
        let old = self
            .get(&layout::session(&key))?
            .map(|entry| SessionEntry::decode(&entry))
            .transpose()?;
        if old.as_ref().map_or(0, |entry| entry.version) != version {
            return Ok(false);
        }
        let new =
            record.map(|record| SessionEntry { version: version + 1, updated_at, holder, record });
        self.reindex(&key, old.as_ref(), new.as_ref(), &names)?;
        self.set(layout::session(&key), new.as_ref().map(SessionEntry::encode));
        if new.is_none() {
            for list in List::ALL {
                self.remove_items(&key, list, 0..u64::MAX)?;
            }
            return Ok(true);
        }
        for (list, range) in remove {
            self.remove_items(&key, list, range)?;
        }
        for (list, index, item) in put {
            self.set(layout::item(&key, list, index), Some(item));
        }
        Ok(true)
    }

    fn reindex(
        &mut self,
        key: &str,
        old: Option<&SessionEntry>,
        new: Option<&SessionEntry>,
        names: &str,
    ) -> sled::Result<()> {
        let [was, is] = [old, new].map(|entry| entry?.updated_at);
        let old_names = was.map_or(Ok(None), |time| self.get(&layout::listed(time, key)))?;
        let names = is.map(|_| fold(names).into_bytes());
        if old_names != names {
            let bucket = layout::search_bucket(key);
            let lines = self.get(&bucket)?.unwrap_or_default();
            self.set(bucket, search::replace_line(&lines, key, names.as_deref()));
        }
        if was != is || old_names != names {
            self.tentative.extend(was.map(|time| (layout::listed(time, key), None)));
            self.tentative.extend(is.map(|time| (layout::listed(time, key), names)));
        }
        if was.is_some() != is.is_some() {
            self.count(layout::LISTED, if is.is_some() { 1 } else { -1 })?;
        }
        let [was, is] = [old, new].map(|entry| entry?.holder.as_deref());
        if was != is {
            self.set(layout::unfinished(key), is.map(Vec::from));
        }
        Ok(())
    }

    /// Returns false if the value is not the expected one.
    fn change_value(&mut self, change: ValueChange) -> sled::Result<bool> {
        let key = layout::value(change.key());
        match change {
            ValueChange::Put(_, value) => self.set(key, Some(value)),
            ValueChange::Remove(_) => self.set(key, None),
            ValueChange::Add(_, amount) => {
                let before = self.get(&key)?.map_or(Some(0), |digits| counter(&digits));
                let not_a_counter = || sled::Error::Unsupported("the value is no counter".into());
                let sum = before.ok_or_else(not_a_counter)?.saturating_add(amount);
                self.set(key, Some(sum.to_string().into_bytes()));
            }
            ValueChange::Expect(_, expected) => return Ok(self.get(&key)? == expected),
        }
        Ok(true)
    }

    /// Adds `step` to a count and returns the result.
    fn count(&mut self, key: &[u8], step: i64) -> sled::Result<u64> {
        let count = layout::count(self.get(key)?)?.saturating_add_signed(step);
        self.set(key.to_vec(), Some(count.to_be_bytes().to_vec()));
        Ok(count)
    }

    fn get(&self, key: &[u8]) -> sled::Result<Option<Vec<u8>>> {
        match self.tentative.get(key).or_else(|| self.accepted.get(key)) {
            Some(content) => Ok(content.clone()),
            None => chunks::get(self.tree, key),
        }
    }

    fn set(&mut self, key: TreeKey, content: Option<Vec<u8>>) {
        self.tentative.insert(key, content);
    }

    fn remove_items(&mut self, session: &str, list: List, range: Range<u64>) -> sled::Result<()> {
        let (keys, changes_before) = (layout::items(session, list, range), self.tentative.len());
        self.tentative
            .extend(self.accepted.range(keys.clone()).map(|(key, _)| (key.clone(), None)));
        for result in self.tree.range(keys) {
            self.set(result?.0.to_vec(), None);
        }
        self.clears_conversation |=
            matches!(list, List::Log | List::Unanswered) && self.tentative.len() > changes_before;
        Ok(())
    }
}

fn counter(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

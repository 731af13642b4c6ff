//! A group of commits, worked out in memory, each on top of those before it.

use std::collections::BTreeMap;
use std::ops::Range;

use sled::Tree;

use super::journal::Writes;
use super::layout::{self, Head, Key};
use super::pieces;
use crate::store::{Commit, CommitOutcome, List, SessionChange, ValueChange};

/// New content by key; `None` removes.
type Changes = BTreeMap<Key, Option<Vec<u8>>>;

pub(super) struct Draft<'a> {
    tree: &'a Tree,
    /// The changes of the commits that were accepted.
    accepted: Changes,
    /// The changes of the commit at hand.
    tentative: Changes,
}

impl<'a> Draft<'a> {
    pub(super) fn new(tree: &'a Tree) -> Self {
        Self { tree, accepted: Changes::new(), tentative: Changes::new() }
    }

    /// Adds all of `commit`, or none of it.
    pub(super) fn add(&mut self, commit: Commit) -> sled::Result<CommitOutcome> {
        let outcome = self.attempt(commit);
        let tentative = std::mem::take(&mut self.tentative);
        if matches!(outcome, Ok(CommitOutcome::Done)) {
            self.accepted.extend(tentative);
        }
        outcome
    }

    /// The writes that store the group.
    pub(super) fn finish(self) -> sled::Result<Writes> {
        let mut writes = Writes::new();
        for (key, content) in self.accepted {
            pieces::write(self.tree, &mut writes, key, content.as_deref())?;
        }
        Ok(writes)
    }

    fn attempt(&mut self, commit: Commit) -> sled::Result<CommitOutcome> {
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

    /// False if the id is remembered already.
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

    /// False if the session has another version.
    fn change_session(&mut self, change: SessionChange) -> sled::Result<bool> {
        let SessionChange { key, version, record, remove, put, updated_at, holder } = change;
        let old = self.get(&layout::session(&key))?.map(|head| Head::decode(&head)).transpose()?;
        if old.as_ref().map_or(0, |head| head.version) != version {
            return Ok(false);
        }
        let new = record.map(|record| Head { version: version + 1, updated_at, holder, record });
        self.reindex(&key, old.as_ref(), new.as_ref())?;
        self.set(layout::session(&key), new.as_ref().map(Head::encode));
        if new.is_none() {
            for list in List::ALL {
                self.clear(layout::items(&key, list, 0..u64::MAX))?;
            }
            return Ok(true);
        }
        for (list, range) in remove {
            self.clear(layout::items(&key, list, range))?;
        }
        for (list, index, item) in put {
            self.set(layout::item(&key, list, index), Some(item));
        }
        Ok(true)
    }

    fn reindex(&mut self, key: &str, old: Option<&Head>, new: Option<&Head>) -> sled::Result<()> {
        let [was, is] = [old, new].map(|head| head?.updated_at);
        if was != is {
            self.tentative.extend(was.map(|time| (layout::listed(time, key), None)));
            self.tentative.extend(is.map(|time| (layout::listed(time, key), Some(Vec::new()))));
        }
        if was.is_some() != is.is_some() {
            self.count(layout::LISTED, if is.is_some() { 1 } else { -1 })?;
        }
        let [was, is] = [old, new].map(|head| head?.holder.as_deref());
        if was != is {
            self.set(layout::unfinished(key), is.map(Vec::from));
        }
        Ok(())
    }

    /// False if the value is not as expected.
    fn change_value(&mut self, change: ValueChange) -> sled::Result<bool> {
        let key = layout::value(change.key());
        match change {
            ValueChange::Put(_, value) => self.set(key, Some(value)),
            ValueChange::Remove(_) => self.set(key, None),
            ValueChange::Add(_, amount) => {
                let before = self.get(&key)?.map_or(Some(0), |digits| counter(&digits));
                let refusal = || sled::Error::Unsupported("the value is no counter".into());
                let sum = before.ok_or_else(refusal)?.saturating_add(amount);
                self.set(key, Some(sum.to_string().into_bytes()));
            }
            ValueChange::Expect(_, expected) => return Ok(self.get(&key)? == expected),
        }
        Ok(true)
    }

    /// Moves a count and returns it.
    fn count(&mut self, key: &[u8], step: i64) -> sled::Result<u64> {
        let count = layout::count(self.get(key)?)?.saturating_add_signed(step);
        self.set(key.to_vec(), Some(count.to_be_bytes().to_vec()));
        Ok(count)
    }

    fn get(&self, key: &[u8]) -> sled::Result<Option<Vec<u8>>> {
        match self.tentative.get(key).or_else(|| self.accepted.get(key)) {
            Some(content) => Ok(content.clone()),
            None => pieces::get(self.tree, key),
        }
    }

    fn set(&mut self, key: Key, content: Option<Vec<u8>>) {
        self.tentative.insert(key, content);
    }

    fn clear(&mut self, keys: Range<Key>) -> sled::Result<()> {
        self.tentative
            .extend(self.accepted.range(keys.clone()).map(|(key, _)| (key.clone(), None)));
        for key in self.tree.range(keys).keys() {
            self.set(key?.to_vec(), None);
        }
        Ok(())
    }
}

fn counter(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

//! The entries as readers see them: sled's tree, under the writes that it does not have yet.
//!
//! A commit is durable once it is in the journal, so its writes can wait in memory. Most of them are
//! soon replaced or undone, such as a queued message or a reply in the outbox, and never reach sled.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};

use sled::{IVec, Tree};

use super::journal::Writes;
use super::layout::TreeKey;

/// The latest entry of each key that has changed since sled was last written to.
#[derive(Default)]
pub(super) struct WriteBuffer {
    /// `None` removes the key.
    entries: BTreeMap<TreeKey, Option<IVec>>,
    /// The size of all writes, including those that were replaced.
    bytes: u64,
}

static NO_WRITES: WriteBuffer = WriteBuffer { entries: BTreeMap::new(), bytes: 0 };

impl WriteBuffer {
    pub(super) fn extend(&mut self, writes: Writes) {
        for (key, entry) in writes {
            self.bytes += (key.len() + entry.as_ref().map_or(0, Vec::len)) as u64;
            self.entries.insert(key, entry.map(IVec::from));
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&[u8], Option<&[u8]>)> {
        self.entries.iter().map(|(key, entry)| (key.as_slice(), entry.as_deref()))
    }
}

#[derive(Clone, Copy)]
pub(super) struct TreeView<'a> {
    tree: &'a Tree,
    buffer: &'a WriteBuffer,
}

impl<'a> TreeView<'a> {
    pub(super) fn new(tree: &'a Tree, buffer: &'a WriteBuffer) -> Self {
        Self { tree, buffer }
    }

    /// The view of a tree that is written to directly.
    pub(super) fn unbuffered(tree: &'a Tree) -> Self {
        Self::new(tree, &NO_WRITES)
    }

    pub(super) fn get(self, key: &[u8]) -> sled::Result<Option<IVec>> {
        match self.buffer.entries.get(key) {
            Some(entry) => Ok(entry.clone()),
            None => self.tree.get(key),
        }
    }

    /// The keys in `keys` and their entries, in order. The range must not end before it starts.
    pub(super) fn range<R: RangeBounds<TreeKey>>(
        self,
        keys: R,
    ) -> impl Iterator<Item = sled::Result<(IVec, IVec)>> + use<'a, R> {
        let bounds: (Bound<_>, Bound<_>) = (keys.start_bound(), keys.end_bound());
        let mut buffered = self.buffer.entries.range::<TreeKey, _>(bounds).peekable();
        let mut stored = self.tree.range(keys).peekable();
        std::iter::from_fn(move || {
            loop {
                let order = match (stored.peek(), buffered.peek()) {
                    (Some(Ok((stored, _))), Some((buffered, _))) => stored[..].cmp(buffered),
                    (None, Some(_)) => Ordering::Greater,
                    _ => Ordering::Less,
                };
                match order {
                    Ordering::Less => return stored.next(),
                    Ordering::Equal => drop(stored.next()),
                    Ordering::Greater => {}
                }
                if let (key, Some(entry)) = buffered.next()? {
                    return Some(Ok((key.as_slice().into(), entry.clone())));
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};

    use super::*;

    fn key() -> impl Strategy<Value = TreeKey> {
        vec(0..3_u8, 1..3)
    }

    fn writes() -> impl Strategy<Value = Writes> {
        vec((key(), option::of(vec(any::<u8>(), 0..3))), 0..16)
    }

    #[test]
    fn a_view_shows_what_the_tree_would_have_after_all_writes() {
        let folder = tempfile::tempdir().unwrap();
        let tree = sled::open(&folder).unwrap();
        let config = ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        proptest!(config, |(stored in writes(), later in writes(), a in key(), b in key())| {
            tree.clear().unwrap();
            let (mut buffer, mut expected) = (WriteBuffer::default(), BTreeMap::new());
            for (key, entry) in &stored {
                tree.fetch_and_update(key, |_| entry.clone()).unwrap();
            }
            expected.extend(stored.into_iter().chain(later.clone()));
            buffer.extend(later);
            let view = TreeView::new(&tree, &buffer);
            let entry = view.get(&a).unwrap().map(|it| it.to_vec());
            prop_assert_eq!(entry, expected.get(&a).cloned().flatten());
            let keys = a.clone().min(b.clone())..a.max(b);
            let found = view.range(keys.clone()).map(Result::unwrap);
            let found: Vec<_> = found.map(|(key, entry)| (key.to_vec(), entry.to_vec())).collect();
            let expected = expected.range(keys).filter_map(|(k, it)| Some((k.clone(), it.clone()?)));
            prop_assert_eq!(found, expected.collect::<Vec<_>>());
        });
    }
}

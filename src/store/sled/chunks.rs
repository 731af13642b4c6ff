//! Content of any size, kept in small pieces.
//!
//! sled moves a page of over 128 KB to a file of its own, which it never syncs, and a page holds
//! up to about twenty entries. So an entry holds a count of further pieces and only the first.

use std::ops::Range;

use sled::{IVec, Tree};

use super::journal::Writes;
use super::layout::{self, Key};

const PIECE_BYTES: usize = 4096;

pub(super) fn get(tree: &Tree, key: &[u8]) -> sled::Result<Option<Vec<u8>>> {
    tree.get(key)?.map(|entry| join(tree, key, &entry)).transpose()
}

pub(super) fn range(
    tree: &Tree,
    keys: Range<Key>,
) -> impl Iterator<Item = sled::Result<(IVec, Vec<u8>)>> {
    tree.range(keys).map(|found| {
        let (key, entry) = found?;
        let content = join(tree, &key, &entry)?;
        Ok((key, content))
    })
}

/// Adds to `writes` what replaces or removes the content that `tree` has at `key`.
pub(super) fn write(
    tree: &Tree,
    writes: &mut Writes,
    key: Key,
    content: Option<&[u8]>,
) -> sled::Result<()> {
    let before =
        tree.get(&key)?.map_or(Ok(0), |entry| split(&entry).map(|(further, _)| further))?;
    let mut pieces = content.unwrap_or_default().chunks(PIECE_BYTES);
    let (first, further) = (pieces.next().unwrap_or_default(), pieces.len() as u32);
    let numbers = 0..further.max(before);
    writes
        .extend(numbers.map(|number| (layout::piece(&key, number), pieces.next().map(Vec::from))));
    writes.push((key, content.map(|_| [&further.to_be_bytes(), first].concat())));
    Ok(())
}

fn join(tree: &Tree, key: &[u8], entry: &[u8]) -> sled::Result<Vec<u8>> {
    let (further, first) = split(entry)?;
    let mut content = first.to_vec();
    for number in 0..further {
        let piece = tree.get(layout::piece(key, number))?.ok_or_else(layout::malformed)?;
        content.extend_from_slice(&piece);
    }
    Ok(content)
}

fn split(entry: &[u8]) -> sled::Result<(u32, &[u8])> {
    let (further, first) = entry.split_first_chunk().ok_or_else(layout::malformed)?;
    Ok((u32::from_be_bytes(*further), first))
}

//! Content of any size, kept in small pieces.
//!
//! sled moves a page of over 128 KB to a file of its own, which it never syncs, and a page holds
//! up to about twenty entries. So an entry holds a count of further pieces and only the first.

use std::ops::Range;

use sled::{Batch, IVec, Tree};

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

/// Adds to `batch` what replaces or removes the content that `tree` has at `key`.
pub(super) fn write(
    tree: &Tree,
    batch: &mut Batch,
    key: &[u8],
    content: Option<&[u8]>,
) -> sled::Result<()> {
    let before = tree.get(key)?.map_or(Ok(0), |entry| split(&entry).map(|(further, _)| further))?;
    let mut further = 0;
    if let Some(content) = content {
        let mut pieces = content.chunks(PIECE_BYTES);
        let first = pieces.next().unwrap_or_default();
        for piece in pieces {
            batch.insert(layout::piece(key, further), piece);
            further += 1;
        }
        batch.insert(key, [&further.to_be_bytes(), first].concat());
    } else {
        batch.remove(key);
    }
    for stale in further..before {
        batch.remove(layout::piece(key, stale));
    }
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

//! Stores content of any size as small chunks.
//!
//! sled moves a page of more than 128 KB to a separate file, which it never syncs, and a page has
//! up to about twenty entries. To keep pages small, an entry contains only the number of extra
//! chunks and the first chunk.

use std::ops::Range;

use sled::IVec;

use super::journal::Writes;
use super::layout::{self, TreeKey};
use super::summary::Tally;
use super::view::TreeView;

const CHUNK_BYTES: usize = 4096;

pub(super) fn get(tree: TreeView<'_>, key: &[u8]) -> sled::Result<Option<Vec<u8>>> {
    tree.get(key)?.map(|entry| join(tree, key, &entry)).transpose()
}

pub(super) fn range(
    tree: TreeView<'_>,
    keys: Range<TreeKey>,
) -> impl Iterator<Item = sled::Result<(IVec, Vec<u8>)>> {
    tree.range(keys).map(move |result| {
        let (key, entry) = result?;
        let content = join(tree, &key, &entry)?;
        Ok((key, content))
    })
}

/// Appends the writes that replace or remove the content at `key`, and accounts for them in `tally`.
pub(super) fn write(
    tree: TreeView<'_>,
    writes: &mut Writes,
    tally: &mut Tally,
    key: TreeKey,
    content: Option<&[u8]>,
) -> sled::Result<()> {
    let mut replace = |key: TreeKey, old: Option<IVec>, new: Option<Vec<u8>>| {
        tally.replace(&key, old.as_deref(), new.as_deref());
        writes.push((key, new));
    };
    let old = tree.get(&key)?;
    let before = old.as_deref().map(split).transpose()?.map_or(0, |(extra_chunks, _)| extra_chunks);
    let mut chunks = content.unwrap_or_default().chunks(CHUNK_BYTES);
    let (first, extra_chunks) = (chunks.next().unwrap_or_default(), chunks.len() as u32);
    for number in 0..extra_chunks.max(before) {
        let key = layout::chunk(&key, number);
        let old = tree.get(&key)?;
        replace(key, old, chunks.next().map(Vec::from));
    }
    replace(key, old, content.map(|_| [&extra_chunks.to_be_bytes(), first].concat()));
    Ok(())
}

fn join(tree: TreeView<'_>, key: &[u8], entry: &[u8]) -> sled::Result<Vec<u8>> {
    let (extra_chunks, first) = split(entry)?;
    let mut content = first.to_vec();
    for number in 0..extra_chunks {
        let chunk = tree.get(&layout::chunk(key, number))?.ok_or_else(layout::malformed)?;
        content.extend_from_slice(&chunk);
    }
    Ok(content)
}

fn split(entry: &[u8]) -> sled::Result<(u32, &[u8])> {
    let (extra_chunks, first) = entry.split_first_chunk().ok_or_else(layout::malformed)?;
    Ok((u32::from_be_bytes(*extra_chunks), first))
}

//! The index for searching sessions by key and name.
//!
//! Reading one entry for each session is slow, so the searchable text of all listed sessions is packed
//! into a fixed number of buckets, which a search scans. A bucket changes only when a session is
//! added, renamed or removed. It has one line for each of its sessions: the folded key, the folded
//! names, and the key itself if folding has changed it.

use std::collections::BTreeMap;

use memchr::{memchr, memmem::Finder, memrchr};

use super::chunks;
use super::journal::Writes;
use super::layout::{self, TreeKey};
use super::summary::Tally;
use super::view::TreeView;
use crate::store::fold;
use crate::store::search::SEPARATOR;

/// Like [`SEPARATOR`], it occurs in no text.
const LINE_END: u8 = 0xff;

/// `bucket` with the line of `session` replaced, or removed if there are no `folded_names`. Returns
/// `None` if that leaves it empty.
pub(super) fn replace_line(
    bucket: &[u8],
    session: &str,
    folded_names: Option<&[u8]>,
) -> Option<Vec<u8>> {
    let lines = bucket.split_inclusive(|byte| *byte == LINE_END);
    let mut kept = Vec::with_capacity(bucket.len());
    lines.filter(|line| key_of(line) != session.as_bytes()).for_each(|line| kept.extend(line));
    kept.extend(folded_names.map(|names| line(session, names)).unwrap_or_default());
    (!kept.is_empty()).then_some(kept)
}

fn line(session: &str, folded_names: &[u8]) -> Vec<u8> {
    let folded = fold(session);
    let key = if folded == session { "" } else { session };
    let mut line = [folded.as_bytes(), folded_names, key.as_bytes()].join(&SEPARATOR);
    line.push(LINE_END);
    line
}

fn key_of(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(&[LINE_END]).unwrap_or(line);
    match memrchr(SEPARATOR, line).map(|at| &line[at + 1..]) {
        Some(key) if !key.is_empty() => key,
        _ => &line[..memchr(SEPARATOR, line).unwrap_or(0)],
    }
}

/// The keys of the sessions that match `folded`, which is not empty. Returns `None` as soon as there
/// are more than `limit`.
pub(super) fn find(
    tree: TreeView<'_>,
    folded: &str,
    limit: usize,
) -> sled::Result<Option<Vec<String>>> {
    let (finder, mut keys) = (Finder::new(folded), Vec::new());
    for result in chunks::range(tree, layout::search_buckets()) {
        let (_, bucket) = result?;
        let mut rest = bucket.as_slice();
        while let Some(at) = finder.find(rest) {
            let start = memrchr(LINE_END, &rest[..at]).map_or(0, |end| end + 1);
            let end = at + memchr(LINE_END, &rest[at..]).ok_or_else(layout::malformed)?;
            keys.push(layout::text(key_of(&rest[start..end]))?);
            rest = &rest[end + 1..];
        }
        if keys.len() > limit {
            return Ok(None);
        }
    }
    Ok(Some(keys))
}

/// The writes that build the index anew, for a tree that was migrated or salvaged.
pub(super) fn rebuild(tree: TreeView<'_>, tally: &mut Tally) -> sled::Result<Writes> {
    let mut buckets = BTreeMap::<TreeKey, Option<Vec<u8>>>::new();
    for result in tree.range(layout::search_buckets()) {
        buckets.insert(result?.0.to_vec(), None);
    }
    for result in chunks::range(tree, layout::listing()) {
        let (key, names) = result?;
        let session = layout::cursor_of(&key)?.key;
        let bucket = buckets.entry(layout::search_bucket(&session)).or_default();
        bucket.get_or_insert_default().extend(line(&session, &names));
    }
    let mut writes = Writes::new();
    for (key, bucket) in buckets {
        chunks::write(tree, &mut writes, tally, key, bucket.as_deref())?;
    }
    Ok(writes)
}

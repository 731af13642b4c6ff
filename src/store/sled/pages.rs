//! Reassembles the tree's entries from the messages of a damaged log.
//!
//! A leaf page holds the keys from `low` up to `high`, without a prefix that they share. Its content
//! is its latest whole version with the changes that follow.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use bytes::Buf;

use super::journal::Writes;
use super::log_reader::{self, FREED_PAGE, LogMessage, PAGE_CHANGE, WHOLE_PAGE};
use super::log_reader::{byte_string, number};

/// A page's latest whole version and the later changes.
struct PageHistory {
    whole: LogMessage,
    changes: Vec<LogMessage>,
}

struct Leaf {
    low: Vec<u8>,
    /// Empty for the last leaf.
    high: Vec<u8>,
    prefix_bytes: usize,
    history: PageHistory,
}

/// Passes the entries of each readable leaf to `visit`.
pub(super) fn read_entries(
    log: &File,
    mut visit: impl FnMut(Writes) -> sled::Result<()>,
) -> sled::Result<()> {
    let (histories, gaps) = histories(log)?;
    let mut leaves = Vec::new();
    for history in histories {
        let body = body(log, &history.whole)?;
        leaves.extend(leaf_header(&mut &body[..]).map(|(low, high, prefix_bytes)| Leaf {
            low: low.into(),
            high: high.into(),
            prefix_bytes,
            history,
        }));
    }
    // This leaves out the tree that a rebuild adds for cleaning.
    let has_keys = |leaf: &Leaf| {
        entries(log, leaf, None).is_ok_and(|it| it.iter().any(|(key, _)| !key.is_empty()))
    };
    leaves.retain(|leaf| !leaf.low.is_empty() || !leaf.high.is_empty() || has_keys(leaf));
    leaves.sort_by(|a, b| (&a.low, time(&b.history.whole)).cmp(&(&b.low, time(&a.history.whole))));
    let next_gap = |leaf: &Leaf| gaps.iter().copied().find(|gap| *gap > time(&leaf.history.whole));
    // A leaf inside the range of the one before it is left over from a split or a merge, unless the
    // message that narrowed that range may have been lost.
    leaves.dedup_by(|leaf, before| {
        let is_inside = before.high.is_empty() || leaf.low < before.high;
        let is_newer = time(&leaf.history.whole) > time(&before.history.whole);
        is_inside && !(is_newer && next_gap(before).is_some())
    });
    for (index, leaf) in leaves.iter().enumerate() {
        let next_low = leaves.get(index + 1).map_or(&[][..], |next| &next.low);
        // If a split or a merge was lost, the keys in later changes lack an unknown prefix.
        let until = next_gap(leaf).filter(|_| leaf.high != next_low);
        let mut entries = entries(log, leaf, until)?;
        entries.retain(|(key, _)| *key >= leaf.low && (next_low.is_empty() || &key[..] < next_low));
        visit(entries)?;
    }
    Ok(())
}

/// Orders messages by when they were written.
type LogTime = (u64, u64);

fn time(message: &LogMessage) -> LogTime {
    (message.segment, message.body.start)
}

/// The pages that are in use, and when messages were lost.
fn histories(log: &File) -> io::Result<(Vec<PageHistory>, Vec<LogTime>)> {
    let mut messages = Vec::new();
    log_reader::read_messages(log, |message| messages.push(message))?;
    messages.sort_by_key(time);
    let gaps = messages.iter().filter(|message| message.follows_gap).map(time).collect();
    let mut pages = HashMap::new();
    for message in messages {
        match (message.kind, message.page) {
            (WHOLE_PAGE, page) => {
                pages.insert(page, PageHistory { whole: message, changes: Vec::new() });
            }
            (PAGE_CHANGE, page) => {
                pages.entry(page).and_modify(|history| history.changes.push(message));
            }
            (FREED_PAGE, page) => drop(pages.remove(&page)),
            _ => {}
        }
    }
    Ok((pages.into_values().collect(), gaps))
}

fn entries(log: &File, leaf: &Leaf, until: Option<LogTime>) -> io::Result<Writes> {
    const SET: u8 = 0;
    const DELETE: u8 = 1;
    let mut entries = whole_entries(&body(log, &leaf.history.whole)?).unwrap_or_default();
    for change in leaf.history.changes.iter().filter(|it| until.is_none_or(|end| time(it) < end)) {
        let body = body(log, change)?;
        let mut rest = &body[..];
        match (rest.try_get_u8(), byte_string(&mut rest), byte_string(&mut rest)) {
            (Ok(SET), Some(key), Some(entry)) => drop(entries.insert(key.into(), entry.into())),
            (Ok(DELETE), Some(key), _) => drop(entries.remove(key)),
            _ => {}
        }
    }
    let prefix = &leaf.low[..leaf.prefix_bytes];
    Ok(entries.into_iter().map(|(key, entry)| ([prefix, &key].concat(), Some(entry))).collect())
}

/// Takes the start of a page, and returns its bounds and the length of its prefix if it is a leaf.
fn leaf_header<'a>(page: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8], usize)> {
    const LEAF: u8 = 0;
    let (_next, _merging_child, _is_merging) = (number(page)?, number(page)?, number(page)?);
    let prefix_bytes = usize::from(page.try_get_u8().ok()?);
    let (low, high) = (byte_string(page)?, byte_string(page)?);
    (page.try_get_u8() == Ok(LEAF) && prefix_bytes <= low.len()).then_some((
        low,
        high,
        prefix_bytes,
    ))
}

fn whole_entries(mut page: &[u8]) -> Option<BTreeMap<Vec<u8>, Vec<u8>>> {
    leaf_header(&mut page)?;
    let count = number(&mut page)?;
    let keys: Vec<_> = (0..count).map(|_| byte_string(&mut page)).collect::<Option<_>>()?;
    keys.into_iter().map(|key| Some((key.into(), byte_string(&mut page)?.into()))).collect()
}

fn body(log: &File, message: &LogMessage) -> io::Result<Vec<u8>> {
    let mut body = vec![0; (message.body.end - message.body.start) as usize];
    log.read_exact_at(&mut body, message.body.start).map(|()| body)
}

//! Reads that combine several entries of the tree.

use std::ops::Range;

use sled::Tree;

use super::chunks;
use super::layout::{self, SessionEntry, TreeKey};
use crate::store::limits::LOG_PART_BYTES;
use crate::store::{
    List, MAX_PAGE, Record, SEEN_IDS, SessionChange, SessionPage, SessionPart, SessionQuery,
    StoreError, StoreEvent,
};

/// How many sessions a search examines before it releases the lock for the writer.
const SEARCH_STEP: usize = 2048;

pub(super) fn record(tree: &Tree, key: &[u8]) -> sled::Result<Option<Record>> {
    let entry = chunks::get(tree, key)?.map(|bytes| SessionEntry::decode(&bytes)).transpose()?;
    Ok(entry.map(|entry| Record { version: entry.version, bytes: entry.record }))
}

/// The entries in `keys`, each with its name, which is its key without the first byte.
pub(super) fn entries_by_name(
    tree: &Tree,
    keys: Range<TreeKey>,
) -> impl Iterator<Item = sled::Result<(String, Vec<u8>)>> {
    chunks::range(tree, keys).map(|result| {
        let (key, content) = result?;
        Ok((layout::text(&key[1..])?, content))
    })
}

pub(super) fn unfinished(tree: &Tree) -> sled::Result<Vec<StoreEvent>> {
    let events = entries_by_name(tree, layout::with_prefix(layout::unfinished(""))).map(|result| {
        let (session, holder) = result?;
        Ok(StoreEvent::Abandoned { session, holder: layout::text(&holder)? })
    });
    events.collect()
}

/// The first session in `keys`, with the part of its log that starts at `log_from`.
pub(super) fn session_part(
    tree: &Tree,
    keys: Range<TreeKey>,
    log_from: u64,
) -> sled::Result<Option<SessionPart>> {
    let Some((key, entry)) = entries_by_name(tree, keys).next().transpose()? else {
        return Ok(None);
    };
    let SessionEntry { updated_at, holder, record, .. } = SessionEntry::decode(&entry)?;
    let (mut put, mut bytes, mut is_last) = (Vec::new(), 0, true);
    for list in List::ALL {
        let from = if list == List::Log { log_from } else { 0 };
        for result in chunks::range(tree, layout::items(&key, list, from..u64::MAX)) {
            let is_full = put.len() == MAX_PAGE || put.len() >= 2 && bytes >= LOG_PART_BYTES;
            if list == List::Log && is_full {
                is_last = false;
                break;
            }
            let (key, item) = result?;
            bytes += item.len();
            put.push((list, layout::index_of(&key)?, item));
        }
    }
    let record = Some(record);
    let session =
        SessionChange { key, record, put, updated_at, holder, ..SessionChange::default() };
    Ok(Some(SessionPart { session, is_last }))
}

pub(super) fn seen_after(tree: &Tree, after: u64) -> sled::Result<Vec<(u64, String)>> {
    let latest = layout::count(chunks::get(tree, layout::SEEN)?)?;
    let first = after.max(latest.saturating_sub(SEEN_IDS)).saturating_add(1);
    // A salvaged tree may lack some.
    let ids = (first..=latest).filter_map(|number| {
        let id = chunks::get(tree, &layout::ring(number)).transpose()?;
        Some(id.and_then(|id| Ok((number, layout::text(&id)?))))
    });
    ids.take(MAX_PAGE).collect()
}

/// Collects a page of sessions in steps.
pub(super) struct PageBuilder {
    search: String,
    size: usize,
    /// The keys that have not been examined yet.
    rest: Option<Range<TreeKey>>,
    page: SessionPage,
}

impl PageBuilder {
    pub(super) fn new(query: &SessionQuery) -> Result<Self, StoreError> {
        let after = query.after()?;
        Ok(Self {
            search: query.search.to_ascii_lowercase(),
            size: query.size(),
            rest: Some(layout::after(layout::listed(after.updated_at, &after.key))),
            page: SessionPage::default(),
        })
    }

    pub(super) fn is_complete(&self) -> bool {
        self.rest.is_none()
    }

    pub(super) fn advance(mut self, tree: &Tree) -> sled::Result<Self> {
        self.page.total = layout::count(chunks::get(tree, layout::LISTED)?)?;
        let Some(rest) = self.rest.take().filter(|_| self.size > 0) else { return Ok(self) };
        for (examined, key) in (1..).zip(tree.range(rest).keys()) {
            let key = key?;
            let cursor = layout::cursor_of(&key)?;
            if cursor.key.to_ascii_lowercase().contains(&self.search) {
                let record = record(tree, &layout::session(&cursor.key))?;
                self.page
                    .sessions
                    .push((cursor.key.clone(), record.ok_or_else(layout::malformed)?));
            }
            if self.page.sessions.len() == self.size {
                self.page.cursor = Some(cursor.to_string());
                break;
            }
            if examined == SEARCH_STEP {
                self.rest = Some(layout::after(key.to_vec()));
                break;
            }
        }
        Ok(self)
    }

    pub(super) fn into_page(self) -> SessionPage {
        self.page
    }
}

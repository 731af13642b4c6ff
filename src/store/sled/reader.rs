//! Reads that combine several entries of the tree.

use std::ops::Range;

use memchr::memmem;

use super::layout::{self, SessionEntry, TreeKey};
use super::view::TreeView;
use super::{chunks, search};
use crate::store::cursor::PageCursor;
use crate::store::limits::LOG_PART_BYTES;
use crate::store::{
    List, MAX_PAGE, Record, SEEN_IDS, SessionChange, SessionPage, SessionPart, SessionQuery,
    StoreError, StoreEvent, fold,
};

/// How many sessions a search examines before it releases the lock for the writer.
const SEARCH_STEP: usize = 2048;
/// Up to this many matches are looked up and sorted. More are found sooner by going through the
/// listing, which is in order, until the page is full.
const MAX_SORTED_MATCHES: usize = 2000;

pub(super) fn record(tree: TreeView<'_>, key: &[u8]) -> sled::Result<Option<Record>> {
    let entry = chunks::get(tree, key)?.map(|bytes| SessionEntry::decode(&bytes)).transpose()?;
    Ok(entry.map(|entry| Record { version: entry.version, bytes: entry.record }))
}

/// The entries in `keys`, each with its name, which is its key without the first byte.
pub(super) fn entries_by_name(
    tree: TreeView<'_>,
    keys: Range<TreeKey>,
) -> impl Iterator<Item = sled::Result<(String, Vec<u8>)>> {
    chunks::range(tree, keys).map(|result| {
        let (key, content) = result?;
        Ok((layout::text(&key[1..])?, content))
    })
}

pub(super) fn unfinished(tree: TreeView<'_>) -> sled::Result<Vec<StoreEvent>> {
    let events = entries_by_name(tree, layout::with_prefix(layout::unfinished(""))).map(|result| {
        let (session, holder) = result?;
        Ok(StoreEvent::Abandoned { session, holder: layout::text(&holder)? })
    });
    events.collect()
}

/// The first session in `keys`, with the part of its log that starts at `log_from`.
pub(super) fn session_part(
    tree: TreeView<'_>,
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

pub(super) fn seen_after(tree: TreeView<'_>, after: u64) -> sled::Result<Vec<(u64, String)>> {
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
    /// It is folded.
    search: String,
    /// Whether the next step begins with the index for searches.
    tries_index: bool,
    size: usize,
    /// The keys that have not been examined yet.
    rest: Option<Range<TreeKey>>,
    page: SessionPage,
}

impl PageBuilder {
    pub(super) fn new(query: &SessionQuery) -> Result<Self, StoreError> {
        let after = query.after()?;
        let search = fold(&query.search);
        Ok(Self {
            tries_index: !search.is_empty(),
            search,
            size: query.size(),
            rest: Some(layout::after(layout::listed(after.updated_at, &after.key))),
            page: SessionPage::default(),
        })
    }

    pub(super) fn is_complete(&self) -> bool {
        self.rest.is_none()
    }

    pub(super) fn advance(mut self, tree: TreeView<'_>) -> sled::Result<Self> {
        self.page.total = layout::count(chunks::get(tree, layout::LISTED)?)?;
        let Some(rest) = self.rest.take().filter(|_| self.size > 0) else { return Ok(self) };
        if std::mem::take(&mut self.tries_index)
            && let Some(matches) = search::find(tree, &self.search, MAX_SORTED_MATCHES)?
        {
            self.add_matches(tree, matches, &rest)?;
            return Ok(self);
        }
        for (examined, result) in (1..).zip(chunks::range(tree, rest)) {
            let (key, names) = result?;
            let cursor = layout::cursor_of(&key)?;
            let is_match = memmem::find(&names, self.search.as_bytes()).is_some()
                || fold(&cursor.key).contains(&self.search);
            if is_match && !self.add(tree, cursor)? {
                break;
            }
            if examined == SEARCH_STEP {
                self.rest = Some(layout::after(key.to_vec()));
                break;
            }
        }
        Ok(self)
    }

    /// Fills the page with those of the sessions `matches` whose place in the listing is in `rest`.
    fn add_matches(
        &mut self,
        tree: TreeView<'_>,
        matches: Vec<String>,
        rest: &Range<TreeKey>,
    ) -> sled::Result<()> {
        let mut places = Vec::new();
        for key in matches {
            let Some(entry) = chunks::get(tree, &layout::session(&key))? else { continue };
            let place = SessionEntry::decode(&entry)?.updated_at.map(|at| layout::listed(at, &key));
            places.extend(place.filter(|place| rest.contains(place)));
        }
        places.sort_unstable();
        for place in places {
            if !self.add(tree, layout::cursor_of(&place)?)? {
                break;
            }
        }
        Ok(())
    }

    /// Adds a session to the page, and returns whether there is room for another.
    fn add(&mut self, tree: TreeView<'_>, session: PageCursor) -> sled::Result<bool> {
        let record = record(tree, &layout::session(&session.key))?.ok_or_else(layout::malformed)?;
        let is_full = self.page.sessions.len() + 1 == self.size;
        self.page.cursor = is_full.then(|| session.to_string());
        self.page.sessions.push((session.key, record));
        Ok(!is_full)
    }

    pub(super) fn into_page(self) -> SessionPage {
        self.page
    }
}

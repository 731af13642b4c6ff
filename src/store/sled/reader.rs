//! Reads that take more than one look at the tree.

use std::ops::Range;

use sled::Tree;

use super::layout::{self, Head, Key};
use super::pieces;
use crate::store::{
    List, MAX_PAGE, Record, SEEN_IDS, SessionChange, SessionPage, SessionQuery, StoreError,
    StoreEvent,
};

/// How many sessions a search looks at before it lets the writer in.
const SEARCH_STEP: usize = 2048;

pub(super) fn record(tree: &Tree, key: &[u8]) -> sled::Result<Option<Record>> {
    let head = pieces::get(tree, key)?.map(|bytes| Head::decode(&bytes)).transpose()?;
    Ok(head.map(|head| Record { version: head.version, bytes: head.record }))
}

/// The content at `keys`, each with the text that follows its key's first byte.
pub(super) fn named(
    tree: &Tree,
    keys: Range<Key>,
) -> impl Iterator<Item = sled::Result<(String, Vec<u8>)>> {
    pieces::range(tree, keys).map(|found| {
        let (key, content) = found?;
        Ok((layout::text(&key[1..])?, content))
    })
}

pub(super) fn unfinished(tree: &Tree) -> sled::Result<Vec<StoreEvent>> {
    let hints = named(tree, layout::under(layout::unfinished(""))).map(|found| {
        let (session, holder) = found?;
        Ok(StoreEvent::Abandoned { session, holder: layout::text(&holder)? })
    });
    hints.collect()
}

/// The first session at `keys`.
pub(super) fn whole_session(tree: &Tree, keys: Range<Key>) -> sled::Result<Option<SessionChange>> {
    let Some((key, head)) = named(tree, keys).next().transpose()? else { return Ok(None) };
    let Head { updated_at, holder, record, .. } = Head::decode(&head)?;
    let mut put = Vec::new();
    for list in List::ALL {
        for found in pieces::range(tree, layout::items(&key, list, 0..u64::MAX)) {
            let (key, item) = found?;
            put.push((list, layout::index_of(&key)?, item));
        }
    }
    let record = Some(record);
    Ok(Some(SessionChange { key, record, put, updated_at, holder, ..SessionChange::default() }))
}

pub(super) fn seen_after(tree: &Tree, after: u64) -> sled::Result<Vec<(u64, String)>> {
    let latest = layout::count(pieces::get(tree, layout::SEEN)?)?;
    let first = after.max(latest.saturating_sub(SEEN_IDS)).saturating_add(1);
    let ids = (first..=latest).take(MAX_PAGE).map(|number| {
        let id = pieces::get(tree, &layout::ring(number))?.ok_or_else(layout::malformed)?;
        Ok((number, layout::text(&id)?))
    });
    ids.collect()
}

/// A page of sessions in the making.
pub(super) struct Listing {
    search: String,
    size: usize,
    /// What is left to look through.
    rest: Option<Range<Key>>,
    page: SessionPage,
}

impl Listing {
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
        self.page.total = layout::count(pieces::get(tree, layout::LISTED)?)?;
        let Some(rest) = self.rest.take().filter(|_| self.size > 0) else { return Ok(self) };
        for (looked_at, key) in (1..).zip(tree.range(rest).keys()) {
            let key = key?;
            let place = layout::place_of(&key)?;
            if place.key.to_ascii_lowercase().contains(&self.search) {
                let record = record(tree, &layout::session(&place.key))?;
                self.page.sessions.push((place.key.clone(), record.ok_or_else(layout::malformed)?));
            }
            if self.page.sessions.len() == self.size {
                self.page.cursor = Some(place.to_string());
                break;
            }
            if looked_at == SEARCH_STEP {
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

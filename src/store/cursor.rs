//! The cursor for paging through sessions, which are ordered latest first and then by key.

use std::fmt;

use super::limits::NUMBER_LIMIT;
use super::{MAX_PAGE, SessionQuery, StoreError};

/// The last session of a page.
pub(super) struct PageCursor {
    pub(super) updated_at: u64,
    pub(super) key: String,
}

impl fmt::Display for PageCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.updated_at, self.key)
    }
}

impl SessionQuery {
    /// Checks the cursor, so that a caller can report a bad one before it runs the query.
    pub fn check_cursor(&self) -> Result<(), StoreError> {
        self.after().map(drop)
    }

    /// The position after which the page starts.
    pub(super) fn after(&self) -> Result<PageCursor, StoreError> {
        let Some(text) = &self.cursor else {
            return Ok(PageCursor { updated_at: NUMBER_LIMIT, key: String::new() });
        };
        let cursor = text.split_once(':').and_then(|(time, key)| {
            let updated_at = time.parse().ok().filter(|time| *time < NUMBER_LIMIT)?;
            Some(PageCursor { updated_at, key: key.to_owned() })
        });
        cursor.ok_or_else(|| {
            StoreError::Invalid("the cursor is not one that a page of sessions gave".into())
        })
    }

    /// How many sessions a full page has.
    pub(super) fn size(&self) -> usize {
        self.limit.min(MAX_PAGE)
    }
}

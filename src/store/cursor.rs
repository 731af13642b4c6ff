//! A place in the order of listed sessions: the latest first, and by key within a millisecond.

use std::fmt;

use super::limits::NUMBER_END;
use super::{MAX_PAGE, SessionQuery, StoreError};

/// The last session of a page.
pub(super) struct Cursor {
    pub(super) updated_at: u64,
    pub(super) key: String,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.updated_at, self.key)
    }
}

impl SessionQuery {
    /// Refuses a cursor that no page gave, which is the asker's fault and not the store's.
    pub fn check_cursor(&self) -> Result<(), StoreError> {
        self.after().map(drop)
    }

    /// The place that the page comes after.
    pub(super) fn after(&self) -> Result<Cursor, StoreError> {
        let Some(text) = &self.cursor else {
            return Ok(Cursor { updated_at: NUMBER_END, key: String::new() });
        };
        let cursor = text.split_once(':').and_then(|(time, key)| {
            let updated_at = time.parse().ok().filter(|time| *time < NUMBER_END)?;
            Some(Cursor { updated_at, key: key.to_owned() })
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

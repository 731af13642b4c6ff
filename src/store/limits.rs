//! The limits that every backend enforces.

use super::{Commit, StoreError, ValueChange};

/// The minimum number of recent request ids that are remembered.
pub const SEEN_IDS: u64 = 50_000;

/// The longest key of a session or a value, and the longest id of a request.
pub const MAX_KEY_BYTES: usize = 512;

/// The maximum size of the content in one commit.
pub const MAX_COMMIT_BYTES: usize = 512 << 20;

/// The maximum number of sessions in a page.
pub const MAX_PAGE: usize = 1000;

/// A part of a log ends once it has [`MAX_PAGE`] entries, or two entries and this many bytes.
pub(super) const LOG_PART_BYTES: usize = 1 << 20;

/// Every index and time is below this, so that it fits a signed integer.
pub(super) const NUMBER_LIMIT: u64 = i64::MAX as u64;

impl Commit {
    /// Fails if the commit exceeds a limit.
    pub(super) fn check(&self) -> Result<(), StoreError> {
        let session = self.session.iter();
        let mut keys = (session.clone().map(|change| change.key.as_str()))
            .chain(self.seen.as_deref())
            .chain(self.values.iter().map(ValueChange::key));
        let mut numbers = session.flat_map(|change| {
            change.put.iter().map(|(_, index, _)| *index).chain(change.updated_at)
        });
        let reason = if keys.any(|key| key.is_empty() || key.len() > MAX_KEY_BYTES) {
            format!("a key or id must have 1 to {MAX_KEY_BYTES} bytes")
        } else if numbers.any(|number| number >= NUMBER_LIMIT) {
            format!("an index or time must be below {NUMBER_LIMIT}")
        } else if self.bytes() > MAX_COMMIT_BYTES {
            format!("at most {} MiB can be written at once", MAX_COMMIT_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(StoreError::Invalid(format!("the store refuses this change: {reason}")))
    }

    /// The size of the content that the commit writes.
    pub(super) fn bytes(&self) -> usize {
        let session = self
            .session
            .iter()
            .flat_map(|change| change.put.iter().map(|(_, _, item)| item).chain(&change.record));
        let values = self.values.iter().filter_map(|change| match change {
            ValueChange::Put(_, value) => Some(value),
            _ => None,
        });
        session.chain(values).map(Vec::len).sum()
    }
}

impl ValueChange {
    pub(super) fn key(&self) -> &str {
        match self {
            Self::Put(key, _) | Self::Remove(key) | Self::Add(key, _) | Self::Expect(key, _) => key,
        }
    }
}

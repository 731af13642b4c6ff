//! Reads a session's record from the store, which may have damaged it.

use serde::Deserialize;

use super::Session;
use crate::settings::Overrides;

/// Far above any real queue, even one with many withdrawn turns.
const MAX_QUEUE_LENGTH: u64 = 10_000;

impl Session {
    /// Returns `None` unless `record` is a session whose bounds agree with each other.
    pub fn from_record(record: &[u8]) -> Option<Self> {
        serde_json::from_slice(record).ok().filter(|session: &Self| {
            let Self { queue, log, running, .. } = session;
            queue.end.checked_sub(queue.start).is_some_and(|length| length <= MAX_QUEUE_LENGTH)
                && running.saved_steps <= log.end
                && log.end.max(queue.end).max(session.updated_at) < i64::MAX as u64 / 2
        })
    }

    /// The session that stands in for an unreadable `record`. It keeps the settings if it can.
    pub fn in_place_of(record: &[u8]) -> Self {
        #[derive(Default, Deserialize)]
        struct Settings {
            overrides: Overrides,
        }
        let Settings { overrides } = serde_json::from_slice(record).unwrap_or_default();
        let unreadable_record = Some(String::from_utf8_lossy(record).into());
        Self { overrides, unreadable_record, ..Self::default() }
    }
}

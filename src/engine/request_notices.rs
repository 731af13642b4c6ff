//! Tells the owners about strangers' requests, but not so often that strangers can flood them.

use std::sync::Arc;

use parking_lot::Mutex;
use thinkd_channel::Account;

use super::OwnerNotices;
use crate::{clock::now_ms, present::Notice, store::StoreError, text::Text};

/// How many requests the owners are told about in [`PERIOD_MS`].
const MAX_NOTICES: u64 = 5;
const PERIOD_MS: u64 = 15 * 60_000;

#[derive(Clone)]
pub(super) struct RequestNotices {
    owners: OwnerNotices,
    /// Replaces the first notice past the limit.
    overflow: fn() -> Text,
    /// When the period began, and how many requests it has had.
    period: Arc<Mutex<(u64, u64)>>,
}

impl RequestNotices {
    pub(super) fn new(owners: &OwnerNotices, overflow: fn() -> Text) -> Self {
        Self { owners: owners.clone(), overflow, period: Arc::default() }
    }

    pub(super) async fn send(&self, bot: &Account, notice: Notice) -> Result<(), StoreError> {
        let notice = match self.count_request() {
            earlier if earlier < MAX_NOTICES => notice,
            MAX_NOTICES => (self.overflow)().into(),
            _ => return Ok(()),
        };
        self.owners.send_through(Some(bot), notice).await
    }

    /// Returns how many came before it in the same period.
    fn count_request(&self) -> u64 {
        let (now, mut period) = (now_ms(), self.period.lock());
        let (start, count) = *period;
        *period =
            if (start..start + PERIOD_MS).contains(&now) { (start, count + 1) } else { (now, 1) };
        period.1 - 1
    }
}

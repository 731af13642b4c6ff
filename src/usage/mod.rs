//! Records every model call, and enforces the budgets.
//!
//! A turn's [`TurnAccount`] admits each call and holds its [`Call`] until one of the turn's commits
//! stores it. That commit writes the entry to the `ledger`, which reports read, and adds it to the
//! `counters`, which budgets read. Until then the call counts as `pending`.

mod account;
mod anonymize;
mod calendar;
mod call;
mod counters;
mod ledger;
mod pending;
mod report;
mod roll_up;
mod running;
#[cfg(test)]
mod tests;

use std::{sync::Arc, time::Duration};

pub use self::{
    account::{CallStart, CallsInCommit, TurnAccount, TurnIdentity},
    calendar::{days_back, today, until_reset},
    call::{Call, CallStatus, Group, Purpose, Totals},
    counters::Counters,
    ledger::Ledger,
    report::{KEPT_DAYS, ReportRow},
    running::RunningCall,
};
use crate::{budget::Period, store::table::Tables};

/// Maintenance runs this long after the start, and this long after each midnight.
const MAINTENANCE_DELAY: Duration = Duration::from_secs(60);

/// The ledger and the budget counters of one store.
pub struct Accounting {
    pub ledger: Ledger,
    pub counters: Counters,
    pending: pending::PendingCalls,
}

impl Accounting {
    pub fn new(tables: &Tables) -> Arc<Self> {
        let (ledger, counters) = (Ledger::new(tables), Counters::new(tables));
        Arc::new(Self { ledger, counters, pending: Default::default() })
    }

    /// Rolls up old entries and removes what has expired, until the future is dropped.
    pub async fn maintain(self: Arc<Self>) {
        let mut wait = MAINTENANCE_DELAY;
        loop {
            let has_grown = tokio::time::timeout(wait, self.ledger.grown()).await.is_ok();
            let maintained = async {
                self.ledger.roll_up().await?;
                if !has_grown {
                    self.ledger.remove_expired().await?;
                    self.counters.remove_expired().await?;
                }
                Ok::<_, crate::store::StoreError>(())
            };
            if let Err(error) = maintained.await {
                tracing::warn!("old usage records were not cleaned up: {error}");
            }
            wait = until_reset(Period::Day) + MAINTENANCE_DELAY;
        }
    }
}

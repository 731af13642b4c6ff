//! Keeps the ledger small.

use std::collections::{HashMap, hash_map::Entry};

use super::{
    Call, KEPT_DAYS, Ledger,
    calendar::{day_of, days_back},
    ledger::{BATCH_ROWS, PersonDay, day_key, readable, remove_all},
};
use crate::store::{StoreError, ValueChange, table::TableId};

/// How many of the latest calls are kept singly.
pub(super) const KEPT_CALLS: usize = 2000;
/// For how many days a call is kept singly at most.
const KEPT_CALL_DAYS: u16 = 30;

impl Ledger {
    /// Replaces old calls with their sums. It gives way if another replica is doing the same.
    pub(super) async fn roll_up(&self) -> Result<(), StoreError> {
        let mut roll_ups = self.roll_ups.get("").await?;
        let calls: Vec<_> = readable(&self.calls, "").await?.collect();
        let first_kept = days_back(KEPT_CALL_DAYS);
        let too_old = calls.partition_point(|(_, call)| day_of(call.at) < first_kept);
        let old = &calls[..too_old.max(calls.len().saturating_sub(KEPT_CALLS))];
        for batch in old.chunks(BATCH_ROWS) {
            let (mut changes, next) = (self.sum(batch).await?, roll_ups.unwrap_or(0) + 1);
            changes.push(self.roll_ups.expect("", roll_ups.as_ref()));
            changes.push(self.roll_ups.put("", &next));
            if !self.tables.commit(changes).await? {
                break;
            }
            roll_ups = Some(next);
        }
        Ok(())
    }

    /// The changes that move `calls` into their days.
    async fn sum(&self, calls: &[(String, Call)]) -> Result<Vec<ValueChange>, StoreError> {
        let mut days = HashMap::<String, PersonDay>::new();
        for (_, call) in calls {
            let day = match days.entry(day_key(day_of(call.at), &call.group.person)) {
                Entry::Occupied(day) => day.into_mut(),
                Entry::Vacant(day) => {
                    let stored = self.days.get(day.key()).await?;
                    day.insert(stored.unwrap_or_default())
                }
            };
            if !call.name.is_empty() {
                day.name.clone_from(&call.name);
            }
            day.add(&call.group, call.totals());
        }
        let removals = calls.iter().map(|(key, _)| self.calls.remove(key));
        Ok(removals.chain(days.iter().map(|(key, day)| self.days.put(key, day))).collect())
    }

    /// Removes the days that no report reaches any more.
    pub(super) async fn remove_expired(&self) -> Result<(), StoreError> {
        let (first_kept, table) = (days_back(KEPT_DAYS).to_string(), TableId::LedgerDays.prefix());
        while let Some((oldest, _)) = self.tables.store().value_after(table).await?
            && let Some((day, _)) = oldest.strip_prefix(table).and_then(|key| key.split_once('/'))
            && day < first_kept.as_str()
        {
            remove_all(&self.days, day, |_| true).await?;
        }
        remove_all(&self.format_1, "", |key| key < first_kept.as_str()).await
    }
}

//! Takes a person off the ledger, and keeps every sum as it is.

use jiff::ToSpan;

use super::{
    KEPT_DAYS, Ledger,
    calendar::{days_back, today},
    ledger::{day_key, readable},
};
use crate::store::{StoreError, ValueChange};

/// The person that the calls of all forgotten people are counted under.
const FORGOTTEN: &str = "(forgotten)";

impl Ledger {
    /// It takes turns with roll-ups, which move the same entries.
    pub async fn anonymize(&self, person: &str) -> Result<(), StoreError> {
        loop {
            let roll_ups = self.roll_ups.get("").await?;
            let mut changes = self.anonymized_days(person).await?;
            for (key, mut call) in readable(&self.calls, "").await? {
                if call.group.person == person {
                    call.group.person = FORGOTTEN.into();
                    (call.name, call.session) = Default::default();
                    changes.push(self.calls.put(&key, &call));
                }
            }
            if changes.is_empty() {
                return Ok(());
            }
            changes.push(self.roll_ups.expect("", roll_ups.as_ref()));
            changes.push(self.roll_ups.put("", &(roll_ups.unwrap_or(0) + 1)));
            if self.tables.commit(changes).await? {
                return Ok(());
            }
        }
    }

    async fn anonymized_days(&self, person: &str) -> Result<Vec<ValueChange>, StoreError> {
        let mut changes = Vec::new();
        // The oldest day stays until the maintenance after midnight.
        for day in days_back(KEPT_DAYS + 1).series(1.day()).take_while(|day| *day <= today()) {
            let (own_key, shared_key) = (day_key(day, person), day_key(day, FORGOTTEN));
            let Some(own) = self.days.get(&own_key).await? else { continue };
            let mut shared = self.days.get(&shared_key).await?.unwrap_or_default();
            for (mut group, totals) in own.groups {
                group.person = FORGOTTEN.into();
                shared.add(&group, totals);
            }
            changes.extend([self.days.remove(&own_key), self.days.put(&shared_key, &shared)]);
        }
        Ok(changes)
    }
}

//! The stored calls: the latest ones singly, and older ones summed by day.

use std::sync::atomic::{AtomicU64, Ordering};

use jiff::{ToSpan, civil::Date};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::sync::Notify;

use super::{
    Call, Group, Totals,
    calendar::{day_of, today},
};
use crate::{
    money::Cost,
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
};

/// A roll-up starts each time that this process has made this many entries.
const ROLL_UP_INTERVAL: u64 = 1000;
/// The most rows that one commit of the maintenance removes.
pub(super) const BATCH_ROWS: usize = 1000;
const MAX_PERSON_KEY_BYTES: usize = 400;

pub struct Ledger {
    pub(super) tables: Tables,
    /// Keyed by time, so the oldest comes first.
    pub(super) calls: Table<Call>,
    /// Keyed by `<day>/<person>`.
    pub(super) days: Table<PersonDay>,
    /// A single row that changes with each commit of a roll-up. Readers use it to notice that
    /// entries have moved, and replicas to take turns.
    pub(super) roll_ups: Table<u64>,
    /// The tokens that store format 1 counted, keyed by `<day>/<level>`. Nothing adds to them.
    pub(super) format_1: Table<u64>,
    /// Starts at random, so that the keys of different processes differ.
    serial: AtomicU64,
    grown: Notify,
}

/// One person's rolled-up calls of one day.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct PersonDay {
    pub(super) name: String,
    pub(super) groups: Vec<(Group, Totals)>,
}

impl PersonDay {
    pub(super) fn add(&mut self, group: &Group, more: Totals) {
        match self.groups.iter_mut().find(|(own, _)| own == group) {
            Some((_, totals)) => *totals += more,
            None => self.groups.push((group.clone(), more)),
        }
    }
}

/// A part of the ledger: one call, or a sum of calls.
pub(super) struct Item<'a> {
    pub(super) day: Date,
    pub(super) group: &'a Group,
    pub(super) name: &'a str,
    pub(super) totals: Totals,
}

impl Ledger {
    pub(super) fn new(tables: &Tables) -> Self {
        Self {
            tables: tables.clone(),
            calls: tables.table(TableId::LedgerCalls),
            days: tables.table(TableId::LedgerDays),
            roll_ups: tables.table(TableId::LedgerRollUps),
            format_1: tables.table(TableId::TokensByLevel),
            serial: AtomicU64::new(rand::random::<u64>() >> 1),
            grown: Notify::new(),
        }
    }

    /// The change that adds `call`.
    pub(super) fn add(&self, call: &Call) -> ValueChange {
        let serial = self.serial.fetch_add(1, Ordering::Relaxed);
        if serial.is_multiple_of(ROLL_UP_INTERVAL) {
            self.grown.notify_one();
        }
        self.calls.put(&format!("{:013}-{serial:016x}", call.at), call)
    }

    /// Waits until a roll-up is due.
    pub(super) async fn grown(&self) {
        self.grown.notified().await;
    }

    /// The calls that are not rolled up yet, oldest first.
    pub async fn latest_calls(&self) -> Result<Vec<Call>, StoreError> {
        Ok(readable(&self.calls, "").await?.map(|(_, call)| call).collect())
    }

    /// Folds everything from `first_day` to today, or only what `person` spent. A person's items
    /// come oldest first.
    pub(super) async fn fold<T: Default>(
        &self,
        first_day: Date,
        person: Option<&str>,
        add: impl Fn(&mut T, Item<'_>),
    ) -> Result<T, StoreError> {
        loop {
            let (roll_ups, mut sum) = (self.roll_ups.get("").await?, T::default());
            let mut visit = |item: Item<'_>| {
                if item.day >= first_day && person.is_none_or(|one| one == item.group.person) {
                    add(&mut sum, item);
                }
            };
            for (key, tokens) in readable(&self.format_1, "").await? {
                let Some((day, level)) = key.split_once('/') else { continue };
                let Ok(day) = day.parse() else { continue };
                let group = &Group { level: level.into(), ..Group::default() };
                let totals = Totals { tokens, cost: Cost::new(None, tokens), ..Totals::default() };
                visit(Item { day, group, name: "", totals });
            }
            for day in first_day.series(1.day()).take_while(|day| *day <= today()) {
                let prefix = day_key(day, person.unwrap_or_default());
                for (_, PersonDay { name, groups }) in readable(&self.days, &prefix).await? {
                    for (group, totals) in &groups {
                        visit(Item { day, group, name: &name, totals: *totals });
                    }
                }
            }
            for call in self.latest_calls().await? {
                let (day, totals) = (day_of(call.at), call.totals());
                visit(Item { day, group: &call.group, name: &call.name, totals });
            }
            if self.roll_ups.get("").await? == roll_ups {
                return Ok(sum);
            }
        }
    }
}

pub(super) fn day_key(day: Date, person: &str) -> String {
    format!("{day}/{}", person_key(person))
}

/// Shortens a person's id so that a key with it stays within the store's limit.
pub(super) fn person_key(person: &str) -> &str {
    &person[..person.floor_char_boundary(MAX_PERSON_KEY_BYTES)]
}

/// Scans `table`. A damaged row is logged and skipped, so that it does not block every report.
pub(super) async fn readable<T: Serialize + DeserializeOwned>(
    table: &Table<T>,
    prefix: &str,
) -> Result<impl Iterator<Item = (String, T)> + use<T>, StoreError> {
    Ok(table.scan(prefix).await?.into_iter().filter_map(|(key, row)| {
        Some((key, row.inspect_err(|error| tracing::warn!("{error}")).ok()?))
    }))
}

/// Removes the rows under `prefix` for the rest of whose key `is_expired` holds.
pub(super) async fn remove_all<T: Serialize + DeserializeOwned>(
    table: &Table<T>,
    prefix: &str,
    is_expired: impl Fn(&str) -> bool,
) -> Result<(), StoreError> {
    let keys = table.scan(prefix).await?.into_iter().map(|(key, _)| key);
    let expired = keys.filter(|key| is_expired(key));
    let changes: Vec<_> = expired.map(|key| table.remove(&format!("{prefix}{key}"))).collect();
    for batch in changes.chunks(BATCH_ROWS) {
        table.commit(batch).await?;
    }
    Ok(())
}

//! Answers questions about the ledger.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use jiff::civil::Date;

use super::{CallStatus, Group, Ledger, Purpose, Totals, ledger::Item};
use crate::{
    money::Cost, present::costs::TypicalAnswer, protocol::UsageGrouping, store::StoreError,
};

/// How many days reports can go back.
pub const KEPT_DAYS: u16 = 400;
/// How many answers at a level it takes to call their median typical.
const MIN_TYPICAL_ANSWERS: usize = 3;

/// The sum of the calls that have `key` in common.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReportRow {
    /// Empty for tokens that store format 1 counted without this detail.
    pub key: String,
    /// The latest name, in a report by person.
    pub name: String,
    pub totals: Totals,
}

impl Ledger {
    /// Sums the calls since `first_day`, or only those of `person`. Days come in order, and other
    /// rows with the most expensive first.
    pub async fn report(
        &self,
        by: UsageGrouping,
        first_day: Date,
        person: Option<&str>,
    ) -> Result<Vec<ReportRow>, StoreError> {
        let add = |rows: &mut BTreeMap<String, ReportRow>, item: Item<'_>| {
            let row = rows.entry(key(by, &item)).or_default();
            row.totals += item.totals;
            if by == UsageGrouping::Person && !item.name.is_empty() {
                item.name.clone_into(&mut row.name);
            }
        };
        let rows = self.fold(first_day, person, add).await?.into_iter();
        let mut rows: Vec<_> = rows.map(|(key, row)| ReportRow { key, ..row }).collect();
        if by != UsageGrouping::Day {
            rows.sort_by_key(|row| Reverse((row.totals.cost.known, row.totals.tokens)));
        }
        Ok(rows)
    }

    /// The sums for each day since `first_day` and each level.
    pub async fn by_day_and_level(
        &self,
        first_day: Date,
    ) -> Result<BTreeMap<(Date, String), Totals>, StoreError> {
        let add = |sums: &mut BTreeMap<(Date, String), Totals>, item: Item<'_>| {
            *sums.entry((item.day, item.group.level.clone())).or_default() += item.totals;
        };
        self.fold(first_day, None, add).await
    }

    /// The median time and cost of `agent`'s latest answers, for each model and level that has
    /// enough of them. An answer's cost includes all calls of its turn.
    pub async fn typical_answers(&self, agent: &str) -> Result<Vec<TypicalAnswer>, StoreError> {
        let calls = self.latest_calls().await?;
        let mut turns = HashMap::<&str, (Option<&Group>, u64, Cost)>::new();
        for call in calls.iter().filter(|call| call.group.agent == agent) {
            let (answered_by, ms, cost) = turns.entry(&call.run).or_default();
            *cost += call.totals().cost;
            if call.group.purpose == Some(Purpose::Answer) {
                *answered_by = (call.status == CallStatus::Completed).then_some(&call.group);
                *ms += call.ms;
            }
        }
        let mut samples = HashMap::<(&str, &str), (Vec<u64>, Vec<Cost>)>::new();
        for (answered_by, ms, cost) in turns.into_values() {
            let Some(Group { model, level, .. }) = answered_by else { continue };
            let (times, costs) = samples.entry((model, level)).or_default();
            times.push(ms);
            costs.push(cost);
        }
        samples.retain(|_, (times, _)| times.len() >= MIN_TYPICAL_ANSWERS);
        let typical = samples.into_iter().map(|((model, level), (mut times, mut costs))| {
            times.sort_unstable();
            costs.sort_unstable_by_key(|cost| cost.known);
            let (ms, cost) = (times[times.len() / 2], costs[costs.len() / 2]);
            TypicalAnswer { model: model.into(), level: level.into(), ms, cost }
        });
        Ok(typical.collect())
    }
}

fn key(by: UsageGrouping, Item { day, group, .. }: &Item<'_>) -> String {
    match by {
        UsageGrouping::Person => group.person.clone(),
        UsageGrouping::Model => group.model.clone(),
        UsageGrouping::Level => group.level.clone(),
        UsageGrouping::Agent => group.agent.clone(),
        UsageGrouping::Purpose => group.purpose.map_or("", Purpose::word).into(),
        UsageGrouping::Day => day.to_string(),
    }
}

//! Counts tokens by UTC day: for daily budgets, and for the chart of tokens by level.

use std::{sync::Arc, time::Duration};

use jiff::{ToSpan, civil::Date, tz::Offset};

use super::{Engine, now_ms, timestamp};
use crate::{
    config::Agent,
    level::Level,
    present,
    store::{StoreError, ValueChange},
    text::Text,
};

/// `spent/<day>/<agent>` and `spent/<day>/<agent>/<person>`.
const SPENT: &str = "spent/";
/// `usage/<day>/<level>`.
const USAGE: &str = "usage/";
/// How many days of usage are kept.
const USAGE_DAYS: i64 = 90;
const DAY: Duration = Duration::from_secs(24 * 3600);

/// The tokens spent at one level on one day.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct DayUsage {
    /// The UTC day, as `2027-01-31`.
    pub day: String,
    /// The level's id.
    pub level: String,
    /// Tokens in and out.
    pub tokens: u64,
}

/// The UTC day that tokens are counted to now.
pub fn today() -> Date {
    Offset::UTC.to_datetime(timestamp(now_ms())).date()
}

fn until_tomorrow() -> Duration {
    DAY - Duration::from_secs(now_ms() / 1000 % DAY.as_secs())
}

/// Counts `tokens`. Each person gets a counter only where a budget reads it.
pub(super) fn spend(agent: &Agent, person: &str, level: Level, tokens: u64) -> Vec<ValueChange> {
    let (day, id) = (today(), &agent.id);
    let own = agent.daily_tokens.per_sender.map(|_| format!("{SPENT}{day}/{id}/{person}"));
    let keys =
        [format!("{USAGE}{day}/{level}"), format!("{SPENT}{day}/{id}")].into_iter().chain(own);
    keys.filter(|_| tokens > 0).map(|key| ValueChange::Add(key, tokens)).collect()
}

impl Engine {
    /// What `person` and what everyone have spent today, where `agent` has a budget for it.
    pub(super) async fn spent_today(
        &self,
        agent: &Agent,
        person: &str,
    ) -> Result<(u64, u64), StoreError> {
        let counter = async |limit: Option<u64>, whose: &str| match limit {
            Some(_) => self.value(&format!("{SPENT}{}/{}{whose}", today(), agent.id)).await,
            None => Ok(None),
        };
        let own = counter(agent.daily_tokens.per_sender, &format!("/{person}")).await?;
        Ok((own.unwrap_or(0), counter(agent.daily_tokens.total, "").await?.unwrap_or(0)))
    }

    /// The refusal for `person`, if a budget of `agent` is used up.
    pub(super) async fn over_budget(
        &self,
        agent: &Agent,
        person: &str,
    ) -> Result<Option<Text>, StoreError> {
        let (own, all) = self.spent_today(agent, person).await?;
        let budgets =
            [(true, own, agent.daily_tokens.per_sender), (false, all, agent.daily_tokens.total)];
        Ok(budgets.into_iter().find_map(|(is_own, spent, limit)| {
            limit
                .filter(|limit| spent >= *limit)
                .map(|limit| present::turn::over_budget(is_own, limit, until_tomorrow()))
        }))
    }

    /// The tokens of the last 90 days, oldest first.
    pub async fn usage(&self) -> Result<Vec<DayUsage>, StoreError> {
        let counters = self.values::<u64>(USAGE).await?.into_iter();
        let usage = counters.filter_map(|(key, tokens)| {
            key.split_once('/').map(|(day, level)| DayUsage {
                day: day.into(),
                level: level.into(),
                tokens,
            })
        });
        Ok(usage.collect())
    }

    async fn forget_before(&self, prefix: &str, day: Date) -> Result<(), StoreError> {
        let first_kept = format!("{prefix}{day}");
        let keys = self.store.scan(prefix).await?.into_iter().map(|(key, _)| key);
        let old: Vec<_> =
            keys.take_while(|key| *key < first_kept).map(ValueChange::Remove).collect();
        for some in old.chunks(1000) {
            self.write(some.to_vec()).await?;
        }
        Ok(())
    }
}

/// Removes the counters that nothing reads any more, soon after start and then after each midnight.
pub(super) async fn forget_old_days(engine: Arc<Engine>) {
    let minute = Duration::from_secs(60);
    tokio::time::sleep(minute).await;
    loop {
        for (prefix, day) in [(SPENT, today()), (USAGE, today().saturating_sub(USAGE_DAYS.days()))]
        {
            if let Err(fault) = engine.forget_before(prefix, day).await {
                tracing::warn!("old token counters were not removed: {fault}");
            }
        }
        tokio::time::sleep(until_tomorrow() + minute).await;
    }
}

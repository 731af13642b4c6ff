//! Counts tokens by UTC day, for the daily budgets and for the chart of tokens by level.

use std::time::Duration;

use jiff::{ToSpan, civil::Date, tz::Offset};

use crate::{
    clock::{now_ms, timestamp},
    config::Agent,
    level::Level,
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
};

/// How many days the chart goes back.
const KEPT_DAYS: i64 = 90;
const DAY: Duration = Duration::from_secs(24 * 3600);
/// Old counters are removed this long after the start, and this long after each midnight.
const CLEANUP_DELAY: Duration = Duration::from_secs(60);

/// The tokens, in and out, that were spent at one level on one day.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LevelTokens {
    /// The UTC day, as `2027-01-31`.
    pub day: String,
    pub level: String,
    pub tokens: u64,
}

/// The tokens spent on one agent today. A count is 0 unless a budget limits it.
#[derive(Clone, Copy, Debug, Default)]
pub struct SpentToday {
    pub by_person: u64,
    pub by_everyone: u64,
}

/// A daily budget that is used up.
#[derive(Clone, Copy, Debug)]
pub struct ExhaustedBudget {
    /// Whether it is the person's own budget, not the agent's total.
    pub personal: bool,
    pub limit: u64,
    pub resets_in: Duration,
}

#[derive(Clone)]
pub struct TokenCounters {
    /// Keyed by `<day>/<agent>` and by `<day>/<agent>/<person>`.
    budgets: Table<u64>,
    /// Keyed by `<day>/<level>`.
    levels: Table<u64>,
}

impl TokenCounters {
    pub fn new(tables: &Tables) -> Self {
        Self {
            budgets: tables.table(TableId::BudgetCounters),
            levels: tables.table(TableId::TokensByLevel),
        }
    }

    /// The changes that count `tokens`. A person gets a counter only where a budget reads it.
    pub fn add(&self, agent: &Agent, person: &str, level: Level, tokens: u64) -> Vec<ValueChange> {
        if tokens == 0 {
            return Vec::new();
        }
        let (day, id) = (today(), &agent.id);
        let mut changes = vec![
            self.levels.add(&format!("{day}/{level}"), tokens),
            self.budgets.add(&format!("{day}/{id}"), tokens),
        ];
        if agent.daily_tokens.per_sender.is_some() {
            changes.push(self.budgets.add(&format!("{day}/{id}/{person}"), tokens));
        }
        changes
    }

    pub async fn spent_today(&self, agent: &Agent, person: &str) -> Result<SpentToday, StoreError> {
        let (id, mut spent) = (&agent.id, SpentToday::default());
        if agent.daily_tokens.per_sender.is_some() {
            let key = format!("{}/{id}/{person}", today());
            spent.by_person = self.budgets.get(&key).await?.unwrap_or(0);
        }
        if agent.daily_tokens.total.is_some() {
            spent.by_everyone = self.budgets.get(&format!("{}/{id}", today())).await?.unwrap_or(0);
        }
        Ok(spent)
    }

    /// The budget of `agent` that keeps `person` from spending more today, if there is one.
    pub async fn exhausted_budget(
        &self,
        agent: &Agent,
        person: &str,
    ) -> Result<Option<ExhaustedBudget>, StoreError> {
        let (spent, limits) = (self.spent_today(agent, person).await?, agent.daily_tokens);
        let budgets =
            [(true, spent.by_person, limits.per_sender), (false, spent.by_everyone, limits.total)];
        Ok(budgets.into_iter().find_map(|(personal, spent, limit)| {
            let limit = limit.filter(|limit| spent >= *limit)?;
            Some(ExhaustedBudget { personal, limit, resets_in: until_tomorrow() })
        }))
    }

    /// The tokens of the last 90 days, oldest first.
    pub async fn by_level(&self) -> Result<Vec<LevelTokens>, StoreError> {
        let rows = self.levels.scan("").await?.into_iter().filter_map(|(key, tokens)| {
            let (day, level) = key.split_once('/')?;
            Some(tokens.map(|tokens| LevelTokens { day: day.into(), level: level.into(), tokens }))
        });
        rows.collect()
    }

    /// Removes the counters that nothing reads any more, once a day, until the future is dropped.
    pub async fn clean_up_daily(self) {
        tokio::time::sleep(CLEANUP_DELAY).await;
        loop {
            let first_charted = today().saturating_sub(KEPT_DAYS.days());
            for (table, first_kept) in [(&self.budgets, today()), (&self.levels, first_charted)] {
                if let Err(error) = remove_before(table, first_kept).await {
                    tracing::warn!("old token counters were not removed: {error}");
                }
            }
            tokio::time::sleep(until_tomorrow() + CLEANUP_DELAY).await;
        }
    }
}

async fn remove_before(table: &Table<u64>, day: Date) -> Result<(), StoreError> {
    let first_kept = day.to_string();
    let keys = table.scan("").await?.into_iter().map(|(key, _)| key);
    let old: Vec<_> =
        keys.take_while(|key| *key < first_kept).map(|key| table.remove(&key)).collect();
    for batch in old.chunks(1000) {
        table.commit(batch).await?;
    }
    Ok(())
}

/// The UTC day that tokens are counted to now.
pub fn today() -> Date {
    Offset::UTC.to_datetime(timestamp(now_ms())).date()
}

fn until_tomorrow() -> Duration {
    DAY - Duration::from_secs(now_ms() / 1000 % DAY.as_secs())
}

//! What has been spent in the current day and month, in a form that a budget reads in a few gets.

use jiff::civil::Date;

use super::{
    Call,
    calendar::{day_of, period_name, today},
    ledger::{person_key, remove_all},
};
use crate::{
    budget::{Balance, Limit, Payer, Period, Spenders, Unit},
    config::Config,
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
};

/// Stands for the public where a key has an agent. No agent can have this id.
const PUBLIC: &str = "*public";
/// Stands in the same place in the key that records a warning to the owners.
const WARNED: &str = "*warned";
/// The percentages of a shared limit at which the owners are told, highest first.
const WARNING_LEVELS: [u64; 2] = [100, 80];

/// Both tables are keyed by `<period>/<agent>` and by `<period>/<agent>/<person>`.
pub struct Counters {
    tokens: Table<u64>,
    usd: Table<u64>,
}

impl Counters {
    pub(super) fn new(tables: &Tables) -> Self {
        Self { tokens: tables.table(TableId::TokensSpent), usd: tables.table(TableId::UsdSpent) }
    }

    fn table(&self, unit: Unit) -> &Table<u64> {
        match unit {
            Unit::Tokens => &self.tokens,
            Unit::Usd => &self.usd,
        }
    }

    /// The changes that count `call`.
    pub(super) fn add(&self, payer: &Payer, call: &Call) -> Vec<ValueChange> {
        let (day, usd) = (day_of(call.at), call.cost.unwrap_or_default().0);
        let add = |unit, period, spenders, amount| {
            let key = key(period, day, spenders, &payer.agent, &payer.person);
            (amount > 0).then(|| self.table(unit).add(&key, amount))
        };
        let mut changes = Vec::new();
        for spenders in [Spenders::Agent, Spenders::PersonOnAgent] {
            changes.extend(add(Unit::Tokens, Period::Day, spenders, call.usage.total()));
            changes.extend(add(Unit::Usd, Period::Day, spenders, usd));
            changes.extend(add(Unit::Usd, Period::Month, spenders, usd));
        }
        changes.extend(add(Unit::Usd, Period::Day, Spenders::Public, usd).filter(|_| payer.public));
        changes
    }

    /// What the store has counted toward each of `limits`.
    pub async fn balances(
        &self,
        config: &Config,
        payer: &Payer,
        limits: &[Limit],
    ) -> Result<Vec<Balance>, StoreError> {
        let (mut balances, today) = (Vec::new(), today());
        for &limit in limits {
            let mut spent = 0_u64;
            for agent in &config.agents {
                if limit.spenders == Spenders::Person || agent.id == payer.agent {
                    let key = key(limit.period, today, limit.spenders, &agent.id, &payer.person);
                    let counted = self.table(limit.unit).get(&key).await?;
                    spent = spent.saturating_add(counted.unwrap_or(0));
                }
            }
            balances.push(Balance { limit, spent });
        }
        Ok(balances)
    }

    /// The percentage that the owners must now be told `balance` has reached. Each is returned once
    /// per period and amount, on one replica.
    pub async fn claim_warning(
        &self,
        agent: &str,
        Balance { limit, spent }: Balance,
    ) -> Result<Option<u64>, StoreError> {
        let is_reached = |percent: &u64| {
            u128::from(spent) * 100 >= u128::from(limit.amount) * u128::from(*percent)
        };
        let Some(percent) = WARNING_LEVELS.into_iter().find(is_reached) else { return Ok(None) };
        let whose = if limit.spenders == Spenders::Public { PUBLIC } else { agent };
        let (table, period) = (self.table(limit.unit), period_name(limit.period, today()));
        let key = format!("{period}/{WARNED}/{whose}/{}/{percent}", limit.amount);
        let is_first = table.get(&key).await?.is_none()
            && table.commit([table.expect(&key, None), table.put(&key, &1)]).await?;
        Ok(is_first.then_some(percent))
    }

    /// Removes the counters of `person`. Those of the agents and the public keep what they spent.
    pub async fn remove_person(&self, person: &str) -> Result<(), StoreError> {
        for table in [&self.tokens, &self.usd] {
            remove_all(table, "", |key| key.splitn(3, '/').nth(2) == Some(person_key(person)))
                .await?;
        }
        Ok(())
    }

    pub(super) async fn remove_expired(&self) -> Result<(), StoreError> {
        let current = [Period::Day, Period::Month].map(|period| period_name(period, today()));
        let is_past = |period: &str| {
            current.iter().any(|current| period.len() == current.len() && period < current.as_str())
        };
        for table in [&self.tokens, &self.usd] {
            remove_all(table, "", |key| key.split('/').next().is_some_and(is_past)).await?;
        }
        Ok(())
    }
}

fn key(period: Period, day: Date, spenders: Spenders, agent: &str, person: &str) -> String {
    let period = period_name(period, day);
    match spenders {
        Spenders::Person | Spenders::PersonOnAgent => {
            format!("{period}/{agent}/{}", person_key(person))
        }
        Spenders::Agent => format!("{period}/{agent}"),
        Spenders::Public => format!("{period}/{PUBLIC}"),
    }
}

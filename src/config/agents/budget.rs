//! The config keys that limit what an agent spends.

use std::num::NonZeroU64;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::money::Dollars;

/// Limits on spending.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Budget {
    /// Tokens a day, in and out, counted from 00:00 UTC.
    pub daily_tokens: Allowance<u64>,
    /// US dollars a day, counted from 00:00 UTC.
    pub daily_usd: Allowance<Dollars>,
    /// US dollars a calendar month, in UTC.
    pub monthly_usd: Allowance<Dollars>,
}

/// How much may be spent in one period.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Allowance_{T}")]
pub struct Allowance<T> {
    /// For each person. In `agents.defaults` it counts a person across all agents.
    pub per_sender: Option<T>,
    /// For everyone together on each agent, heartbeats and jobs included. People who are not owners
    /// stop at nine tenths of it.
    pub total: Option<T>,
}

impl<T> Default for Allowance<T> {
    fn default() -> Self {
        Self { per_sender: None, total: None }
    }
}

impl<T> Allowance<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Allowance<U> {
        Allowance { per_sender: self.per_sender.map(&convert), total: self.total.map(&convert) }
    }
}

/// When a conversation is summarised.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Compaction {
    /// The size of the context at which older turns are summarised, unless the model's window or a
    /// step in its price requires it sooner. The default is 150,000.
    pub max_context_tokens: Option<NonZeroU64>,
}

//! What has been spent. All costs are estimates in US dollars.

use serde::{Deserialize, Serialize};

use crate::keyword::keyword_enum;

/// Requests the usage of the last 90 days.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListUsage {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct UsageList {
    /// Oldest first.
    pub usage: Vec<UsageInfo>,
}

/// What was used at one thinking level on one day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct UsageInfo {
    /// The UTC day, such as `2027-01-31`.
    pub day: String,
    pub level: String,
    /// Input and output tokens together.
    pub tokens: u64,
    /// The cost of the calls whose price is known, or null if none is.
    pub cost_usd: Option<f64>,
}

keyword_enum! {
    /// What the calls in one row of a report have in common.
    pub enum UsageGrouping {
        /// Who asked.
        Person = "person",
        /// The model that ran.
        Model = "model",
        /// The level that ran.
        Level = "level",
        /// The agent.
        Agent = "agent",
        /// Why the model was called.
        Purpose = "purpose",
        /// The UTC day.
        Day = "day",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct GetUsageReport {
    /// The default is `day`.
    pub by: Option<UsageGrouping>,
    /// How many UTC days it covers, including today. The default is 30.
    pub days: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct UsageReport {
    pub by: UsageGrouping,
    /// The first day that it covers.
    pub since: String,
    /// The date of the built-in prices.
    pub prices_date: String,
    /// Days are in order. Other rows have the most expensive first.
    pub rows: Vec<UsageRow>,
    pub total: UsageAmounts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct UsageRow {
    /// The person, model, level, agent, purpose or day. It is empty if that was not recorded.
    pub key: String,
    /// A person's name on their platform, or nothing.
    pub name: String,
    pub used: UsageAmounts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct UsageAmounts {
    pub calls: u64,
    /// Input and output tokens together.
    pub tokens: u64,
    /// The whole prompts, including `cacheRead` and `cacheWrite`.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub thinking: u64,
    pub answer: u64,
    /// The part of `tokens` that no provider has reported.
    pub estimated_tokens: u64,
    /// The part of `tokens` whose price is unknown.
    pub unpriced_tokens: u64,
    pub seconds: f64,
    /// The cost of the calls whose price is known, or null if none is.
    pub cost_usd: Option<f64>,
}

/// Requests the calls that have not been summed into their days yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListCalls {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CallList {
    /// Oldest first.
    pub calls: Vec<CallInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CallInfo {
    /// When it ended.
    pub at: u64,
    pub agent: String,
    pub person: String,
    pub session: String,
    pub model: String,
    pub level: String,
    pub purpose: String,
    /// `completed`, `failed`, `stopped` or `interrupted`.
    pub status: String,
    pub used: UsageAmounts,
}

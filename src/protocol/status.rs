//! How the daemon is doing, and what it has.

use serde::{Deserialize, Serialize};

use super::ChoiceInfo;
use crate::words::words;

/// Asks whether anything is wrong.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GetHealth {}

/// Whether anything is wrong, and what.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DaemonHealth {
    /// False while the store or a bot is stalled or has failed.
    pub ok: bool,
    /// The store.
    pub store: StoreHealth,
    /// The bots.
    pub channels: Vec<ChannelHealth>,
}

/// How the store is doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StoreHealth {
    /// `built-in` or `postgres`.
    pub kind: String,
    /// Why it takes no changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// How a bot is doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ChannelHealth {
    /// Its platform.
    pub channel: String,
    /// Its id in the config.
    pub account: String,
    /// Its name on the platform, once that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its state.
    pub state: ChannelState,
    /// What is wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

words! {
    /// The state of a bot.
    pub enum ChannelState {
        /// Not connected yet.
        Starting = "starting",
        /// Messages arrive.
        Up = "up",
        /// Messages arrive, but not all that should.
        Limited = "limited",
        /// None arrive; the daemon keeps trying.
        Stalled = "stalled",
        /// The daemon has given up until the config changes.
        Failed = "failed",
        /// Another replica listens to it.
        Standby = "standby",
    }
}

/// Asks how the daemon is doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GetStatus {}

/// How the daemon is doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DaemonStatus {
    /// Whether anything is wrong.
    #[serde(flatten)]
    pub health: DaemonHealth,
    /// Its version.
    pub version: String,
    /// How long it has run.
    pub uptime_ms: u64,
    /// Its agents, the default one first.
    pub agents: Vec<String>,
    /// The default agent's model, as `provider/model`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// How many sessions are stored.
    pub sessions: u64,
    /// How many turns are running.
    pub running: usize,
    /// How many sockets are open.
    pub clients: usize,
}

/// Asks for the models in the `/model` menu.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListModels {}

/// The models in the `/model` menu.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ModelList {
    /// In the menu's order.
    pub models: Vec<ModelInfo>,
}

/// One model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ModelInfo {
    /// `provider/model`, which a patch names.
    pub key: String,
    /// Its provider.
    pub provider: String,
    /// Its name there.
    pub id: String,
    /// Its short name from the config.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// The most tokens that it reads.
    pub context_window: u64,
    /// Its levels.
    pub thinking_levels: Vec<ChoiceInfo>,
    /// Whether fast mode has an effect.
    pub fast_tier: bool,
}

/// Asks for the tokens of the last 90 days.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListUsage {}

/// The tokens of the last 90 days.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct UsageList {
    /// Oldest first.
    pub usage: Vec<UsageInfo>,
}

/// The tokens spent at one level on one day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct UsageInfo {
    /// The UTC day, as `2027-01-31`.
    pub day: String,
    /// The level's id.
    pub level: String,
    /// Tokens in and out.
    pub tokens: u64,
}

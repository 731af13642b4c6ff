//! Health, status and models.

use serde::{Deserialize, Serialize};

use super::ChoiceInfo;
use crate::keyword::keyword_enum;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GetHealth {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DaemonHealth {
    /// False while the store or a bot is stalled or has failed.
    pub ok: bool,
    pub store: StoreHealth,
    /// One for each bot.
    pub channels: Vec<ChannelHealth>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StoreHealth {
    /// `built-in` or `postgres`.
    pub kind: String,
    /// Why the store does not accept writes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// The keys of up to 100 sessions and rows in which this process has met unreadable data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreadable: Vec<String>,
}

/// The health of one bot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ChannelHealth {
    /// The bot's platform.
    pub channel: String,
    /// The bot's id in the config.
    pub account: String,
    /// The bot's name on the platform, once it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub state: ChannelState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

keyword_enum! {
    /// The state of a bot's connection.
    pub enum ChannelState {
        /// The bot has not connected yet.
        Starting = "starting",
        /// The bot receives messages.
        Up = "up",
        /// The bot receives only some of the messages that it should.
        Limited = "limited",
        /// The bot receives no messages, and the daemon keeps retrying.
        Stalled = "stalled",
        /// The daemon has stopped retrying until the config changes.
        Failed = "failed",
        /// Another replica receives the bot's messages.
        Standby = "standby",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GetStatus {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DaemonStatus {
    #[serde(flatten)]
    pub health: DaemonHealth,
    pub version: String,
    pub uptime_ms: u64,
    /// The agents' ids, starting with the default agent.
    pub agents: Vec<String>,
    /// The default agent's model, as `provider/model`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The number of stored sessions.
    pub sessions: u64,
    /// The number of running turns.
    pub running: usize,
    /// The number of open sockets.
    pub clients: usize,
    /// Why the config file was last rejected, until a valid one is loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_problem: Option<String>,
    /// Each MCP server that is not available, as `name: cause`.
    #[serde(default)]
    pub mcp_problems: Vec<String>,
    /// Why a provider refuses the account, or an agent's model keeps failing. Any of these makes
    /// `ok` false here, but not in `health`, since a restart would not help.
    #[serde(default)]
    pub provider_problems: Vec<String>,
    /// Each stored default that the config file has made invalid, with the cause.
    #[serde(default)]
    pub ignored_defaults: Vec<String>,
}

/// Requests the models in the `/model` menu.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListModels {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ModelList {
    /// In menu order.
    pub models: Vec<ModelInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ModelInfo {
    /// `provider/model`, the form that `sessions.patch` takes.
    pub key: String,
    pub provider: String,
    /// The model's name at its provider.
    pub id: String,
    /// The model's short name from the config.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// In tokens.
    pub context_window: u64,
    pub thinking_levels: Vec<ChoiceInfo>,
    /// Whether fast mode has an effect.
    pub fast_tier: bool,
}

/// Requests the providers' listings and rejections that the daemon applies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GetLearnedFacts {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LearnedFacts {
    /// For `thinkd models`. Its form may change with any release.
    pub facts: serde_json::Value,
}

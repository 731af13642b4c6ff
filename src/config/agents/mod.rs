//! The `agents` section, and the checked agents that it gives.

mod budget;
mod check;

use std::{path::PathBuf, sync::Arc};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub use self::budget::{Allowance, Budget, Compaction};
use super::{
    Defaults, Zone,
    defaults::with_defaults,
    heartbeat::{Heartbeat, HeartbeatConfig},
    models::NamedModel,
};
use crate::{catalog::Model, keyword::keyword_enum, overrides::Sourced};

/// One agent, with the defaults filled in.
#[derive(Clone, Debug)]
pub struct Agent {
    pub id: String,
    /// `None` if no model is configured.
    pub model: Sourced<Option<Arc<Model>>>,
    /// The models that answer when that one fails.
    pub fallbacks: Vec<Arc<Model>>,
    /// The model that picks levels for `/t auto`, if not the one that answers.
    pub grader: Option<Arc<Model>>,
    pub workspace: PathBuf,
    /// The defaults in the agent's own table.
    pub own: Defaults,
    /// The defaults in `agents.defaults`.
    pub global: Defaults,
    /// How tool messages are worded.
    pub tool_progress_detail: ToolProgressDetail,
    /// The limits in the agent's own table.
    pub own_budget: Budget,
    /// The limits in `agents.defaults`.
    pub global_budget: Budget,
    /// `compaction.maxContextTokens`.
    pub max_context_tokens: u64,
    /// The zone of people who have set none.
    pub user_timezone: Zone,
    /// The lists of `agents.defaults` and of its own table together.
    pub tools: ToolLists,
    /// `None` if the heartbeat is off.
    pub heartbeat: Option<Heartbeat>,
}

/// The agents and their shared defaults.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentsConfig {
    /// Defaults for every agent.
    pub defaults: AgentConfig,
    /// The agents by id. If there are none, a single agent `main` is used.
    pub entries: IndexMap<String, AgentConfig>,
    /// The same as `entries`, as a list in which each has an `id`.
    pub list: Vec<AgentConfig>,
}

with_defaults! {
    agent_keys,
    /// One agent, or the defaults of all.
    #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
    #[serde(default, rename_all = "camelCase", deny_unknown_fields)]
    pub struct AgentConfig {
        /// The agent's id in `agents.list`. It may contain letters, digits, `_` and `-`.
        pub id: Option<String>,
        /// A name for your own use.
        pub name: Option<String>,
        /// Whether this agent answers when no binding matches. By default `main` does, or else the
        /// first agent.
        pub default: bool,
        /// The model as `provider/model`, or a table with `primary` and `fallbacks`.
        pub model: Option<ModelChoice>,
        /// Aliases and parameters by `provider/model`. Allowed only in `agents.defaults`.
        pub models: IndexMap<String, NamedModel>,
        /// The folder with the agent's instructions and files. By default each agent has its own in
        /// the state folder.
        pub workspace: Option<String>,
        /// How `/t auto` picks a level.
        pub auto_thinking: AutoThinking,
        /// The time zone of people who have not used `/tz`. The default is the machine's.
        pub user_timezone: Option<Zone>,
        /// Additions to `tools.allow` and `tools.deny` for this agent.
        pub tools: ToolLists,
        /// Limits on spending.
        pub budget: Budget,
        /// When a conversation is summarised.
        pub compaction: Compaction,
        /// A check that the agent runs by itself at an interval.
        pub heartbeat: Option<HeartbeatConfig>,
        /// How tool messages are worded.
        pub tool_progress_detail: Option<ToolProgressDetail>,
    }
}

/// Additions to the top-level lists of tools.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ToolLists {
    /// More tools that everyone gets here.
    pub allow: Vec<String>,
    /// Tools that nobody gets here, whatever another list allows.
    pub deny: Vec<String>,
}

/// A model, and those that answer when it fails.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "ModelChoiceForms")]
pub struct ModelChoice(ModelChain);

#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "it only describes the schema")]
enum ModelChoiceForms {
    Name(String),
    Chain(ModelChain),
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ModelChain {
    /// The model that is asked first.
    primary: Option<String>,
    /// The models that are asked next, in order.
    fallbacks: Option<Vec<String>>,
}

impl TryFrom<Value> for ModelChoice {
    type Error = serde_json::Error;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(name) => Ok(Self(ModelChain { primary: Some(name), fallbacks: None })),
            table @ Value::Object(_) => serde_json::from_value(table).map(Self),
            _ => Err(serde::de::Error::custom(
                "must be provider/model, or a table with primary and fallbacks",
            )),
        }
    }
}

/// How `/t auto` picks a level.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AutoThinking {
    /// The model that grades each message. The default is the model that answers.
    pub model: Option<String>,
}

keyword_enum! {
    /// How tool messages are worded.
    pub enum ToolProgressDetail {
        /// What the tool does, in words.
        Explain = "explain",
        /// The same, followed by the raw command.
        Raw = "raw",
    }
}

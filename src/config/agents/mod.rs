//! The `agents` section, and the checked agents that it gives.

mod check;

use std::{path::PathBuf, sync::Arc};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Defaults,
    defaults::with_defaults,
    heartbeat::{Heartbeat, HeartbeatConfig},
    models::NamedModel,
};
use crate::{catalog::Model, keyword::keyword_enum, overrides::Sourced};

/// One agent, with the defaults filled in.
#[derive(Clone, Debug)]
pub struct Agent {
    /// Its id.
    pub id: String,
    /// Its model, if any is set up.
    pub model: Sourced<Option<Arc<Model>>>,
    /// The models that answer when that one fails.
    pub fallbacks: Vec<Arc<Model>>,
    /// The model that picks levels for `/t auto`, if not the one that answers.
    pub grader: Option<Arc<Model>>,
    /// Its folder.
    pub workspace: PathBuf,
    /// The defaults that it sets itself.
    pub own: Defaults,
    /// Those of `agents.defaults`.
    pub global: Defaults,
    /// How tool messages are worded.
    pub tool_progress_detail: ToolProgressDetail,
    /// What it may spend in a day.
    pub daily_tokens: DailyTokens,
    /// Its heartbeat, unless it has none.
    pub heartbeat: Option<Heartbeat>,
}

/// The agents, and what they have in common.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentsConfig {
    /// What holds for every agent that does not say otherwise.
    pub defaults: AgentConfig,
    /// The agents, by id. Without any there is one, `main`.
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
        /// Its id, in `agents.list`: letters, digits, `_` and `-`.
        pub id: Option<String>,
        /// A name for your own use.
        pub name: Option<String>,
        /// Whether it answers where no binding matches. Otherwise `main` does, or the first agent.
        pub default: bool,
        /// Its model as `provider/model`, or a table with `primary` and `fallbacks`.
        pub model: Option<ModelChoice>,
        /// Aliases and parameters by `provider/model`; in `agents.defaults` only.
        pub models: IndexMap<String, NamedModel>,
        /// The folder of its instructions and files; its own under the state folder unless set.
        pub workspace: Option<String>,
        /// How `/t auto` picks a level.
        pub auto_thinking: AutoThinking,
        /// Limits on spending.
        pub budget: Budget,
        /// A check that it makes by itself at an interval.
        pub heartbeat: Option<HeartbeatConfig>,
        /// How tool messages are worded.
        pub tool_progress_detail: Option<ToolProgressDetail>,
    }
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
    /// The model that grades each message; the one that answers unless set.
    pub model: Option<String>,
}

/// Limits on spending.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Budget {
    /// Tokens a day, in and out, counted from 00:00 UTC for each agent.
    pub daily_tokens: DailyTokens,
}

/// Tokens a day.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct DailyTokens {
    /// For each person.
    pub per_sender: Option<u64>,
    /// For everyone together, heartbeats and jobs included.
    pub total: Option<u64>,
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

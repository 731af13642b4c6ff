//! The defaults of agents and groups.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::ChoiceInfo;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListAgents {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AgentList {
    /// The default agent comes first.
    pub agents: Vec<DefaultsInfo>,
    /// The groups that the file names, that have stored defaults, or that were used lately.
    pub groups: Vec<DefaultsInfo>,
    /// The models in the `/model` menu.
    pub models: Vec<ChoiceInfo>,
    pub ignored: Vec<IgnoredDefault>,
}

/// The defaults of one agent or group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DefaultsInfo {
    /// The `agent` or `group` of a patch.
    pub id: String,
    /// A group's title, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// By key, such as `thinkingDefault` or `budget.dailyUsd.total`.
    pub values: IndexMap<String, DefaultInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DefaultInfo {
    /// The value in force. It is null if nothing sets one and the key has no built-in value.
    pub value: Value,
    /// `stored`, or where it comes from otherwise: `chat`, `agent`, `model`, `global` or `builtIn`.
    pub source: String,
    /// The level that people who are not owners get, if the model or a cap makes it another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs_as: Option<String>,
    /// Why the value may be a typing error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// The values to offer in a menu, apart from models.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<ChoiceInfo>,
}

/// A stored value that is not in force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct IgnoredDefault {
    /// The id of its agent or group. Only a group's has a colon.
    pub id: String,
    pub key: String,
    pub value: Value,
    pub problem: String,
}

/// Stores all of `values` for one agent or group, or none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PatchAgent {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Such as `telegram:-100123`, or `discord:900/901` for a server's channel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Keys as in the config file, in nested tables or joined by dots. A null clears one.
    #[serde(flatten)]
    #[cfg_attr(test, schemars(with = "std::collections::BTreeMap<String, Value>"))]
    pub values: Map<String, Value>,
}

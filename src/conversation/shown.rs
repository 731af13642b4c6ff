//! What people saw of a turn beyond its entries. It is kept for the history, and sent to no model.

use serde::{Deserialize, Serialize};

use crate::overrides::values::Verbose;

/// A plain turn has nothing to record, and stores none of this.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Shown {
    /// What came before the answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<ShownStep>,
    /// The session's setting at the time. `None` if a crash has left `steps` incomplete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verbose: Option<Verbose>,
    /// Whether the reasoning stays, if the session's setting is not to decide that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keeps_reasoning: Option<bool>,
    /// The Markdown that followed the answer.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub footer: String,
    /// The bot's messages after the answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// The answer as far as it had come when it was stopped.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub partial_answer: String,
    /// Why the turn failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ShownStep {
    /// What the model wrote before it called tools.
    Remark(String),
    /// A tool call's summary, output or error.
    Tool(String),
    Notice(String),
}

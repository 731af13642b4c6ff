//! Asking one question at several levels, to compare them.

use serde::{Deserialize, Serialize};

use super::UsageAmounts;

/// Requests the levels of a model that are worth comparing. No model is called.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct PlanComparison {
    pub agent_id: Option<String>,
    /// The default is the agent's model.
    pub model: Option<String>,
    /// The default is every level whose request differs from the others, and `auto`.
    pub levels: Vec<String>,
    /// The mean length of the questions.
    pub question_bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ComparisonPlan {
    pub model: String,
    pub levels: Vec<String>,
    /// A rough cost of asking one question at all of the levels, or null if the price is unknown.
    pub cost_usd: Option<f64>,
}

/// Asks one question without tools or history. It counts against the agent's budgets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RunTrial {
    pub agent_id: Option<String>,
    pub model: Option<String>,
    pub level: String,
    pub question: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TrialResult {
    /// The level that ran. Under `auto`, that is the grader's pick.
    pub level: String,
    pub answer: Option<String>,
    /// Why there is no answer.
    pub error: Option<String>,
    /// Includes the grader's call and any retries.
    pub used: UsageAmounts,
}

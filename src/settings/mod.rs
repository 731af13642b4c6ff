//! The settings that directives change, and how each one's value is found.

mod change;
mod resolve;
#[cfg(test)]
mod tests;
mod values;

pub use change::{Changed, Directive, Refusal, RefusalReason, WritePermission, is_word_of};
pub use resolve::{Effort, Resolved, SettingsScope, Source, Sourced};
use serde::{Deserialize, Serialize};
pub use values::{Fast, Reasoning, Switch, Verbose};

use crate::{level::Thinking, words::words};

words! {
    /// Something that a directive sets, by the words that follow the slash.
    pub enum Setting {
        /// Which model answers.
        Model = "model",
        /// How hard it thinks.
        Thinking = "think" | "t" | "thinking",
        /// Whether it uses the fast tier.
        Fast = "fast",
        /// How its reasoning is shown.
        Reasoning = "reasoning" | "reason",
        /// How its tool use is shown.
        Verbose = "verbose" | "v",
        /// Whether plugins' trace lines are shown.
        Trace = "trace",
        /// Whether replies get a footer.
        Usage = "usage",
    }
}

/// The values that a session or one message has set. `off` is a value, not the lack of one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Overrides {
    /// The model, as `provider/model`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The thinking level, which the model may lack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<Thinking>,
    /// Fast mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fast: Option<Fast>,
    /// How reasoning is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
    /// How tool use is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verbose: Option<Verbose>,
    /// Whether trace lines are shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Switch>,
    /// Whether replies get a footer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Switch>,
}

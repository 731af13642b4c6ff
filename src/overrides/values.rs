//! The types of the settings' values.

use std::{
    fmt::{self, Display},
    time::Duration,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::level::Thinking;
use crate::{
    keyword::{Keyword, keyword_enum},
    time::Interval,
};

/// The value of a setting. `Display` gives the canonical spelling, which `parse` must accept.
///
/// Every `keyword_enum!` is one. A type with unlimited values, such as a duration, implements it
/// by hand.
pub trait SettingValue: Display + Sized {
    /// Parses what a person typed.
    fn parse(text: &str) -> Option<Self>;

    /// The values that a menu lists: all of them, or some common ones if they are unlimited.
    fn suggestions() -> Vec<String>;
}

impl<T: Keyword + Display> SettingValue for T {
    fn parse(text: &str) -> Option<Self> {
        T::from_keyword(text)
    }

    fn suggestions() -> Vec<String> {
        T::VARIANTS.iter().map(T::to_string).collect()
    }
}

/// A model's name as `provider/model`. Only the catalog knows which names are valid.
pub type ModelName = String;

impl SettingValue for ModelName {
    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }

    fn suggestions() -> Vec<String> {
        Vec::new()
    }
}

/// The levels in a menu depend on the model, so none are suggested here.
impl SettingValue for Thinking {
    fn parse(text: &str) -> Option<Self> {
        Self::parse(text)
    }

    fn suggestions() -> Vec<String> {
        Vec::new()
    }
}

keyword_enum! {
    /// Whether to pay for the provider's faster tier.
    pub enum Fast {
        /// During the first seconds of each turn.
        Auto = "auto",
        /// Always.
        On = "on" | "true" | "yes",
        /// Never.
        Off = "off" | "false" | "no",
    }
}

keyword_enum! {
    /// How much of the agent's tool use is shown.
    pub enum Verbose {
        /// A message as each tool starts.
        On = "on" | "true" | "yes",
        /// Each tool's output as well.
        Full = "full",
        /// Only failures.
        Off = "off" | "false" | "no",
    }
}

keyword_enum! {
    /// How the model's reasoning is shown.
    pub enum Reasoning {
        /// In a message before the answer.
        On = "on" | "true" | "yes",
        /// Not at all.
        Off = "off" | "false" | "no",
        /// Live, in the preview.
        Stream = "stream",
    }
}

keyword_enum! {
    /// On or off.
    pub enum Switch {
        /// On.
        On = "on" | "true" | "yes",
        /// Off.
        Off = "off" | "false" | "no",
    }
}

/// How long a model may think, such as `30s`, or `off`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "serde_json::Value", into = "String")]
#[schemars(with = "String")]
pub struct TimeLimit(Option<Interval>);

impl TimeLimit {
    pub const OFF: Self = Self(None);

    pub fn duration(self) -> Option<Duration> {
        self.0.map(|limit| Duration::from_millis(limit.ms()))
    }
}

impl SettingValue for TimeLimit {
    /// A number needs its unit, since it could mean seconds or minutes.
    fn parse(text: &str) -> Option<Self> {
        if Switch::parse(text) == Some(Switch::Off) {
            return Some(Self::OFF);
        }
        let limit = Interval::try_from(serde_json::Value::from(text)).ok()?;
        (text.ends_with(char::is_alphabetic) && limit.ms() > 0).then_some(Self(Some(limit)))
    }

    fn suggestions() -> Vec<String> {
        ["10s", "30s", "1m", "5m", "off"].map(String::from).into()
    }
}

impl Display for TimeLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.map_or("off".into(), |limit| String::from(limit).replace(' ', "")))
    }
}

impl TryFrom<serde_json::Value> for TimeLimit {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        Self::parse(text.trim()).ok_or("must be a time with its unit, such as 30s or 2m, or off")
    }
}

impl From<TimeLimit> for String {
    fn from(limit: TimeLimit) -> Self {
        limit.to_string()
    }
}

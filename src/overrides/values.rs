//! The types of the settings' values.

use std::fmt::Display;

use crate::keyword::{Keyword, keyword_enum};
pub use crate::level::Thinking;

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

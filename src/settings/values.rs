//! The values of the settings other than the model and the thinking level.

use crate::words::words;

words! {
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

words! {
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

words! {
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

words! {
    /// On or off.
    pub enum Switch {
        /// On.
        On = "on" | "true" | "yes",
        /// Off.
        Off = "off" | "false" | "no",
    }
}

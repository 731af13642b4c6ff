//! Thinking levels: their names, their order by cost, and how an unsupported level is remapped.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::keyword::{self, keyword_enum};

keyword_enum! {
    /// How hard a model thinks.
    pub enum Level {
        /// No thinking.
        Off = "off" | "none",
        /// The least thinking.
        Minimal = "minimal" | "think" | "min",
        /// A little.
        Low = "low" | "on" | "think hard" | "think-hard" | "think_hard",
        /// A fair amount.
        Medium = "medium" | "med" | "mid" | "think harder" | "think-harder" | "think_harder",
        /// A lot.
        High = "high" | "highest" | "ultrathink",
        /// More than high.
        Xhigh = "xhigh" | "x-high" | "x_high" | "extra high" | "extra-high" | "extra_high"
            | "ultrathink+",
        /// The model decides how much.
        Adaptive = "adaptive",
        /// The provider's highest effort.
        Max = "max" | "maximum",
        /// The highest effort, with the work split among sub-agents.
        Ultra = "ultra",
    }
}

impl Level {
    /// The levels that every reasoning model is expected to have.
    pub const BASE: [Self; 5] = [Self::Off, Self::Minimal, Self::Low, Self::Medium, Self::High];

    /// Orders levels by cost. Adaptive ranks with medium.
    pub fn rank(self) -> u8 {
        match self {
            Self::Off => 0,
            Self::Minimal => 1,
            Self::Low => 2,
            Self::Medium | Self::Adaptive => 3,
            Self::High => 4,
            Self::Xhigh => 5,
            Self::Max => 6,
            Self::Ultra => 7,
        }
    }

    /// Whether it costs no more than `cap`, if there is one.
    pub fn is_within(self, cap: Option<Self>) -> bool {
        cap.is_none_or(|cap| self.rank() <= cap.rank())
    }

    /// Returns this level if it is in `offered`. Otherwise returns the highest offered level above
    /// off that costs no more, or failing that the lowest one above off, or failing that off.
    pub fn remap(self, offered: impl IntoIterator<Item = Self> + Clone) -> Self {
        if offered.clone().into_iter().any(|level| level == self) {
            return self;
        }
        let thinking = || offered.clone().into_iter().filter(|level| *level != Self::Off);
        thinking()
            .filter(|level| level.rank() <= self.rank())
            .max_by_key(|level| (level.rank(), *level != Self::Adaptive))
            .or_else(|| thinking().min_by_key(|level| (level.rank(), *level == Self::Adaptive)))
            .unwrap_or(Self::Off)
    }
}

/// A requested thinking level: a fixed one, or `auto`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thinking {
    /// A level is picked for each message.
    Auto,
    Level(Level),
}

impl Thinking {
    /// Parses `auto` or any spelling of a level.
    pub fn parse(text: &str) -> Option<Self> {
        let auto = text.trim().eq_ignore_ascii_case(Self::Auto.word());
        if auto { Some(Self::Auto) } else { Level::parse(text).map(Self::Level) }
    }

    /// The canonical spelling.
    pub fn word(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Level(level) => level.word(),
        }
    }

    fn words() -> Vec<&'static str> {
        Level::ALL.iter().map(|level| level.word()).chain([Self::Auto.word()]).collect()
    }
}

impl fmt::Display for Thinking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

impl Serialize for Thinking {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.word())
    }
}

impl<'de> Deserialize<'de> for Thinking {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        keyword::deserialize(from, Self::parse, &Self::words())
    }
}

impl schemars::JsonSchema for Thinking {
    fn schema_name() -> Cow<'static, str> {
        "Thinking".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "enum": Self::words() })
    }
}

#[cfg(test)]
mod tests {
    use super::Level::{self, *};

    #[test]
    fn a_missing_level_becomes_the_nearest_that_costs_no_more() {
        let cases: [(Level, &[Level], Level); 9] = [
            (High, &Level::BASE, High),
            (Ultra, &Level::BASE, High),
            (Adaptive, &Level::BASE, Medium),
            (Medium, &[Off, Low, High, Max], Low),
            (Xhigh, &[Off, Low, High, Max], High),
            (Low, &[Off, Adaptive], Adaptive),
            (High, &[Off, Adaptive, Medium], Medium),
            (Off, &[Low, High], Low),
            (Max, &[Off], Off),
        ];
        for (asked, offered, expected) in cases {
            assert_eq!(asked.remap(offered.iter().copied()), expected, "{asked} in {offered:?}");
        }
    }
}

//! The keys of a profile, which the config and the built-in catalog share.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{keyword::keyword_enum, level::Level};

/// The levels that a model offers, and what each puts in a request.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ProfileConfig {
    /// The profile from which unset keys are inherited.
    pub extends: Option<String>,
    /// What each level sends: a value for `field`, or a table of the request's fields.
    #[schemars(with = "BTreeMap<String, Value>")]
    pub levels: IndexMap<Level, Value>,
    /// The dotted path of the request's field that takes a level's value.
    pub field: Option<String>,
    /// Fields that every level but off sends as well.
    pub thinking: Option<Map<String, Value>>,
    /// The levels to offer. The default is all of `levels`.
    pub offers: Option<Vec<Level>>,
    /// The level that applies when nothing sets one. The default is the nearest to medium.
    pub default: Option<Level>,
    /// What levels are called in menus. With `low` called `on`, any base level but off means on.
    #[schemars(with = "BTreeMap<String, String>")]
    pub labels: IndexMap<Level, String>,
    /// Whether the model reasons even at off. The confirmation of `/think off` then says so.
    pub still_reasons: Option<bool>,
    /// How requests turn fast mode on and off.
    pub fast: Option<FastConfig>,
    /// When the model accepts sampling parameters such as temperature. The default is `always`.
    pub sampling: Option<Sampling>,
    /// Whether the model accepts a `tool_choice` that forces a call while it thinks. The default is
    /// true.
    pub forced_tools: Option<bool>,
    /// Whether every earlier reply must come with its `reasoning_content`.
    pub replay_reasoning: Option<bool>,
}

impl ProfileConfig {
    /// Fills the unset keys from `base`. The result extends whatever `base` extends.
    pub fn over(self, mut base: Self) -> Self {
        let added = self.levels.keys().filter(|level| !base.levels.contains_key(*level));
        let inherited =
            base.offers.map(|offers| offers.into_iter().chain(added.copied()).collect());
        base.levels.extend(self.levels);
        base.labels.extend(self.labels);
        Self {
            extends: base.extends,
            levels: base.levels,
            labels: base.labels,
            field: self.field.or(base.field),
            thinking: self.thinking.or(base.thinking),
            offers: self.offers.or(inherited),
            default: self.default.or(base.default),
            still_reasons: self.still_reasons.or(base.still_reasons),
            fast: self.fast.or(base.fast),
            sampling: self.sampling.or(base.sampling),
            forced_tools: self.forced_tools.or(base.forced_tools),
            replay_reasoning: self.replay_reasoning.or(base.replay_reasoning),
        }
    }

    /// The levels on offer, in the order of a menu.
    pub fn offered(&self) -> Vec<Level> {
        let offered = |level: &Level| match &self.offers {
            Some(offers) => offers.contains(level),
            None => self.levels.contains_key(level),
        };
        Level::ALL.iter().copied().filter(offered).collect()
    }
}

/// How requests turn fast mode on and off.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FastConfig {
    /// The request's fields while it is on.
    pub on: Map<String, Value>,
    /// The request's fields while it is set to off.
    pub off: Map<String, Value>,
    /// The request's headers while it is on.
    pub headers: BTreeMap<String, String>,
}

keyword_enum! {
    /// When a model accepts sampling parameters such as temperature.
    pub enum Sampling {
        /// At every level.
        Always = "always",
        /// Only at off.
        Off = "off",
        /// At no level.
        Never = "never",
    }
}

//! A model, with everything that is needed to build a request to it.

use std::{collections::BTreeMap, fmt, sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    Endpoint, Price, Profile, Rates, Rejected,
    config::{FastConfig, ReasoningTags, Sampling},
};
use crate::{
    level::{Level, Thinking},
    overrides::values::Fast,
};

/// A model's full name, written `provider/model`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModelId {
    /// The key under `models.providers`.
    pub provider: String,
    /// The provider's name for the model.
    pub name: String,
}

impl fmt::Display for ModelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.name)
    }
}

/// A model, with everything that is needed to build a request to it.
#[derive(Clone, Debug)]
pub struct Model {
    pub id: ModelId,
    /// Its short name from the config.
    pub alias: Option<String>,
    pub profile: Arc<Profile>,
    /// Where the profile's levels come from.
    pub origin: Origin,
    /// What the provider has rejected within the last day. The profile already lacks it.
    pub rejected: Vec<Rejected>,
    pub reasoning_tags: ReasoningTags,
    /// The price that the provider publishes. A recognised local server is free.
    pub price: Option<Price>,
    /// The model's `cost` in the config.
    pub configured_rates: Option<Rates>,
    /// `params.thinking`.
    pub thinking_default: Option<Thinking>,
    /// `params.fastMode`.
    pub fast_default: Option<Fast>,
    /// How long `/fast auto` stays on in a turn.
    pub fast_auto_window: Duration,
    /// The context window in tokens.
    pub context_window: u64,
    /// Whether conversations stay below a step in its price. A configured context turns that off.
    pub(super) avoids_price_step: bool,
    /// Whether it takes images.
    pub sees_images: bool,
    /// The largest PDF that it takes as a file, or 0 if it takes only the text.
    pub max_pdf_bytes: u64,
    /// Whether it can call tools.
    pub calls_tools: bool,
    /// How long the server may stay silent before the request times out.
    pub idle_timeout: Duration,
    /// `None` if an external program runs the model.
    pub endpoint: Option<Arc<Endpoint>>,
    /// `None` if thinkd calls the model's API itself.
    pub runtime: Option<Runtime>,
    /// What each request to a model contains, apart from the level's fields.
    pub wire: RequestOptions,
}

/// Where a model's levels come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Config,
    Plugin,
    /// The provider's listing.
    Provider,
    /// The built-in row of the model, or the nearest one of its family.
    Catalog,
    /// Nothing describes the model, so it is assumed not to reason.
    Unknown,
}

/// What each request to a model contains, apart from the level's fields.
#[derive(Clone, Debug)]
pub struct RequestOptions {
    /// The model name that is sent to the provider.
    pub name: String,
    /// Tags the raw blocks of the model's replies, which are valid only in the same wire format.
    pub author: String,
    /// The configured output limit.
    pub max_tokens: Option<u64>,
    /// The highest output limit that the model accepts, if the catalog knows it.
    pub most_tokens: Option<u64>,
    /// The output limit up to the level high, unless one is configured.
    pub(super) usual_tokens: Option<u64>,
    /// What Chat Completions calls the output limit.
    pub max_tokens_field: String,
    /// Whether prompt caching must be asked for.
    pub asks_for_cache: bool,
    pub(super) effort_markers: Option<&'static super::vendors::EffortMarkers>,
    /// The field that ties a conversation's requests to one cache.
    pub cache_key_field: Option<&'static str>,
    pub(super) temperature: Option<f64>,
    pub(super) fast: Option<FastConfig>,
    /// `params.extraBody`.
    pub(super) extra: Map<String, Value>,
    /// The request fields for `params.serviceTier`.
    pub(super) tier: Option<Value>,
}

/// A program that runs a model in its own loop.
#[derive(Clone)]
pub struct Runtime {
    pub program: Program,
    /// The program's path or name.
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub proxy: Option<thinkd_channel::net::Proxy>,
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("program", &self.program).finish_non_exhaustive()
    }
}

/// A program that runs models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Program {
    /// `claude`.
    Claude,
    /// `codex app-server`.
    Codex,
}

impl Model {
    /// How many tokens a conversation may fill before it is summarised: the context window, or less
    /// if longer prompts cost more per token.
    pub fn working_context(&self) -> u64 {
        let step = self.avoids_price_step.then(|| self.price_step()).flatten();
        step.map_or(self.context_window, |step| step.min(self.context_window))
    }

    /// Whether fast mode changes a request to this model.
    pub fn has_fast_tier(&self) -> bool {
        self.wire.fast.is_some()
    }

    /// The fields that fast mode puts in a request while it is on.
    pub fn fast_fields(&self) -> Option<Value> {
        self.wire.fast.as_ref().map(|fast| fast.on.clone().into())
    }

    /// The fields that `level` and fast mode put in a request, as a JSON merge patch.
    pub fn patch(&self, level: Level, fast: Option<bool>) -> Value {
        let mut patch = self.profile.remap(level).fields.clone();
        let speed = self.wire.fast.as_ref().zip(fast).map(|(speed, on)| {
            Value::Object(if on { speed.on.clone() } else { speed.off.clone() })
        });
        for more in speed.iter().chain(&self.wire.tier) {
            json_patch::merge(&mut patch, more);
        }
        patch
    }

    /// The output limit at `level`, if the config or the catalog sets one.
    pub fn output_limit(&self, level: Level) -> Option<u64> {
        let factor = if level.rank() > Level::High.rank() { 2 } else { 1 };
        let usual = self.wire.usual_tokens.map(|tokens| tokens * factor);
        self.wire.max_tokens.or(usual)
    }

    /// The headers that fast mode adds.
    pub fn fast_headers(&self, fast: Option<bool>) -> impl Iterator<Item = (&String, &String)> {
        self.wire.fast.iter().filter(move |_| fast == Some(true)).flat_map(|speed| &speed.headers)
    }

    /// The configured temperature, if the model takes one at `level`.
    pub fn temperature(&self, level: Level) -> Option<f64> {
        self.wire.temperature.filter(|_| self.takes_sampling(level))
    }

    /// `params.extraBody`, without what the model would refuse at `level`.
    pub fn extra_fields(&self, level: Level, has_tools: bool) -> Value {
        let mut extra = self.wire.extra.clone();
        if !self.takes_sampling(level) {
            let sampling =
                ["temperature", "top_p", "top_k", "presence_penalty", "frequency_penalty"];
            extra.retain(|key, _| !sampling.contains(&key.as_str()));
        }
        extra.retain(|key, _| has_tools || key != "tool_choice");
        if let Some(choice) = extra.get_mut("tool_choice").filter(|choice| *choice != "none")
            && level != Level::Off
            && !self.profile.forced_tools
        {
            *choice = "auto".into();
        }
        extra.into()
    }

    fn takes_sampling(&self, level: Level) -> bool {
        match self.profile.sampling {
            Sampling::Always => true,
            Sampling::Off => level == Level::Off,
            Sampling::Never => false,
        }
    }

    /// Describes the request fields that `level` and fast mode set, as short text for a person.
    pub fn on_the_wire(&self, level: Level, fast: Option<bool>) -> String {
        describe(&self.patch(level, fast))
    }
}

/// A patch as text, such as `thinking.type=adaptive, output_config.effort=high`.
pub fn describe(patch: &Value) -> String {
    fn leaves(path: &str, value: &Value) -> Vec<String> {
        match value {
            Value::Object(table) => table
                .iter()
                .flat_map(|(key, value)| leaves(&format!("{path}.{key}"), value))
                .collect(),
            Value::String(text) => vec![format!("{}={text}", &path[1..])],
            other => vec![format!("{}={other}", &path[1..])],
        }
    }
    let fields = leaves("", patch);
    if fields.is_empty() { "nothing".into() } else { fields.join(", ") }
}

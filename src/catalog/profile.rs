//! The levels that a model offers, and the request fields that each one sets.

use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value, json};

use super::{
    config::{ProfileConfig, Sampling},
    vendors::CATALOG,
};
use crate::level::Level;

/// The levels that a model offers.
#[derive(Clone, Debug)]
pub struct Profile {
    offers: Vec<Offer>,
    default: Level,
    pub(super) sampling: Sampling,
    pub(super) forced_tools: bool,
    /// Whether every earlier reply must come with its reasoning.
    pub replays_reasoning: bool,
}

/// One level of a profile.
#[derive(Clone, Debug)]
pub struct Offer {
    pub level: Level,
    /// The level's name on this model, if that differs from its usual name.
    pub label: Option<String>,
    /// Why choosing it does not do what its name says.
    pub caveat: Option<Caveat>,
    /// The fields that it puts in a request, as a JSON merge patch.
    pub fields: Value,
}

/// Why a level does not do what its name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The model reasons although the level is off.
    StillReasons,
    /// The provider is told nothing about the level.
    NotSent,
    /// The request is the same as at this other level.
    RunsAs(Level),
}

impl Profile {
    /// Validates `config`, whose `extends` must already be resolved.
    pub(super) fn new(config: &ProfileConfig) -> Result<Self, String> {
        let levels = config.offered();
        if levels.is_empty() {
            return Err("a profile needs at least one level in `levels`".into());
        }
        let offers = levels.iter().map(|level| Offer::new(*level, config));
        let mut profile = Self {
            offers: offers.collect::<Result<_, _>>()?,
            default: config.default.unwrap_or(Level::Medium).remap(levels),
            sampling: config.sampling.unwrap_or(Sampling::Always),
            forced_tools: config.forced_tools.unwrap_or(true),
            replays_reasoning: config.replay_reasoning.unwrap_or(false),
        };
        profile.note_equal_requests();
        Ok(profile)
    }

    /// Gives a caveat to each level whose request does not differ from another level's.
    fn note_equal_requests(&mut self) {
        let offers = &self.offers;
        let none_sent = offers.len() > 1 && offers.iter().all(|offer| offer.fields == json!({}));
        let caveat = |offer: &Offer| match offer.level {
            _ if none_sent => Some(Caveat::NotSent),
            _ if offer.caveat == Some(Caveat::StillReasons) => offer.caveat,
            // Ultra also changes the prompt.
            Level::Ultra => None,
            level => Some(self.level_run_by(&offer.fields))
                .filter(|other| *other != level)
                .map(Caveat::RunsAs),
        };
        let caveats: Vec<_> = offers.iter().map(caveat).collect();
        self.offers.iter_mut().zip(caveats).for_each(|(offer, caveat)| offer.caveat = caveat);
    }

    /// Of the levels that send `fields`: the one that they name, else the default, else the first.
    fn level_run_by(&self, fields: &Value) -> Level {
        let equal = self.offers.iter().filter(|offer| offer.fields == *fields);
        let levels = equal.map(|offer| offer.level).filter(|level| *level != Level::Ultra);
        let order = |level: &Level| {
            (*level == Level::Off, !has_text(fields, level.word()), *level != self.default)
        };
        levels.min_by_key(order).unwrap_or(self.default)
    }

    /// Stops offering `level` and the levels that send the same request, unless no other is left.
    pub(super) fn remove_level(&mut self, level: Level) {
        let Some(rejected) = self.offers.iter().find(|offer| offer.level == level) else { return };
        let fields = rejected.fields.clone();
        if self.offers.iter().any(|offer| offer.fields != fields) {
            self.offers.retain(|offer| offer.fields != fields);
            self.default = self.remap(self.default).level;
        }
    }

    /// Changes the request fields of every level.
    pub(super) fn edit_fields(&mut self, edit: impl Fn(&mut Value)) {
        self.offers.iter_mut().for_each(|offer| edit(&mut offer.fields));
        self.note_equal_requests();
    }

    /// The profile of a reasoning model that the catalog knows nothing about.
    pub fn generic() -> Arc<Self> {
        static GENERIC: LazyLock<Arc<Profile>> = LazyLock::new(|| {
            Arc::new(Profile::new(&CATALOG.profiles["generic"]).expect("the catalog is tested"))
        });
        GENERIC.clone()
    }

    /// The levels in menu order. There is always at least one.
    pub fn offers(&self) -> &[Offer] {
        &self.offers
    }

    /// The level that applies when nothing sets one.
    pub fn default_level(&self) -> Level {
        self.default
    }

    /// The offer that a typed `level` selects, or `None` if the level must be refused. On a binary
    /// profile any base level but off selects `on`.
    pub fn accept(&self, level: Level) -> Option<&Offer> {
        let means_on = level != Level::Off && Level::BASE.contains(&level);
        let on = || self.offers.iter().find(|offer| means_on && offer.label() == "on");
        self.offers.iter().find(|offer| offer.level == level).or_else(on)
    }

    /// The offer that is used for a stored or configured `level`. See [`Level::remap`].
    pub fn remap(&self, level: Level) -> &Offer {
        let level = level.remap(self.offers.iter().map(|offer| offer.level));
        self.accept(level).unwrap_or(&self.offers[0])
    }

    pub fn lowest(&self) -> &Offer {
        self.remap(Level::Off)
    }

    /// Whether the model has a level at or below `cap`.
    pub fn fits(&self, cap: Option<Level>) -> bool {
        self.lowest().level.is_within(cap)
    }

    /// The levels up to `cap`, or only the lowest one if the model does not fit.
    pub fn offers_within(&self, cap: Option<Level>) -> impl Iterator<Item = &Offer> + Clone {
        let lowest = self.lowest().level;
        self.offers.iter().filter(move |offer| offer.level == lowest || offer.level.is_within(cap))
    }

    /// Like [`Profile::remap`], among [`Profile::offers_within`]. Every automatic choice of a level
    /// for a person's turn must go through this.
    pub fn remap_within(&self, level: Level, cap: Option<Level>) -> &Offer {
        let allowed = self.offers_within(cap).map(|offer| offer.level);
        self.remap(self.remap(level).level.remap(allowed))
    }
}

impl Offer {
    fn new(level: Level, config: &ProfileConfig) -> Result<Self, String> {
        let shared = config.thinking.clone().filter(|_| level != Level::Off);
        let mut fields = Value::Object(shared.unwrap_or_default());
        let own = match (config.levels.get(&level), &config.field) {
            (None, _) => return Err(format!("{level} is on offer, but is not in `levels`")),
            (Some(table @ Value::Object(_)), _) => table.clone(),
            (Some(value), Some(field)) => at_path(field, value.clone()),
            (Some(_), None) => return Err(format!("the value of {level} needs a `field`")),
        };
        json_patch::merge(&mut fields, &own);
        let still_reasons = level == Level::Off && config.still_reasons == Some(true);
        Ok(Self {
            level,
            label: config.labels.get(&level).cloned(),
            caveat: still_reasons.then_some(Caveat::StillReasons),
            fields,
        })
    }

    /// The name that menus show and that people may type.
    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(self.level.word())
    }
}

/// Whether some field of `fields` has the value `text`, in any letter case.
fn has_text(fields: &Value, text: &str) -> bool {
    match fields {
        Value::Object(table) => table.values().any(|value| has_text(value, text)),
        value => value.as_str().is_some_and(|value| value.eq_ignore_ascii_case(text)),
    }
}

/// Builds a JSON object that has `value` at the dotted `path`.
pub(super) fn at_path(path: &str, value: Value) -> Value {
    path.rsplit('.').fold(value, |inner, key| Map::from_iter([(key.into(), inner)]).into())
}

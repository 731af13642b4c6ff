//! Which models there are, which levels each offers, and what a level becomes on the wire.

use std::{fmt, sync::Arc, time::Duration};

use indexmap::IndexMap;

use crate::{
    config::{
        ConfigError, Environment,
        models::{ModelsConfig, NamedModel},
    },
    level::{Level, Thinking},
    settings::Fast,
};

/// The models that the config and the environment make usable.
#[derive(Debug, Default)]
pub struct Models {
    offered: Vec<Arc<Model>>,
}

impl Models {
    /// Joins the catalog with the `models` section, `agents.defaults.models` and the key variables.
    /// `mentioned` holds every other model name in the config, each after the path of its key; they
    /// are checked and offered too.
    pub fn new(
        _section: &ModelsConfig,
        _named: &IndexMap<String, NamedModel>,
        _mentioned: &[(String, String)],
        _environment: &Environment,
    ) -> Result<Self, ConfigError> {
        Ok(Self::default())
    }

    /// Looks up `provider/model`, an alias or an unambiguous model id, in any letter case.
    pub fn find(&self, _name: &str, _reach: Reach) -> Result<Arc<Model>, NoSuchModel> {
        Err(NoSuchModel::Unknown)
    }

    /// The models in the `/model` menu.
    pub fn offered(&self) -> &[Arc<Model>] {
        &self.offered
    }

    /// The model of an agent that names none.
    pub fn default_model(&self) -> Option<Arc<Model>> {
        self.offered.first().cloned()
    }
}

/// Which models a name may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Those that the config names.
    Offered,
    /// Also any `provider/model` of a configured provider.
    Any,
}

/// Why a name stands for no model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoSuchModel {
    /// Nothing within reach has that name.
    Unknown,
    /// Each of these has it.
    Ambiguous(Vec<ModelId>),
}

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

/// One model, with all that a request to it needs.
#[derive(Debug)]
pub struct Model {
    /// Its name.
    pub id: ModelId,
    /// Its short name from the config.
    pub alias: Option<String>,
    /// Its levels.
    pub profile: Arc<Profile>,
    /// `params.thinking`.
    pub thinking_default: Option<Thinking>,
    /// `params.fastMode`.
    pub fast_default: Option<Fast>,
    /// How long `/fast auto` stays on in a turn.
    pub fast_auto_window: Duration,
    /// The most tokens that it reads.
    pub context_window: u64,
    /// Whether it takes images.
    pub sees_images: bool,
}

impl Model {
    /// Whether fast mode changes a request to this model.
    pub fn has_fast_tier(&self) -> bool {
        false
    }

    /// What `level` and fast mode put in a request, as short text for a person.
    pub fn on_the_wire(&self, _level: Level, _fast: Option<bool>) -> String {
        String::new()
    }
}

/// The levels that a model offers.
#[derive(Debug)]
pub struct Profile {
    offers: Vec<Offer>,
    default: Level,
}

impl Profile {
    /// The profile of a reasoning model that the catalog knows nothing about.
    pub fn generic() -> Arc<Self> {
        let offer = |level| Offer { level, label: None, caveat: None };
        Arc::new(Self { offers: Level::BASE.map(offer).into(), default: Level::Medium })
    }

    /// Its levels, in the order of a menu; never empty.
    pub fn offers(&self) -> &[Offer] {
        &self.offers
    }

    /// The offered level that holds when nothing is set.
    pub fn default_level(&self) -> Level {
        self.default
    }

    /// The offer that a typed `level` selects, or `None` if the level must be refused. On a binary
    /// profile any base level but off selects `on`.
    pub fn accept(&self, level: Level) -> Option<&Offer> {
        self.offers.iter().find(|offer| offer.level == level)
    }

    /// The offer that stands in for a stored or configured `level`.
    pub fn remap(&self, level: Level) -> &Offer {
        let level = level.remap(self.offers.iter().map(|offer| offer.level));
        self.accept(level).unwrap_or(&self.offers[0])
    }
}

/// One level of a profile.
#[derive(Debug)]
pub struct Offer {
    /// The level.
    pub level: Level,
    /// What it is called here, if not by its own name.
    pub label: Option<String>,
    /// Why choosing it does not do what its name says.
    pub caveat: Option<Caveat>,
}

impl Offer {
    /// What people read and may type.
    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(self.level.word())
    }
}

/// Why a level does not do what its name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The model reasons although the level is off.
    StillReasons,
    /// The provider is told nothing about the level.
    NotSent,
}

//! Which models exist, which levels each offers, and which request fields a level sets.
//!
//! No code outside this module looks at a model's name.

mod assemble;
mod build;
pub mod config;
mod endpoint;
mod learned;
pub mod listing;
mod locality;
pub mod markers;
mod model;
mod neighbours;
mod prices;
mod profile;
mod profile_config;
mod select_profile;
mod speech;
#[cfg(test)]
pub(crate) mod tests;
mod vendors;

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    sync::Arc,
};

pub use assemble::keyed_vendors;
pub use endpoint::{Credential, Endpoint};
pub use learned::{Learned, Rejected, Rejection, remove_field};
pub use listing::{Listing, ListingKind, ListingSource, Price, PublishedModel, Rates};
pub use model::{Model, ModelId, Origin, Program, RequestOptions, Runtime, describe};
use parking_lot::Mutex;
pub use prices::{AUDIO_TOKENS_PER_SECOND, prices_date};
pub use profile::{Caveat, Offer, Profile};
pub use vendors::Vendor;

pub use self::config::ReasoningTags;
use self::{
    build::ModelBuilder,
    config::{ModelEntry, NamedModel, ProfileConfig},
};

/// The most bytes in a model's name.
const MAX_NAME_BYTES: usize = 256;
/// How many models that the config does not name are cached.
const MAX_CACHED_MODELS: usize = 256;

/// The process's environment variables, read once.
pub type Environment = BTreeMap<String, String>;

/// An error in the config's providers, models or profiles.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {problem}")]
pub struct CatalogError {
    /// The path of the config key.
    pub path: String,
    pub problem: String,
}

impl CatalogError {
    fn new(path: impl Into<String>, problem: impl ToString) -> Self {
        Self { path: path.into(), problem: problem.to_string() }
    }
}

/// Supplies a model's profile. It takes precedence over the catalog.
pub type ProfileHook = Arc<dyn Fn(&ModelId, &ModelEntry) -> Option<ProfileConfig> + Send + Sync>;

/// The models that the config and the environment make usable.
#[derive(Default)]
pub struct Models {
    sources: ModelBuilder,
    offered: Vec<Arc<Model>>,
    default: Option<Arc<Model>>,
    others: Mutex<HashMap<ModelId, Arc<Model>>>,
    listing_sources: Vec<ListingSource>,
    /// The offered models that come from a listing and not from the config.
    installed: Vec<Arc<Model>>,
}

/// Which models a lookup may return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Only the models that the config names.
    Offered,
    /// Also any `provider/model` of a configured provider.
    Any,
}

/// Why a lookup failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoSuchModel {
    /// No permitted model has that name.
    Unknown,
    /// Several models have that name.
    Ambiguous(Vec<ModelId>),
}

impl Models {
    fn aliased(&self, alias: &str) -> Option<&Arc<Model>> {
        let alias = alias.to_lowercase();
        self.offered
            .iter()
            .find(|model| model.alias.as_ref().is_some_and(|own| own.to_lowercase() == alias))
    }

    /// Looks up `provider/model`, an alias or an unambiguous model id, in any letter case.
    pub fn find(&self, name: &str, reach: Reach) -> Result<Arc<Model>, NoSuchModel> {
        let (name, id) = (name.trim(), parse(name));
        let has_id = |model: &&Arc<Model>| {
            id.as_ref().is_some_and(|id| {
                id.provider == model.id.provider && id.name.eq_ignore_ascii_case(&model.id.name)
            })
        };
        if let Some(model) = self.offered.iter().find(has_id).or_else(|| self.aliased(name)) {
            return Ok(model.clone());
        }
        let other = id
            .filter(|id| reach == Reach::Any && self.sources.providers.contains_key(&id.provider));
        if let Some(id) = other {
            return self.other(id).ok_or(NoSuchModel::Unknown);
        }
        let alike = self.offered.iter().filter(|model| model.id.name.eq_ignore_ascii_case(name));
        match alike.collect::<Vec<_>>().as_slice() {
            [] => Err(NoSuchModel::Unknown),
            [model] => Ok(Arc::clone(model)),
            several => {
                Err(NoSuchModel::Ambiguous(several.iter().map(|model| model.id.clone()).collect()))
            }
        }
    }

    fn other(&self, id: ModelId) -> Option<Arc<Model>> {
        let mut others = self.others.lock();
        if let Some(model) = others.get(&id) {
            return Some(model.clone());
        }
        if others.len() == MAX_CACHED_MODELS {
            others.clear();
        }
        let model = Arc::new(self.sources.model(id.clone(), &NamedModel::default()).ok()?);
        others.insert(id, model.clone());
        Some(model)
    }

    /// The models in the `/model` menu.
    pub fn offered(&self) -> &[Arc<Model>] {
        &self.offered
    }

    /// The model of an agent that names none.
    pub fn default_model(&self) -> Option<Arc<Model>> {
        self.default.as_ref().or(self.offered.first()).cloned()
    }

    /// The providers that publish their models.
    pub fn listing_sources(&self) -> &[ListingSource] {
        &self.listing_sources
    }

    /// The facts that these models were built with.
    pub fn learned(&self) -> &Arc<Learned> {
        &self.sources.learned
    }

    /// Whether a local server whose listing is required has not been asked yet.
    pub fn awaits_listing(&self) -> bool {
        let Learned { listings, unanswered, .. } = &**self.learned();
        let mut required = self.listing_sources.iter().filter(|source| source.required);
        required.any(|it| !listings.contains_key(&it.key()) && !unanswered.contains(&it.key()))
    }
}

impl fmt::Debug for Models {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.offered.iter().map(|model| &model.id)).finish()
    }
}

fn parse(name: &str) -> Option<ModelId> {
    let (provider, model) = name.trim().split_once('/')?;
    let legal =
        name.len() <= MAX_NAME_BYTES && !model.is_empty() && !model.contains(char::is_control);
    legal.then(|| ModelId { provider: provider.to_lowercase(), name: model.into() })
}

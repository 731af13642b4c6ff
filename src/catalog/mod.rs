//! Which models exist, which levels each offers, and which request fields a level sets.
//!
//! No code outside this module looks at a model's name.

mod build;
pub mod config;
mod endpoint;
mod model;
mod profile;
mod profile_config;
mod select_profile;
#[cfg(test)]
pub(crate) mod tests;
mod vendors;

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    sync::Arc,
};

pub use endpoint::{Credential, Endpoint};
use indexmap::IndexMap;
pub use model::{Model, ModelId, Program, RequestOptions, Runtime, describe};
use parking_lot::Mutex;
pub use profile::{Caveat, Offer, Profile};
pub use vendors::Vendor;

use self::{
    build::{ConfiguredProvider, ModelBuilder},
    config::{ModelEntry, ModelsConfig, NamedModel, ProfileConfig, ProviderConfig},
    select_profile::ProfileLookup,
};
use crate::keyword::unknown;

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
    /// Combines the catalog with the `models` section, `agents.defaults.models` and the API key
    /// variables. `mentioned` lists every other model name in the config as (key path, name). Those
    /// models are validated and offered too.
    pub fn new(
        section: &ModelsConfig,
        named: &IndexMap<String, NamedModel>,
        mentioned: &[(String, String)],
        env: &Environment,
        hook: Option<ProfileHook>,
    ) -> Result<Self, CatalogError> {
        let mut models = Self { sources: sources(section, env, hook)?, ..Self::default() };
        for (name, table) in named {
            let path = format!("agents.defaults.models.{name}");
            if table.alias.as_ref().is_some_and(|alias| models.aliased(alias).is_some()) {
                return Err(CatalogError::new(path, "another model has the same alias"));
            }
            models.offer(name, table, &path, env)?;
        }
        let bare = NamedModel::default();
        for (provider, config) in &section.providers {
            for (index, entry) in
                config.models.iter().enumerate().filter(|(_, entry)| !entry.unlisted)
            {
                let path = format!("models.providers.{provider}.models[{index}]");
                let model = models.offer(&format!("{provider}/{}", entry.id), &bare, &path, env)?;
                models.default.get_or_insert(model);
            }
        }
        if models.default.is_none()
            && !mentioned.iter().any(|(path, _)| path == "agents.defaults.model")
        {
            let defaults = models.sources.providers.keys().filter_map(|provider| {
                Some(format!("{provider}/{}", Vendor::named(provider)?.default.as_ref()?))
            });
            for name in defaults.collect::<Vec<_>>() {
                let model = models.offer(&name, &bare, "models", env)?;
                models.default.get_or_insert(model);
            }
        }
        for (path, name) in mentioned {
            if models.find(name, Reach::Offered).is_err() {
                models.offer(name, &bare, path, env)?;
            }
        }
        Ok(models)
    }

    /// Lists every built-in provider at its default URL, with an example model for each catalog
    /// row.
    pub fn built_in() -> Self {
        let provider = |(name, vendor): (&str, &Vendor)| {
            let reasoning = vendor.keyless.then_some(true);
            let entry =
                |id: &String| ModelEntry { id: id.clone(), reasoning, ..ModelEntry::default() };
            let models = vendor.models.iter().map(entry).collect();
            (name.to_owned(), ProviderConfig { models, ..ProviderConfig::default() })
        };
        let section = ModelsConfig {
            providers: Vendor::all().map(provider).collect(),
            ..ModelsConfig::default()
        };
        Self::new(&section, &IndexMap::new(), &[], &Environment::new(), None)
            .expect("the catalog is tested")
    }

    /// Adds the model `name` to the menu unless it is already there. Errors cite the key `path`.
    fn offer(
        &mut self,
        name: &str,
        named: &NamedModel,
        path: &str,
        env: &Environment,
    ) -> Result<Arc<Model>, CatalogError> {
        let error = |problem: String| CatalogError::new(path, problem);
        let form = "a model is written provider/model, or as an alias from agents.defaults.models";
        let id = parse(name).ok_or_else(|| error(form.into()))?;
        if let Some(model) = self.offered.iter().find(|model| model.id == id) {
            return Ok(model.clone());
        }
        let providers = &mut self.sources.providers;
        if !providers.contains_key(&id.provider) {
            if Vendor::named(&id.provider).is_none() {
                let built_in = Vendor::all().map(|(name, _)| name);
                let own = providers
                    .keys()
                    .map(String::as_str)
                    .filter(|name| Vendor::named(name).is_none());
                let unknown =
                    unknown("provider", &id.provider, &own.chain(built_in).collect::<Vec<_>>());
                return Err(error(format!(
                    "{unknown} (to add a provider, set models.providers.<name>.baseUrl)"
                )));
            }
            let provider = ConfiguredProvider::new(&id.provider, ProviderConfig::default(), env)?;
            providers.insert(id.provider.clone(), provider);
        }
        let model = Arc::new(self.sources.model(id, named).map_err(error)?);
        self.offered.push(model.clone());
        Ok(model)
    }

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
}

impl fmt::Debug for Models {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.offered.iter().map(|model| &model.id)).finish()
    }
}

/// The configured providers, then the built-in ones whose key is in the environment.
fn sources(
    section: &ModelsConfig,
    env: &Environment,
    hook: Option<ProfileHook>,
) -> Result<ModelBuilder, CatalogError> {
    for name in section.profiles.keys() {
        let checked =
            ProfileLookup(&section.profiles).named(name).and_then(|profile| Profile::new(&profile));
        checked.map_err(|problem| CatalogError::new(format!("models.profiles.{name}"), problem))?;
    }
    let configured =
        section.providers.iter().map(|(name, config)| (name.to_lowercase(), config.clone()));
    let mut configs: IndexMap<_, _> = configured.collect();
    for name in keyed_vendors(env) {
        configs.entry(name.into()).or_default();
    }
    let provider = |(name, config): (String, _)| {
        Ok((name.clone(), ConfiguredProvider::new(&name, config, env)?))
    };
    Ok(ModelBuilder {
        providers: configs.into_iter().map(provider).collect::<Result<_, CatalogError>>()?,
        profiles: section.profiles.clone(),
        hook,
    })
}

/// The built-in providers that have an API key in the environment.
pub fn keyed_vendors(env: &Environment) -> impl Iterator<Item = &'static str> {
    let has_key = |vendor| endpoint::key(&ProviderConfig::default(), Some(vendor), env).is_some();
    Vendor::all()
        .filter(move |(_, vendor)| !vendor.keyless && has_key(vendor))
        .map(|(name, _)| name)
}

fn parse(name: &str) -> Option<ModelId> {
    let (provider, model) = name.trim().split_once('/')?;
    let legal =
        name.len() <= MAX_NAME_BYTES && !model.is_empty() && !model.contains(char::is_control);
    legal.then(|| ModelId { provider: provider.to_lowercase(), name: model.into() })
}

//! Decides which providers exist, which models the menu offers, and which model is the default.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{
    CatalogError, Credential, Endpoint, Environment, Learned, ListingSource, Model, Models,
    Profile, ProfileHook, Reach, Vendor,
    build::{ConfiguredProvider, ModelBuilder},
    config::{ModelEntry, ModelsConfig, NamedModel, ProviderConfig},
    endpoint, parse,
    select_profile::ProfileLookup,
};
use crate::keyword::unknown;

impl Models {
    /// Combines the catalog with the `models` section, `agents.defaults.models`, the API key
    /// variables and the `learned` facts. `mentioned` lists every other model name in the config as
    /// (key path, name). Those models are validated and offered too.
    pub fn new(
        section: &ModelsConfig,
        named: &IndexMap<String, NamedModel>,
        mentioned: &[(String, String)],
        env: &Environment,
        hook: Option<ProfileHook>,
        learned: Arc<Learned>,
    ) -> Result<Self, CatalogError> {
        let names_no_model = named.is_empty() && mentioned.is_empty();
        let providers = providers(section, names_no_model, env)?;
        let sources = ModelBuilder { providers, profiles: section.profiles.clone(), hook, learned };
        let mut models = Self { sources, ..Self::default() };
        for (name, table) in named {
            let path = format!("agents.defaults.models.{name}");
            if table.alias.as_ref().is_some_and(|alias| models.aliased(alias).is_some()) {
                return Err(CatalogError::new(path, "another model has the same alias"));
            }
            models.offer(name, table, &path, env)?;
        }
        let bare = NamedModel::default();
        for provider in models.sources.providers.keys().cloned().collect::<Vec<_>>() {
            let entries = &models.sources.providers[&provider].config.models;
            let ids: Vec<_> = entries.iter().map(|entry| entry.id.clone()).collect();
            for (index, id) in ids.iter().enumerate() {
                let path = format!("models.providers.{provider}.models[{index}]");
                let model = models.offer(&format!("{provider}/{id}"), &bare, &path, env)?;
                models.default.get_or_insert(model);
            }
            if ids.is_empty() && names_no_model {
                let installed = models.offer_installed(&provider, env);
                models.installed.extend(installed);
            }
        }
        let needs_default = models.default.is_none()
            && !mentioned.iter().any(|(path, _)| path == "agents.defaults.model");
        for name in models.vendor_defaults(|vendor| needs_default && !vendor.after_local) {
            let model = models.offer(&name, &bare, "models", env)?;
            models.default.get_or_insert(model);
        }
        for (path, name) in mentioned {
            models.mention(name, path, env)?;
        }
        // These come last, so that one is the default only if no other model is offered.
        for name in models.vendor_defaults(|vendor| needs_default && vendor.after_local) {
            models.offer(&name, &bare, "models", env)?;
        }
        models.listing_sources = models.find_listing_sources();
        Ok(models)
    }

    /// Validates and offers the model `name`, which the key `path` names.
    pub fn mention(
        &mut self,
        name: &str,
        path: &str,
        env: &Environment,
    ) -> Result<(), CatalogError> {
        if self.find(name, Reach::Offered).is_err() {
            self.offer(name, &NamedModel::default(), path, env)?;
            self.listing_sources = self.find_listing_sources();
        }
        Ok(())
    }

    /// Lists every built-in provider at its default URL, with an example model for each catalog
    /// row.
    pub fn built_in() -> Self {
        let provider = |(name, vendor): (&str, &Vendor)| {
            let reasoning = vendor.keyless.then_some(true);
            let entry =
                |id: &String| ModelEntry { id: id.clone(), reasoning, ..ModelEntry::default() };
            let models = vendor.models.iter().map(entry).collect();
            let base_url = vendor.needs_url().then(|| "https://example.invalid".into());
            (name.to_owned(), ProviderConfig { models, base_url, ..ProviderConfig::default() })
        };
        let section = ModelsConfig {
            providers: Vendor::all().map(provider).collect(),
            ..ModelsConfig::default()
        };
        Self::new(&section, &IndexMap::new(), &[], &Environment::new(), None, Arc::default())
            .expect("the catalog is tested")
    }

    /// The default model of each provider in use whose vendor `select` accepts.
    fn vendor_defaults(&self, select: impl Fn(&Vendor) -> bool) -> Vec<String> {
        let default = |provider: &String| {
            let vendor = Vendor::named(provider).filter(|vendor| select(vendor))?;
            Some(format!("{provider}/{}", vendor.default.as_ref()?))
        };
        self.sources.providers.keys().filter_map(default).collect()
    }

    /// Offers the models that are installed on a local server. A name that cannot be used is
    /// skipped, because a server's answer must not make the config invalid.
    fn offer_installed(&mut self, provider: &str, env: &Environment) -> Vec<Arc<Model>> {
        let listing = self.sources.listing(provider);
        let listing = listing.filter(|(kind, _)| kind.lists_installed_models());
        let ids = listing.iter().flat_map(|(_, listing)| listing.models.keys());
        let names: Vec<_> = ids.map(|id| format!("{provider}/{id}")).collect();
        let bare = NamedModel::default();
        let offered: Vec<_> =
            names.iter().filter_map(|name| self.offer(name, &bare, "models", env).ok()).collect();
        self.default = self.default.take().or(offered.first().cloned());
        offered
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

    fn find_listing_sources(&self) -> Vec<ListingSource> {
        let source = |(name, provider): (&String, &ConfiguredProvider)| {
            let (kind, endpoint) = (provider.listing_kind()?, provider.endpoint.clone()?);
            let wanted = self.offered.iter().filter(|model| {
                model.id.provider == *name
                    && self.installed.iter().all(|other| other.id != model.id)
            });
            let entries = &provider.config.models;
            let unsure = entries.is_empty() || entries.iter().any(|it| it.reasoning.is_none());
            (!matches!(endpoint.credential, Credential::Missing(_))).then(|| ListingSource {
                provider: name.clone(),
                kind,
                endpoint,
                wanted: wanted.map(|model| model.id.name.clone()).collect(),
                required: kind.lists_installed_models() && unsure,
            })
        };
        self.sources.providers.iter().filter_map(source).collect()
    }
}

/// The configured providers, then the built-in ones whose key is in the environment. If nothing
/// else would supply the default model, the local servers are added too.
fn providers(
    section: &ModelsConfig,
    names_no_model: bool,
    env: &Environment,
) -> Result<IndexMap<String, ConfiguredProvider>, CatalogError> {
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
    let yields_to_local = |(name, config): (&String, &ProviderConfig)| {
        config.models.is_empty() && Vendor::named(name).is_some_and(|vendor| vendor.after_local)
    };
    if names_no_model && configs.iter().all(yields_to_local) {
        let local = Vendor::all().filter(|(name, vendor)| vendor.keyless && has_url(name, env));
        configs.extend(local.map(|(name, _)| (name.to_owned(), ProviderConfig::default())));
    }
    let provider = |(name, config): (String, _)| {
        Ok((name.clone(), ConfiguredProvider::new(&name, config, env)?))
    };
    configs.into_iter().map(provider).collect()
}

/// The built-in providers that the environment alone makes usable.
pub fn keyed_vendors(env: &Environment) -> impl Iterator<Item = &'static str> {
    let has_key = |vendor| endpoint::key(&ProviderConfig::default(), Some(vendor), env).is_some();
    Vendor::all()
        .filter(move |(_, vendor)| !vendor.keyless && has_key(vendor))
        .filter(|(name, vendor)| !vendor.needs_url() || has_url(name, env))
        .map(|(name, _)| name)
}

fn has_url(vendor: &str, env: &Environment) -> bool {
    Endpoint::new(vendor, &ProviderConfig::default(), env).is_ok()
}

//! Builds a model from the config, the catalog and plugins.

use std::{num::NonZeroU64, sync::Arc, time::Duration};

use indexmap::IndexMap;

use super::{
    CatalogError, Endpoint, Environment, Model, ModelId, Profile, ProfileHook, Program,
    RequestOptions, Runtime, Vendor,
    config::{Api, Input, ModelEntry, NamedModel, ProfileConfig, ProviderConfig, RuntimeId},
    profile::at_path,
    select_profile::ProfileLookup,
    vendors::{CATALOG, KnownModel},
};

/// The context window of a model for which neither the config nor the catalog gives one.
const DEFAULT_CONTEXT_WINDOW: u64 = 128_000;

pub(super) struct ConfiguredProvider {
    pub(super) config: ProviderConfig,
    vendor: Option<&'static Vendor>,
    endpoint: Option<Arc<Endpoint>>,
}

/// The providers and profiles from which models are built.
#[derive(Default)]
pub(super) struct ModelBuilder {
    pub(super) providers: IndexMap<String, ConfiguredProvider>,
    pub(super) profiles: IndexMap<String, ProfileConfig>,
    pub(super) hook: Option<ProfileHook>,
}

impl ConfiguredProvider {
    pub(super) fn new(
        name: &str,
        config: ProviderConfig,
        env: &Environment,
    ) -> Result<Self, CatalogError> {
        let vendor = Vendor::named(name);
        let uses_runtime = vendor.is_some_and(|vendor| vendor.program.is_some())
            || config.agent_runtime.is_some_and(|runtime| runtime.id != RuntimeId::Own);
        let endpoint = (!uses_runtime).then(|| Endpoint::new(name, &config, env)).transpose()?;
        Ok(Self { config, vendor, endpoint: endpoint.map(Arc::new) })
    }

    /// Looks `model` up in the vendor's rows. A proxy uses the rows of the vendor whose API it
    /// speaks.
    fn row(&self, endpoint: &Endpoint, model: &str) -> Option<KnownModel> {
        let own = self.vendor.filter(|vendor| vendor.api == Some(endpoint.api));
        let proxied = || Vendor::named(CATALOG.apis[&endpoint.api].like.as_ref()?)?.lookup(model);
        match own {
            Some(vendor) => vendor.lookup(model),
            None => proxied().map(|known| KnownModel { fast: None, ..known }),
        }
    }
}

impl ModelBuilder {
    /// Builds the model `id`. Its provider must be in `providers`.
    pub(super) fn model(&self, id: ModelId, named: &NamedModel) -> Result<Model, String> {
        let provider = &self.providers[&id.provider];
        let (config, params) = (&provider.config, &named.params);
        let unlisted = ModelEntry { id: id.name.clone(), ..ModelEntry::default() };
        let listed = |name: &str| config.models.iter().find(|entry| entry.id == name);
        // Ollama's name for a model without a tag.
        let entry = listed(&id.name).or_else(|| listed(id.name.strip_suffix(":latest")?));
        let entry = entry.unwrap_or(&unlisted);
        let runtime = self.runtime(provider, named, entry);
        let endpoint = provider.endpoint.clone().filter(|_| runtime.is_none());
        let vendor = runtime.as_ref().map(|(vendor, _)| *vendor).or(provider.vendor);
        let known = match &endpoint {
            Some(endpoint) => provider.row(endpoint, &id.name),
            None => vendor.and_then(|vendor| vendor.lookup(&id.name)),
        };
        let api = endpoint.as_ref().map(|endpoint| endpoint.api);
        let profiles = ProfileLookup(&self.profiles);
        let supplied = self.hook.as_ref().filter(|_| entry.profile.is_none());
        let profile = match (supplied.and_then(|hook| hook(&id, entry)), known) {
            (Some(profile), _) => profiles.complete(profile)?,
            // The vendor knows the model, but it is reached through a different API.
            (None, None) if vendor.is_some_and(|vendor| vendor.lookup(&id.name).is_some()) => {
                let has_dialect =
                    entry.compat.thinking_format.is_some() || entry.reasoning == Some(false);
                let like = (!has_dialect).then(|| id.to_string());
                let entry = ModelEntry { profile: entry.profile.clone().or(like), ..entry.clone() };
                profiles.choose(&entry, api, None)?
            }
            (None, known) => profiles.choose(entry, api, known)?,
        };

        let tier_field = api.map_or(Some("serviceTier"), |api| CATALOG.apis[&api].tier.as_deref());
        let tier = tier_field.zip(params.service_tier.clone());
        let at_home = endpoint.as_ref().is_none_or(|endpoint| endpoint.at_home);
        let vendor_fast = vendor
            .filter(|vendor| at_home || !vendor.fast_at_own_url)
            .and_then(|vendor| known.and_then(|known| known.fast).or(vendor.fast.as_ref()));
        let context = entry.context_window.map(NonZeroU64::get);
        let context = context.or(known.and_then(|known| known.context));
        let context = context.or(api.and_then(|api| CATALOG.apis[&api].context));
        let images = entry.input.as_ref().map(|input| input.contains(&Input::Image));
        let idle = config.idle_timeout_seconds.map_or(300, NonZeroU64::get);
        Ok(Model {
            alias: named.alias.clone(),
            profile: Arc::new(Profile::new(&profile)?),
            thinking_default: params.thinking,
            fast_default: params.fast_mode,
            fast_auto_window: Duration::from_secs(params.fast_auto_on_seconds.unwrap_or(60)),
            context_window: context
                .or(vendor.and_then(|vendor| vendor.context))
                .unwrap_or(DEFAULT_CONTEXT_WINDOW),
            sees_images: images.or(known.map(|known| known.images)).unwrap_or(false),
            calls_tools: entry.compat.supports_tools.unwrap_or(true),
            idle_timeout: Duration::from_secs(idle.min(86_400)),
            endpoint,
            runtime: runtime.map(|(_, runtime)| runtime),
            wire: RequestOptions {
                name: known.and_then(|known| known.sent_as).unwrap_or(&id.name).into(),
                author: format!("{id} {}", api.map_or("program", Api::word)),
                max_tokens: params.max_tokens.or(entry.max_tokens).map(NonZeroU64::get),
                most_tokens: known.and_then(|known| known.output),
                max_tokens_field: max_tokens_field(entry, &id),
                asks_for_cache: known.is_some_and(|known| known.cache),
                cache_key_field: vendor.and_then(|vendor| vendor.cache_key.as_deref()),
                temperature: params.temperature,
                fast: profile.fast.or(vendor_fast.cloned()).filter(|_| tier.is_none()),
                extra: params.extra_body.clone(),
                tier: tier.map(|(field, tier)| at_path(field, tier.into())),
            },
            id,
        })
    }

    /// Returns the external program that runs a model, if any, and the vendor whose rows describe
    /// it.
    fn runtime(
        &self,
        provider: &ConfiguredProvider,
        named: &NamedModel,
        entry: &ModelEntry,
    ) -> Option<(&'static Vendor, Runtime)> {
        let asked = named.agent_runtime.or(entry.agent_runtime).or(provider.config.agent_runtime);
        let (program, command) = match (
            asked.map(|runtime| runtime.id),
            provider.vendor.and_then(|vendor| vendor.program),
        ) {
            (Some(RuntimeId::Codex), _) | (_, Some(Program::Codex)) => (Program::Codex, "codex"),
            (Some(RuntimeId::Claude), _) | (_, Some(Program::Claude)) => {
                (Program::Claude, "claude")
            }
            _ => return None,
        };
        let (name, vendor) = Vendor::all().find(|(_, vendor)| vendor.program == Some(program))?;
        let shared = self.providers.get(name).filter(|_| provider.config.command.is_none());
        let config = &shared.unwrap_or(provider).config;
        let command = config.command.as_deref().unwrap_or(command).into();
        let (args, env, proxy) = (config.args.clone(), config.env.clone(), config.proxy.clone());
        Some((vendor, Runtime { program, command, args, env, proxy }))
    }
}

fn max_tokens_field(entry: &ModelEntry, id: &ModelId) -> String {
    let usual = if id.provider == "openai" { "max_completion_tokens" } else { "max_tokens" };
    entry.compat.max_tokens_field.as_deref().unwrap_or(usual).into()
}

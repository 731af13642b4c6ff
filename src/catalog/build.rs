//! Builds a model from the config, the catalog and plugins.

use std::{num::NonZeroU64, sync::Arc, time::Duration};

use indexmap::IndexMap;

use super::{
    CatalogError, Endpoint, Environment, Learned, Listing, ListingKind, Model, ModelId, Origin,
    Profile, ProfileHook, Program, PublishedModel, Rates, RequestOptions, Runtime, Vendor,
    config::{
        Api, Input, ModelEntry, NamedModel, ProfileConfig, ProviderConfig, ReasoningTags, RuntimeId,
    },
    listing, prices,
    profile::at_path,
    select_profile::ProfileLookup,
    vendors::{CATALOG, KnownModel, matches_any},
};

/// The context window of a model for which neither the config nor the catalog gives one.
const DEFAULT_CONTEXT_WINDOW: u64 = 128_000;

pub(super) struct ConfiguredProvider {
    pub(super) config: ProviderConfig,
    vendor: Option<&'static Vendor>,
    pub(super) endpoint: Option<Arc<Endpoint>>,
}

/// The providers and profiles from which models are built.
#[derive(Default)]
pub(super) struct ModelBuilder {
    pub(super) providers: IndexMap<String, ConfiguredProvider>,
    pub(super) profiles: IndexMap<String, ProfileConfig>,
    pub(super) hook: Option<ProfileHook>,
    pub(super) learned: Arc<Learned>,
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

    /// How the provider publishes its models, if it does.
    pub(super) fn listing_kind(&self) -> Option<ListingKind> {
        let endpoint = self.endpoint.as_ref()?;
        let described =
            |entry: &ModelEntry| entry.context_window.is_some() && entry.reasoning.is_some();
        let entries = &self.config.models;
        let has_gaps = entries.is_empty() || !entries.iter().all(described);
        match (endpoint.api, self.vendor.map(|vendor| vendor.listing)) {
            (Api::Ollama, _) => Some(ListingKind::Ollama),
            (api, Some(Some(ListingKind::Anthropic))) if api != Api::Messages => None,
            (_, Some(kind)) => kind,
            // Self-hosted servers use plain HTTP. Other custom providers are not probed.
            (Api::Completions | Api::Responses | Api::Messages, None) => {
                (has_gaps && endpoint.base.starts_with("http:")).then_some(ListingKind::SelfHosted)
            }
            _ => None,
        }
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
    /// What is known of the listing of the provider `name`.
    pub(super) fn listing(&self, name: &str) -> Option<(ListingKind, &Listing)> {
        let provider = self.providers.get(name)?;
        let key = listing::key(name, provider.endpoint.as_ref()?);
        Some((provider.listing_kind()?, &**self.learned.listings.get(&key)?))
    }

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
            // An ARN or the name of a deployment need not say which model it stands for.
            Some(endpoint) => provider
                .row(endpoint, &id.name)
                .or_else(|| provider.row(endpoint, entry.name.as_ref()?)),
            None => vendor.and_then(|vendor| vendor.lookup(&id.name)),
        };
        let api = endpoint.as_ref().map(|endpoint| endpoint.api);
        let listing = self.listing(&id.provider).filter(|_| endpoint.is_some());
        let published = listing.and_then(|(kind, listing)| listing.get(kind, &id.name));
        let (profile, origin) = self.profile(&id, entry, vendor, api, known, published)?;

        let tier_field = api.map_or(Some("serviceTier"), |api| CATALOG.apis[&api].tier.as_deref());
        let tier = tier_field.zip(params.service_tier.clone());
        let at_home = endpoint.as_ref().is_none_or(|endpoint| endpoint.at_home);
        let vendor_fast = vendor
            .filter(|vendor| at_home || !vendor.fast_at_own_url)
            .and_then(|vendor| known.and_then(|known| known.fast).or(vendor.fast.as_ref()));
        let context = entry.context_window.map(NonZeroU64::get);
        let context = context.or(published.and_then(|model| model.context));
        let context = context.or(known.and_then(|known| known.context));
        let context = context.or(api.and_then(|api| CATALOG.apis[&api].context));
        let images = entry.input.as_ref().map(|input| input.contains(&Input::Image));
        let images = images.or(published.and_then(|model| model.images));
        let tools = entry.compat.supports_tools.or(published.and_then(|model| model.tools));
        let output = published.and_then(|model| model.output);
        let idle = config.idle_timeout_seconds.map_or(300, NonZeroU64::get);
        let model = Model {
            alias: named.alias.clone(),
            profile: Arc::new(Profile::new(&profile)?),
            origin,
            rejected: Vec::new(),
            reasoning_tags: reasoning_tags(entry, known),
            price: prices::of_provider(&id, endpoint.as_deref(), listing, published),
            configured_rates: entry.cost.map(Rates::from),
            thinking_default: params.thinking,
            fast_default: params.fast_mode,
            fast_auto_window: Duration::from_secs(params.fast_auto_on_seconds.unwrap_or(60)),
            context_window: context
                .or(vendor.and_then(|vendor| vendor.context))
                .unwrap_or(DEFAULT_CONTEXT_WINDOW),
            avoids_price_step: entry.context_window.is_none(),
            sees_images: images.or(known.map(|known| known.images)).unwrap_or(false),
            max_pdf_bytes: max_pdf_bytes(entry, known, api.filter(|_| runtime.is_none())),
            calls_tools: tools.unwrap_or(true),
            idle_timeout: Duration::from_secs(idle.min(86_400)),
            endpoint,
            runtime: runtime.map(|(_, runtime)| runtime),
            wire: RequestOptions {
                name: known.and_then(|known| known.sent_as).unwrap_or(&id.name).into(),
                author: format!("{id} {}", api.map_or("program", Api::word)),
                max_tokens: params.max_tokens.or(entry.max_tokens).map(NonZeroU64::get),
                most_tokens: output.or(known.and_then(|known| known.output)),
                usual_tokens: known.and_then(|known| known.usual_output),
                max_tokens_field: max_tokens_field(entry, vendor),
                asks_for_cache: known.is_some_and(|known| known.cache),
                effort_markers: vendor
                    .filter(|vendor| vendor.api == api)
                    .and_then(|vendor| vendor.effort_markers(&id.name)),
                cache_key_field: vendor.and_then(|vendor| vendor.cache_key.as_deref()),
                temperature: params.temperature,
                fast: profile.fast.or(vendor_fast.cloned()).filter(|_| tier.is_none()),
                extra: params.extra_body.clone(),
                tier: tier.map(|(field, tier)| at_path(field, tier.into())),
            },
            id,
        };
        Ok(self.without_rejected(model))
    }

    fn without_rejected(&self, model: Model) -> Model {
        let name = model.id.to_string();
        let rejections = self.learned.rejections.iter().filter(|it| it.model == name);
        rejections.fold(model, |model, rejection| model.without(&rejection.rejected))
    }

    fn profile(
        &self,
        id: &ModelId,
        entry: &ModelEntry,
        vendor: Option<&'static Vendor>,
        api: Option<Api>,
        known: Option<KnownModel>,
        published: Option<&PublishedModel>,
    ) -> Result<(ProfileConfig, Origin), String> {
        let profiles = ProfileLookup(&self.profiles);
        let hook = self.hook.as_ref().filter(|_| entry.profile.is_none());
        if let Some(profile) = hook.and_then(|hook| hook(id, entry)) {
            return Ok((profiles.complete(profile)?, Origin::Plugin));
        }
        let described = known.is_some()
            || published.is_some_and(|model| model.reasoning.is_some())
            || entry.profile.is_some()
            || entry.compat.thinking_format.is_some()
            || entry.reasoning == Some(false);
        if !described && vendor.is_some_and(|vendor| vendor.lookup(&id.name).is_some()) {
            // The vendor knows the model, but it is reached through a different API.
            let entry = ModelEntry { profile: Some(id.to_string()), ..entry.clone() };
            return Ok((profiles.choose(&entry, api, None, None)?.0, Origin::Catalog));
        }
        profiles.choose(entry, api, known, published)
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

fn reasoning_tags(entry: &ModelEntry, known: Option<KnownModel>) -> ReasoningTags {
    let stated = entry.compat.reasoning_tags.or(known.and_then(|known| known.tags));
    stated.unwrap_or_else(|| match matches_any(&CATALOG.start_inside_tag, &entry.id) {
        true => ReasoningTags::Always,
        false => ReasoningTags::Maybe,
    })
}

/// `api` is `None` for a model that a runtime serves.
fn max_pdf_bytes(entry: &ModelEntry, known: Option<KnownModel>, api: Option<Api>) -> u64 {
    let listed = entry.input.as_ref().map(|input| input.contains(&Input::Pdf));
    match api.filter(|_| listed.or(known.map(|known| known.pdfs)).unwrap_or(false)) {
        None | Some(Api::Ollama) => 0,
        Some(Api::Bedrock) => 4_500_000,
        // The limit on all media of a request is lower than these providers' own.
        Some(_) => u64::MAX,
    }
}

fn max_tokens_field(entry: &ModelEntry, vendor: Option<&Vendor>) -> String {
    let usual = vendor.and_then(|vendor| vendor.max_tokens_field.as_deref());
    entry.compat.max_tokens_field.as_deref().or(usual).unwrap_or("max_tokens").into()
}

//! Decides which profile a model has.

use indexmap::IndexMap;
use serde_json::json;

use super::{
    Origin, PublishedModel, Vendor,
    config::{Api, Compat, ModelEntry, ProfileConfig},
    vendors::{ApiDefaults, CATALOG, KnownModel},
};
use crate::{keyword::unknown, level::Level};

/// The longest allowed chain of `extends`. The limit also catches cycles.
const MAX_DEPTH: usize = 16;

/// Looks profiles up by name. Configured profiles override built-in ones.
#[derive(Clone, Copy)]
pub(super) struct ProfileLookup<'a>(pub(super) &'a IndexMap<String, ProfileConfig>);

impl ProfileLookup<'_> {
    /// Returns the profile `name`, merged with the profiles that it extends.
    pub(super) fn named(self, name: &str) -> Result<ProfileConfig, String> {
        self.complete(ProfileConfig { extends: Some(name.into()), ..ProfileConfig::default() })
    }

    /// Merges `profile` with the profiles that it extends.
    pub(super) fn complete(self, mut profile: ProfileConfig) -> Result<ProfileConfig, String> {
        let mut chain = Vec::new();
        while let Some(name) = profile.extends.take() {
            if chain.len() == MAX_DEPTH {
                return Err("profiles extend each other in a circle".into());
            }
            chain.push(std::mem::replace(&mut profile, self.written(&name)?));
        }
        Ok(chain.into_iter().rfold(profile, |base, derived| derived.over(base)))
    }

    fn written(self, name: &str) -> Result<ProfileConfig, String> {
        match (self.0.get(name).cloned(), CATALOG.profiles.get(name).cloned()) {
            (Some(own), Some(built_in)) if own.extends.as_ref().is_none_or(|base| base == name) => {
                Ok(own.over(built_in))
            }
            (own, built_in) => own.or(built_in).ok_or_else(|| {
                let names: Vec<_> =
                    self.0.keys().chain(CATALOG.profiles.keys()).map(|name| &**name).collect();
                unknown("profile", name, &names)
            }),
        }
    }

    /// Whether the config modifies the built-in profile `name`, or one that it extends.
    fn is_modified(self, name: &str) -> bool {
        let base = || CATALOG.profiles.get(name)?.extends.as_deref();
        self.0.contains_key(name) || base().is_some_and(|base| self.is_modified(base))
    }

    /// Selects a model's profile: by its config, else a pinned row, else the provider's listing,
    /// else the nearest row. `api` is `None` if an external program runs the model.
    pub(super) fn choose(
        self,
        entry: &ModelEntry,
        api: Option<Api>,
        known: Option<KnownModel>,
        published: Option<&PublishedModel>,
    ) -> Result<(ProfileConfig, Origin), String> {
        let format = &CATALOG.apis[&api.unwrap_or(Api::Completions)];
        let plain = || self.named(format.plain.as_deref().unwrap_or("none"));
        let compat = &entry.compat;
        let has_dialect = compat.thinking_format.is_some()
            || compat.supports_reasoning_effort == Some(false)
            || !compat.supported_reasoning_efforts.is_empty();
        match (&entry.profile, entry.reasoning) {
            (Some(name), _) => return Ok((self.referenced(name, api, format)?, Origin::Config)),
            (_, Some(false)) => return Ok((plain()?, Origin::Config)),
            _ if has_dialect => return Ok((self.generic(format, compat)?, Origin::Config)),
            _ => {}
        }
        let row = known.map(|known| self.combine(known.levels, known.wire, api)).transpose()?;
        let modified = known.is_some_and(|known| {
            self.is_modified(known.levels) || known.wire.is_some_and(|wire| self.is_modified(wire))
        });
        let published = published.filter(|_| !modified && !known.is_some_and(|known| known.pinned));
        let listed = match published.map(|model| (model, model.reasoning)) {
            Some((model, Some(true))) => self.listed(model, format, row.as_ref()),
            Some((_, Some(false))) if entry.reasoning.is_none() => Some(plain()?),
            _ => None,
        };
        Ok(match (listed, row) {
            (Some(listed), _) => (listed, Origin::Provider),
            (_, Some(row)) => (row, if modified { Origin::Config } else { Origin::Catalog }),
            _ if entry.reasoning.is_some() => (self.generic(format, compat)?, Origin::Config),
            _ => (plain()?, Origin::Unknown),
        })
    }

    /// The profile for the levels that a provider lists, or `None` if none of them can be sent. The
    /// model's `row` supplies what a listing does not cover.
    fn listed(
        self,
        model: &PublishedModel,
        format: &ApiDefaults,
        row: Option<&ProfileConfig>,
    ) -> Option<ProfileConfig> {
        let mut profile = self.named(model.profile.as_deref().unwrap_or(&format.generic)).ok()?;
        if !model.levels.is_empty() {
            let in_row = row.map(ProfileConfig::offered).unwrap_or_default();
            let offered = |level: &Level| match level {
                _ if model.levels.contains(level) => true,
                Level::Adaptive => in_row.contains(level),
                Level::Ultra => in_row.contains(level) && model.levels.contains(&Level::Max),
                _ => false,
            };
            profile.offers = Some(profile.levels.keys().copied().filter(offered).collect());
        }
        if model.on_only {
            profile.labels.insert(Level::Low, "on".into());
        }
        let offered = profile.offered();
        let usual = row.map_or(profile.default, |row| row.default).unwrap_or(Level::Medium);
        let mut defaults = [Some(usual), model.default].into_iter().flatten();
        profile.default = defaults.find(|level| offered.contains(level)).or(profile.default);
        profile.sampling = profile.sampling.or(row.and_then(|row| row.sampling));
        (!offered.is_empty()).then_some(profile)
    }

    /// Resolves a model's `profile` key. `name` is a profile, or a built-in `provider/model` whose
    /// levels are then expressed in the request fields of `api`.
    fn referenced(
        self,
        name: &str,
        api: Option<Api>,
        format: &ApiDefaults,
    ) -> Result<ProfileConfig, String> {
        let Some((vendor, model)) = name.split_once('/') else { return self.named(name) };
        let vendor = Vendor::named(vendor);
        let known = vendor.and_then(|vendor| vendor.lookup(model));
        let known =
            known.ok_or("the catalog has no such model; `thinkd models --all` lists some")?;
        let dialect = |api| if api == Some(Api::Bedrock) { Some(Api::Messages) } else { api };
        let same = dialect(vendor.and_then(|vendor| vendor.api)) == dialect(api);
        self.combine(known.levels, if same { known.wire } else { Some(&format.generic) }, api)
    }

    /// Combines the levels of one profile with the request fields of another.
    fn combine(
        self,
        levels: &str,
        wire: Option<&str>,
        api: Option<Api>,
    ) -> Result<ProfileConfig, String> {
        let levels = self.named(levels)?;
        let Some(wire) = wire else { return Ok(levels) };
        let mut wire = self.named(wire)?;
        let mut offers = levels.offered();
        offers.retain(|level| wire.levels.contains_key(level));
        // Another API can only ask such a model to stop thinking, which it rejects.
        if levels.still_reasons == Some(true) && api.is_some() && offers.len() > 1 {
            offers.retain(|level| *level != Level::Off);
        }
        // A level that the model lacks is sent as the same nearest level in every API.
        let values = wire.levels.clone();
        for (level, value) in wire.levels.iter_mut().filter(|(level, _)| **level != Level::Off) {
            let nearest = levels.levels.get(level).and_then(|own| Level::parse(own.as_str()?));
            if let Some(nearest) = nearest.and_then(|nearest| values.get(&nearest)) {
                value.clone_from(nearest);
            }
        }
        Ok(ProfileConfig {
            offers: Some(offers),
            default: levels.default,
            still_reasons: levels.still_reasons,
            sampling: levels.sampling,
            ..wire
        })
    }

    fn generic(self, format: &ApiDefaults, compat: &Compat) -> Result<ProfileConfig, String> {
        let dialect = compat.thinking_format.map(|dialect| dialect.word());
        let mut profile = self.named(dialect.unwrap_or(&format.generic))?;
        let listed = &compat.supported_reasoning_efforts;
        let added = listed.iter().copied().filter(|level| profile.levels.contains_key(level));
        profile.offers = Some(profile.offered().into_iter().chain(added).collect());
        // A list without base levels only adds levels, and remaps none.
        let base = listed.iter().copied().filter(|level| Level::BASE[1..].contains(level));
        for &level in Level::BASE[1..].iter().filter(|level| !listed.contains(level)) {
            let nearest = base
                .clone()
                .min_by_key(|other| (other.rank().abs_diff(level.rank()), other.rank()));
            let value = nearest.and_then(|nearest| profile.levels.get(&nearest)).cloned();
            if let Some((value, own)) = value.zip(profile.levels.get_mut(&level)) {
                *own = value;
            }
        }
        if compat.supports_reasoning_effort == Some(false)
            && profile.field.as_deref().is_some_and(|field| field.ends_with("effort"))
        {
            let efforts = profile.levels.values_mut().filter(|value| !value.is_object());
            efforts.for_each(|value| *value = json!({}));
        }
        Ok(profile)
    }
}

//! Decides which profile a model has.

use indexmap::IndexMap;
use serde_json::json;

use super::{
    Vendor,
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

    /// Selects a model's profile. `api` is `None` if an external program runs the model, and
    /// `known` is what the catalog says about it.
    pub(super) fn choose(
        self,
        entry: &ModelEntry,
        api: Option<Api>,
        known: Option<KnownModel>,
    ) -> Result<ProfileConfig, String> {
        let format = &CATALOG.apis[&api.unwrap_or(Api::Completions)];
        let compat = &entry.compat;
        let has_dialect = compat.thinking_format.is_some()
            || compat.supports_reasoning_effort == Some(false)
            || !compat.supported_reasoning_efforts.is_empty();
        match (&entry.profile, known, entry.reasoning) {
            (Some(name), ..) => self.referenced(name, api, format),
            (_, Some(known), None | Some(true)) if !has_dialect => {
                self.combine(known.levels, known.wire)
            }
            (.., Some(true)) => self.generic(format, compat),
            (.., None) if has_dialect => self.generic(format, compat),
            _ => self.named(format.plain.as_deref().unwrap_or("none")),
        }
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
        self.combine(known.levels, if same { known.wire } else { Some(&format.generic) })
    }

    /// Combines the levels of one profile with the request fields of another.
    fn combine(self, levels: &str, wire: Option<&str>) -> Result<ProfileConfig, String> {
        let levels = self.named(levels)?;
        let Some(wire) = wire else { return Ok(levels) };
        let wire = self.named(wire)?;
        let offers = levels.offered().into_iter().filter(|level| wire.levels.contains_key(level));
        Ok(ProfileConfig {
            offers: Some(offers.collect()),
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

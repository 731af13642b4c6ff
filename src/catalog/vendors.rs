//! The built-in catalog, `config/models.toml`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;
use wildmatch::WildMatch;

use super::{
    ListingKind, Program,
    config::{Api, FastConfig, ProfileConfig, ReasoningTags},
};

pub(super) static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    toml::from_str(include_str!("../../config/models.toml")).expect("the catalog is tested")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Catalog {
    /// The ids of the models whose chat template opens a reasoning tag for them.
    #[serde(rename = "startInsideTag")]
    pub(super) start_inside_tag: Vec<String>,
    pub(super) apis: IndexMap<Api, ApiDefaults>,
    pub(super) profiles: IndexMap<String, ProfileConfig>,
    pub(super) vendors: IndexMap<String, Vendor>,
}

/// The defaults of a wire format, for models that have no catalog row.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ApiDefaults {
    /// The profile of a reasoning model.
    pub(super) generic: String,
    /// The profile of a model that does not reason, if requests must say so explicitly.
    pub(super) plain: Option<String>,
    /// The vendor whose rows a proxy in this format shares.
    pub(super) like: Option<String>,
    /// The field that names a service tier.
    pub(super) tier: Option<String>,
    /// The context window to request from servers that allocate memory for all of it.
    pub(super) context: Option<u64>,
}

/// A built-in provider.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Vendor {
    /// `None` if the vendor is an external program.
    pub api: Option<Api>,
    pub program: Option<Program>,
    /// The default base URL.
    pub base_url: Option<String>,
    /// The environment variable that overrides the base URL.
    pub url_variable: Option<String>,
    /// The environment variables that may hold the API key, in order of precedence.
    pub keys: Vec<String>,
    /// The environment variables that may hold a bearer token instead.
    pub tokens: Vec<String>,
    /// Whether it answers without a key.
    pub keyless: bool,
    /// The path that is added to a base URL that has none.
    pub(super) path: Option<String>,
    /// How the vendor publishes its models.
    pub(super) listing: Option<ListingKind>,
    /// Whether a running local server supplies the default model instead of this vendor.
    pub(super) after_local: bool,
    /// The model that is used when only the API key is configured.
    pub default: Option<String>,
    /// The model that transcribes voice notes when only the API key is configured.
    pub(super) speech: Option<String>,
    /// An example model for each row.
    pub models: Vec<String>,
    /// An example for each row whose models the vendor has closed. Proxies may still serve them.
    pub closed: Vec<String>,
    /// The field that ties a conversation's requests to one cache.
    pub(super) cache_key: Option<String>,
    pub(super) fast: Option<FastConfig>,
    /// Whether fast mode exists only at the default base URL.
    pub(super) fast_at_own_url: bool,
    pub(super) context: Option<u64>,
    pub(super) images: bool,
    pdfs: bool,
    tags: Option<ReasoningTags>,
    /// The request field for the output limit, if it is not `max_tokens`.
    pub(super) max_tokens_field: Option<String>,
    /// The ids that no row describes, although they look like the ids of a family.
    others: Vec<String>,
    pub(super) rows: Vec<CatalogRow>,
    effort_markers: Vec<EffortMarkers>,
}

/// Models that take a change of effort as an item of the conversation.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct EffortMarkers {
    ids: Vec<String>,
    /// The vendor that decides, from the part of the id after the slash.
    like: Option<String>,
    /// The effort of a request that names none.
    pub(super) default_effort: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct CatalogRow {
    ids: Vec<String>,
    profile: Option<String>,
    /// Another vendor, whose row for the same model gives the levels and limits. If `profile` is
    /// set too, it gives the request fields.
    like: Option<String>,
    /// `like` looks up only the part of the id that follows this text.
    after: Option<String>,
    /// Whether the row's levels apply even if the provider lists others.
    pinned: bool,
    context: Option<u64>,
    /// The output limit that is sent unless one is configured. It doubles above the level high.
    #[serde(rename = "maxTokens")]
    usual_output: Option<u64>,
    output: Option<u64>,
    images: Option<bool>,
    pdfs: Option<bool>,
    /// Whether prompt caching must be asked for.
    cache: bool,
    sent_as: Option<String>,
    fast: Option<FastConfig>,
}

/// What the catalog knows about one model.
#[derive(Clone, Copy)]
pub(super) struct KnownModel {
    /// The profile that gives its levels.
    pub(super) levels: &'static str,
    /// The profile that gives the levels' request fields, if it differs from `levels`.
    pub(super) wire: Option<&'static str>,
    pub(super) pinned: bool,
    pub(super) tags: Option<ReasoningTags>,
    pub(super) usual_output: Option<u64>,
    pub(super) context: Option<u64>,
    pub(super) output: Option<u64>,
    pub(super) images: bool,
    pub(super) pdfs: bool,
    pub(super) cache: bool,
    pub(super) sent_as: Option<&'static str>,
    pub(super) fast: Option<&'static FastConfig>,
}

impl Vendor {
    /// The built-in providers, in the order in which one is picked when several have a key.
    pub fn all() -> impl Iterator<Item = (&'static str, &'static Self)> {
        CATALOG.vendors.iter().map(|(name, vendor)| (name.as_str(), vendor))
    }

    /// The built-in provider with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        CATALOG.vendors.get(name)
    }

    /// Whether the vendor has no fixed address, so that the user must give one.
    pub fn needs_url(&self) -> bool {
        self.base_url.is_none() && self.program.is_none()
    }

    /// The name of the profile that gives `model` its levels.
    pub fn profile_of(&'static self, model: &str) -> Option<&'static str> {
        self.lookup(model).map(|known| known.levels)
    }

    /// The index of the first row that fits `model`.
    pub(super) fn row_of(&self, model: &str) -> Option<usize> {
        let row = self.rows.iter().position(|row| matches_any(&row.ids, model));
        row.filter(|_| !matches_any(&self.others, model))
    }

    pub(super) fn effort_markers(&'static self, model: &str) -> Option<&'static EffortMarkers> {
        let markers =
            self.effort_markers.iter().find(|markers| matches_any(&markers.ids, model))?;
        match &markers.like {
            Some(vendor) => Self::named(vendor)?.effort_markers(model.split_once('/')?.1),
            None => Some(markers),
        }
    }

    pub(super) fn lookup(&'static self, model: &str) -> Option<KnownModel> {
        let row = &self.rows[self.row_of(model)?];
        let own_id = row.after.as_ref().and_then(|prefix| model.split_once(prefix.as_str()));
        let own_id = own_id.map_or(model, |(_, id)| id);
        let like = row.like.as_deref().and_then(|vendor| Self::named(vendor)?.lookup(own_id));
        Some(KnownModel {
            levels: like.map(|like| like.levels).or(row.profile.as_deref())?,
            wire: like.and(row.profile.as_deref()),
            pinned: row.pinned,
            tags: like.and_then(|like| like.tags).or(self.tags),
            usual_output: row.usual_output,
            context: row.context.or(like.and_then(|like| like.context)).or(self.context),
            output: row.output.or(like.and_then(|like| like.output)),
            images: row.images.unwrap_or(self.images),
            pdfs: row.pdfs.or(like.map(|like| like.pdfs)).unwrap_or(self.pdfs),
            cache: row.cache || like.is_some_and(|like| like.cache),
            sent_as: row.sent_as.as_deref(),
            fast: row.fast.as_ref(),
        })
    }
}

/// Whether one of `patterns` fits `model`, in lower case and with `-` for each `.` and space.
pub(super) fn matches_any(patterns: &[String], model: &str) -> bool {
    let id = model.to_lowercase().replace(['.', ' '], "-");
    patterns.iter().any(|pattern| WildMatch::new(pattern).matches(&id))
}

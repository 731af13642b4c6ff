//! What a provider publishes about its models, in one form for all providers.

pub mod parse;

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Endpoint;
use crate::level::Level;

/// The id under which a server with one model lists it. Such a server ignores the requested name.
pub const ANY_MODEL: &str = "*";

/// One provider's published models.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listing {
    /// In milliseconds since 1970.
    pub fetched_at: u64,
    /// By id, in the provider's order.
    pub models: IndexMap<String, PublishedModel>,
}

/// What a provider says about one model. `None` means that it does not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PublishedModel {
    pub reasoning: Option<bool>,
    /// The built-in profile that has the request fields. The default is the API's generic one.
    pub profile: Option<String>,
    /// The levels that the model accepts. If there are none, the profile's levels apply.
    pub levels: Vec<Level>,
    /// Whether thinking is only turned on, in which case `low` stands for `on`.
    pub on_only: bool,
    pub default: Option<Level>,
    pub context: Option<u64>,
    pub output: Option<u64>,
    pub images: Option<bool>,
    pub tools: Option<bool>,
    pub price: Option<Price>,
}

/// What a model costs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Price {
    pub rates: Rates,
    /// Other rates, each for prompts of more than a number of tokens. The last that fits applies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub long_prompts: Vec<(u64, Rates)>,
}

/// US dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rates {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    /// For the shortest cache lifetime.
    pub cache_write: Option<f64>,
}

/// The API through which a provider publishes its models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ListingKind {
    Anthropic,
    OpenRouter,
    Ollama,
    LmStudio,
    /// A custom provider that may be llama.cpp or vLLM.
    SelfHosted,
}

impl ListingKind {
    /// Whether the server is the user's own, whose models may change at any time.
    pub fn is_local(self) -> bool {
        !matches!(self, Self::Anthropic | Self::OpenRouter)
    }

    /// Whether the listing is a few installed models, of which the catalog knows nothing.
    pub fn lists_installed_models(self) -> bool {
        matches!(self, Self::Ollama | Self::LmStudio)
    }
}

/// A provider that can be asked for a [`Listing`].
#[derive(Clone, Debug)]
pub struct ListingSource {
    pub provider: String,
    pub kind: ListingKind,
    pub endpoint: Arc<Endpoint>,
    /// The ids of the provider's models that the config names.
    pub wanted: Vec<String>,
    /// Whether the provider's models cannot be used properly without a listing.
    pub required: bool,
}

impl ListingSource {
    /// Identifies the listing, so that one server's listing is never applied to another server.
    pub fn key(&self) -> String {
        key(&self.provider, &self.endpoint)
    }
}

/// The URL is hashed because it may hold a password.
pub(super) fn key(provider: &str, endpoint: &Endpoint) -> String {
    let server = format!("{} {}", endpoint.api, endpoint.base);
    format!("{provider}/{:08x}", crc32fast::hash(server.as_bytes()))
}

impl Listing {
    /// Looks a model up under the name that requests use.
    pub fn get(&self, kind: ListingKind, name: &str) -> Option<&PublishedModel> {
        self.models.get(name).or_else(|| {
            self.models.get(match kind {
                ListingKind::Ollama => name.strip_suffix(":latest")?,
                // A suffix such as `:nitro` only selects a route.
                ListingKind::OpenRouter => name.split_once(':')?.0,
                ListingKind::SelfHosted => ANY_MODEL,
                ListingKind::Anthropic | ListingKind::LmStudio => return None,
            })
        })
    }
}

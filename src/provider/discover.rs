//! Asks a running Ollama which models it has, and what each can do.

use std::{num::NonZeroU64, time::Duration};

use futures_util::future::join_all;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use thinkd_channel::net;

use super::{formats::ollama_root, http};
use crate::{
    catalog::{Endpoint, Vendor, keyed_vendors},
    config::{
        Environment,
        models::{Api, Input, ModelEntry, ModelsConfig, ProviderConfig},
    },
};

const OLLAMA: &str = "ollama";
const DISCOVERY_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_MODELS: usize = 50;
const MAX_RESPONSE_BYTES: u64 = 8 << 20;
/// The largest context that is asked for unless one is configured, since each token takes memory.
const DEFAULT_MAX_CONTEXT: u64 = 16_384;

/// Completes `section` from a running Ollama server: which models it has and which of them think.
/// If no provider is configured, Ollama is added as one. `mentioned` holds the model names found
/// elsewhere in the config. Returns `false` if a server that the config needs is down.
pub async fn discover(section: &mut ModelsConfig, mentioned: &[String], env: &Environment) -> bool {
    let is_of = |name: &str, provider: &str| {
        name.split_once('/').is_some_and(|(own, _)| own.eq_ignore_ascii_case(provider))
    };
    let alone =
        section.providers.is_empty() && mentioned.is_empty() && keyed_vendors(env).next().is_none();
    if alone || mentioned.iter().any(|name| is_of(name, OLLAMA)) {
        section.providers.entry(OLLAMA.into()).or_default();
    }
    let mut complete = true;
    for (name, config) in &mut section.providers {
        if config.api.or(Vendor::named(name).and_then(|vendor| vendor.api)) != Some(Api::Ollama) {
            continue;
        }
        // A bad address is reported when the config is checked.
        let Ok(endpoint) = Endpoint::new(name, config, env) else { continue };
        let offers_all = config.models.is_empty() && mentioned.is_empty();
        let unsure =
            config.models.is_empty() || config.models.iter().any(|entry| entry.reasoning.is_none());
        let wanted = mentioned
            .iter()
            .filter(|model| is_of(model, name))
            .map(|model| model[name.len() + 1..].into());
        let Ok(client) = http::client(&endpoint) else { continue };
        let server = OllamaServer { client, endpoint };
        complete &= server.fill(config, wanted.collect(), offers_all).await || !unsure;
    }
    if alone && section.providers[OLLAMA].models.is_empty() {
        section.providers.clear();
        return false;
    }
    complete
}

struct OllamaServer {
    client: reqwest::Client,
    endpoint: Endpoint,
}

impl OllamaServer {
    /// Adds the server's models to `config`. Returns `false` if the server did not answer.
    async fn fill(
        &self,
        config: &mut ProviderConfig,
        wanted: Vec<String>,
        offers_all: bool,
    ) -> bool {
        let root = ollama_root(&self.endpoint.base);
        let tags = self.fetch_json(self.client.get(format!("{root}/api/tags"))).await;
        let installed = tags.iter().filter_map(|tags| tags["models"].as_array()).flatten();
        let installed =
            installed.filter_map(|model| Some(model["name"].as_str()?.trim_end_matches(":latest")));
        for id in wanted.iter().map(String::as_str).chain(installed.take(MAX_MODELS)) {
            if config.models.iter().all(|entry| entry.id != id) {
                config.models.push(ModelEntry {
                    id: id.into(),
                    unlisted: !offers_all,
                    ..ModelEntry::default()
                });
            }
        }
        let show = |entry: &ModelEntry| {
            self.fetch_json(
                self.client.post(format!("{root}/api/show")).json(&json!({ "model": entry.id })),
            )
        };
        let shown = join_all(config.models.iter().map(show)).await;
        let answered = tags.is_some() || shown.iter().any(Option::is_some);
        let mut shown = shown.into_iter();
        config.models.retain_mut(|entry| {
            shown.next().flatten().is_none_or(|shown| fill_entry(entry, &shown) || !offers_all)
        });
        answered
    }

    async fn fetch_json(&self, request: RequestBuilder) -> Option<Value> {
        let request =
            http::with_credentials(request.timeout(DISCOVERY_TIMEOUT), &self.endpoint, None)
                .ok()?;
        let response = request.send().await.ok()?.error_for_status().ok()?;
        serde_json::from_slice(&net::body(response, MAX_RESPONSE_BYTES).await.ok()?).ok()
    }
}

/// Fills in the unset fields of `entry`. Returns `false` if the model cannot chat.
fn fill_entry(entry: &mut ModelEntry, shown: &Value) -> bool {
    let can = |ability: &str| {
        shown["capabilities"].as_array().is_some_and(|all| all.iter().any(|one| one == ability))
    };
    let info = shown["model_info"].as_object().into_iter().flatten();
    let trained = info
        .filter(|(key, _)| key.ends_with(".context_length"))
        .find_map(|(_, length)| length.as_u64());
    entry.reasoning.get_or_insert(can("thinking"));
    entry.compat.supports_tools.get_or_insert(can("tools"));
    entry
        .input
        .get_or_insert_with(|| if can("vision") { Input::ALL.into() } else { vec![Input::Text] });
    entry.context_window = entry
        .context_window
        .or(NonZeroU64::new(trained.unwrap_or(DEFAULT_MAX_CONTEXT).min(DEFAULT_MAX_CONTEXT)));
    !can("embedding")
}

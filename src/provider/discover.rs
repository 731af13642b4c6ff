//! Asks a provider which models it has, and what each can do.

use std::time::Duration;

use futures_util::future::join_all;
use indexmap::IndexMap;
use reqwest::RequestBuilder;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};
use thinkd_channel::net;

use super::{formats, http};
use crate::{
    catalog::{
        Listing, ListingKind, ListingSource, PublishedModel,
        listing::{ANY_MODEL, parse},
    },
    clock,
};

const LOCAL_TIMEOUT: Duration = Duration::from_secs(3);
const HOSTED_TIMEOUT: Duration = Duration::from_secs(10);
/// The most models that are read from a server's list of installed models.
const MAX_INSTALLED: usize = 50;
const MAX_RESPONSE_BYTES: u64 = 16 << 20;

type PublishedModels = IndexMap<String, PublishedModel>;

/// Fetches the listing of `source`, or returns `None` if the provider does not answer. A model that
/// the provider lists but fails to describe keeps its entry from `previous`.
pub async fn discover(source: &ListingSource, previous: Option<&Listing>) -> Option<Listing> {
    let server = Server { client: http::client(&source.endpoint).ok()?.http1().clone(), source };
    let models = match source.kind {
        ListingKind::Anthropic => server.anthropic().await,
        ListingKind::OpenRouter => server.openrouter().await,
        ListingKind::Ollama => server.ollama(previous).await,
        ListingKind::LmStudio => server.lm_studio().await,
        ListingKind::SelfHosted => server.self_hosted().await,
    }?;
    Some(Listing { fetched_at: clock::now_ms(), models })
}

/// A list of models in OpenAI's form. The items are parsed one at a time, to limit memory.
#[derive(Deserialize)]
struct ModelPage {
    data: Vec<Box<RawValue>>,
}

impl ModelPage {
    fn read(self, parse: impl Fn(&Value) -> Option<PublishedModel>) -> PublishedModels {
        let read = |item: Box<RawValue>| {
            let item: Value = serde_json::from_str(item.get()).ok()?;
            Some((item["id"].as_str()?.to_owned(), parse(&item)?))
        };
        self.data.into_iter().filter_map(read).collect()
    }
}

struct Server<'a> {
    client: reqwest::Client,
    source: &'a ListingSource,
}

impl Server<'_> {
    async fn openrouter(&self) -> Option<PublishedModels> {
        let endpoint = &self.source.endpoint;
        let page: ModelPage = self.get(format!("{}/models", endpoint.base)).await?;
        Some(page.read(|model| Some(parse::openrouter(model, endpoint.api))))
            .filter(|models| !models.is_empty())
    }

    async fn anthropic(&self) -> Option<PublishedModels> {
        let url = format!("{}/v1/models", self.root());
        let page = self.get::<ModelPage>(format!("{url}?limit=1000")).await;
        let mut models =
            page.map(|page| page.read(|model| Some(parse::anthropic(model)))).unwrap_or_default();
        // The list has no aliases, but a request for one model resolves them.
        let unlisted = self.source.wanted.iter().filter(|id| !models.contains_key(*id));
        let described = join_all(unlisted.map(|id| {
            let url = format!("{url}/{}", formats::path_segment(id));
            async move {
                let model = self.get::<Value>(url).await.filter(|model| model["id"].is_string())?;
                Some((id.clone(), parse::anthropic(&model)))
            }
        }))
        .await;
        models.extend(described.into_iter().flatten());
        Some(models).filter(|models| !models.is_empty())
    }

    async fn ollama(&self, previous: Option<&Listing>) -> Option<PublishedModels> {
        let root = formats::ollama_root(&self.source.endpoint.base);
        let tags = self.get::<Value>(format!("{root}/api/tags")).await;
        let installed = tags.as_ref().and_then(|tags| tags["models"].as_array());
        let mut ids: Vec<&str> = match installed {
            Some(models) => models.iter().filter_map(|model| model["name"].as_str()).collect(),
            None => previous.iter().flat_map(|old| old.models.keys()).map(|id| &**id).collect(),
        };
        ids.truncate(MAX_INSTALLED);
        ids.iter_mut().for_each(|id| *id = id.trim_end_matches(":latest"));
        let listed = ids.len();
        for id in &self.source.wanted {
            ids.extend((!ids.contains(&id.as_str())).then_some(id.as_str()));
        }
        let mut requests = Vec::new();
        for id in &ids {
            let show = self.client.post(format!("{root}/api/show")).json(&json!({ "model": id }));
            requests.push(self.fetch::<Value>(show));
        }
        let shown = join_all(requests).await;
        if installed.is_none() && shown.iter().all(Option::is_none) {
            return None;
        }
        let models = ids.iter().zip(shown).enumerate().filter_map(|(index, (id, shown))| {
            let old = || previous.and_then(|old| old.models.get(*id)).cloned();
            let model = match shown {
                Some(shown) => parse::ollama(&shown),
                None => old().or_else(|| (index < listed).then(PublishedModel::default)),
            };
            Some(((*id).to_owned(), model?))
        });
        Some(models.collect())
    }

    async fn lm_studio(&self) -> Option<PublishedModels> {
        let page: Value = self.get(format!("{}/api/v1/models", self.root())).await?;
        let mut models: Vec<_> = page["models"].as_array()?.iter().collect();
        // A loaded model comes first, and so becomes the default.
        models.sort_by_key(|model| model["loaded_instances"][0].is_null());
        let read =
            |model: &Value| Some((model["key"].as_str()?.to_owned(), parse::lm_studio(model)?));
        Some(models.into_iter().filter_map(read).take(MAX_INSTALLED).collect())
    }

    async fn self_hosted(&self) -> Option<PublishedModels> {
        let endpoint = &self.source.endpoint;
        let props = self.get::<Value>(format!("{}/props", self.root())).await;
        if let Some(model) = props.and_then(|props| parse::llama_cpp(&props, endpoint.api)) {
            return Some([(ANY_MODEL.to_owned(), model)].into());
        }
        let page: ModelPage = self.get(format!("{}/v1/models", self.root())).await?;
        Some(page.read(parse::self_hosted))
    }

    fn root(&self) -> &str {
        self.source.endpoint.base.trim_end_matches("/v1")
    }

    async fn get<T: DeserializeOwned>(&self, url: String) -> Option<T> {
        self.fetch(self.client.get(url)).await
    }

    async fn fetch<T: DeserializeOwned>(&self, request: RequestBuilder) -> Option<T> {
        let ListingSource { endpoint, kind, .. } = self.source;
        let timeout = if kind.is_local() { LOCAL_TIMEOUT } else { HOSTED_TIMEOUT };
        let format = formats::of(endpoint.api);
        let mut request =
            http::with_credentials(request.timeout(timeout), endpoint, format.key_header()).ok()?;
        for (name, value) in format.headers() {
            request = request.header(*name, *value);
        }
        let response = request.send().await.ok()?.error_for_status().ok()?;
        serde_json::from_slice(&net::body(response, MAX_RESPONSE_BYTES).await.ok()?).ok()
    }
}

//! One model call with the provider's own web search tool.

use std::{sync::Arc, time::Duration};

use futures_util::TryStreamExt;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    CallError, Completion, ModelRequest, ProviderError, Providers, ReplyBuilder, StreamDelta,
    endpoint_of, formats, http,
    json::{count, list, text},
};
use crate::{
    catalog::{Credential, Model},
    config::models::Api,
    money::Usd,
    open_files,
};

const TIMEOUT: Duration = Duration::from_secs(120);
/// How many searches one call may make, where the provider takes a limit.
const MAX_USES: u32 = 3;
/// How much of the stream is kept for finding its sources.
const MAX_KEPT_BYTES: usize = 4 << 20;

/// A provider's search tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchTool {
    Anthropic,
    OpenAi,
    Gemini,
    OpenRouter,
}

/// A page that a search has found.
#[derive(Debug, PartialEq, Eq)]
pub struct SearchSource {
    pub title: String,
    pub url: String,
    /// It may be empty.
    pub excerpt: String,
}

pub struct Findings {
    pub completion: Completion,
    /// The cited ones come first. A page may be listed more than once.
    pub sources: Vec<SearchSource>,
    /// What the searches cost on top of the tokens.
    pub fee: Usd,
}

impl SearchTool {
    pub fn of(model: &Model) -> Option<Self> {
        let endpoint = model.endpoint.as_ref()?;
        match (model.id.provider.as_str(), endpoint.api) {
            _ if matches!(endpoint.credential, Credential::Missing(_)) => None,
            ("anthropic", Api::Messages) => Some(Self::Anthropic),
            ("openai", Api::Responses) => Some(Self::OpenAi),
            ("google", Api::Gemini) => Some(Self::Gemini),
            ("openrouter", Api::Completions) => Some(Self::OpenRouter),
            _ => None,
        }
    }

    fn declaration(self) -> Value {
        match self {
            Self::Anthropic => {
                json!({"type": "web_search_20250305", "name": "web_search", "max_uses": MAX_USES})
            }
            Self::OpenAi => json!({"type": "web_search"}),
            Self::Gemini => json!({"googleSearch": {}}),
            Self::OpenRouter => {
                json!({"type": "openrouter:web_search", "parameters": {"max_uses": MAX_USES}})
            }
        }
    }

    /// The fee for the searches that `events` report. OpenRouter's is part of the cost it reports.
    fn fee(self, events: &[Value]) -> Usd {
        let most = |read: fn(&Value) -> u64| events.iter().map(read).max().unwrap_or(0) as f64;
        let is_search = |event: &&Value| {
            event["type"] == "response.output_item.done"
                && event["item"]["type"] == "web_search_call"
        };
        let dollars = match self {
            Self::Anthropic => {
                0.01 * most(|event| {
                    count(&event["usage"]["server_tool_use"]["web_search_requests"])
                })
            }
            Self::OpenAi => 0.01 * events.iter().filter(is_search).count() as f64,
            Self::Gemini => {
                0.014 * most(|event| list(&grounding(event)["webSearchQueries"]).len() as u64)
            }
            Self::OpenRouter => 0.0,
        };
        Usd::from_dollars(dollars).unwrap_or_default()
    }
}

impl Providers {
    /// Makes one call in which the model may search with `tool`, without retries.
    pub async fn search(
        &self,
        request: &ModelRequest<'_>,
        tool: SearchTool,
        sink: &(dyn Fn(StreamDelta<'_>) + Sync),
    ) -> Result<Findings, ProviderError> {
        let (model, endpoint) = (&request.model, endpoint_of(&request.model)?);
        let format = formats::of(endpoint.api);
        let mut body = request.body(format);
        body["tools"] = json!([tool.declaration()]);
        let stream = Arc::new(Mutex::new(Vec::<u8>::new()));
        let copy = stream.clone();
        let _permit = open_files::model_call().await;
        let exchange = async {
            let client = self.client(endpoint)?;
            let bytes = http::send(&client, request, body, endpoint, format).await?;
            let bytes = bytes.inspect_ok(move |chunk| {
                let mut copy = copy.lock();
                if copy.len() < MAX_KEPT_BYTES {
                    copy.extend_from_slice(chunk);
                }
            });
            let mut builder = ReplyBuilder::new(sink);
            builder.read(bytes, format).await?;
            Ok::<_, CallError>(builder.finish(format, model))
        };
        let outcome = tokio::time::timeout(TIMEOUT, exchange).await;
        let completion = outcome
            .unwrap_or(Err(CallError::IdleTimeout(TIMEOUT)))
            .map_err(|error| error.into_provider_error(model, endpoint))?;
        let events = events(&stream.lock());
        Ok(Findings { completion, sources: sources(&events), fee: tool.fee(&events) })
    }
}

/// Each of these providers writes an event's JSON on one line.
fn events(stream: &[u8]) -> Vec<Value> {
    let data = stream.split(|byte| *byte == b'\n').filter_map(|line| line.strip_prefix(b"data:"));
    data.filter_map(|json| serde_json::from_slice(json).ok()).collect()
}

fn grounding(event: &Value) -> &Value {
    &event["candidates"][0]["groundingMetadata"]
}

fn sources(events: &[Value]) -> Vec<SearchSource> {
    let mut found = Vec::new();
    for event in events {
        // Anthropic, OpenAI, Gemini and OpenRouter, in this order.
        found.push(&event["delta"]["citation"]);
        found.extend(
            list(&event["item"]["content"]).iter().flat_map(|part| list(&part["annotations"])),
        );
        found.extend(list(&grounding(event)["groundingChunks"]).iter().map(|chunk| &chunk["web"]));
        let annotations = list(&event["choices"][0]["delta"]["annotations"]);
        found.extend(annotations.iter().map(|annotation| &annotation["url_citation"]));
    }
    // Anthropic also lists the results that it did not cite.
    found.extend(events.iter().flat_map(|event| list(&event["content_block"]["content"])));
    let source = |item: &Value| {
        let url = item["url"].as_str().or(item["uri"].as_str())?.into();
        Some(SearchSource { title: text(&item["title"]).into(), url, excerpt: String::new() })
    };
    found.into_iter().filter_map(source).collect()
}

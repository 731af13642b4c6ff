//! Brave, Tavily and SearXNG, which search without a model.

use reqwest::{Client, RequestBuilder};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use thinkd_channel::net;

use super::USER_AGENT;
use crate::{
    config::web::{SearchProvider, SearchService},
    money::Usd,
    provider::{
        SearchSource,
        json::{list, text},
    },
};

const RESULTS: usize = 8;
const MAX_RESPONSE_BYTES: u64 = 2_000_000;

/// What budgets count for one search. These are the pay-as-you-go prices: $5 for a thousand of
/// Brave's requests, and $0.008 for the one credit that a basic Tavily search takes.
pub(super) fn fee(provider: SearchProvider) -> Usd {
    let dollars = match provider {
        SearchProvider::Brave => 0.005,
        SearchProvider::Tavily => 0.008,
        SearchProvider::Searxng => 0.0,
    };
    Usd::from_dollars(dollars).unwrap_or_default()
}

/// An error never quotes the response, which may repeat the key.
pub(super) async fn search(
    service: &SearchService,
    query: &str,
) -> Result<Vec<SearchSource>, String> {
    let request = request(&net::client(USER_AGENT, None)?, service, query);
    let sent = request.header("accept", "application/json").timeout(net::CALL_TIMEOUT).send().await;
    let response = sent.map_err(|error| net::cause(&error))?;
    let (provider, status) = (service.provider, response.status());
    if !status.is_success() {
        let advice = match (provider, status.as_u16()) {
            (SearchProvider::Searxng, 403) => " Its search.formats setting must list json.",
            (_, 401 | 403) => " An owner should check its key.",
            _ => "",
        };
        return Err(format!("{provider} answered with HTTP {status}.{advice}"));
    }
    let body = net::body(response, MAX_RESPONSE_BYTES).await.map_err(|error| error.to_string())?;
    let body: Value = serde_json::from_slice(&body)
        .map_err(|_| format!("{provider} did not answer with JSON."))?;
    let (results, excerpt) = match provider {
        SearchProvider::Brave => (&body["web"]["results"], "description"),
        SearchProvider::Tavily | SearchProvider::Searxng => (&body["results"], "content"),
    };
    let source = |result: &Value| SearchSource {
        title: text(&result["title"]).into(),
        url: text(&result["url"]).into(),
        excerpt: text(&result[excerpt]).into(),
    };
    Ok(list(results).iter().take(RESULTS).map(source).collect())
}

fn request(client: &Client, service: &SearchService, query: &str) -> RequestBuilder {
    let key = service.key.as_ref().map_or("", |key| key.expose_secret());
    let base = service.base.expose_secret();
    match service.provider {
        SearchProvider::Brave => client
            .get(format!("{base}/res/v1/web/search"))
            .query(&[("q", query), ("count", RESULTS.to_string().as_str())])
            .header("x-subscription-token", key),
        SearchProvider::Tavily => client
            .post(format!("{base}/search"))
            .bearer_auth(key)
            .json(&json!({"query": query, "max_results": RESULTS})),
        SearchProvider::Searxng => {
            client.get(format!("{base}/search")).query(&[("q", query), ("format", "json")])
        }
    }
}

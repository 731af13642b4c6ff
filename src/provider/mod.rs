//! Calls to model providers: one file for each wire format, all giving the same events.

mod discover;
mod draft;
mod fault;
pub(crate) mod formats;
mod frames;
mod http;
pub(crate) mod json;
#[cfg(test)]
mod tests;

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use bytes::Bytes;
pub use discover::discover;
use futures_util::stream;

use self::fault::Fault;
use crate::{
    catalog::{Endpoint, Model},
    conversation::{Entry, Reply, Usage},
    level::Level,
};

/// The longest that one call may take, however steadily it streams.
const DEADLINE: Duration = Duration::from_secs(3600);

/// Makes model calls, over shared connections.
#[derive(Default)]
pub struct Providers {
    client: OnceLock<reqwest::Client>,
}

impl Providers {
    /// Makes one call, without retries, and hands each piece of text to `sink` as it arrives.
    pub async fn call(
        &self,
        request: &Request<'_>,
        sink: &(dyn Fn(StreamDelta<'_>) + Sync),
    ) -> Result<Completion, ProviderError> {
        let (model, endpoint) = (&request.model, endpoint_of(&request.model)?);
        let called = tokio::time::timeout(DEADLINE, self.exchange(request, endpoint, sink)).await;
        called.unwrap_or(Err(Fault::Endless)).map_err(|fault| fault.worded(model, endpoint))
    }

    async fn exchange(
        &self,
        request: &Request<'_>,
        endpoint: &Endpoint,
        sink: &(dyn Fn(StreamDelta<'_>) + Sync),
    ) -> Result<Completion, Fault> {
        let format = formats::of(endpoint.api);
        let client = self.client.get_or_init(http::client);
        let bytes = http::send(client, request, endpoint, format).await?;
        draft::read(bytes, format, &request.model, sink).await
    }
}

/// Reads a reply of `model` from the pieces of a recorded stream, as [`Providers::call`] would.
pub async fn replay(
    model: &Model,
    pieces: Vec<Bytes>,
    sink: &(dyn Fn(StreamDelta<'_>) + Sync),
) -> Result<Completion, ProviderError> {
    let endpoint = endpoint_of(model)?;
    let bytes = stream::iter(pieces.into_iter().map(Ok));
    let read = draft::read(bytes, formats::of(endpoint.api), model, sink).await;
    read.map_err(|fault| fault.worded(model, endpoint))
}

fn endpoint_of(model: &Model) -> Result<&Endpoint, ProviderError> {
    let run_elsewhere = || ProviderError::Final(format!("{} is run by a program.", model.id));
    model.endpoint.as_deref().ok_or_else(run_elsewhere)
}

/// One model call.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    /// The model.
    pub model: Arc<Model>,
    /// A level that its profile offers.
    pub level: Level,
    /// Fast mode, if it was ever set.
    pub fast: Option<bool>,
    /// The system prompt.
    pub system: &'a str,
    /// The conversation, ending with a question or with tool results.
    pub entries: Vec<&'a Entry>,
    /// The tools on offer.
    pub tools: &'a [ToolSpec],
    /// The same for every call of one conversation, for providers that cache by key.
    pub cache_key: &'a str,
    /// The most tokens of the reply, if not the configured number.
    pub longest: Option<u64>,
}

impl<'a> Request<'a> {
    /// A call beside any conversation, at the model's lowest level. It has no entries yet.
    pub fn aside(model: &Arc<Model>, system: &'a str) -> Self {
        Self {
            model: model.clone(),
            level: model.profile.remap(Level::Off).level,
            fast: None,
            system,
            entries: Vec::new(),
            tools: &[],
            cache_key: system,
            longest: None,
        }
    }

    fn max_tokens(&self) -> Option<u64> {
        self.longest.or(self.model.wire.max_tokens)
    }
}

/// A tool, as a model is told about it.
#[derive(Clone, Debug)]
pub struct ToolSpec {
    /// Its name: letters, digits, `_` and `-`, at most 64.
    pub name: String,
    /// When to use it.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: serde_json::Value,
}

/// A piece of a reply in the making.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamDelta<'a> {
    /// More reasoning, from the provider's own field.
    Reasoning(&'a str),
    /// More text, which may hold reasoning tags.
    Text(&'a str),
}

/// A finished call.
#[derive(Clone, Debug)]
pub struct Completion {
    /// What the model said. Its text may still hold reasoning tags.
    pub reply: Reply,
    /// What that cost.
    pub usage: Usage,
    /// Whether the token limit cut it short.
    pub cut: bool,
}

/// Why a call failed, by what the caller does next. Each text is one plain sentence for the user,
/// free of keys.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProviderError {
    /// Try again, after the wait if the provider names one.
    #[error("{0}")]
    Passing(String, Option<Duration>),
    /// Shorten the history, then try again.
    #[error("{0}")]
    Overflow(String),
    /// Drop the signed and encrypted reasoning, then try again.
    #[error("{0}")]
    Signature(String),
    /// This model will not answer.
    #[error("{0}")]
    Final(String),
}

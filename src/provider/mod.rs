//! Calls to model providers over HTTP. Every wire format produces the same deltas and completions.

mod audio;
mod call_ids;
mod classify;
mod discover;
mod error;
mod facts;
pub(crate) mod formats;
mod framing;
mod health;
mod http;
pub(crate) mod json;
mod markers;
mod redact;
mod rejection;
mod reply_builder;
mod search;
#[cfg(test)]
mod tests;
mod transcribe;

use std::{collections::HashMap, sync::Arc, time::Duration};

use bytes::Bytes;
pub use discover::discover;
pub use facts::ModelFacts;
use futures_util::stream;
use parking_lot::Mutex;
use thinkd_channel::net::{ApiClient, Proxy};

pub use self::{
    audio::Audio,
    health::ProviderHealth,
    rejection::RejectionCause,
    search::{Findings, SearchSource, SearchTool},
};
pub(crate) use self::{classify::is_content_filter, redact::redact};
use self::{error::CallError, reply_builder::ReplyBuilder};
use crate::{
    catalog::{Endpoint, Model},
    conversation::{Entry, Reply, Usage},
    level::Level,
    open_files,
    text::{self, Text},
};

/// The time limit of one call, even if it keeps streaming.
const CALL_TIMEOUT: Duration = Duration::from_secs(3600);
/// How many requests one reply may take, where a provider asks to be called again for the rest.
const MAX_REQUESTS_PER_REPLY: usize = 16;

/// Makes model calls, over shared connections.
#[derive(Default)]
pub struct Providers {
    pub health: Arc<ProviderHealth>,
    clients: Mutex<HashMap<Route, Arc<ApiClient>>>,
}

/// A provider's base URL and its `proxy` key.
type Route = (String, Option<Proxy>);

impl Providers {
    pub fn with_health(health: Arc<ProviderHealth>) -> Self {
        Self { health, ..Self::default() }
    }

    /// Makes one call, without retries, and hands each piece of text to `sink` as it arrives.
    pub async fn call(
        &self,
        request: &ModelRequest<'_>,
        sink: &(dyn Fn(StreamDelta<'_>) + Sync),
    ) -> Result<Completion, ProviderError> {
        let (model, endpoint) = (&request.model, endpoint_of(&request.model)?);
        let _permit = open_files::model_call().await;
        let called =
            tokio::time::timeout(CALL_TIMEOUT, self.exchange(request, endpoint, sink)).await;
        called.unwrap_or(Err(CallError::LimitExceeded)).map_err(|error| {
            let rejection = rejection::find(&error, request, formats::of(endpoint.api));
            match (error.into_provider_error(model, endpoint), rejection) {
                (filtered @ ProviderError::Filtered(_), _) => filtered,
                (error, Some(rejection)) => ProviderError::Rejected(rejection, Box::new(error)),
                (error, None) => error,
            }
        })
    }

    async fn exchange(
        &self,
        request: &ModelRequest<'_>,
        endpoint: &Endpoint,
        sink: &(dyn Fn(StreamDelta<'_>) + Sync),
    ) -> Result<Completion, CallError> {
        let format = formats::of(endpoint.api);
        let client = self.client(endpoint)?;
        let (mut builder, mut continuations) = (ReplyBuilder::new(sink), Vec::new());
        for _ in 0..MAX_REQUESTS_PER_REPLY {
            // The body is as large as the history, so it is not kept while the reply streams.
            let mut body = request.body(format);
            continuations.iter().for_each(|fields| json_patch::merge(&mut body, fields));
            builder
                .read(http::send(&client, request, body, endpoint, format).await?, format)
                .await?;
            match builder.take_continuation() {
                Some(fields) => continuations.push(fields),
                None => break,
            }
        }
        Ok(builder.finish(format, &request.model))
    }

    fn client(&self, endpoint: &Endpoint) -> Result<Arc<ApiClient>, CallError> {
        let (mut clients, route) =
            (self.clients.lock(), (endpoint.base.clone(), endpoint.proxy.clone()));
        if let Some(client) = clients.get(&route) {
            return Ok(client.clone());
        }
        let client = Arc::new(http::client(endpoint)?);
        clients.insert(route, client.clone());
        Ok(client)
    }
}

/// Decodes a reply of `model` from the chunks of a recorded stream, as [`Providers::call`] would.
pub async fn replay(
    model: &Model,
    pieces: Vec<Bytes>,
    sink: &(dyn Fn(StreamDelta<'_>) + Sync),
) -> Result<Completion, ProviderError> {
    let endpoint = endpoint_of(model)?;
    let bytes = stream::iter(pieces.into_iter().map(Ok));
    let (format, mut builder) = (formats::of(endpoint.api), ReplyBuilder::new(sink));
    builder
        .read(bytes, format)
        .await
        .map_err(|error| error.into_provider_error(model, endpoint))?;
    Ok(builder.finish(format, model))
}

fn endpoint_of(model: &Model) -> Result<&Endpoint, ProviderError> {
    let run_elsewhere =
        || ProviderError::Permanent(text::model_needs_runtime(model.id.to_string()));
    model.endpoint.as_deref().ok_or_else(run_elsewhere)
}

/// One model call.
#[derive(Clone, Debug)]
pub struct ModelRequest<'a> {
    pub model: Arc<Model>,
    /// A level that the model's profile offers.
    pub level: Level,
    /// Fast mode, if it was ever set.
    pub fast: Option<bool>,
    pub system: &'a str,
    /// The conversation, ending with a question or with tool results.
    pub entries: Vec<&'a Entry>,
    pub tools: &'a [&'a ToolSpec],
    /// The same for every call of one conversation, for providers that cache by key.
    pub cache_key: &'a str,
    /// Overrides the configured limit on output tokens.
    pub max_output_tokens: Option<u64>,
}

impl<'a> ModelRequest<'a> {
    /// A request outside any conversation, at the model's lowest level. The caller adds the
    /// entries.
    pub fn standalone(model: &Arc<Model>, system: &'a str) -> Self {
        Self {
            model: model.clone(),
            level: model.profile.remap(Level::Off).level,
            fast: None,
            system,
            entries: Vec::new(),
            tools: &[],
            cache_key: system,
            max_output_tokens: None,
        }
    }

    fn max_tokens(&self) -> Option<u64> {
        self.max_output_tokens.or(self.model.output_limit(self.level))
    }
}

/// The description of a tool that a model receives.
#[derive(Clone, Debug)]
pub struct ToolSpec {
    /// At most 64 letters, digits, `_` and `-`.
    pub name: String,
    /// Tells the model when to use the tool.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: serde_json::Value,
}

/// A fragment of a reply that is still streaming.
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
    pub usage: Usage,
    /// Whether the token limit cut it short.
    pub cut: bool,
}

/// Why a call failed. The variant says what the caller should do next. Each message is one sentence
/// for the user and contains no key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProviderError {
    /// Retry, after the delay if the provider gave one.
    #[error("{0}")]
    Transient(Text, Option<Duration>),
    /// The provider is overloaded or limits the rate, and gave no delay. Retry more slowly.
    #[error("{0}")]
    Busy(Text),
    /// Compact the history, then retry.
    #[error("{0}")]
    Overflow(Text),
    /// Drop the signed and encrypted reasoning, then try again.
    #[error("{0}")]
    Signature(Text),
    /// A content filter refused the request or the reply. Check whether the history is the cause.
    #[error("{0}")]
    Filtered(Text),
    /// The provider refused the request for a reason that is not recognised.
    #[error("{0}")]
    Refused(Text),
    /// Retry without what the provider rejected. If that is not possible, the inner error applies.
    #[error("{1}")]
    Rejected(RejectionCause, Box<ProviderError>),
    /// The key is missing or rejected, or its credit is used up. Do not retry with this provider.
    #[error("{0}")]
    Unauthorized(Text),
    /// Do not retry with this model.
    #[error("{0}")]
    Permanent(Text),
}

impl ProviderError {
    pub fn into_message(self) -> Text {
        match self {
            Self::Rejected(_, error) => error.into_message(),
            Self::Transient(text, _)
            | Self::Busy(text)
            | Self::Overflow(text)
            | Self::Signature(text)
            | Self::Filtered(text)
            | Self::Refused(text)
            | Self::Unauthorized(text)
            | Self::Permanent(text) => text,
        }
    }
}

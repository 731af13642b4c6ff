//! Classifies the errors of a call and words them for the user.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;
use thinkd_channel::net;

use super::{ProviderError, redact};
use crate::{
    catalog::{Credential, Endpoint, Model},
    text,
};

/// The most characters of a provider's error message that a user is shown.
const MAX_QUOTED: usize = 300;

const OVERFLOW: [&str; 10] = [
    "prompt is too long",
    "input is too long",
    "context_length_exceeded",
    "maximum context length",
    "exceeds the maximum number of tokens",
    "model token limit",
    "exceed_context_size_error",
    "exceeds the context length",
    "prompt exceeds max length",
    "exceed context limit",
];
const SIGNATURE: [&str; 5] = [
    "signature",
    "bound to a different conversation",
    "encrypted_content",
    "encrypted content",
    "blocks in the latest assistant message cannot be modified",
];
const QUOTA: [&str; 4] = [
    "insufficient_quota",
    "exceeded_current_quota_error",
    "insufficient balance",
    "credit balance is too low",
];
const BAD_KEY: [&str; 4] =
    ["api key not valid", "invalid_api_key", "authentication_error", "security token"];
/// An error inside a stream has no status. These words mark it as caused by the request.
const INVALID: [&str; 3] = ["invalid", "validation", "permission"];

#[derive(Clone, Debug, thiserror::Error)]
#[error("{self:?}")]
pub(super) enum CallError {
    /// The provider reported an error, with a status or inside the stream.
    Reported {
        status: Option<u16>,
        wait: Option<Duration>,
        body: String,
    },
    /// The model declined, for this reason.
    Declined(String),
    /// The provider says that the model's tool call or reply is unusable.
    MalformedReply(String),
    Unreachable(String),
    IdleTimeout(Duration),
    Interrupted,
    InvalidStream,
    LimitExceeded,
    MissingKey(&'static str),
    InvalidHeader,
}

impl From<reqwest::Error> for CallError {
    fn from(error: reqwest::Error) -> Self {
        if error.is_builder() { Self::InvalidHeader } else { Self::Unreachable(net::cause(&error)) }
    }
}

impl From<serde_json::Error> for CallError {
    fn from(_: serde_json::Error) -> Self {
        Self::InvalidStream
    }
}

impl CallError {
    pub(super) fn from_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
        let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
        let until = |date| {
            let time = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
            time.duration_since(jiff::Timestamp::now()).try_into().ok()
        };
        let in_body = || {
            let body: Value = serde_json::from_str(body).ok()?;
            let details = body["error"]["details"].as_array()?;
            details
                .iter()
                .find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
        };
        let wait = header("retry-after-ms").and_then(seconds).map(|time| time / 1000);
        let wait = wait.or_else(|| {
            header("retry-after").and_then(|text| seconds(text).or_else(|| until(text)))
        });
        Self::Reported { status: Some(status), wait: wait.or_else(in_body), body: body.into() }
    }

    /// An error that came inside a stream.
    pub(super) fn in_stream(error: &Value) -> Self {
        let code = error["code"].as_u64().or(error["error"]["code"].as_u64());
        let status = code.filter(|code| (400..600).contains(code)).map(|code| code as u16);
        Self::Reported { status, wait: None, body: error.to_string() }
    }

    pub(super) fn into_provider_error(self, model: &Model, endpoint: &Endpoint) -> ProviderError {
        use ProviderError::{Permanent, Transient};
        let (id, provider) = (model.id.to_string(), &model.id.provider);
        let transient = |text| Transient(text, None);
        let sent_no_key =
            matches!(endpoint.credential, Credential::None) && endpoint.headers.is_empty();
        match self {
            Self::Reported { status: Some(401), .. } if sent_no_key => {
                Permanent(text::provider_needs_key(provider))
            }
            Self::Reported { status, wait, body } => {
                classify(status, wait, &redact(&body, endpoint.secrets(), "…"), model)
            }
            Self::Declined(reason) => Permanent(text::model_declined(id, quoted(&reason))),
            Self::MalformedReply(reason) => transient(text::reply_malformed(id, quoted(&reason))),
            Self::Unreachable(reason) => transient(text::provider_unreachable(provider, reason)),
            Self::IdleTimeout(time) => transient(text::model_silent(id, time.as_secs())),
            Self::Interrupted => transient(text::connection_interrupted(provider)),
            Self::InvalidStream => {
                transient(text::invalid_stream(provider, endpoint.api.to_string()))
            }
            Self::LimitExceeded => Permanent(text::reply_over_limit(id)),
            Self::MissingKey(variable) => Permanent(text::key_missing(provider, variable)),
            Self::InvalidHeader => Permanent(text::invalid_header(provider)),
        }
    }
}

fn classify(
    status: Option<u16>,
    wait: Option<Duration>,
    body: &str,
    model: &Model,
) -> ProviderError {
    use ProviderError::{Overflow, Permanent, Signature, Transient};
    let (id, provider, lower) = (model.id.to_string(), &model.id.provider, body.to_lowercase());
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let http = status.map(|status| format!("HTTP {status}"));
    let cause: Vec<_> = http.clone().into_iter().chain(message(body)).collect();
    let cause = cause.join(": ");
    match status {
        // What a provider says about a wrong key quotes a part of it.
        _ if status == Some(401) || has(&BAD_KEY) => Permanent(text::key_rejected(
            provider,
            http.map_or_else(text::authentication_error, Into::into),
        )),
        _ if status == Some(402) || has(&QUOTA) => Permanent(text::quota_used(provider, cause)),
        Some(300..400) => Permanent(text::provider_redirects(provider, cause)),
        Some(403) => Permanent(text::model_access_denied(provider, id, cause)),
        Some(404) => Permanent(text::model_not_found(provider, &model.id.name, cause)),
        Some(429) => Transient(text::rate_limited(provider, cause), wait),
        _ if status == Some(413) || has(&OVERFLOW) => Overflow(text::context_overflow(id, cause)),
        None | Some(400) if has(&SIGNATURE) => Signature(text::reasoning_rejected(provider, cause)),
        Some(408 | 409 | 424 | 500..) => Transient(text::provider_failed(provider, cause), wait),
        None if !has(&INVALID) => Transient(text::provider_failed(provider, cause), wait),
        _ => Permanent(text::request_refused(provider, cause)),
    }
}

/// Extracts the provider's message from the body of an error.
fn message(body: &str) -> Option<String> {
    let Ok(json) = serde_json::from_str::<Value>(body) else {
        let is_text = !body.trim().is_empty() && !body.trim_start().starts_with('<');
        return is_text.then(|| quoted(body));
    };
    let pointers =
        ["/error/message", "/0/error/message", "/message", "/Message", "/error", "/detail", ""];
    pointers.iter().find_map(|pointer| json.pointer(pointer)?.as_str()).map(quoted)
}

fn quoted(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.trim_end_matches('.').chars().take(MAX_QUOTED).collect()
}

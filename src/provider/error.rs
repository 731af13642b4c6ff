//! Classifies the errors of a call and words them for the user.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;
use thinkd_channel::net;

use super::{ProviderError, redact};
use crate::catalog::{Credential, Endpoint, Model};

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
        let (id, provider) = (&model.id, &model.id.provider);
        let transient = |text| Transient(text, None);
        let sent_no_key =
            matches!(endpoint.credential, Credential::None) && endpoint.headers.is_empty();
        match self {
            Self::Reported { status: Some(401), .. } if sent_no_key => Permanent(format!(
                "The provider {provider} needs an API key; set models.providers.{provider}.apiKey."
            )),
            Self::Reported { status, wait, body } => {
                classify(status, wait, &redact(&body, endpoint.secrets(), "…"), model)
            }
            Self::Declined(reason) => {
                Permanent(format!("{id} declined to answer ({}).", quoted(&reason)))
            }
            Self::MalformedReply(reason) => {
                transient(format!("{id} did not finish its reply ({}).", quoted(&reason)))
            }
            Self::Unreachable(reason) => {
                transient(format!("The provider {provider} cannot be reached ({reason})."))
            }
            Self::IdleTimeout(time) => {
                transient(format!("{id} sent nothing for {} s.", time.as_secs()))
            }
            Self::Interrupted => {
                transient(format!("The connection to {provider} broke off during the reply."))
            }
            Self::InvalidStream => transient(format!(
                "The provider {provider} sent something that is not {}; check its baseUrl and api.",
                endpoint.api
            )),
            Self::LimitExceeded => {
                Permanent(format!("{id} went past the limit of 8 MB or one hour for a reply."))
            }
            Self::MissingKey(variable) => Permanent(format!(
                "There is no key for {provider}; set {variable} or models.providers.{provider}.apiKey."
            )),
            Self::InvalidHeader => Permanent(format!(
                "The key or a header of {provider} has characters that a request cannot carry."
            )),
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
    let (id, provider, lower) = (&model.id, &model.id.provider, body.to_lowercase());
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let http = status.map(|status| format!("HTTP {status}"));
    let cause: Vec<_> = http.clone().into_iter().chain(message(body)).collect();
    let cause = cause.join(": ");
    match status {
        // What a provider says about a wrong key quotes a part of it.
        _ if status == Some(401) || has(&BAD_KEY) => Permanent(format!(
            "The provider {provider} rejected the API key ({}).",
            http.as_deref().unwrap_or("authentication error")
        )),
        _ if status == Some(402) || has(&QUOTA) => {
            Permanent(format!("The quota or credit at {provider} is used up ({cause})."))
        }
        Some(300..400) => Permanent(format!(
            "The provider {provider} redirects requests ({cause}); set its baseUrl to the final address."
        )),
        Some(403) => Permanent(format!("The provider {provider} denied access to {id} ({cause}).")),
        Some(404) => Permanent(format!(
            "The provider {provider} has no model {} at its address ({cause}).",
            id.name
        )),
        Some(429) => Transient(
            format!("The provider {provider} is limiting the rate of requests ({cause})."),
            wait,
        ),
        _ if status == Some(413) || has(&OVERFLOW) => {
            Overflow(format!("This is more than fits in the context of {id} ({cause})."))
        }
        None | Some(400) if has(&SIGNATURE) => {
            Signature(format!("The provider {provider} rejected the earlier reasoning ({cause})."))
        }
        Some(408 | 409 | 424 | 500..) => {
            Transient(format!("The provider {provider} has a fault ({cause})."), wait)
        }
        None if !has(&INVALID) => {
            Transient(format!("The provider {provider} has a fault ({cause})."), wait)
        }
        _ => Permanent(format!("The provider {provider} refused the request ({cause}).")),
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

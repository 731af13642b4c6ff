//! The ways in which a call can fail, and how each is worded for the user.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;
use thinkd_channel::net;

use super::{
    ProviderError,
    classify::{classify, quoted},
    redact,
};
use crate::{
    catalog::{Credential, Endpoint, Model},
    text,
};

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
        use ProviderError::{Filtered, Permanent, Transient, Unauthorized};
        let (id, provider) = (model.id.to_string(), &model.id.provider);
        let transient = |text| Transient(text, None);
        let sent_no_key =
            matches!(endpoint.credential, Credential::None) && endpoint.headers.is_empty();
        match self {
            Self::Reported { status: Some(401), .. } if sent_no_key => {
                Unauthorized(text::provider_needs_key(provider))
            }
            Self::Reported { status, wait, body } => {
                classify(status, wait, &redact(&body, endpoint.secrets(), "…"), model)
            }
            Self::Declined(reason) => Filtered(text::model_declined(id, quoted(&reason))),
            Self::MalformedReply(reason) => transient(text::reply_malformed(id, quoted(&reason))),
            Self::Unreachable(reason) => transient(text::provider_unreachable(provider, reason)),
            Self::IdleTimeout(time) => transient(text::model_silent(id, time.as_secs())),
            Self::Interrupted => transient(text::connection_interrupted(provider)),
            Self::InvalidStream => {
                transient(text::invalid_stream(provider, endpoint.api.to_string()))
            }
            Self::LimitExceeded => Permanent(text::reply_over_limit(id)),
            Self::MissingKey(variable) => Unauthorized(text::key_missing(provider, variable)),
            Self::InvalidHeader => Permanent(text::invalid_header(provider)),
        }
    }
}

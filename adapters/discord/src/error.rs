//! Discord's errors, classified by what the adapter does next.

use std::time::Duration;

use serde_json::Value;
use thinkd_channel::SendError;

use crate::rate_limit;

pub(crate) const MISSING_CONTENT_INTENT: &str = "In servers the bot can read only messages that mention it, \
    so a question comes without the discussion before it. To change that, \
    switch on Message Content Intent under Bot in the Discord Developer Portal and restart.";

/// Why a call or a connection failed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ApiError {
    #[error(
        "Discord does not accept the bot token; reset it on the Bot page of the Developer Portal"
    )]
    InvalidToken,
    #[error("the bot may not read this channel's history, so it cannot send replies")]
    CannotReply,
    #[error(transparent)]
    Other(#[from] SendError),
}

impl ApiError {
    pub(crate) fn transport(cause: &str) -> Self {
        SendError::Transient(format!("cannot reach Discord: {cause}")).into()
    }

    pub(crate) fn unreadable() -> Self {
        SendError::Transient("Discord's response is unreadable".to_owned()).into()
    }

    /// Classifies an error response. `header_wait` is its `Retry-After` in seconds.
    pub(crate) fn from_response(status: u16, body: &Value, header_wait: Option<f64>) -> Self {
        let reason =
            format!("Discord says: {} (HTTP {status})", body["message"].as_str().unwrap_or("no"));
        Self::Other(match (status, body["code"].as_u64().unwrap_or_default()) {
            (429, _) => {
                let seconds = body["retry_after"].as_f64().or(header_wait).unwrap_or(1.0);
                SendError::RateLimited(rate_limit::duration(seconds))
            }
            // The message or interaction is unknown or expired, another's, or in an archived thread.
            (_, 10008 | 10015 | 10062 | 50005 | 50027 | 50083) => SendError::Gone,
            // The channel or person is unknown, or closed to the bot.
            (_, 10003 | 10013 | 50001 | 50007 | 50013 | 50278 | 160_005) => {
                SendError::Unreachable(reason)
            }
            (_, 160_002) => return Self::CannotReply,
            (_, 200_000 | 200_001) => {
                SendError::Rejected("the server's AutoMod rules blocked it".to_owned())
            }
            (_, 240_000) => {
                SendError::Rejected("Discord blocked a link in it as harmful".to_owned())
            }
            (401, _) => return Self::InvalidToken,
            // Cloudflare or a proxy has refused the call, which says nothing about the chat.
            (403 | 407, code) if code == 40333 || body["code"].is_null() => SendError::Transient(
                format!("a firewall or proxy in front of Discord blocks the call (HTTP {status})"),
            ),
            (403, _) => SendError::Unreachable(reason),
            (400..500, _) if status != 408 => SendError::Rejected(reason),
            _ => SendError::Transient(reason),
        })
    }

    /// The least delay before the call is repeated; `None` if repeating it cannot help.
    pub(crate) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Other(error) if error.is_retryable() => Some(error.retry_after()),
            _ => None,
        }
    }
}

impl From<ApiError> for SendError {
    fn from(error: ApiError) -> Self {
        match error {
            ApiError::Other(error) => error,
            ApiError::InvalidToken => Self::Transient(error.to_string()),
            ApiError::CannotReply => Self::Rejected(error.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_error_response_is_classified() {
        for (status, body, expected) in [
            (429, json!({"retry_after": 0.25}), "Other(RateLimited(250ms"),
            (429, Value::Null, "Other(RateLimited(3s"),
            (401, json!({"code": 0}), "InvalidToken"),
            (401, json!({"code": 50027}), "Other(Gone"),
            (404, json!({"code": 10008}), "Other(Gone"),
            (400, json!({"code": 50083}), "Other(Gone"),
            (404, json!({"code": 10003}), "Other(Unreachable"),
            (403, json!({"code": 50007}), "Other(Unreachable"),
            (400, json!({"code": 160_002}), "CannotReply"),
            (400, json!({"code": 50035}), "Other(Rejected"),
            (400, json!({"code": 200_000}), "Other(Rejected(\"the server's AutoMod"),
            (403, json!({"code": 240_000}), "Other(Rejected(\"Discord blocked a link"),
            (403, json!({"code": 40333}), "Other(Transient"),
            (403, Value::Null, "Other(Transient"),
            (403, json!({"code": 0}), "Other(Unreachable"),
            (502, Value::Null, "Other(Transient"),
        ] {
            let error = format!("{:?}", ApiError::from_response(status, &body, Some(3.0)));
            assert!(error.starts_with(expected), "{status} {body}: {error}");
        }
    }
}

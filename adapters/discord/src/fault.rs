//! Discord's refusals, by what is done about them.

use std::time::Duration;

use serde_json::Value;
use thinkd_channel::SendError;

/// Why a call or a connection failed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error(
        "Discord does not accept the bot token; reset it on the Bot page of the Developer Portal"
    )]
    Token,
    #[error("the bot may not read this channel's history, so it cannot send replies")]
    NoReplies,
    #[error(transparent)]
    Other(#[from] SendError),
}

impl Fault {
    pub(crate) fn unreached(cause: &str) -> Self {
        SendError::Transient(format!("cannot reach Discord: {cause}")).into()
    }

    /// Reads an answer that is no success. `header_wait` is its `Retry-After`.
    pub(crate) fn refused(status: u16, body: &Value, header_wait: Option<f64>) -> Self {
        let reason =
            format!("Discord says: {} (HTTP {status})", body["message"].as_str().unwrap_or("no"));
        Self::Other(match (status, body["code"].as_u64().unwrap_or_default()) {
            (429, _) => {
                let seconds = body["retry_after"].as_f64().or(header_wait).unwrap_or(1.0);
                SendError::RateLimited(Duration::from_secs_f64(seconds.clamp(0.0, 86_400.0)))
            }
            // The message or interaction is unknown or expired, another's, or in an archived thread.
            (_, 10008 | 10015 | 10062 | 50005 | 50027 | 50083) => SendError::Gone,
            // The channel or person is unknown, or closed to the bot.
            (_, 10003 | 10013 | 50001 | 50007 | 50013 | 160_005) => SendError::Unreachable(reason),
            (_, 160_002) => return Self::NoReplies,
            (401, _) => return Self::Token,
            (403, _) => SendError::Unreachable(reason),
            (400..500, _) if status != 408 => SendError::Rejected(reason),
            _ => SendError::Transient(reason),
        })
    }

    /// The error, if the same call may succeed later.
    pub(crate) fn passing(&self) -> Option<&SendError> {
        match self {
            Self::Other(error @ (SendError::RateLimited(_) | SendError::Transient(_))) => {
                Some(error)
            }
            _ => None,
        }
    }
}

impl From<Fault> for SendError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Other(error) => error,
            Fault::Token => Self::Transient(fault.to_string()),
            Fault::NoReplies => Self::Rejected(fault.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_refusal_leads_to_its_remedy() {
        for (status, body, expected) in [
            (429, json!({"retry_after": 0.25}), "Other(RateLimited(250ms"),
            (429, Value::Null, "Other(RateLimited(3s"),
            (401, json!({"code": 0}), "Token"),
            (401, json!({"code": 50027}), "Other(Gone"),
            (404, json!({"code": 10008}), "Other(Gone"),
            (400, json!({"code": 50083}), "Other(Gone"),
            (404, json!({"code": 10003}), "Other(Unreachable"),
            (403, json!({"code": 50007}), "Other(Unreachable"),
            (400, json!({"code": 160_002}), "NoReplies"),
            (400, json!({"code": 50035}), "Other(Rejected"),
            (502, Value::Null, "Other(Transient"),
        ] {
            let fault = format!("{:?}", Fault::refused(status, &body, Some(3.0)));
            assert!(fault.starts_with(expected), "{status} {body}: {fault}");
        }
    }
}

//! Telegram's errors, classified by what the adapter does next.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use teloxide_core::types::ResponseParameters;
use thinkd_channel::SendError;

/// Why a call failed. The adapter handles every variant but `Other` itself.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ApiError {
    /// A plain 404 is also classified as this, so for a new method it may mean an old server.
    #[error("Telegram does not accept the bot token; copy it again from @BotFather")]
    InvalidToken,
    #[error("another program is polling with this bot token; stop it, or give each its own bot")]
    PollingConflict,
    #[error("another program has set a webhook for this bot; stop it, or give each its own bot")]
    WebhookConflict,
    #[error("the message is not modified")]
    NotModified,
    /// With Telegram's description in lower case. It may quote a link, so it is not shown.
    #[error("Telegram does not accept the formatting")]
    Formatting(String),
    #[error("Telegram finds the message too long")]
    TooLong,
    #[error(transparent)]
    Other(#[from] SendError),
}

impl ApiError {
    /// Whether the same message may be accepted in a plainer form. An old server answers a method
    /// that it lacks as it answers a bad token.
    pub(crate) fn may_be_about_content(&self) -> bool {
        matches!(
            self,
            Self::InvalidToken
                | Self::Formatting(_)
                | Self::TooLong
                | Self::Other(SendError::Rejected(_) | SendError::Unsupported)
        )
    }

    /// The least delay before the call is repeated; `None` if repeating it cannot help.
    pub(crate) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Other(error) if error.is_retryable() => Some(error.retry_after()),
            _ => None,
        }
    }
}

/// The body of a response whose `ok` is false.
#[derive(Deserialize)]
pub(crate) struct ErrorResponse {
    description: String,
    #[serde(default)]
    parameters: Value,
}

impl From<ErrorResponse> for ApiError {
    fn from(ErrorResponse { description, parameters }: ErrorResponse) -> Self {
        match ResponseParameters::deserialize(parameters) {
            Ok(ResponseParameters::RetryAfter(wait)) => {
                SendError::RateLimited(wait.duration()).into()
            }
            Ok(ResponseParameters::MigrateToChatId(chat)) => {
                SendError::Moved(chat.to_string()).into()
            }
            Err(_) => classify(&description),
        }
    }
}

/// Most errors share one code, so their description decides.
fn classify(description: &str) -> ApiError {
    use teloxide_core::ApiError as Known;
    let reason = format!("Telegram says: {description}");
    match Known::deserialize(Value::from(description)) {
        Ok(Known::InvalidToken) => ApiError::InvalidToken,
        Ok(Known::MessageIsTooLong | Known::EditedMessageIsTooLong) => ApiError::TooLong,
        Ok(
            Known::MessageIdInvalid
            | Known::MessageToEditNotFound
            | Known::MessageToDeleteNotFound
            | Known::MessageCantBeEdited
            | Known::MessageCantBeDeleted,
        ) => SendError::Gone.into(),
        Ok(
            Known::ChatNotFound
            | Known::GroupDeactivated
            | Known::BotKicked
            | Known::CantInitiateConversation,
        ) => SendError::Unreachable(reason).into(),
        Ok(Known::RequestEntityTooLarge) => SendError::Rejected(reason).into(),
        _ => classify_by_phrase(&description.to_lowercase(), reason),
    }
}

/// For the errors that teloxide lacks, or knows by only one of their wordings.
fn classify_by_phrase(lower: &str, reason: String) -> ApiError {
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let wait = lower.split_once("retry after ").and_then(|(_, seconds)| seconds.parse().ok());
    ApiError::Other(match wait {
        Some(seconds) => SendError::RateLimited(Duration::from_secs(seconds)),
        _ if mentions(&["entity", "entities", "wrong http url"]) => {
            return ApiError::Formatting(lower.into());
        }
        _ if mentions(&["not modified"]) => return ApiError::NotModified,
        _ if mentions(&["text is too long"]) => return ApiError::TooLong,
        _ if mentions(&["other getupdates"]) => return ApiError::PollingConflict,
        _ if mentions(&["webhook is active", "terminated by setwebhook"]) => {
            return ApiError::WebhookConflict;
        }
        _ if mentions(&["method not found", "textdraft_peer_invalid"]) => SendError::Unsupported,
        _ if mentions(&["forbidden"]) => SendError::Unreachable(reason),
        // Telegram tries the address at once, and a new tunnel may not be in the DNS yet.
        _ if mentions(&["bad webhook"]) && !mentions(&["https url", "only on ports"]) => {
            SendError::Transient(reason)
        }
        _ if mentions(&["bad request"]) => SendError::Rejected(reason),
        _ if mentions(&["unauthorized"]) => return ApiError::InvalidToken,
        _ => SendError::Transient(reason),
    })
}

impl From<ApiError> for SendError {
    fn from(error: ApiError) -> Self {
        match error {
            ApiError::Other(error) => error,
            ApiError::InvalidToken | ApiError::PollingConflict | ApiError::WebhookConflict => {
                Self::Transient(error.to_string())
            }
            ApiError::NotModified | ApiError::Formatting(_) | ApiError::TooLong => {
                Self::Rejected(error.to_string())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_error_response_is_classified() {
        for (description, expected) in [
            ("Unauthorized", "InvalidToken"),
            ("Not Found", "InvalidToken"),
            ("Too Many Requests: retry after 7", "Other(RateLimited(7s"),
            ("Bad Request: message is not modified: specified new message content", "NotModified"),
            ("Bad Request: can't parse entities: unclosed start tag", "Formatting"),
            ("Bad Request: can't parse MessageEntity: bad offset", "Formatting"),
            ("Bad Request: message is too long", "TooLong"),
            ("Bad Request: text is too long", "TooLong"),
            ("Bad Request: MESSAGE_TOO_LONG", "TooLong"),
            ("Bad Request: message text is empty", "Other(Rejected"),
            ("Bad Request: text must be non-empty", "Other(Rejected"),
            ("Bad Request: message thread not found", "Other(Rejected"),
            ("Bad Request: TOPIC_DELETED", "Other(Rejected(\"Telegram says: Bad Request: TOPIC_D"),
            ("Bad Request: query is too old and response timeout expired", "Other(Rejected"),
            ("Bad Request: file is too big", "Other(Rejected"),
            ("Bad Request: message to edit not found", "Other(Gone"),
            ("Bad Request: message can't be deleted", "Other(Gone"),
            ("Bad Request: chat not found", "Other(Unreachable"),
            ("Forbidden: bot was blocked by the user", "Other(Unreachable"),
            ("Forbidden: user is deactivated", "Other(Unreachable"),
            ("Forbidden: bot was kicked from the supergroup chat", "Other(Unreachable"),
            ("Forbidden: bot is not a member of the channel chat", "Other(Unreachable"),
            ("Forbidden: bot can't initiate conversation with a user", "Other(Unreachable"),
            ("Not Found: method not found", "Other(Unsupported"),
            ("Bad Request: TEXTDRAFT_PEER_INVALID", "Other(Unsupported"),
            ("Conflict: terminated by other getUpdates request", "PollingConflict"),
            ("Conflict: can't use getUpdates method while webhook is active", "WebhookConflict"),
            ("Conflict: terminated by setWebhook request", "WebhookConflict"),
            ("Bad Request: bad webhook: Failed to resolve host", "Other(Transient"),
            ("Bad Request: bad webhook: An HTTPS URL must be provided", "Other(Rejected"),
            ("Request Entity Too Large", "Other(Rejected"),
            ("Bad Gateway", "Other(Transient"),
        ] {
            let error = format!("{:?}", classify(description));
            assert!(error.starts_with(expected), "{description}: {error}");
        }
    }
}

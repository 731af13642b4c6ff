//! Telegram's refusals, by what is done about them.

use std::time::Duration;

use serde::Deserialize;
use thinkd_channel::SendError;

/// Why a call failed. The adapter mends the first kinds itself.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    /// A bare 404 is this too, so for a new method it may mean an old server.
    #[error("Telegram does not accept the bot token; copy it again from @BotFather")]
    Token,
    #[error("another program is polling with this bot token; stop it, or give each its own bot")]
    SecondPoller,
    #[error("another program has set a webhook for this bot; stop it, or give each its own bot")]
    WebhookSet,
    #[error("the message is not modified")]
    NotModified,
    #[error("Telegram does not accept the formatting")]
    Formatting,
    #[error("Telegram finds the message too long")]
    TooLong,
    #[error(transparent)]
    Other(#[from] SendError),
}

/// The body of an answer that is not ok.
#[derive(Deserialize)]
pub(crate) struct Refusal {
    description: String,
    #[serde(default)]
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
struct Parameters {
    retry_after: Option<u64>,
    migrate_to_chat_id: Option<i64>,
}

impl From<Refusal> for Fault {
    fn from(Refusal { description, parameters }: Refusal) -> Self {
        match (parameters.retry_after, parameters.migrate_to_chat_id) {
            (Some(seconds), _) => SendError::RateLimited(Duration::from_secs(seconds)).into(),
            (_, Some(chat)) => SendError::Moved(chat.to_string()).into(),
            _ => described(&description),
        }
    }
}

/// Most refusals share one code, so the words decide.
fn described(description: &str) -> Fault {
    let lower = description.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let reason = format!("Telegram says: {description}");
    let wait = lower.split_once("retry after ").and_then(|(_, seconds)| seconds.parse().ok());
    Fault::Other(match wait {
        Some(seconds) => SendError::RateLimited(Duration::from_secs(seconds)),
        _ if says(&["not modified"]) => return Fault::NotModified,
        _ if says(&["too large"]) => SendError::Rejected(reason),
        _ if says(&["entity", "entities", "wrong http url"]) => return Fault::Formatting,
        _ if says(&["is too long", "message_too_long"]) => return Fault::TooLong,
        _ if says(&["other getupdates"]) => return Fault::SecondPoller,
        _ if says(&["webhook is active", "terminated by setwebhook"]) => return Fault::WebhookSet,
        _ if says(&["method not found", "textdraft_peer_invalid"]) => SendError::Unsupported,
        _ if says(&["to edit not found", "to delete not found", "message_id_invalid"]) => {
            SendError::Gone
        }
        _ if says(&["can't be edited", "can't be deleted"]) => SendError::Gone,
        _ if says(&["forbidden", "chat not found", "bot was kicked", "can't initiate"]) => {
            SendError::Unreachable(reason)
        }
        _ if says(&["bad request"]) => SendError::Rejected(reason),
        _ if says(&["unauthorized"]) || lower == "not found" => return Fault::Token,
        _ => SendError::Transient(reason),
    })
}

impl From<Fault> for SendError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Other(error) => error,
            Fault::Token | Fault::SecondPoller | Fault::WebhookSet => {
                Self::Transient(fault.to_string())
            }
            Fault::NotModified | Fault::Formatting | Fault::TooLong => {
                Self::Rejected(fault.to_string())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_refusal_leads_to_its_remedy() {
        for (description, expected) in [
            ("Unauthorized", "Token"),
            ("Not Found", "Token"),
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
            ("Conflict: terminated by other getUpdates request", "SecondPoller"),
            ("Conflict: can't use getUpdates method while webhook is active", "WebhookSet"),
            ("Conflict: terminated by setWebhook request", "WebhookSet"),
            ("Bad Gateway", "Other(Transient"),
        ] {
            let fault = format!("{:?}", described(description));
            assert!(fault.starts_with(expected), "{description}: {fault}");
        }
    }
}

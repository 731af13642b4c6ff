//! Turns that a schedule asks for. Each runs in a session of its own, so it holds nobody up, and
//! leaves a report. What is worth saying is then relayed to somebody's session.

use serde::{Deserialize, Serialize};

use super::{Chat, Requester, SessionKey};
use crate::level::Level;

/// A turn that nobody watches.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Errand {
    /// What the model is asked.
    pub text: String,
    /// What it is told beside that, in which no directive counts.
    pub context: Vec<String>,
    /// Who gets what comes of it.
    pub recipient: Option<Recipient>,
    /// Whether the model reads the recipient's history.
    pub reads_history: bool,
}

/// Somebody's session, and the chat in which they read it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipient {
    /// The session.
    pub session: SessionKey,
    /// The chat, unless they use the web page.
    pub chat: Option<Chat>,
    /// Who they are.
    pub asker: Requester,
}

/// What came of an errand.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The errand's recipient.
    pub recipient: Option<Recipient>,
    /// The answer, or why there is none.
    pub answer: Result<String, String>,
    /// The model's reasoning.
    pub reasoning: Option<String>,
    /// The model that answered, and its level.
    pub ran: Option<(String, Level)>,
    /// The tokens that it took, in and out.
    pub tokens: u64,
}

impl Report {
    /// Each is stored under this and the id of its request, until the schedule has seen to it.
    pub const PREFIX: &str = "reports/";
}

/// Words for a session that no model has to write.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Relay {
    /// What an errand's model said, which joins the history.
    Said {
        /// What stands in the history in place of a question.
        occasion: String,
        /// Its Markdown.
        text: String,
        /// The reasoning to show before it.
        reasoning: Option<String>,
    },
    /// The bot's own words.
    Notice(String),
}

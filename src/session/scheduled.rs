//! What the scheduler and the engine hand each other.
//!
//! A [`ScheduledTurn`] runs in a background session, so that it delays nobody, and leaves a
//! [`TurnReport`]. If that is worth telling, the scheduler sends a [`ScheduledMessage`].

use serde::{Deserialize, Serialize};

use super::{Chat, OutboxEntry, Requester, SessionKey};
use crate::{conversation::StoredFile, level::Level};

/// A turn for a heartbeat or a job.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScheduledTurn {
    /// The question for the model.
    pub text: String,
    /// More text for the model, which is never read for directives.
    pub context: Vec<String>,
    /// Who gets the result.
    pub recipient: Option<Recipient>,
    /// Whether the model reads the recipient's history.
    pub reads_history: bool,
}

/// A person's session, and the chat in which they read it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipient {
    pub session: SessionKey,
    /// `None` for the web page.
    pub chat: Option<Chat>,
    #[serde(rename = "asker")]
    pub requester: Requester,
}

/// The stored outcome of a [`ScheduledTurn`]. It is kept under the turn's run id until the
/// scheduler has handled it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnReport {
    pub recipient: Option<Recipient>,
    /// The answer, or why there is none.
    pub answer: Result<String, String>,
    /// Why there is no answer in the recipient's language, unless that is English.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub translated_cause: Option<String>,
    pub reasoning: Option<String>,
    /// The model that answered, and its level.
    #[serde(rename = "ran")]
    pub model_and_level: Option<(String, Level)>,
    /// The tokens that it took, in and out.
    pub tokens: u64,
}

/// A message from the scheduler to a session. No model call is needed to send it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ScheduledMessage {
    /// The answer of a scheduled turn. It is added to the history.
    #[serde(rename = "said")]
    Answer {
        /// Stands in the history in place of a question, and says why the bot wrote.
        #[serde(rename = "occasion")]
        reason: String,
        /// Markdown.
        text: String,
        /// Reasoning to show before the text.
        reasoning: Option<String>,
        /// Whether a guest's text may have steered it, although its recipient is an owner.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        untrusted: bool,
    },
    /// Plain text from the bot itself. It is not added to the history.
    Notice(String),
    /// A file that a scheduled turn has sent. It is added to the history.
    File(StoredFile),
}

impl ScheduledMessage {
    pub fn file(&self) -> Option<&StoredFile> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

/// A [`ScheduledMessage`] that is ready to be added to a session's log and outbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PreparedMessage {
    /// The id of its request.
    pub run: String,
    /// Names a repeating job. The message replaces an unsent one of the same series.
    pub series: Option<String>,
    /// In whose name its turn ran.
    #[serde(default)]
    pub author: Option<Requester>,
    /// The line that tells a model when it was sent.
    pub heading: String,
    pub message: ScheduledMessage,
    /// The message as its platform will get it. Empty for the web page.
    pub entries: Vec<OutboxEntry>,
}

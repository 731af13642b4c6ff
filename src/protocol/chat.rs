//! Messages, history and commands.

use serde::{Deserialize, Serialize};

use super::{FileInfo, FileUpload, RunUpdate};

/// Sends a message, which may contain directives or be a command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SendChat {
    /// The default is `main`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_key: Option<String>,
    /// The agent to use if the session key names none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
    /// It may be empty if there are attachments.
    #[serde(default)]
    pub message: String,
    /// Makes it safe to send the message again. It becomes the run's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<String>,
    /// The thinking level, for this message only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<String>,
    /// The model, for this message only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The provider of `model`, if `model` does not include it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    /// Whether the message may join, or be joined by, other messages that this client sends with it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steer: bool,
    /// Pictures, documents and recordings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachments: Option<Vec<FileUpload>>,
}

/// Like [`SendChat`], but after [`SendStatus::Accepted`] a second response comes when the run ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunAgent(pub SendChat);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SendResult {
    /// The id in the run's events.
    pub run_id: String,
    /// The session's full key.
    pub session_key: String,
    pub status: SendStatus,
    /// The reply, if the status is [`SendStatus::Ok`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum SendStatus {
    /// The message is stored, and events will follow.
    Accepted,
    /// The message is a duplicate, so no run starts.
    Repeat,
    /// The message has been answered.
    Ok,
    /// The reply was stopped.
    Aborted,
    /// The message has joined an earlier run, whose answer covers it.
    Joined,
}

/// Requests the latest page of a conversation, or an earlier one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GetHistory {
    pub session_key: String,
    /// The maximum number of messages. It is exceeded to keep a turn with tool calls whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<u64>,
    /// To get an earlier page, the [`HistoryPage::first`] of the page after it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HistoryPage {
    /// The session's full key.
    pub session_key: String,
    /// The messages of finished turns, oldest first.
    pub messages: Vec<HistoryMessage>,
    /// The messages of turns that failed or were stopped and that no model reads, oldest first. Each
    /// has the `index` of the message that it comes before.
    pub unanswered: Vec<HistoryMessage>,
    /// The effective thinking level.
    pub thinking_level: String,
    /// Whether there are earlier messages.
    pub has_more: bool,
    /// The index at which this page starts.
    pub first: u64,
    /// The messages that have no answer yet.
    pub queue: Vec<QueuedMessage>,
    /// The partial reply to the first message in `queue`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<RunProgress>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HistoryMessage {
    /// The message's position, which is stable until the history is cleared.
    pub index: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    /// Set on the last message of a turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<RunOutcome>,
    /// Why the turn failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(flatten)]
    pub message: ChatMessage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum RunOutcome {
    Answered,
    /// The message has the answer as far as it had come.
    Stopped,
    Failed,
    /// A further message came during the tool calls, and the next turn answers both.
    Joined,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ChatMessage {
    pub role: ChatRole,
    pub content: Vec<ChatPart>,
    /// The files that the person sent with it, or that the bot sent during its turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileInfo>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum ChatRole {
    /// A person or a schedule.
    User,
    /// The model or the bot.
    Assistant,
    Tool,
}

/// One part of a message's content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", content = "text", rename_all = "camelCase")]
pub enum ChatPart {
    /// Markdown if a model wrote it, and plain text otherwise.
    Text(String),
    /// The model's reasoning.
    Thinking(String),
    /// A tool call's summary, output or error.
    Tool(String),
    /// The media type of an image. The message's `files` list the image too.
    Image(String),
    /// Plain text from the bot that is not part of the answer.
    Notice(String),
}

impl ChatPart {
    pub fn text(&self) -> &str {
        let (Self::Text(text)
        | Self::Thinking(text)
        | Self::Tool(text)
        | Self::Image(text)
        | Self::Notice(text)) = self;
        text
    }
}

/// A message that has no answer yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct QueuedMessage {
    pub run_id: String,
    /// The text without its directives.
    pub text: String,
    /// When the message was received.
    pub at: u64,
    /// The files that a client sent with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileInfo>,
}

/// A reply that is still being generated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RunProgress {
    pub run_id: String,
    /// The `seq` of the last delta that is included.
    pub seq: u64,
    pub reasoning: String,
    pub answer: String,
    /// The run's other updates that are still on the screen, such as remarks and running tools.
    pub updates: Vec<RunUpdate>,
    /// The files that the bot has sent so far.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileInfo>,
}

/// Stops the running reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AbortChat {
    pub session_key: String,
    /// If set, the reply is stopped only if it belongs to this run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AbortResult {
    /// Always true.
    pub ok: bool,
    /// Whether there was such a reply to stop.
    pub aborted: bool,
}

/// Limits this socket's `chat` and `agent` events to the given sessions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Subscribe {
    pub session_keys: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListCommands {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CommandList {
    /// In menu order.
    pub commands: Vec<SlashCommand>,
}

/// A directive or command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SlashCommand {
    /// The word after the slash.
    pub name: String,
    pub description: String,
    /// The name of its argument, if it takes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The setting whose choices are the valid arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setting: Option<String>,
}

//! Chatting.

use serde::{Deserialize, Serialize, de::IgnoredAny};

/// Sends a message, which may hold directives or be a command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SendChat {
    /// The session; `main` unless set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_key: Option<String>,
    /// The agent of a session key that names none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
    /// The text.
    pub message: String,
    /// The same for a repeat of this message. It names the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<String>,
    /// The level, for this message only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<String>,
    /// The model, for this message only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The provider of `model`, if that does not name it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    /// Files, which are refused rather than left out unnoticed.
    #[serde(skip_serializing)]
    #[cfg_attr(test, schemars(skip))]
    pub attachments: Option<Vec<IgnoredAny>>,
}

/// As [`SendChat`]. After [`SendStatus::Accepted`], a second answer comes when the run ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunAgent(pub SendChat);

/// What became of a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SendResult {
    /// What its events carry.
    pub run_id: String,
    /// Its session's full key.
    pub session_key: String,
    /// How far it has come.
    pub status: SendStatus,
    /// The reply, with [`SendStatus::Ok`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// How far a message has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum SendStatus {
    /// It is on disk, and events will follow.
    Accepted,
    /// The session has had it before. Nothing starts.
    Repeat,
    /// It is answered.
    Ok,
    /// Its reply was stopped.
    Aborted,
}

/// Asks for the end of a conversation, or an earlier stretch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GetHistory {
    /// The session.
    pub session_key: String,
    /// The most messages to give.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<u64>,
    /// The [`HistoryPage::first`] of the stretch that follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<u64>,
}

/// A stretch of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HistoryPage {
    /// The session's full key.
    pub session_key: String,
    /// The messages of finished turns, oldest first.
    pub messages: Vec<HistoryMessage>,
    /// The level in force.
    pub thinking_level: String,
    /// Whether there are earlier ones.
    pub has_more: bool,
    /// Where the stretch starts.
    pub first: u64,
    /// The messages that have no answer yet.
    pub queue: Vec<QueuedMessage>,
    /// The reply to the first of those, so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<RunProgress>,
}

/// A message of the history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct HistoryMessage {
    /// Its place, until the history is cleared.
    pub index: u64,
    /// The message.
    #[serde(flatten)]
    pub message: ChatMessage,
}

/// Something that was said.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ChatMessage {
    /// Who said it.
    pub role: ChatRole,
    /// What they said.
    pub content: Vec<ChatPart>,
}

/// Who says something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum ChatRole {
    /// A person or a schedule.
    User,
    /// The model or the bot.
    Assistant,
    /// A tool.
    Tool,
}

/// A piece of a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", content = "text", rename_all = "camelCase")]
pub enum ChatPart {
    /// The words; Markdown, if they are a model's.
    Text(String),
    /// The model's reasoning.
    Thinking(String),
    /// A tool's line, output or failure.
    Tool(String),
    /// The media type of a picture, which is not sent.
    Image(String),
}

/// A message that has no answer yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct QueuedMessage {
    /// What its events carry.
    pub run_id: String,
    /// Its text, without directives.
    pub text: String,
    /// When it came.
    pub at: u64,
}

/// A reply in the making.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RunProgress {
    /// Its run.
    pub run_id: String,
    /// The last delta that it includes.
    pub seq: u64,
    /// The reasoning so far.
    pub reasoning: String,
    /// The answer so far.
    pub answer: String,
}

/// Stops the running reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AbortChat {
    /// The session.
    pub session_key: String,
    /// If set, only the reply of this run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
}

/// What came of an [`AbortChat`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AbortResult {
    /// Always true.
    pub ok: bool,
    /// Whether that reply was running.
    pub aborted: bool,
}

/// Narrows this socket's `chat` and `agent` events.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Subscribe {
    /// The sessions whose events it wants.
    pub session_keys: Vec<String>,
}

/// Asks for the directives and commands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListCommands {}

/// The directives and commands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CommandList {
    /// In the order of a menu.
    pub commands: Vec<SlashCommand>,
}

/// A directive or command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SlashCommand {
    /// The word after the slash.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The name of its value, if it takes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The setting whose choices that value is one of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setting: Option<String>,
}

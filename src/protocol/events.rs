//! The events that the server sends.

use serde::{Deserialize, Serialize};

use super::{ChatMessage, FileInfo};

/// An event with its payload. Times are in milliseconds since 1970.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "event", content = "payload", rename_all_fields = "camelCase")]
pub enum GatewayEvent {
    /// The socket is open, and the server waits for [`Connect`](super::Connect).
    #[serde(rename = "connect.challenge")]
    Challenge {
        /// For clients that sign it. The gateway checks only tokens.
        nonce: String,
        ts: u64,
    },
    /// A keep-alive.
    #[serde(rename = "tick")]
    Tick { ts: u64 },
    /// An answer has more text, or has ended.
    #[serde(rename = "chat")]
    Chat(RunEvent<ChatState>),
    /// Any update of a run, including reasoning and tool calls.
    #[serde(rename = "agent")]
    Agent(RunEvent<RunUpdate>),
    /// A session's settings, queue or history changed.
    #[serde(rename = "sessions.changed")]
    SessionChanged { session_key: String },
    /// The config was reloaded, or a stored default has changed.
    #[serde(rename = "config.changed")]
    ConfigChanged {},
    /// A pairing, a block, a group's access or a person's name has changed.
    #[serde(rename = "pairing.changed")]
    PairingChanged {},
    /// A command started or stopped waiting for approval.
    #[serde(rename = "approvals.changed")]
    ApprovalsChanged {},
    /// A job or a heartbeat ran or changed.
    #[serde(rename = "schedules.changed")]
    SchedulesChanged {},
}

impl GatewayEvent {
    pub const NAMES: &[&str] = &[
        "connect.challenge",
        "tick",
        "chat",
        "agent",
        "sessions.changed",
        "config.changed",
        "pairing.changed",
        "approvals.changed",
        "schedules.changed",
    ];
}

/// An event that belongs to one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, schemars(rename = "{T}Event"))]
pub struct RunEvent<T> {
    pub run_id: String,
    pub session_key: String,
    /// Numbers the run's deltas from 1. It is 0 for other events.
    pub seq: u64,
    #[serde(flatten)]
    pub what: T,
}

/// The state of an answer. Each run ends with a state other than `Delta`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "state", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ChatState {
    Delta {
        delta_text: String,
        /// Whether `delta_text` replaces all of the text so far.
        replace: bool,
    },
    Final {
        /// The answer, preceded by its reasoning under `/reasoning on`.
        message: ChatMessage,
        /// Whether this is the bot's own plain text, such as the reply to a directive or command.
        /// The history does not have it.
        notice: bool,
    },
    Aborted,
    /// The message was sent with `steer`, and has joined another run, whose answer covers it.
    Joined {
        into_run_id: String,
    },
    Error {
        error_message: String,
    },
}

/// An update of a run, tagged with the stream that it belongs to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "stream", content = "data", rename_all = "camelCase")]
#[serde(rename_all_fields = "camelCase")]
pub enum RunUpdate {
    Lifecycle(RunLifecycle),
    /// More reasoning.
    Thinking(RunDelta),
    /// More of the answer.
    Assistant(RunDelta),
    /// A tool call started or ended.
    Tool {
        phase: ToolPhase,
        tool_call_id: String,
        /// The tool's title.
        name: String,
        /// The call's summary, output or error.
        text: String,
        /// Whether `text` stays in the transcript. Otherwise it is shown only while the tool runs.
        lasting: bool,
        failed: bool,
    },
    /// The message's files have been read. If the event comes again, it replaces the earlier one.
    Attachments {
        files: Vec<FileInfo>,
    },
    /// The bot has sent a file. The final message lists it again.
    File(FileInfo),
    /// A model call has failed, and will be made again.
    Waiting {
        /// The cause.
        text: String,
        delay_ms: u64,
    },
    /// The run asks an earlier run's question again. If it succeeds, it takes that run's place.
    Replaces {
        run_id: String,
    },
    /// Markdown that the model wrote before calling tools.
    Remark {
        text: String,
    },
    /// Plain text from the bot that is not part of the answer.
    Notice {
        text: String,
    },
}

/// More text in a stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunDelta {
    pub delta: String,
    /// Whether `delta` replaces all of the stream's text so far, as after a retry or a tool call.
    pub replace: bool,
}

/// The start or end of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "phase", rename_all = "camelCase")]
pub enum RunLifecycle {
    Start {
        /// The message that the run answers. It is empty for `/retry` and `/compact`.
        message: String,
    },
    End {
        aborted: bool,
    },
    Error {
        error: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum ToolPhase {
    Start,
    End,
}

//! What the server tells without being asked.

use serde::{Deserialize, Serialize};

use super::ChatMessage;

/// An event, with its payload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "event", content = "payload", rename_all_fields = "camelCase")]
pub enum GatewayEvent {
    /// The socket is open, and waits for [`Connect`](super::Connect).
    #[serde(rename = "connect.challenge")]
    Challenge {
        /// For clients that sign it. The gateway checks tokens only.
        nonce: String,
        /// The time.
        ts: u64,
    },
    /// The socket is alive.
    #[serde(rename = "tick")]
    Tick {
        /// The time.
        ts: u64,
    },
    /// An answer grew or ended.
    #[serde(rename = "chat")]
    Chat(RunEvent<ChatState>),
    /// Anything happened in a run.
    #[serde(rename = "agent")]
    Agent(RunEvent<RunUpdate>),
    /// A session's settings, queue or history changed.
    #[serde(rename = "sessions.changed")]
    SessionChanged {
        /// Its key.
        session_key: String,
    },
    /// The config was reloaded.
    #[serde(rename = "config.changed")]
    ConfigChanged {},
    /// Somebody asked to be let in, was let in, or was shut out.
    #[serde(rename = "pairing.changed")]
    PairingChanged {},
    /// A command began or ceased to wait for an owner's word.
    #[serde(rename = "approvals.changed")]
    ApprovalsChanged {},
    /// A job or a heartbeat ran or changed.
    #[serde(rename = "schedules.changed")]
    SchedulesChanged {},
}

impl GatewayEvent {
    /// The name of each.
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

/// Something that happened in a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RunEvent<T> {
    /// The run.
    pub run_id: String,
    /// Its session.
    pub session_key: String,
    /// Counts the run's deltas from 1; 0 for anything else.
    pub seq: u64,
    /// What happened.
    #[serde(flatten)]
    pub what: T,
}

/// The state of an answer. Each run ends in one that is no delta.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "state", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ChatState {
    /// It grew.
    Delta {
        /// The new text.
        delta_text: String,
        /// Whether that stands for all of it so far.
        replace: bool,
    },
    /// It is whole.
    Final {
        /// The answer, after its reasoning under `/reasoning on`.
        message: ChatMessage,
        /// Whether it is the bot's plain reply to a directive or command.
        notice: bool,
    },
    /// It was stopped.
    Aborted,
    /// There is none.
    Error {
        /// Why.
        error_message: String,
    },
}

/// The strands of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "stream", content = "data", rename_all = "camelCase")]
#[serde(rename_all_fields = "camelCase")]
pub enum RunUpdate {
    /// It began or ended.
    Lifecycle(RunLifecycle),
    /// The reasoning grew.
    Thinking(RunDelta),
    /// The answer grew.
    Assistant(RunDelta),
    /// A tool started or ended.
    Tool {
        /// Which.
        phase: ToolPhase,
        /// The id of the call.
        tool_call_id: String,
        /// The tool's title.
        name: String,
        /// Its line, output or failure.
        text: String,
        /// Whether that stays, or is only shown while the tool runs.
        lasting: bool,
        /// Whether it ended in a failure.
        failed: bool,
    },
    /// The model said something before calling tools.
    Remark {
        /// Its Markdown.
        text: String,
    },
    /// The bot said something beside the answer.
    Notice {
        /// Its plain text.
        text: String,
    },
}

/// More text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunDelta {
    /// The new text.
    pub delta: String,
    /// Whether that stands for all of its stream so far, as after a retry or a tool.
    pub replace: bool,
}

/// The ends of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "phase", rename_all = "camelCase")]
pub enum RunLifecycle {
    /// It began.
    Start {
        /// The text that it answers; empty for `/retry` and `/compact`.
        message: String,
    },
    /// It ended.
    End {
        /// Whether it was stopped.
        aborted: bool,
    },
    /// It failed.
    Error {
        /// Why.
        error: String,
    },
}

/// The ends of a tool call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum ToolPhase {
    /// It started.
    Start,
    /// It ended.
    End,
}

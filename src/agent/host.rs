//! What a running turn needs from the engine.

use async_trait::async_trait;

use crate::{
    conversation::{Entry, Usage},
    provider::StreamDelta,
};

/// The engine, as one turn sees it.
#[async_trait]
pub trait TurnHost: Send + Sync {
    /// A model call begins, so what [`TurnHost::on_delta`] was given before is void or done with.
    fn begin_call(&self);

    /// Shows more of the reply in the making.
    fn on_delta(&self, delta: StreamDelta<'_>);

    /// Counts tokens to this turn.
    fn record_usage(&self, usage: Usage);

    /// Adds a plugin's line to the turn's trace.
    fn trace(&self, line: String);

    /// Tells the person, as far as their settings allow.
    async fn on_event(&self, report: TurnEvent) -> Result<(), Abandoned>;

    /// Stores the turn's steps so far. A tool runs only after the reply that calls it is stored.
    async fn save(&self, steps: &[Entry]) -> Result<(), Abandoned>;

    /// Stores that `summary` replaces the earlier summary and the first `covered` entries of the
    /// history, and that the rest of the history has lost its raw blocks.
    async fn save_summary(&self, summary: &str, covered: usize) -> Result<(), Abandoned>;

    /// Stores that the history and the saved steps have lost their raw blocks.
    async fn drop_raw_blocks(&self) -> Result<(), Abandoned>;

    /// Asks an owner whether `command` may run, and waits for the answer or for its expiry.
    async fn request_approval(&self, command: &str) -> Result<ApprovalDecision, Abandoned>;
}

/// Something that happens between the question and the answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TurnEvent {
    /// The model said this before calling tools.
    Remark(String),
    /// A tool starts.
    ToolStarted(ToolUse),
    /// A tool has ended.
    ToolEnded {
        /// The use that started.
        tool: ToolUse,
        /// Its output, or what went wrong in full.
        output: String,
        /// What went wrong, in a few words that are safe to show to anyone in the chat.
        failure: Option<String>,
    },
}

/// One use of a tool, in words for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolUse {
    /// The id of the call.
    pub id: String,
    /// The tool's emoji.
    pub emoji: &'static str,
    /// The tool's name, such as `Exec`.
    pub title: String,
    /// What it does here, such as `check JS syntax for /tmp/app.js`.
    pub explanation: String,
    /// The raw command or argument, where that says more than the explanation.
    pub raw: Option<String>,
}

/// An owner's answer to [`TurnHost::request_approval`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApprovalDecision {
    /// It may run.
    Allowed,
    /// It may not.
    Denied,
    /// Nobody answered in time.
    Expired,
}

/// The turn is no longer this process's to finish, and must do nothing more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the turn was given up")]
pub struct Abandoned;

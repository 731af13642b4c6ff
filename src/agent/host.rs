//! What a running turn needs from the engine.

use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;

use super::{ToolError, TurnError};
use crate::{
    catalog::{Model, ReasoningTags, Rejected},
    conversation::{Entry, StoredFile},
    provider::StreamDelta,
    text::Text,
    usage::{CallStart, RunningCall},
};

/// Admits and records model calls.
#[async_trait]
pub trait CallMeter: Send + Sync {
    /// Lets a model call start, unless a budget is used up.
    async fn start_call(&self, start: CallStart) -> Result<RunningCall, TurnError>;
}

/// The engine, as one turn sees it.
#[async_trait]
pub trait TurnHost: CallMeter {
    /// A model call begins. The host discards the deltas that [`TurnHost::on_delta`] received
    /// before.
    fn begin_call(&self);

    /// Says how the model that is being called uses reasoning tags.
    fn expect_reasoning_tags(&self, tags: ReasoningTags);

    /// Receives a fragment of the streaming reply.
    fn on_delta(&self, delta: StreamDelta<'_>);

    /// Stores the calls that have ended. [`TurnHost::save`] does that too.
    async fn save_calls(&self) -> Result<(), Abandoned>;

    /// Adds a plugin's line to the turn's trace.
    fn trace(&self, line: Text);

    /// Reports an event. The session's settings decide whether the user sees it.
    async fn on_event(&self, event: TurnEvent) -> Result<(), Abandoned>;

    /// Stores the turn's steps so far. A tool runs only after the reply that calls it is stored.
    async fn save(&self, steps: &[Entry]) -> Result<(), Abandoned>;

    /// Stores that `summary` replaces the earlier summary and the first `covered` entries of the
    /// history, and that the rest of the history has lost its raw blocks.
    async fn save_summary(&self, summary: &str, covered: usize) -> Result<(), Abandoned>;

    /// Stores that the history and the saved steps have lost their raw blocks.
    async fn drop_raw_blocks(&self) -> Result<(), Abandoned>;

    /// Stores that no model is sent the entries with these [checksums](Entry::checksum) any more,
    /// and that the history has lost its raw blocks.
    async fn withhold(&self, checksums: &[u32]) -> Result<(), Abandoned>;

    /// Stores for a day, and for every conversation, what `model` does not accept.
    async fn remember_rejected(&self, model: &Model, rejected: Rejected);

    /// The largest file that the turn's reader can get, or why they can get none.
    fn max_file_bytes(&self) -> Result<u64, ToolError>;

    /// Stores a file and puts it in the outbox.
    async fn send_file(&self, file: StoredFile, content: Bytes) -> Result<(), ToolError>;

    /// Stores the bytes of media, which must come before the step that refers to them is saved.
    async fn store_attachment(&self, content: Bytes) -> Result<(), ToolError>;

    /// Asks an owner to allow `request`, and waits for the answer or for its expiry.
    async fn request_approval(
        &self,
        request: ApprovalRequest<'_>,
    ) -> Result<ApprovalDecision, Abandoned>;
}

/// Something that happens between the question and the answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TurnEvent {
    /// The model said this before calling tools.
    Remark(String),
    /// Something that the chat must be told.
    Notice(Text),
    /// A model call has failed, and is made again after `delay`.
    Waiting { cause: Text, delay: Duration },
    /// A tool starts.
    ToolStarted(ToolUse),
    /// A tool has ended.
    ToolEnded {
        /// The same value as in the `ToolStarted` event.
        tool: ToolUse,
        /// Its output, or what went wrong in full.
        output: String,
        /// What went wrong, in a few words that are safe to show to anyone in the chat.
        failure: Option<Text>,
    },
}

/// A tool call, described for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolUse {
    /// The id of the call.
    pub id: String,
    pub emoji: &'static str,
    /// The tool's name, such as `Exec`.
    pub title: Text,
    /// What it does here, such as `check JS syntax for /tmp/app.js`.
    pub explanation: Text,
    /// The raw command or argument, where that says more than the explanation.
    pub raw: Option<String>,
}

/// A command, a fetch or a change to an instruction file, that needs an owner's approval.
#[derive(Clone, Copy, Debug)]
pub struct ApprovalRequest<'a> {
    /// The whole command or URL, or the change as a unified diff.
    pub text: &'a str,
    /// The name of the instruction file, for a change.
    pub file: Option<&'a str>,
    /// The URL's host, with its port unless that is the default, for a fetch.
    pub host: Option<&'a str>,
    /// Whether an earlier "Always" does not count, and none is offered.
    pub asks_each_time: bool,
}

/// An owner's answer to [`TurnHost::request_approval`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApprovalDecision {
    Allowed,
    Denied,
    /// Nobody answered in time.
    Expired,
}

/// This process no longer owns the turn, and must stop working on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the turn was given up")]
pub struct Abandoned;

//! Tells the gateway's clients what happens in sessions. Events are not stored, and nothing waits
//! for a subscriber.

use std::sync::Arc;

use tokio::sync::broadcast;

use crate::{conversation::StoredFile, session::SessionKey, text::Text};

/// How many events a subscriber may fall behind before it misses some.
const BACKLOG: usize = 4096;

#[derive(Clone, Debug)]
pub struct SessionEvent {
    pub session: SessionKey,
    /// The id of the request whose turn the event belongs to.
    pub run: Option<String>,
    pub kind: EventKind,
}

/// An event shows no more than the session's settings allow.
#[derive(Clone, Debug)]
pub enum EventKind {
    /// The session's settings, queue or history changed.
    Changed,
    /// A turn started on this text, which is empty for `/retry` and `/compact`.
    Started(String),
    /// More of the reply has streamed in.
    Delta {
        kind: DeltaKind,
        /// Counts the turn's deltas, from 1.
        sequence: u64,
        text: String,
        /// Whether the text replaces all that came before, as it does after a retry or a tool call.
        replace: bool,
    },
    /// A tool call started or ended.
    Tool {
        /// The id of the call.
        id: String,
        title: Text,
        ended: bool,
        failed: bool,
        /// What it does, its output, or its error.
        text: Text,
        /// Whether the text stays in the chat, or is shown only while the tool runs.
        lasting: bool,
    },
    /// The question's files have been read.
    FilesRead(Vec<StoredFile>),
    /// The bot has sent a file.
    FileSent(StoredFile),
    /// The model wrote this Markdown before it called tools.
    Remark(String),
    /// The bot says this in addition to the answer.
    Notice(Text),
    /// A model call failed for this reason. It is made again at `until`, in milliseconds since 1970.
    Waiting { cause: Text, until: u64 },
    /// The turn asks the question of this earlier run again, and its answer is to replace that run's.
    Replaces { run: String },
    /// The turn ended with an answer.
    Answered {
        /// Markdown.
        text: String,
        /// Set under `/reasoning on`.
        reasoning: Option<String>,
        /// The files that the turn has sent.
        files: Vec<StoredFile>,
        /// Whether the text is the bot's own, such as the result of `/compact`. No history has that.
        is_notice: bool,
    },
    /// The message has joined the run `into`, whose answer covers it. This run has no more events.
    Joined { into: String },
    /// The turn was stopped.
    Stopped,
    /// The turn ended without an answer, for this reason.
    Failed(Text),
}

/// The part of a reply that a delta belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeltaKind {
    Reasoning,
    Answer,
}

#[derive(Clone)]
pub struct EventBus(broadcast::Sender<Arc<SessionEvent>>);

impl EventBus {
    pub(super) fn new() -> Self {
        Self(broadcast::Sender::new(BACKLOG))
    }

    /// Subscribes to the events of every session.
    pub fn subscribe(&self) -> broadcast::Receiver<Arc<SessionEvent>> {
        self.0.subscribe()
    }

    pub(super) fn has_subscribers(&self) -> bool {
        self.0.receiver_count() > 0
    }

    /// Calls `kind` only if somebody will get the event. Background sessions have no events.
    pub(super) fn emit(
        &self,
        session: &SessionKey,
        run: Option<&str>,
        kind: impl FnOnce() -> EventKind,
    ) {
        if self.has_subscribers() && session.is_listed() {
            let (session, run) = (session.clone(), run.map(String::from));
            let _ = self.0.send(Arc::new(SessionEvent { session, run, kind: kind() }));
        }
    }

    pub(super) fn emit_changed(&self, session: &SessionKey) {
        self.emit(session, None, || EventKind::Changed);
    }
}

//! A session as it is stored: one small record, and the items of its lists (log, queue, outbox).

mod key;
mod outbox;
mod queue;
mod scheduled;

use std::ops::Range;

pub use key::SessionKey;
pub use outbox::{Destination, OutboxEntry, OutboxIndex};
pub use queue::{Chat, QueuedTurn, Requester, Task};
pub use scheduled::{PreparedMessage, Recipient, ScheduledMessage, ScheduledTurn, TurnReport};
use serde::{Deserialize, Serialize};
use thinkd_channel::MessageId;

use crate::{level::Level, settings::Overrides};

/// How many messages may wait behind the one that is being answered.
pub const MAX_WAITING: u64 = 20;

/// A session's record. The items of its lists are stored apart, and the record holds their indexes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Session {
    /// What directives have stored.
    pub overrides: Overrides,
    pub log: LogBounds,
    /// The indexes of the [`QueuedTurn`]s. The first one is running.
    pub queue: Range<u64>,
    #[serde(rename = "head", skip_serializing_if = "is_default")]
    pub running: RunningTurn,
    /// For each `/new` that had to wait, the queue index before which the history is cleared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resets: Vec<u64>,
    /// Scheduled messages that came during the running turn. They are sent when it ends.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deferred: Vec<PreparedMessage>,
    pub outbox: OutboxIndex,
    /// The replica that works on the queue and the outbox. `None` while both are empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holder: Option<String>,
    /// The chat that last wrote to the session, whose defaults it inherits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chat: Option<Chat>,
    #[serde(rename = "latest", skip_serializing_if = "is_default")]
    pub last_turn: LastTurn,
    /// When it was last used.
    pub updated_at: u64,
}

impl Session {
    /// Whether it has a turn to run or a message to send.
    pub fn has_work(&self) -> bool {
        !self.queue.is_empty() || !self.outbox.is_empty()
    }

    /// How many turns wait behind the running one.
    pub fn waiting(&self) -> u64 {
        (self.queue.end - self.queue.start).saturating_sub(1)
    }

    /// How many waiting turns a stop of the running one has left in the queue.
    pub fn waiting_after_stop(&self) -> u64 {
        if self.running.stopped_all { 0 } else { self.waiting() }
    }

    /// The end of the finished turns in the log. The running turn's saved steps come after it.
    pub fn finished_log_end(&self) -> u64 {
        self.log.end - self.running.saved_steps
    }
}

/// The bounds of a conversation's log. A summary or a repair moves a bound and changes no entry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LogBounds {
    /// How many entries the log has.
    pub end: u64,
    /// Whether a summary is stored. It stands for the entries before `context_from`.
    #[serde(skip_serializing_if = "is_default")]
    pub summarised: bool,
    /// The first entry that a model sees.
    #[serde(skip_serializing_if = "is_default")]
    pub context_from: u64,
    /// Entries before this index are sent to a model without their provider's raw blocks.
    #[serde(rename = "plainBefore", skip_serializing_if = "is_default")]
    pub raw_blocks_from: u64,
    /// The question that `/retry` asks again.
    #[serde(rename = "question", skip_serializing_if = "Option::is_none")]
    pub last_question: Option<QuestionPosition>,
}

/// Where a question is in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuestionPosition {
    /// An unanswered question is stored at [`LogBounds::end`], where no model sees it.
    pub index: u64,
    /// How many items of its context came with the message. Plugins added the rest.
    #[serde(rename = "context")]
    pub own_context: usize,
}

/// The state of the first turn in the queue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RunningTurn {
    /// How many of its steps are in the log.
    #[serde(rename = "saved")]
    pub saved_steps: u64,
    /// Whether somebody has asked to stop it.
    pub stopped: bool,
    /// Whether they have also dropped the turns that waited.
    pub stopped_all: bool,
    /// The chat that the stop came from. It gets a reply once the turn has ended.
    pub stopped_by: Option<Chat>,
    /// The message that shows its preview. The turn's next message replaces it.
    pub preview: Option<MessageId>,
    /// How many processes have died or shut down while it ran.
    pub takeovers: u32,
}

/// What a session remembers about its last finished turn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LastTurn {
    pub context_tokens: u64,
    /// The level that `/t auto` picked.
    #[serde(rename = "pick", skip_serializing_if = "Option::is_none")]
    pub auto_level: Option<Level>,
    /// The plugins' trace lines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<String>,
    /// A requested level and its replacement, once the chat was told, so that it is told only once.
    #[serde(rename = "toldLevel", skip_serializing_if = "Option::is_none")]
    pub announced_level: Option<(Level, Level)>,
    /// The fallback model that the chat was told about.
    #[serde(rename = "toldFallback", skip_serializing_if = "Option::is_none")]
    pub announced_fallback: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

//! A session as it is stored: one small record, and the items of its lists.

mod errand;
mod items;
mod key;

use std::ops::Range;

pub use errand::{Errand, Recipient, Relay, Report};
pub use items::{Chat, OutboxEntry, Queued, Requester, Task};
pub use key::SessionKey;
use serde::{Deserialize, Serialize};
use thinkd_channel::MessageId;

use crate::{level::Level, settings::Overrides};

/// How many messages may wait behind the one that is being answered.
pub const MAX_WAITING: u64 = 20;

/// A session's record. Its lists are stored apart, and it holds their bounds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Session {
    /// What its directives have set.
    pub overrides: Overrides,
    /// The bounds of its conversation.
    pub log: Log,
    /// The [`Queued`] messages; the first is being answered.
    pub queue: Range<u64>,
    /// The state of that answer.
    #[serde(skip_serializing_if = "is_default")]
    pub head: RunningTurn,
    /// The places in the queue at which the history is cleared, for each `/new` that had to wait.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resets: Vec<u64>,
    /// The [`OutboxEntry`]s that are still to be sent.
    pub outbox: Range<u64>,
    /// The replica that sees to the queue and the outbox, unless both are empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holder: Option<String>,
    /// The chat that last wrote to it, whose defaults it inherits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chat: Option<Chat>,
    /// What its latest turn found.
    #[serde(skip_serializing_if = "is_default")]
    pub latest: Latest,
    /// When it was last used, in milliseconds since 1970.
    pub updated_at: u64,
}

impl Session {
    /// Whether it has a message to answer or to send.
    pub fn has_work(&self) -> bool {
        !self.queue.is_empty() || !self.outbox.is_empty()
    }

    /// How many messages wait behind the one that is being answered.
    pub fn waiting(&self) -> u64 {
        (self.queue.end - self.queue.start).saturating_sub(1)
    }

    /// How many of those a stop has spared, and `/stop all` might drop.
    pub fn spared(&self) -> u64 {
        if self.head.stopped_all { 0 } else { self.waiting() }
    }
}

/// The bounds of a conversation. Its entries are never changed: a summary or a repair only moves a
/// bound.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Log {
    /// How many entries it has.
    pub end: u64,
    /// Whether a summary is stored, which stands for the entries before `context_from`.
    #[serde(skip_serializing_if = "is_default")]
    pub summarised: bool,
    /// The first entry that a model sees.
    #[serde(skip_serializing_if = "is_default")]
    pub context_from: u64,
    /// Entries before this one are replayed without their raw blocks.
    #[serde(skip_serializing_if = "is_default")]
    pub plain_before: u64,
    /// The question that `/retry` asks again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<Asked>,
}

/// Where a question is in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Asked {
    /// Its index. One that got no answer lies at the log's end, where no model sees it.
    pub index: u64,
    /// How many parts of its context came with the message, and not from the run that answered it.
    pub context: usize,
}

/// The state of the turn at the head of the queue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RunningTurn {
    /// How many of its steps are in the log.
    pub saved: u64,
    /// Whether somebody has stopped it.
    pub stopped: bool,
    /// Whether they have also dropped the questions behind it.
    pub stopped_all: bool,
    /// The chat that they did it from, which is told once the turn has ended.
    pub stopped_by: Option<Chat>,
    /// The message that shows its preview, which the turn's next letter replaces.
    pub preview: Option<MessageId>,
    /// How many processes have died or left while it ran.
    pub takeovers: u32,
}

/// What a session's latest turn found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Latest {
    /// The size of the context in tokens.
    pub context_tokens: u64,
    /// The level that `/t auto` picked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pick: Option<Level>,
    /// Its plugins' trace lines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<String>,
    /// The replaced level that people have been told about, so that they are told once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub told_level: Option<(Level, Level)>,
    /// The fallback model that they have been told about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub told_fallback: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

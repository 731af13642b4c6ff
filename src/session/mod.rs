//! A session as it is stored: one small record, and the items of its lists (log, queue, outbox).

mod authors;
mod key;
mod members;
mod names;
mod outbox;
mod parts;
mod queue;
mod refused;
mod scheduled;
mod stored;
mod temporary;

use std::ops::Range;

pub use key::SessionKey;
pub use members::{MAX_MEMBERS_WITH_SETTINGS, MemberOverrides, QueueAuthor, RecentNotices};
pub use names::{MAX_NAME_CHARS, Name, SessionNames};
pub use outbox::{DeliveryReport, Destination, OutboxEntry, OutboxIndex, TrackedMessage};
pub use parts::{IncomingPart, LateEdit, LateEdits, LatestParts, PART_WAIT_MS};
pub use queue::{Chat, QueuedTurn, Requester, Task};
pub use refused::RefusedMessages;
pub use scheduled::{PreparedMessage, Recipient, ScheduledMessage, ScheduledTurn, TurnReport};
use serde::{Deserialize, Serialize};
pub use temporary::{Expiry, TemporaryLevel};
use thinkd_channel::MessageId;

use crate::{
    conversation::{AttachmentId, StoredFile},
    level::{Level, Thinking},
    settings::{Overrides, Resolved, Setting, SettingsScope, Source},
    text::Language,
};

/// How many messages may wait behind the one that is being answered, in a shared chat.
pub const MAX_WAITING: u64 = 100;
/// How many of those may be from one person. This is also the limit in any other session.
pub const MAX_WAITING_PER_PERSON: u64 = 20;

/// How often joining messages and changes of level may restart one turn.
pub const MAX_RESTARTS: u32 = 5;

/// A session's record. The items of its lists are stored apart, and the record holds their indexes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Session {
    #[serde(skip_serializing_if = "is_default")]
    pub names: SessionNames,
    /// What directives have stored.
    pub overrides: Overrides,
    #[serde(skip_serializing_if = "is_default")]
    pub members: MemberOverrides,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub temporary: Vec<TemporaryLevel>,
    pub log: LogBounds,
    /// The indexes of the [`QueuedTurn`]s. The first one is running.
    pub queue: Range<u64>,
    /// The authors of the queued turns that came from a shared chat.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub queue_authors: Vec<QueueAuthor>,
    /// The indexes in `queue` whose turns were withdrawn, or have joined an earlier one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withdrawn: Vec<u64>,
    #[serde(rename = "head", skip_serializing_if = "is_default")]
    pub running: RunningTurn,
    #[serde(skip_serializing_if = "is_default")]
    pub latest_parts: LatestParts,
    #[serde(skip_serializing_if = "is_default")]
    pub late_edits: LateEdits,
    #[serde(skip_serializing_if = "is_default")]
    pub refused: RefusedMessages,
    /// The position up to which the group's background messages have been used or cleared.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub background_used: String,
    /// For each `/new` that had to wait, the queue index before which the history is cleared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resets: Vec<u64>,
    /// Scheduled messages that came during the running turn. They are sent when it ends.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deferred: Vec<PreparedMessage>,
    pub outbox: OutboxIndex,
    #[serde(skip_serializing_if = "is_default")]
    pub recent_notices: RecentNotices,
    /// The replica that works on the queue and the outbox. `None` while both are empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holder: Option<String>,
    /// The chat that last wrote to the session, whose defaults it inherits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chat: Option<Chat>,
    /// The language of whoever last wrote in that chat.
    #[serde(skip_serializing_if = "is_default")]
    pub language: Language,
    #[serde(rename = "latest", skip_serializing_if = "is_default")]
    pub last_turn: LastTurn,
    /// Above 0 while the session may have attachments that no entry refers to. Each new cause adds
    /// one, so that a cleanup can tell whether it has missed any.
    #[serde(skip_serializing_if = "is_default")]
    pub pending_cleanups: u32,
    /// What was stored before this record and could not be read. Until `/new`, the session has no
    /// usable history.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreadable_record: Option<String>,
    /// Whether it was deleted. It is then no longer listed, and is removed once it has no work.
    #[serde(skip_serializing_if = "is_default")]
    pub deleted: bool,
    /// When it was last used.
    pub updated_at: u64,
}

impl Session {
    /// Lists a new or deleted session as of `now`. Any other keeps its time and its place.
    pub fn ensure_listed(&mut self, now: u64) {
        self.deleted = false;
        if self.updated_at == 0 {
            self.updated_at = now;
        }
    }

    /// Whether it has a turn to run, a message to send or attachments to remove.
    pub fn has_work(&self) -> bool {
        !self.queue.is_empty() || !self.outbox.is_empty() || self.pending_cleanups > 0
    }

    /// Whether the turn at the queue's `index` may still be changed. The running one may until it is
    /// stopped or has called a tool.
    pub fn can_revise(&self, index: u64) -> bool {
        let is_committed = self.running.stopped || self.running.saved_steps > 0;
        self.queue.contains(&index)
            && !self.withdrawn.contains(&index)
            && !(index == self.queue.start && is_committed)
    }

    /// How many turns wait behind the running one.
    pub fn waiting(&self) -> u64 {
        (self.queue.end - self.queue.start).saturating_sub(1 + self.withdrawn.len() as u64)
    }

    /// The indexes of the turns of `person` that wait behind the running one.
    pub fn waiting_of(&self, person: &str) -> impl Iterator<Item = u64> {
        let theirs = self.queue_authors.iter().filter(move |author| author.person == person);
        theirs.map(|author| author.index).filter(|index| *index != self.queue.start)
    }

    /// Whether the running turn came from `person` in a shared chat.
    pub fn is_answering(&self, person: &str) -> bool {
        let first = self.queue_authors.first();
        first.is_some_and(|author| author.index == self.queue.start && author.person == person)
    }

    /// The settings that `person` has stored for their own messages.
    fn own_settings(&self, person: &str) -> impl Iterator<Item = Setting> {
        let own = self.members.get(person);
        let is_set = move |setting: &Setting| own.is_some_and(|own| own.get(*setting).is_some());
        Setting::ALL.iter().copied().filter(is_set)
    }

    /// The settings for a message from `person`.
    pub fn settings_for(&self, person: &str, scope: SettingsScope<'_>) -> Resolved {
        let mut settings = scope.resolve(&self.overrides_for(person));
        for setting in self.own_settings(person) {
            // A stored model that is no longer configured is not in force.
            if settings.get(setting).source == Source::Session {
                settings.set_source(setting, Source::Member);
            }
        }
        settings
    }

    /// The overrides for a message from `person`: their own, and otherwise the session's.
    pub fn overrides_for(&self, person: &str) -> Overrides {
        let mut overrides = self.overrides.clone();
        if let Some(own) = self.members.get(person) {
            self.own_settings(person).for_each(|setting| overrides.copy_from(own, setting));
        }
        overrides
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
    /// The checksums of the entries that a provider refuses. Models get a note in their place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<u32>,
    /// The last question that a person asked and that is in the log.
    #[serde(rename = "question", skip_serializing_if = "Option::is_none")]
    pub last_question: Option<QuestionPosition>,
    /// The turns that are not in the log because they got no answer, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unanswered: Vec<UnansweredQuestion>,
    /// Read it through [`Session::authors`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub authors: Vec<String>,
}

impl LogBounds {
    /// Whether `author`'s latest message, which came before the entry at `end`, was never asked.
    pub fn ends_with_unasked(&self, author: Option<&str>, end: u64) -> bool {
        let latest = self.unanswered.iter().rfind(|it| it.author.as_deref() == author);
        latest.is_some_and(|it| it.never_asked && it.position == end)
    }

    pub fn unanswered_index(&self, author: Option<&str>) -> Option<u64> {
        Some(self.unanswered.iter().find(|question| question.is_retried_by(author))?.index)
    }
}

/// Where a question is in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuestionPosition {
    pub index: u64,
    /// Store format 1 kept [`Question::own_context`](crate::conversation::Question) here.
    #[serde(rename = "context", default, skip_serializing_if = "Option::is_none")]
    pub own_context: Option<usize>,
}

/// Where a question is in the session's list of unanswered ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UnansweredQuestion {
    /// See [`QueuedTurn::author`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    pub index: u64,
    /// The index of the log's entry that came after it.
    #[serde(default)]
    pub position: u64,
    /// Whether `/retry` cannot ask it again, so that it is kept only for the history.
    #[serde(default, skip_serializing_if = "is_default")]
    pub display_only: bool,
    /// Whether it failed before it became a question, as an unreadable file does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub never_asked: bool,
}

impl UnansweredQuestion {
    pub fn is_retried_by(&self, author: Option<&str>) -> bool {
        !self.display_only && self.author.as_deref() == author
    }
}

/// The state of the first turn in the queue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RunningTurn {
    /// How many of its steps are in the log.
    #[serde(rename = "saved")]
    pub saved_steps: u64,
    /// How many of its model calls are in the ledger.
    pub stored_calls: usize,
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
    /// Whether the question is ready, if it [needed preparation](QueuedTurn::needs_preparation).
    #[serde(skip_serializing_if = "is_default")]
    pub is_prepared: bool,
    /// How often it has been changed since it became the first. Each change starts it again.
    #[serde(skip_serializing_if = "is_default")]
    pub revision: u64,
    /// How often a turn that waits behind it has been changed.
    #[serde(skip_serializing_if = "is_default")]
    pub waiting_revisions: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub steering: Steering,
    /// See [`MAX_RESTARTS`].
    #[serde(skip_serializing_if = "is_default")]
    pub restarts: u32,
    /// The message that holds its "Answer now" button.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hurry_message: Option<MessageId>,
    /// The recordings that it has transcribed, so that a restart does not pay for them again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub transcripts: Vec<(AttachmentId, String)>,
    /// The files that it has sent. They go into the log with its last reply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sent_files: Vec<StoredFile>,
}

/// How a turn is to go on, in place of the level that it began with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Steering {
    pub level: Option<Thinking>,
    /// Whether it is to answer with what it has. This comes before `level`.
    pub hurry: bool,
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
    #[serde(skip_serializing_if = "is_default")]
    pub failed: bool,
    /// The model that has closed a reasoning tag in this session without opening it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unpaired_tag_model: Option<String>,
    /// The fallback model that the chat was told about.
    #[serde(rename = "toldFallback", skip_serializing_if = "Option::is_none")]
    pub announced_fallback: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

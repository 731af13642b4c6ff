//! The turns that wait in a session's queue.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use thinkd_channel::{Address, Attachment, ChatKind, MessageId, Origin, Sender};

use super::{PART_WAIT_MS, ScheduledMessage, ScheduledTurn};
use crate::{
    conversation::{Sources, StoredFile},
    overrides::InlineValues,
    settings::{Overrides, Setting},
    text::Language,
};

/// A request that waits for a model.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct QueuedTurn {
    /// The id of the request, which is also the id of its run.
    pub run: String,
    #[serde(rename = "at")]
    pub received_at: u64,
    #[serde(rename = "asker")]
    pub requester: Requester,
    /// Whether the requester is an owner.
    pub owner: bool,
    /// Whether the turn gets every tool.
    pub all_tools: bool,
    /// Where the answer goes. Without a chat, only the gateway's clients get it.
    pub chat: Option<Chat>,
    /// The language of what the bot itself says during the turn.
    #[serde(default, skip_serializing_if = "Language::is_english")]
    pub language: Language,
    /// The session's overrides when the request came, with its inline directives applied.
    pub overrides: Overrides,
    /// The settings that its inline directives set.
    pub inline: Vec<Setting>,
    /// What those directives said. A level that expires is not among them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inline_values: Option<Box<InlineValues>>,
    pub task: Task,
    /// Until this time it waits for a further part of its question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_before: Option<u64>,
    /// Whether later messages from the same person may join it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steerable: bool,
    /// Whether it may join that person's earlier turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub joins: bool,
    /// The runs that have joined it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joined: Vec<String>,
    /// The model's reasoning before the last of them joined.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub earlier_reasoning: String,
}

impl QueuedTurn {
    /// How long after `now` it still waits for a further part of its question.
    pub fn wait_for_parts(&self, now: u64) -> Duration {
        Duration::from_millis(
            self.not_before.map_or(0, |time| time.saturating_sub(now).min(PART_WAIT_MS)),
        )
    }

    /// Whether it waits for further parts or reads files before it can call a model.
    pub fn needs_preparation(&self) -> bool {
        self.not_before.is_some()
            || matches!(&self.task, Task::Ask { attachments, .. } if !attachments.is_empty())
    }

    /// The text of its question, if it answers a message.
    pub fn text(&self) -> Option<&str> {
        match &self.task {
            Task::Ask { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The files of its question that a client has uploaded.
    pub fn uploads(&self) -> impl Iterator<Item = StoredFile> {
        let attachments = match &self.task {
            Task::Ask { attachments, .. } => attachments.as_slice(),
            _ => &[],
        };
        attachments.iter().filter_map(StoredFile::from_attachment)
    }

    pub fn sources(&self) -> Option<&Sources> {
        match &self.task {
            Task::Ask { sources, .. } => Some(sources),
            _ => None,
        }
    }

    /// Its requester, if it came from a chat that several people share.
    pub fn author(&self) -> Option<&str> {
        (self.requester.shared && self.chat.is_some()).then_some(&self.requester.person)
    }
}

/// What a queued turn is to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Task {
    /// Answer a message.
    Ask {
        /// The text, without its directives.
        text: String,
        /// The text that it replies to.
        quoted: Option<String>,
        /// Whether people wrote all of `quoted`.
        #[serde(default, rename = "quotesPerson", skip_serializing_if = "super::is_default")]
        quotes_person: bool,
        /// Files, which are downloaded when the turn starts.
        attachments: Vec<Attachment>,
        #[serde(default, skip_serializing_if = "Sources::is_empty")]
        sources: Sources,
    },
    /// Answer the last question again.
    Retry,
    /// Answer the last question again at the next higher level.
    Harder {
        /// If set, this checksum must be that of the question's run.
        of: Option<u64>,
    },
    /// Remove the last exchange from the history.
    #[serde(rename_all = "camelCase")]
    Undo {
        /// Whether that is the requester's own last one, and not the session's.
        own_only: bool,
    },
    /// Replace the history with a summary.
    Compact,
    /// Answer for a schedule, and store a [`TurnReport`](super::TurnReport).
    #[serde(rename = "errand")]
    Scheduled(ScheduledTurn),
    /// Send a message. Only a store of format 1 has these in a queue.
    #[serde(rename = "relay")]
    LegacySend(ScheduledMessage),
}

/// Who makes a request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requester {
    /// Whose notes and budget are used: `telegram:123`, a linked identity, or a kind of client.
    pub person: String,
    /// The name that they have chosen on the platform.
    pub name: String,
    /// Whether other people share the session.
    pub shared: bool,
    /// Whether they are admitted only by a wildcard, an open policy or membership of a group.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub public: bool,
}

impl Requester {
    /// The person that every admin client is.
    pub const ADMIN: &str = "gateway:admin";
    /// The person of a heartbeat or job whose recipient is the web page or nobody.
    pub const SCHEDULE: &str = "schedule";
    /// Stands for authors who are not named. It is nobody's identity, so it counts as a guest.
    pub const UNKNOWN: &str = "*";
}

/// The chat that a request came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chat {
    pub address: Address,
    /// The group and topic, or server, channel and thread, outermost first. A direct chat has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rooms: Vec<String>,
    /// The message that replies refer to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<MessageId>,
}

impl Chat {
    pub fn direct(address: Address) -> Self {
        Self { address, rooms: Vec::new(), message: None }
    }

    /// Whether it is a chat between one person and the bot.
    pub fn is_direct(&self) -> bool {
        self.rooms.is_empty()
    }

    /// The origin that a message in it from `sender_id` would have.
    pub fn origin(&self, sender_id: Option<&str>) -> Origin {
        let place = match self.is_direct() {
            true => ChatKind::Direct,
            false => ChatKind::Group { rooms: self.rooms.clone() },
        };
        let sender = Sender { id: sender_id.map(String::from), ..Sender::default() };
        Origin { address: self.address.clone(), place, title: None, sender }
    }

    /// Names its message among those of all bots and chats.
    pub fn message_name(&self) -> Option<String> {
        Some(format!("{}/{}/{}", self.address.account, self.address.chat, self.message.as_ref()?.0))
    }

    /// The same chat, for messages that reply to nothing.
    pub fn without_message(&self) -> Self {
        Self { message: None, ..self.clone() }
    }
}

impl Task {
    /// A question to which its messages are yet to be added.
    pub fn empty_question() -> Self {
        Self::Ask {
            text: String::new(),
            quoted: None,
            quotes_person: false,
            attachments: Vec::new(),
            sources: Sources::default(),
        }
    }
}

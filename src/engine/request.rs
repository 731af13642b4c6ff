//! The one request type that chats, the gateway and the scheduler all submit.

use thinkd_channel::{Message, MessageId};

use crate::{
    access::Rights,
    directive::Command,
    session::{Chat, Name, Requester, ScheduledMessage, ScheduledTurn, SessionKey},
    settings::{Directive, Overrides, WritePermission},
    text::{Language, Text},
};

#[derive(Clone, Debug)]
pub struct Request {
    /// The same for a redelivery of this request, and for no other. It is also the id of its run.
    pub id: String,
    pub session: SessionKey,
    pub requester: Requester,
    /// The requester's id as the config writes it, for `/whoami`.
    pub sender: String,
    pub rights: Rights,
    /// Where replies go. Without a chat, they come only as the [`RequestOutcome`] and as events.
    pub chat: Option<Chat>,
    /// The language of the replies in that chat, and of what the bot adds to an answer.
    pub language: Language,
    /// Only a request from a platform has them.
    pub names: Option<RequestNames>,
    pub body: RequestBody,
}

/// What the platform calls the sender and the chat of a request.
#[derive(Clone, Debug)]
pub struct RequestNames {
    /// `None` if the platform hides who it is.
    pub sender: Option<Name>,
    /// The group's title.
    pub title: Option<String>,
}

impl Request {
    /// See [`QueuedTurn::author`](crate::session::QueuedTurn::author).
    pub(super) fn author(&self) -> Option<&str> {
        (self.requester.shared && self.chat.is_some()).then_some(&self.requester.person)
    }

    /// Whether the requester shares the session, and may act only on their own messages in it.
    pub(super) fn is_from_member(&self) -> bool {
        self.rights.write_permission == WritePermission::OwnMessages
    }
}

#[derive(Clone, Debug)]
pub enum RequestBody {
    /// A message, which may hold directives or be a command.
    Message {
        message: Message,
        /// Directives that count as if they stood inline before the text.
        inline: Vec<Directive>,
        /// Whether it may be joined with the sender's other messages, and may be a lone "stop".
        steer: bool,
    },
    /// The new state of an earlier message.
    Edit(Message),
    /// Stores settings, as a message of these directives would.
    Patch {
        directives: Vec<Directive>,
        /// The menu whose button was pressed. The confirmation replaces it.
        menu: Option<MessageId>,
    },
    /// Gives the session a name, or takes that away if it is empty.
    Rename(String),
    /// Stops the session's work, and removes it with all that it holds.
    Delete,
    /// A press of a steering button. See [`ButtonAction::Steer`](crate::present::ButtonAction::Steer).
    Steer { command: Command, reply: u64, message: Option<MessageId> },
    /// A press of a button of `/language`.
    Language { choice: String, menu: Option<MessageId> },
    /// Stops the running turn.
    Stop {
        /// If set, the turn is stopped only if it is the one that this draft shows.
        draft: Option<u64>,
    },
    /// Queues a scheduled turn, unless the session already runs one. Directives in its text count
    /// as inline ones.
    ScheduledTurn {
        turn: ScheduledTurn,
        /// Its model and level.
        overrides: Overrides,
    },
    /// Sends a message as soon as no reply is being written. It does not count as the person's
    /// activity.
    ScheduledMessage {
        message: ScheduledMessage,
        /// See [`PreparedMessage::series`](crate::session::PreparedMessage::series).
        series: Option<String>,
    },
}

/// What became of a request. Each text is also sent to the request's chat, if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RequestOutcome {
    /// It is stored, and will be carried out in its turn.
    Queued,
    /// It is done, with this reply.
    Answered(Text),
    /// A turn was running, and is being stopped.
    Stopping,
    /// It is not valid, or cannot be accepted now.
    Refused(Text),
    /// The requester lacks the right.
    Forbidden(Text),
    /// It was accepted before.
    Repeat,
    /// It is not meant for this bot, or no longer applies. Nothing is sent.
    Ignored,
}

//! The one way into the engine.

use thinkd_channel::{Message, MessageId};

use crate::{
    access::Rights,
    session::{Chat, Errand, Relay, Requester, SessionKey},
    settings::{Directive, Overrides},
};

/// Something that a person, a client or a schedule wants of a session.
#[derive(Clone, Debug)]
pub struct Request {
    /// The same for a repeat of this request, and for no other. It also names the run.
    pub id: String,
    /// The session.
    pub session: SessionKey,
    /// Who wants it.
    pub asker: Requester,
    /// Their id as the config writes it, which `/whoami` tells.
    pub sender: String,
    /// What they may do.
    pub rights: Rights,
    /// Where replies go. Without a chat, they come as the [`Outcome`] and as events.
    pub chat: Option<Chat>,
    /// What they want.
    pub body: Body,
}

/// What a request wants.
#[derive(Clone, Debug)]
pub enum Body {
    /// Text, which may hold directives or be a command.
    Message {
        /// The text and what came with it.
        message: Message,
        /// Directives that count as if they stood inline before the text.
        inline: Vec<Directive>,
    },
    /// Stores settings, as a message of these directives would.
    Patch {
        /// The directives.
        directives: Vec<Directive>,
        /// The menu whose button was pressed, which becomes the confirmation.
        menu: Option<MessageId>,
    },
    /// Stops the running reply.
    Stop {
        /// If set, only the reply that is shown in this draft.
        draft: Option<u64>,
    },
    /// Runs a turn that leaves a report, unless the session has one running. Directives in its text
    /// count as inline ones.
    Errand {
        /// The turn.
        errand: Errand,
        /// Its model and level.
        overrides: Overrides,
    },
    /// Passes words on, once the turns before them are over. It does not count as a use.
    Relay(Relay),
}

/// What became of a request. Each text is also sent to the request's chat, if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It is stored, and a turn will answer it.
    Queued,
    /// It is done, with this reply.
    Answered(String),
    /// A reply was running, and is being stopped.
    Stopping,
    /// It is not valid, or cannot be taken now, for this reason.
    Refused(String),
    /// The asker lacks the right, as this says.
    Forbidden(String),
    /// It was taken before.
    Repeat,
    /// It is not meant for this bot, or no longer applies. Nothing is sent.
    Ignored,
}

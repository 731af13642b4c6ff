//! Incoming events, in a form that is the same for every platform.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Address, MessageId, SendError};

/// One incoming event.
#[derive(Clone, Debug, PartialEq)]
pub struct Inbound {
    /// The same for a redelivery of this event, and for no other event of this account, ever.
    pub id: String,
    pub origin: Origin,
    pub event: InboundEvent,
}

/// The sender and the chat of an event.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// Where replies go.
    pub address: Address,
    pub place: ChatKind,
    pub sender: Sender,
}

/// The kind of a chat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChatKind {
    /// One person and the bot.
    Direct,
    /// A chat that several people share.
    Group {
        /// The ids of the rooms around the message, outermost first, as the config nests them:
        /// group then topic, or guild then channel then thread.
        rooms: Vec<String>,
    },
}

/// The person behind an event.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sender {
    /// The platform's id; `None` when the platform hides who it is.
    pub id: Option<String>,
    /// The name that others see. The person chooses it, so it proves nothing.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InboundEvent {
    /// A message, or a slash command as the text that the person could have typed.
    Message(Message),
    /// A press of a [`Button`](crate::Button).
    ButtonPress {
        /// The button's data. A client can send anything here.
        data: String,
        /// The message that holds the button, if it can still be edited.
        menu: Option<MessageId>,
    },
    /// A press of the stop button of the draft with this id.
    StopDraft(u64),
    /// The chat has a new id.
    Moved {
        /// The new value of [`Address::chat`].
        chat: String,
    },
}

/// An incoming message.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// Comes back as [`Outbound::answers`](crate::Outbound::answers).
    pub id: Option<MessageId>,
    /// The text or caption, unchanged.
    pub text: String,
    /// Byte ranges of `text` that the platform marks as code, quotation, link or forwarded.
    pub literal: Vec<Range<usize>>,
    /// The ways to write a mention of this bot, such as `@my_bot`; letter case does not count.
    pub handles: Vec<String>,
    /// Whether it mentions the bot, replies to it, or is one of its slash commands.
    pub addressed: bool,
    /// The text that it replies to.
    pub quoted: Option<String>,
    /// The files of the message that it replies to.
    pub quoted_files: Vec<Attachment>,
    /// Everything in it that is not text.
    pub attachments: Vec<Attachment>,
}

/// A file, sticker, location or the like, not yet downloaded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// The file's name, or a word for what it is, such as `photo` or `location`.
    pub name: String,
    /// The media type, if the platform gives or implies one.
    pub mime: Option<String>,
    /// The size in bytes, if known.
    pub size: Option<u64>,
    /// What [`Channel::download`](crate::Channel::download) needs, or `None` if there is no file.
    /// It is stored, so it holds no token.
    pub handle: Option<String>,
}

impl Attachment {
    /// Whether there is something to download.
    pub fn is_file(&self) -> bool {
        self.handle.is_some()
    }

    /// The handle, or an error if there is no file to download.
    pub fn file(&self) -> Result<&str, SendError> {
        self.handle.as_deref().ok_or_else(|| SendError::Rejected("it is not a file".to_owned()))
    }
}

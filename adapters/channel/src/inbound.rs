//! Incoming events, in a form that is the same for every platform.

use std::{fmt, ops::Range};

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
    /// The group's title, if the adapter knows it. Like a person's name, it proves nothing.
    pub title: Option<String>,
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
    /// Their user name, without an `@`. It can pass to somebody else.
    pub username: Option<String>,
    /// Whether the event itself shows that they administer the group. It is for the adapter's own
    /// [`Channel::is_admin`](crate::Channel::is_admin).
    pub known_admin: bool,
    /// The language tag of their client, such as `de` or `pt-BR`, if the event has one.
    pub language: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InboundEvent {
    /// A message, or a slash command as the text that the person could have typed.
    Message(Message),
    /// The new state of the earlier message [`Message::id`]. Its text may be unchanged.
    Edit(Message),
    /// A press of a [`Button`](crate::Button).
    ButtonPress {
        /// The button's data. A client can send anything here.
        data: String,
        /// The message that holds the button, if it can still be edited.
        menu: Option<MessageId>,
    },
    /// A press of the stop button of the draft with this id.
    StopDraft(u64),
    /// The bot was added to the outermost room of the origin, by its sender if that has an id. The
    /// event may repeat.
    BotAdded,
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
    /// When it was sent, by the platform's clock, in milliseconds since 1970.
    pub sent_at: Option<u64>,
    /// Set if the message is evidently only a part of what the person sent.
    pub fragment: Option<Fragment>,
    /// The sender's own text or caption, unchanged.
    pub text: String,
    /// Byte ranges of `text` that the platform marks as code, quotation or link.
    pub literal: Vec<Range<usize>>,
    /// The ways to write a mention of this bot, such as `@my_bot`; letter case does not count.
    pub handles: Vec<String>,
    /// Whether it mentions the bot, replies to it, or is one of its slash commands.
    pub addressed: bool,
    /// The text that it replies to.
    pub quoted: Option<String>,
    /// Whether a person wrote that text, and not a bot.
    pub quotes_person: bool,
    /// The files of the message that it replies to.
    pub quoted_files: Vec<Attachment>,
    /// What the person sees besides `text` and files. It is never read for directives.
    pub extras: Vec<Extra>,
    /// Its files, and whatever cannot be given as text.
    pub attachments: Vec<Attachment>,
}

impl Message {
    /// Marks all that the message says so far as forwarded from `author`.
    pub fn mark_forwarded(&mut self, author: Option<&str>) {
        let label = author.map_or("Forwarded".into(), |name| format!("Forwarded from {name}"));
        let text = std::mem::take(&mut self.text);
        self.extras = vec![Extra::new(label, self.with_extras(&text))];
        self.literal.clear();
        self.fragment = Some(Fragment::Forward);
    }

    /// `text` followed by the extras, as a model reads them.
    pub fn with_extras(&self, text: &str) -> String {
        let text = Some(text.to_owned()).filter(|text| !text.is_empty());
        let paragraphs = text.into_iter().chain(self.extras.iter().map(Extra::to_string));
        paragraphs.collect::<Vec<_>>().join("\n\n")
    }
}

/// Why further parts may follow a message. The host joins the parts into one question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Fragment {
    /// It is one file of the album with this id.
    Album(String),
    /// It is so long that the client may have split a longer text, between two words.
    NearLimit,
    /// It is as long as a message can be, so the client may have split a word.
    AtLimit,
    /// It is forwarded. It also joins the comment that came just before it.
    Forward,
}

/// Content that is given to a model as text: a forward, a hidden link, an embed, a poll or the like.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extra {
    /// What it is, in English, such as `Poll`.
    pub label: String,
    /// It may be empty.
    pub text: String,
}

impl Extra {
    pub fn new(label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { label: label.into(), text: text.into() }
    }
}

/// The label stays on one line and the text is quoted, so neither can pass for the sender's words.
impl fmt::Display for Extra {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.label.split_whitespace().collect::<Vec<_>>().join(" "))?;
        self.text.lines().try_for_each(|line| write!(f, "\n> {line}"))
    }
}

/// A file that is not yet downloaded, or other content that has no text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// The file's name, or a word for what it is, such as `photo` or `story`.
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

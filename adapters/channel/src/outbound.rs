//! Outgoing messages, before and after an adapter renders them.

use std::ops::Range;

use bytes::Bytes;
use reqwest::multipart::Part;
use serde::{Deserialize, Serialize};

use crate::MessageId;

/// Text to send, of any length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// Text that is shown as it is.
    Plain(String),
    /// A model's Markdown.
    Markdown(String),
    /// Text that is shown as it is but set apart under a title, collapsed where that is possible.
    Aside {
        /// The words that the first message starts with.
        title: String,
        /// The text under them.
        body: String,
    },
}

/// The preview of a reply that is still being written. Markup may be unfinished, and both texts may
/// be of any length.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PreviewContent {
    /// Plain text about the work in progress, such as reasoning. Shown while `answer` is empty.
    pub aside: String,
    /// The Markdown answer so far.
    pub answer: String,
}

/// Text that fits one message of the platform that rendered it. Parts wait in the store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MessagePart {
    pub text: String,
    /// Its formatting, on platforms that take that apart from the text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<Span>,
    /// The same content in a richer form that only the adapter reads. The text is its fallback.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rich: Option<String>,
}

impl MessagePart {
    /// Text without formatting.
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// `title` on a line of its own, then `body` as a collapsed quotation.
    pub fn aside(title: &str, body: &str) -> Self {
        let text = format!("{title}\n{}", body.trim());
        let range = title.len() + 1..text.len();
        Self { text, spans: vec![Span { range, style: Style::Collapsed }], rich: None }
    }
}

/// A formatted range of a [`MessagePart`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The bytes of the text that it covers.
    pub range: Range<usize>,
    pub style: Style,
}

/// The formatting that chat platforms have in common.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Style {
    Bold,
    Italic,
    Strike,
    /// Monospace inside a line.
    Code,
    /// A monospace block, with its language if it names one.
    Block(Option<String>),
    /// A link to this URL.
    Link(String),
    Quote,
    /// A quotation that opens when tapped.
    Collapsed,
}

/// A button under a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    /// What a press sends back; at most [`Button::MAX_DATA`] bytes.
    pub data: String,
    #[serde(default)]
    pub kind: ButtonKind,
}

/// A hint for how to show a button. An adapter may show every kind as a plain button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ButtonKind {
    #[default]
    Plain,
    /// It stops a reply.
    Stop,
    /// It is one of many choices with long labels, which suit a drop-down list.
    ListItem,
}

impl Button {
    /// The most bytes of data that every platform carries.
    pub const MAX_DATA: usize = 64;
    /// The most buttons that every platform shows under one message.
    pub const MAX_COUNT: usize = 25;
}

/// One message, ready to send.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outbound {
    pub part: MessagePart,
    /// Its buttons, which the adapter lays out in rows. An edit without any removes the old ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buttons: Vec<Button>,
    /// The message or slash command that it answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answers: Option<MessageId>,
    /// The same on every try to send this message, for platforms that can drop a repeat.
    pub nonce: u64,
    /// Whether it should arrive without a notification sound.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub silent: bool,
}

/// A file to send.
#[derive(Clone, Debug)]
pub struct OutgoingFile {
    pub name: String,
    /// It is `image/…` only if the content is an image of that type.
    pub mime: String,
    pub content: Bytes,
}

impl OutgoingFile {
    /// The longest caption that every platform shows, in UTF-16 code units.
    pub const MAX_CAPTION: usize = 1024;

    /// The file as a part of a multipart body.
    pub fn part(&self) -> Part {
        let part = || {
            Part::stream_with_length(self.content.clone(), self.content.len() as u64)
                .file_name(self.name.clone())
        };
        part().mime_str(&self.mime).unwrap_or_else(|_| part())
    }
}

/// Why a message got no answer. Each adapter shows it as an emoji that its platform allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reaction {
    /// Too many messages were waiting.
    Busy,
    /// A budget is used up.
    OverBudget,
    /// The reply failed.
    Failed,
}

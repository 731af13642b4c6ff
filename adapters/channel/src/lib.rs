//! The contract between thinkd and a chat platform.
//!
//! An adapter implements [`Channel`] and only translates. Order, duplicates, retries, pacing,
//! access and storage belong to the [`Host`] on the other side.

mod address;
mod channel;
mod host;
mod inbound;
pub mod net;
mod outbound;
mod platform;
pub mod text;

pub use address::{Account, Address, MessageId};
pub use channel::{Capabilities, Channel, SendError, Webhook, WebhookStatus};
pub use host::{
    AdapterReply, BotHealth, Choice, CommandInfo, Diagnosis, Host, HostError, Identity, Receipt,
    TranslatedCommands,
};
pub use inbound::{
    Attachment, ChatKind, Extra, Fragment, Inbound, InboundEvent, Message, Origin, Sender,
};
pub use outbound::{
    Button, ButtonKind, Content, MessagePart, Outbound, OutgoingFile, PreviewContent, Reaction,
    Span, Style,
};
pub use platform::{ChatTarget, IdSyntax, Platform};

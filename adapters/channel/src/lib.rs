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
pub mod text;

pub use address::{Account, Address, MessageId};
pub use channel::{Abilities, Channel, SendError, Webhook, WebhookStatus};
pub use host::{Choice, CommandInfo, Examined, Health, Host, Identity, Receipt, Unavailable};
pub use inbound::{Attachment, Event, Inbound, Message, Origin, Place, Sender};
pub use outbound::{Button, Content, Frame, Outbound, Part, Span, Style};

//! The bounded queue between the shards and the forwarder.

use serenity::model::channel::Message;
use thinkd_channel::{Inbound, Receipt};
use tokio::sync::{mpsc, oneshot};

use crate::{
    invocation::Invocation,
    positions::{Id, ReadPosition},
    shard::Shard,
};

/// When the queue is full, a shard reconnects, and Discord sends the events again.
const CAPACITY: usize = 4096;

pub(crate) enum QueueEntry {
    Event(QueuedEvent),
    /// The bot was added to a server. This belongs to no chat, so it has no position.
    Added(Box<Inbound>),
    /// The shard started a new session. Discord does not replay earlier messages.
    NewSession(Shard),
}

pub(crate) enum QueuedEvent {
    Message(Box<Message>),
    Edit(Box<Message>),
    /// The interaction's task waits for the host's receipt.
    Interaction(Box<Invocation>, oneshot::Sender<Receipt>),
}

impl QueuedEvent {
    /// The event's channel, and its position there. An edit has the position of its message.
    pub(crate) fn position(&self) -> (Id, ReadPosition) {
        let (channel, guild, after) = match self {
            Self::Message(message) | Self::Edit(message) => {
                (message.channel_id, message.guild_id, message.id.into())
            }
            Self::Interaction(invocation, _) => {
                (invocation.channel_id, invocation.guild, invocation.id.into())
            }
        };
        (channel.into(), ReadPosition { guild: guild.map(Id::from), after })
    }

    pub(crate) fn is_edit(&self) -> bool {
        matches!(self, Self::Edit(_))
    }
}

pub(crate) struct QueueFull;

#[derive(Clone)]
pub(crate) struct EventQueue(mpsc::Sender<QueueEntry>);

impl EventQueue {
    pub(crate) fn new() -> (Self, mpsc::Receiver<QueueEntry>) {
        let (sender, receiver) = mpsc::channel(CAPACITY);
        (Self(sender), receiver)
    }

    pub(crate) fn push(&self, entry: QueueEntry) -> Result<(), QueueFull> {
        self.0.try_send(entry).map_err(|_| QueueFull)
    }
}

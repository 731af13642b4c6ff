//! The bounded queue between the shards and the forwarder.

use serde_json::Value;
use thinkd_channel::Receipt;
use tokio::sync::{mpsc, oneshot};

use crate::shard::Shard;

/// When the queue is full, a shard reconnects, and Discord sends the events again.
const CAPACITY: usize = 4096;

pub(crate) enum QueueEntry {
    Event(RawEvent),
    /// The shard started a new session. Discord does not replay earlier messages.
    NewSession(Shard),
}

/// A message or an interaction as Discord sent it.
pub(crate) struct RawEvent {
    pub(crate) json: Value,
    /// Set for an interaction, whose task waits for the host's receipt.
    pub(crate) receipt_sender: Option<oneshot::Sender<Receipt>>,
}

impl RawEvent {
    pub(crate) fn message(json: Value) -> Self {
        Self { json, receipt_sender: None }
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

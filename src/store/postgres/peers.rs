//! Queues the notifications for other replicas, and the events that their notifications cause.
//!
//! A transaction that calls `NOTIFY` holds a server-wide lock while it waits for the disk, which
//! would serialize all commits. Notifications are therefore sent after their commits, in batches.
//! Whenever one may have been lost, every replica is told to resynchronize.

use std::collections::{HashSet, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use crate::store::StoreEvent;

/// Beyond this many queued events or notifications, one resync request stands in for the rest.
const MAX_PENDING: usize = 16_384;

/// What one replica tells the others.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum PeerNotification {
    Session(String),
    Value(String),
    /// Notifications may have been lost, or a replica has left.
    Missed,
}

impl PeerNotification {
    pub(super) fn payload(&self, from: &str) -> String {
        serde_json::json!([from, self]).to_string()
    }
}

#[derive(Default)]
pub(super) struct PeerEvents {
    incoming: Mutex<IncomingEvents>,
    arrived: Notify,
    outgoing: Mutex<HashSet<PeerNotification>>,
    /// Wakes the coordinator to send the outgoing notifications.
    pub(super) announced: Notify,
    needs_resync: AtomicBool,
    /// Wakes the coordinator to resynchronize without waiting for the next renewal.
    pub(super) resync_now: Notify,
}

/// A queue of events without duplicates.
#[derive(Default)]
struct IncomingEvents {
    order: VecDeque<StoreEvent>,
    waiting: HashSet<StoreEvent>,
}

impl PeerEvents {
    pub(super) async fn next(&self) -> StoreEvent {
        loop {
            if let Some(event) = self.pop() {
                return event;
            }
            self.arrived.notified().await;
        }
    }

    fn pop(&self) -> Option<StoreEvent> {
        let mut incoming = self.incoming.lock();
        let event = incoming.order.pop_front()?;
        incoming.waiting.take(&event)
    }

    pub(super) fn push(&self, events: impl IntoIterator<Item = StoreEvent>) {
        let IncomingEvents { order, waiting } = &mut *self.incoming.lock();
        order.extend(events.into_iter().filter(|event| waiting.insert(event.clone())));
        if !order.is_empty() {
            self.arrived.notify_one();
        }
    }

    /// Replaces the queued [`StoreEvent::Abandoned`] events, whose holders may have come back.
    pub(super) fn replace_abandoned(&self, abandoned: Vec<StoreEvent>) {
        {
            let IncomingEvents { order, waiting } = &mut *self.incoming.lock();
            order.retain(|event| !matches!(event, StoreEvent::Abandoned { .. }));
            waiting.retain(|event| !matches!(event, StoreEvent::Abandoned { .. }));
        }
        self.push(abandoned);
    }

    /// Handles a notification's payload. `own` is the name of this replica.
    pub(super) fn receive(&self, own: &str, payload: &str) {
        let has_room = self.incoming.lock().order.len() < MAX_PENDING;
        match serde_json::from_str::<(String, PeerNotification)>(payload) {
            Ok((from, PeerNotification::Session(_) | PeerNotification::Value(_)))
                if from == own => {}
            Ok((_, PeerNotification::Session(key))) if has_room => {
                self.push([StoreEvent::Session(key)])
            }
            Ok((_, PeerNotification::Value(key))) if has_room => {
                self.push([StoreEvent::Value(key)])
            }
            Ok((_, PeerNotification::Missed)) => {
                self.request_resync();
                self.resync_now.notify_one();
            }
            _ => self.request_resync(),
        }
    }

    /// Makes the coordinator resynchronize at its next renewal.
    pub(super) fn request_resync(&self) {
        self.needs_resync.store(true, Ordering::SeqCst);
    }

    pub(super) fn take_resync_request(&self) -> bool {
        self.needs_resync.swap(false, Ordering::SeqCst)
    }

    pub(super) fn announce(&self, notifications: impl IntoIterator<Item = PeerNotification>) {
        let mut outgoing = self.outgoing.lock();
        outgoing.extend(notifications);
        if outgoing.len() > MAX_PENDING {
            *outgoing = HashSet::from([PeerNotification::Missed]);
        }
        self.announced.notify_one();
    }

    pub(super) fn take_outgoing(&self) -> HashSet<PeerNotification> {
        std::mem::take(&mut self.outgoing.lock())
    }
}

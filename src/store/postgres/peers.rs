//! Hints on their way to other replicas, and from them.
//!
//! A transaction that notifies holds a server-wide lock through its wait for the disk, which would
//! put all commits in single file. So notices follow their commits, in batches, and whenever one
//! may have been lost on the way, every replica is told to catch up.

use std::collections::{HashSet, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use crate::store::StoreEvent;

/// Past this many waiting hints or notices, they give way to one call to catch up.
const WAITING: usize = 16_384;

/// What one replica tells the others.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Notice {
    Session(String),
    Value(String),
    /// Notices may have been lost, or a replica has gone.
    Missed,
}

impl Notice {
    pub(super) fn payload(&self, from: &str) -> String {
        serde_json::json!([from, self]).to_string()
    }
}

#[derive(Default)]
pub(super) struct Hints {
    incoming: Mutex<Incoming>,
    arrived: Notify,
    outgoing: Mutex<HashSet<Notice>>,
    /// Wakes the keeper to send.
    pub(super) announced: Notify,
    behind: AtomicBool,
    /// Wakes the keeper to catch up.
    pub(super) fell_behind: Notify,
}

/// Hints in order, each at most once.
#[derive(Default)]
struct Incoming {
    order: VecDeque<StoreEvent>,
    waiting: HashSet<StoreEvent>,
}

impl Hints {
    pub(super) async fn next(&self) -> StoreEvent {
        loop {
            if let Some(next_event) = self.pop() {
                return next_event;
            }
            self.arrived.notified().await;
        }
    }

    fn pop(&self) -> Option<StoreEvent> {
        let mut incoming = self.incoming.lock();
        let next_event = incoming.order.pop_front()?;
        incoming.waiting.take(&next_event)
    }

    pub(super) fn push(&self, hints: impl IntoIterator<Item = StoreEvent>) {
        let Incoming { order, waiting } = &mut *self.incoming.lock();
        order.extend(hints.into_iter().filter(|next_event| waiting.insert(next_event.clone())));
        if !order.is_empty() {
            self.arrived.notify_one();
        }
    }

    /// Puts `abandoned` in place of earlier such hints, whose holders may be back.
    pub(super) fn replace_abandoned(&self, abandoned: Vec<StoreEvent>) {
        {
            let Incoming { order, waiting } = &mut *self.incoming.lock();
            order.retain(|next_event| !matches!(next_event, StoreEvent::Abandoned { .. }));
            waiting.retain(|next_event| !matches!(next_event, StoreEvent::Abandoned { .. }));
        }
        self.push(abandoned);
    }

    /// Takes in a notification for the replica named `own`.
    pub(super) fn hear(&self, own: &str, payload: &str) {
        let has_room = self.incoming.lock().order.len() < WAITING;
        match serde_json::from_str::<(String, Notice)>(payload) {
            Ok((from, Notice::Session(_) | Notice::Value(_))) if from == own => {}
            Ok((_, Notice::Session(key))) if has_room => self.push([StoreEvent::Session(key)]),
            Ok((_, Notice::Value(key))) if has_room => self.push([StoreEvent::Value(key)]),
            Ok((_, Notice::Missed)) => {
                self.fall_behind();
                self.fell_behind.notify_one();
            }
            _ => self.fall_behind(),
        }
    }

    /// Has the keeper catch up at its next beat.
    pub(super) fn fall_behind(&self) {
        self.behind.store(true, Ordering::SeqCst);
    }

    pub(super) fn take_behind(&self) -> bool {
        self.behind.swap(false, Ordering::SeqCst)
    }

    pub(super) fn announce(&self, notices: impl IntoIterator<Item = Notice>) {
        let mut outgoing = self.outgoing.lock();
        outgoing.extend(notices);
        if outgoing.len() > WAITING {
            *outgoing = HashSet::from([Notice::Missed]);
        }
        self.announced.notify_one();
    }

    pub(super) fn take_outgoing(&self) -> HashSet<Notice> {
        std::mem::take(&mut self.outgoing.lock())
    }
}

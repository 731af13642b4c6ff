//! The messages that a session has yet to send, in one queue for each destination.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use thinkd_channel::{Account, Address, MessageId, Outbound, Reaction};

use crate::{conversation::StoredFile, text::Language};

/// A message that waits to be sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutboxEntry {
    pub to: Address,
    pub message: Outbound,
    /// The file to send, of which `message` is the caption.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<StoredFile>,
    /// A preview or menu that is edited to become this message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<MessageId>,
    /// If set, the message that this one answers gets this reaction. The text is sent only where the
    /// platform has no reactions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reaction: Option<Reaction>,
    /// Whether it goes to a topic of a direct chat, and so may go to the chat itself instead.
    #[serde(default, rename = "directTopic", skip_serializing_if = "std::ops::Not::not")]
    pub in_direct_topic: bool,
    /// Whether it is a later part of a long message.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
    /// The language in which the chat is told if the platform refuses it.
    #[serde(default, skip_serializing_if = "Language::is_english")]
    pub language: Language,
}

/// What became of a scheduled message. It is kept under the id of the message's request until the
/// scheduler has recorded it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DeliveryReport {
    Delivered,
    /// A newer message of the same series took its place.
    Superseded,
    /// The platform refused it, for this reason.
    Refused(String),
}

/// A scheduled message whose entries are in the outbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrackedMessage {
    /// The id of its request.
    pub run: String,
    pub series: Option<String>,
    /// The indexes of its entries.
    pub entries: Range<u64>,
    /// Its entries in the log, for as long as those have not moved.
    pub log: Option<Range<u64>>,
    /// Why one of its entries was refused.
    pub refusal: Option<String>,
}

/// One chat of one bot. Messages to it are sent in order, and never wait for another destination.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Destination {
    #[serde(rename = "chat")]
    Chat(Account, String),
    /// The single queue of store format 1, whose entries may go to any chat.
    #[serde(rename = "any")]
    Any,
}

impl Destination {
    pub fn includes(&self, address: &Address) -> bool {
        match self {
            Self::Chat(account, chat) => *account == address.account && *chat == address.chat,
            Self::Any => true,
        }
    }
}

/// Says which items of the session's outbox list wait for which destination.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredOutbox")]
pub struct OutboxIndex {
    /// The index that the next entry gets. It only grows.
    next: u64,
    /// No queue is empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    queues: Vec<DestinationQueue>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tracked: Vec<TrackedMessage>,
    /// The entry that tells a chat that its outbox is full.
    #[serde(rename = "fullNotice", skip_serializing_if = "Option::is_none")]
    pub full_notice: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct DestinationQueue {
    to: Destination,
    entries: Vec<u64>,
}

impl OutboxIndex {
    pub fn is_empty(&self) -> bool {
        self.queues.is_empty()
    }

    /// How many entries were ever added.
    pub fn total_added(&self) -> u64 {
        self.next
    }

    /// How many entries a new message to `address` would wait behind.
    pub fn backlog(&self, address: &Address) -> usize {
        let queue = self.queues.iter().find(|queue| queue.to.includes(address));
        queue.map_or(0, |queue| queue.entries.len())
    }

    pub fn destinations(&self) -> impl Iterator<Item = &Destination> {
        self.queues.iter().map(|queue| &queue.to)
    }

    /// The index of the next entry to send to `destination`.
    pub fn first(&self, destination: &Destination) -> Option<u64> {
        self.queues.iter().find(|queue| queue.to == *destination)?.entries.first().copied()
    }

    /// Appends an entry for `address`, and returns the index at which to store it.
    pub fn push(&mut self, address: &Address) -> u64 {
        let index = self.next;
        self.next += 1;
        match self.queues.iter_mut().find(|queue| queue.to.includes(address)) {
            Some(queue) => queue.entries.push(index),
            None => self.queues.push(DestinationQueue {
                to: Destination::Chat(address.account.clone(), address.chat.clone()),
                entries: vec![index],
            }),
        }
        index
    }

    /// The indexes of all entries.
    pub fn indexes(&self) -> Vec<u64> {
        self.queues.iter().flat_map(|queue| queue.entries.iter().copied()).collect()
    }

    pub fn contains(&self, index: u64) -> bool {
        self.queues.iter().any(|queue| queue.entries.binary_search(&index).is_ok())
    }

    /// Call this when entries of the log move or go.
    pub fn forget_log_positions(&mut self) {
        self.tracked.iter_mut().for_each(|message| message.log = None);
    }

    /// Returns `false` if the entry was already removed.
    pub fn remove(&mut self, index: u64) -> bool {
        self.full_notice.take_if(|notice| *notice == index);
        let mut removed = false;
        self.queues.retain_mut(|queue| {
            removed |= queue.entries.extract_if(.., |entry| *entry == index).count() > 0;
            !queue.entries.is_empty()
        });
        removed
    }
}

/// Store format 1 has the bounds of a single queue in place of `next` and `queues`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredOutbox {
    next: u64,
    queues: Vec<DestinationQueue>,
    tracked: Vec<TrackedMessage>,
    #[serde(rename = "fullNotice")]
    full_notice: Option<u64>,
    start: u64,
    end: u64,
}

impl From<StoredOutbox> for OutboxIndex {
    fn from(
        StoredOutbox { next, mut queues, tracked, full_notice, start, end }: StoredOutbox,
    ) -> Self {
        if start < end {
            let entries = Range { start, end }.collect();
            queues.push(DestinationQueue { to: Destination::Any, entries });
        }
        Self { next: next.max(end), queues, tracked, full_notice }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(bot: &str, chat: &str) -> Address {
        Address { account: Account::new("test", bot), chat: chat.into(), topic: None }
    }

    fn firsts(outbox: &OutboxIndex) -> Vec<u64> {
        outbox.destinations().filter_map(|destination| outbox.first(destination)).collect()
    }

    #[test]
    fn each_destination_has_its_own_order() {
        let mut outbox = OutboxIndex::default();
        for (bot, chat) in [("a", "1"), ("b", "1"), ("a", "1"), ("a", "2")] {
            outbox.push(&address(bot, chat));
        }
        assert_eq!(firsts(&outbox), [0, 1, 3]);
        assert_eq!([outbox.remove(0), outbox.remove(0), outbox.remove(1)], [true, false, true]);
        assert_eq!(firsts(&outbox), [2, 3]);
        assert_eq!(outbox.backlog(&address("b", "1")), 0);
        let stored = serde_json::to_string(&outbox).unwrap();
        assert_eq!(serde_json::from_str::<OutboxIndex>(&stored).unwrap(), outbox);
    }

    #[test]
    fn new_messages_wait_behind_those_of_format_1() {
        let mut outbox: OutboxIndex = serde_json::from_str(r#"{"start":4,"end":6}"#).unwrap();
        assert_eq!(outbox.push(&address("a", "1")), 6);
        assert_eq!((firsts(&outbox), outbox.backlog(&address("a", "1"))), (vec![4], 3));
    }
}

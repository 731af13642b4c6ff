//! Decides whether a message is a further part of its sender's latest question, and keeps the edits
//! that `/retry` applies.

use serde::{Deserialize, Serialize};
use thinkd_channel::{Address, Fragment, Message};

/// The longest time between two parts, in milliseconds.
const MAX_GAP_MS: u64 = 1000;
/// How long an incomplete message waits for its next part. This leaves the turn time to start
/// within a second.
pub const PART_WAIT_MS: u64 = 900;
/// How long a part that certainly belongs to its question may be held up, such as by a restart.
const MAX_DELAY_MS: u64 = 60_000;
/// How many edits a session keeps.
const MAX_EDITS: usize = 20;

/// The latest message of each person whose question a further part may still join.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LatestParts(Vec<LatestPart>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LatestPart {
    sender: String,
    address: Address,
    /// The queue index of its question.
    pub index: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fragment: Option<Fragment>,
    sent_at: Option<u64>,
    received_at: u64,
}

/// A message from a chat, as it arrives.
#[derive(Clone, Copy)]
pub struct IncomingPart<'a> {
    pub sender: &'a str,
    pub address: &'a Address,
    pub message: &'a Message,
    pub received_at: u64,
}

impl LatestParts {
    /// The message that `next` continues, if there is one.
    pub fn continued_by(&self, next: IncomingPart<'_>) -> Option<&LatestPart> {
        self.0.iter().find(|part| part.has_sender_of(next) && part.is_continued_by(next))
    }

    /// Notes that `new` is now the last part of the question at the queue's `index`.
    pub fn record(&mut self, new: IncomingPart<'_>, index: u64) {
        let IncomingPart { sender, address, message, received_at } = new;
        self.0.retain(|part| !part.has_sender_of(new) && !part.has_expired(received_at));
        let fragment = match &message.fragment {
            // Its extras stand between the two halves of a split word.
            Some(Fragment::AtLimit) if !message.extras.is_empty() => Some(Fragment::NearLimit),
            fragment => fragment.clone(),
        };
        let (sender, address, sent_at) = (sender.into(), address.clone(), message.sent_at);
        self.0.push(LatestPart { sender, address, index, fragment, sent_at, received_at });
    }
}

impl LatestPart {
    /// What goes between this part's text and that of `next`.
    pub fn separator(&self, next: &Message) -> &'static str {
        match (&self.fragment, &next.fragment) {
            (_, Some(Fragment::Album(_) | Fragment::Forward)) => "\n\n",
            (Some(Fragment::AtLimit), _) => "",
            (Some(Fragment::NearLimit), _) => "\n",
            _ => "\n\n",
        }
    }

    fn has_sender_of(&self, other: IncomingPart<'_>) -> bool {
        self.sender == other.sender && self.address == *other.address
    }

    fn has_expired(&self, now: u64) -> bool {
        let lifetime = if self.fragment.is_some() { MAX_DELAY_MS } else { MAX_GAP_MS };
        now.abs_diff(self.received_at) > lifetime
    }

    /// After an outage, unrelated messages arrive together and parts can arrive far apart. So the
    /// platform's own times count too.
    fn is_continued_by(&self, next: IncomingPart<'_>) -> bool {
        let sent_gap = self.sent_at.zip(next.message.sent_at).map(|(at, next)| next.abs_diff(at));
        match (&self.fragment, &next.message.fragment) {
            _ if self.has_expired(next.received_at) => false,
            (Some(Fragment::Album(album)), Some(Fragment::Album(other))) => album == other,
            _ if sent_gap.is_some_and(|gap| gap > MAX_GAP_MS) => false,
            (Some(Fragment::NearLimit | Fragment::AtLimit), _) if sent_gap.is_some() => true,
            (Some(_), _) | (_, Some(Fragment::Forward)) => {
                next.received_at.abs_diff(self.received_at) <= MAX_GAP_MS
            }
            (None, _) => false,
        }
    }
}

/// The edits that came too late to change the reply to their question, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LateEdits(Vec<LateEdit>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LateEdit {
    /// See [`QueuedTurn::author`](super::QueuedTurn::author).
    pub author: Option<String>,
    /// As [`Sources`](crate::conversation::Sources) names it.
    pub message: String,
    pub text: String,
}

impl LateEdits {
    pub fn record(&mut self, edit: LateEdit) {
        self.retain(|old| old.message != edit.message);
        self.0.drain(..(self.0.len() + 1).saturating_sub(MAX_EDITS));
        self.0.push(edit);
    }

    pub fn retain(&mut self, keep: impl FnMut(&LateEdit) -> bool) {
        self.0.retain(keep);
    }

    pub fn iter(&self) -> impl Iterator<Item = &LateEdit> {
        self.0.iter()
    }
}

#[cfg(test)]
mod tests {
    use thinkd_channel::Account;

    use super::{Fragment::*, *};

    #[test]
    fn a_message_continues_another_only_if_one_is_evidently_a_part() {
        let address = Address { account: Account::new("a", "b"), chat: "1".into(), topic: None };
        let album = |id: &str| Some(Album(id.into()));
        // The two gaps are between the times of sending, and between those of receiving.
        for (first, next, sent_gap, received_gap, expected) in [
            (None, None, 0, 0, false),
            (None, album("a"), 0, 0, false),
            (None, Some(Forward), 1000, 1000, true),
            (None, Some(Forward), 1000, 1001, false),
            (None, Some(Forward), 2000, 0, false),
            (Some(Forward), Some(Forward), 0, 100, true),
            (Some(Forward), None, 0, 100, true),
            (Some(Forward), None, 1000, 1500, false),
            (album("a"), album("a"), 3000, 30_000, true),
            (album("a"), album("b"), 0, 0, false),
            (Some(AtLimit), None, 0, 30_000, true),
            (Some(AtLimit), None, 0, 61_000, false),
            (Some(NearLimit), None, 2000, 0, false),
        ] {
            let case = format!("{first:?} {next:?} {sent_gap} {received_gap}");
            let first = Message { fragment: first, sent_at: Some(0), ..Message::default() };
            let next = Message { fragment: next, sent_at: Some(sent_gap), ..Message::default() };
            let first =
                IncomingPart { sender: "al", address: &address, message: &first, received_at: 0 };
            let next = IncomingPart { message: &next, received_at: received_gap, ..first };
            let mut parts = LatestParts::default();
            parts.record(first, 0);
            assert_eq!(parts.continued_by(next).is_some(), expected, "{case}");
            assert_eq!(parts.continued_by(IncomingPart { sender: "bo", ..next }), None);
        }
    }
}

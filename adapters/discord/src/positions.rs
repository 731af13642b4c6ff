//! The chats in which the bot has been spoken to, and how far it has read in each.

use std::{
    collections::{BTreeSet, HashMap},
    num::NonZeroU64,
};

use serde::{Deserialize, Serialize};

use crate::shard::Shard;

/// A snowflake of any kind, as positions store it. Later ids are larger.
pub(crate) type Id = NonZeroU64;

/// The limit on tracked chats. Past it, the least recently active one is evicted.
const MAX_CHATS: usize = 1000;
const KEY_PREFIX: &str = "chat:";

#[derive(Default)]
pub(crate) struct ReadPositions {
    positions: HashMap<Id, ReadPosition>,
    /// The chats that may have missed messages. Their positions do not advance until they are
    /// backfilled.
    behind: BTreeSet<Id>,
    unsaved: BTreeSet<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ReadPosition {
    pub(crate) guild: Option<Id>,
    /// Everything up to this id has reached the host.
    pub(crate) after: Id,
}

impl ReadPosition {
    /// The key and the value that the host keeps for `channel`.
    pub(crate) fn entry(channel: Id, position: Option<Self>) -> (String, Option<String>) {
        (
            format!("{KEY_PREFIX}{channel}"),
            position.and_then(|position| serde_json::to_string(&position).ok()),
        )
    }
}

impl ReadPositions {
    pub(crate) fn restore(state: Vec<(String, String)>) -> Self {
        let entries = state.iter().filter_map(|(key, value)| {
            Some((key.strip_prefix(KEY_PREFIX)?.parse().ok()?, serde_json::from_str(value).ok()?))
        });
        Self { positions: entries.collect(), ..Self::default() }
    }

    /// The positions to save or delete since the last call.
    pub(crate) fn take_changes(&mut self) -> HashMap<Id, Option<ReadPosition>> {
        let change = |channel| (channel, self.positions.get(&channel).copied());
        std::mem::take(&mut self.unsaved).into_iter().map(change).collect()
    }

    pub(crate) fn contains(&self, channel: Id) -> bool {
        self.positions.contains_key(&channel)
    }

    /// Includes `channel` in the next changes: it is saved if it is tracked, and deleted otherwise.
    pub(crate) fn mark_unsaved(&mut self, channel: Id) {
        self.unsaved.insert(channel);
    }

    /// Returns whether the chat is new.
    pub(crate) fn add(&mut self, channel: Id, position: ReadPosition) -> bool {
        if self.contains(channel) {
            return false;
        }
        if self.positions.len() >= MAX_CHATS
            && let Some((quietest, _)) =
                self.positions.iter().min_by_key(|(_, position)| position.after)
        {
            self.remove(*quietest);
        }
        self.positions.insert(channel, position);
        self.unsaved.insert(channel);
        true
    }

    pub(crate) fn advance(&mut self, channel: Id, message: Id) {
        if let Some(position) = self.positions.get_mut(&channel)
            && message > position.after
            && !self.behind.contains(&channel)
        {
            position.after = message;
            self.unsaved.insert(channel);
        }
    }

    pub(crate) fn remove(&mut self, channel: Id) {
        self.positions.remove(&channel);
        self.behind.remove(&channel);
        self.unsaved.insert(channel);
    }

    pub(crate) fn mark_behind(&mut self, shard: Shard) {
        let served = self.positions.iter().filter(|(_, position)| shard.serves(position.guild));
        self.behind.extend(served.map(|(channel, _)| channel));
    }

    pub(crate) fn behind(&self, channel: Id) -> Option<ReadPosition> {
        self.positions.get(self.behind.get(&channel)?).copied()
    }

    /// Goes round the chats, so that one whose fetch keeps failing does not block the others.
    pub(crate) fn next_behind(&self, previous: Id) -> Option<Id> {
        self.behind.range(..previous).next_back().or(self.behind.last()).copied()
    }

    pub(crate) fn caught_up(&mut self, channel: Id, last: Id) {
        self.behind.remove(&channel);
        self.advance(channel, last);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(number: u64) -> Id {
        Id::new(number).unwrap()
    }

    fn direct(after: u64) -> ReadPosition {
        ReadPosition { guild: None, after: id(after) }
    }

    #[test]
    fn a_position_never_passes_messages_that_were_missed() {
        let mut positions =
            ReadPositions::restore(vec![("chat:5".into(), r#"{"guild":null,"after":10}"#.into())]);
        positions.mark_behind(Shard { index: 0, count: 1 });
        positions.advance(id(5), id(30));
        assert_eq!(
            (positions.behind(id(5)), positions.take_changes()),
            (Some(direct(10)), [].into())
        );

        positions.caught_up(id(5), id(30));
        assert_eq!(positions.next_behind(Id::MAX), None);
        assert_eq!(
            ReadPosition::entry(id(5), positions.take_changes()[&id(5)]),
            ("chat:5".into(), Some(r#"{"guild":null,"after":30}"#.into()))
        );
    }

    #[test]
    fn a_new_session_concerns_only_its_own_shard() {
        let mut positions = ReadPositions::default();
        positions.add(id(5), direct(1));
        positions.add(id(6), ReadPosition { guild: Some(id(3 << 22)), after: id(1) });
        positions.mark_behind(Shard { index: 1, count: 2 });
        assert_eq!((positions.next_behind(id(6)), positions.behind(id(5))), (Some(id(6)), None));
    }

    #[test]
    fn the_least_recently_active_chat_is_evicted() {
        let mut positions = ReadPositions::default();
        for channel in 1..=MAX_CHATS as u64 {
            positions.add(id(channel), direct(channel));
        }
        positions.advance(id(1), id(5000));
        positions.take_changes();
        positions.add(id(9000), direct(9000));
        assert_eq!(positions.take_changes()[&id(2)], None);
    }
}

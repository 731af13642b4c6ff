//! The chats in which the bot has been spoken to, and how far it has read in each.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    event::{Id, id},
    gateway::Shard,
};

/// The most chats that are known. The one that has been quiet longest makes room.
const MAX_CHATS: usize = 1000;
const KEY: &str = "chat:";

#[derive(Default)]
pub(crate) struct Chats {
    known: HashMap<Id, Chat>,
    /// Those that may have missed messages. Their position stands until they have caught up.
    behind: BTreeSet<Id>,
    unsaved: BTreeSet<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Chat {
    pub(crate) guild: Option<Id>,
    /// Everything up to this id has reached the host.
    pub(crate) after: Id,
}

impl Chat {
    /// The channel of a message or an interaction, read up to that event.
    pub(crate) fn of(raw: &Value) -> Option<(Id, Self)> {
        let chat = Self { guild: id(&raw["guild_id"]), after: id(&raw["id"])? };
        Some((id(&raw["channel_id"])?, chat))
    }

    /// The key and the value that the host keeps for `channel`.
    pub(crate) fn entry(channel: Id, chat: Option<Self>) -> (String, Option<String>) {
        (format!("{KEY}{channel}"), chat.and_then(|chat| serde_json::to_string(&chat).ok()))
    }
}

impl Chats {
    pub(crate) fn restore(remembered: Vec<(String, String)>) -> Self {
        let known = remembered.iter().filter_map(|(key, value)| {
            Some((key.strip_prefix(KEY)?.parse().ok()?, serde_json::from_str(value).ok()?))
        });
        Self { known: known.collect(), ..Self::default() }
    }

    /// What to remember or forget since the last call.
    pub(crate) fn take_changes(&mut self) -> HashMap<Id, Option<Chat>> {
        let change = |channel| (channel, self.known.get(&channel).copied());
        std::mem::take(&mut self.unsaved).into_iter().map(change).collect()
    }

    pub(crate) fn knows(&self, channel: Id) -> bool {
        self.known.contains_key(&channel)
    }

    /// Has a chat that was saved on trial saved again, or forgotten if it was not added.
    pub(crate) fn reconsider(&mut self, channel: Id) {
        self.unsaved.insert(channel);
    }

    /// Returns whether the chat is new.
    pub(crate) fn add(&mut self, channel: Id, chat: Chat) -> bool {
        if self.knows(channel) {
            return false;
        }
        if self.known.len() >= MAX_CHATS
            && let Some((quietest, _)) = self.known.iter().min_by_key(|(_, chat)| chat.after)
        {
            self.forget(*quietest);
        }
        self.known.insert(channel, chat);
        self.unsaved.insert(channel);
        true
    }

    pub(crate) fn heard(&mut self, channel: Id, message: Id) {
        if let Some(chat) = self.known.get_mut(&channel)
            && message > chat.after
            && !self.behind.contains(&channel)
        {
            chat.after = message;
            self.unsaved.insert(channel);
        }
    }

    pub(crate) fn forget(&mut self, channel: Id) {
        self.known.remove(&channel);
        self.behind.remove(&channel);
        self.unsaved.insert(channel);
    }

    pub(crate) fn fall_behind(&mut self, shard: Shard) {
        let served = self.known.iter().filter(|(_, chat)| shard.serves(chat.guild));
        self.behind.extend(served.map(|(channel, _)| channel));
    }

    pub(crate) fn behind(&self, channel: Id) -> Option<Chat> {
        self.known.get(self.behind.get(&channel)?).copied()
    }

    /// Takes turns, so that a chat whose fetch keeps failing holds up no other.
    pub(crate) fn next_behind(&self, previous: Id) -> Option<Id> {
        self.behind.range(..previous).next_back().or(self.behind.last()).copied()
    }

    pub(crate) fn caught_up(&mut self, channel: Id, last: Id) {
        self.behind.remove(&channel);
        self.heard(channel, last);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(number: u64) -> Id {
        Id::new(number).unwrap()
    }

    fn direct(after: u64) -> Chat {
        Chat { guild: None, after: id(after) }
    }

    #[test]
    fn a_position_never_passes_messages_that_were_missed() {
        let mut chats =
            Chats::restore(vec![("chat:5".into(), r#"{"guild":null,"after":10}"#.into())]);
        chats.fall_behind(Shard { index: 0, count: 1 });
        chats.heard(id(5), id(30));
        assert_eq!((chats.behind(id(5)), chats.take_changes()), (Some(direct(10)), [].into()));

        chats.caught_up(id(5), id(30));
        assert_eq!(chats.next_behind(Id::MAX), None);
        assert_eq!(
            Chat::entry(id(5), chats.take_changes()[&id(5)]),
            ("chat:5".into(), Some(r#"{"guild":null,"after":30}"#.into()))
        );
    }

    #[test]
    fn a_new_session_concerns_only_its_own_shard() {
        let mut chats = Chats::default();
        chats.add(id(5), direct(1));
        chats.add(id(6), Chat { guild: Some(id(3 << 22)), after: id(1) });
        chats.fall_behind(Shard { index: 1, count: 2 });
        assert_eq!((chats.next_behind(id(6)), chats.behind(id(5))), (Some(id(6)), None));
    }

    #[test]
    fn the_quietest_chat_makes_room() {
        let mut chats = Chats::default();
        for channel in 1..=MAX_CHATS as u64 {
            chats.add(id(channel), direct(channel));
        }
        chats.heard(id(1), id(5000));
        chats.take_changes();
        chats.add(id(9000), direct(9000));
        assert_eq!(chats.take_changes()[&id(2)], None);
    }
}

//! Looks up the config of the group, server, channel or topic that a message is in.

use std::collections::BTreeMap;

use crate::config::{ChannelConfig, Defaults, HistoryLimit, RoomConfig};

/// The config's tables for a chat, from the outermost to the innermost. At each depth `*` comes
/// before the room's own table, and its stored defaults come last.
pub struct Rooms<'a> {
    channel: &'a ChannelConfig,
    pub(super) tables: Vec<&'a RoomConfig>,
    /// Whether the chat is in every allow-list of groups, servers or channels that applies to it.
    pub(super) listed: bool,
    /// Whether the config names the chat or an enclosing room by id.
    pub(super) named: bool,
}

impl<'a> Rooms<'a> {
    /// Looks up the room `ids`, outermost first. A direct chat has none.
    pub fn new(channel: &'a ChannelConfig, ids: &[String]) -> Self {
        let mut rooms = Self { channel, tables: Vec::new(), listed: true, named: false };
        let mut allow_lists = vec![&channel.groups, &channel.guilds];
        let mut topics: Vec<&BTreeMap<String, RoomConfig>> = Vec::new();
        for (depth, id) in ids.iter().enumerate() {
            let under = |key: &str| -> Vec<&'a RoomConfig> {
                allow_lists.iter().chain(&topics).filter_map(|list| list.get(key)).collect()
            };
            let (any, own) = (under("*"), under(id));
            rooms.named |= !own.is_empty();
            let found = [any, own].concat();
            rooms.listed &= !found.is_empty() || allow_lists.iter().all(|list| list.is_empty());
            allow_lists = found.iter().map(|room| &room.channels).collect();
            topics = found.iter().map(|room| &room.topics).collect();
            rooms.tables.extend(found);
            rooms.tables.extend(channel.stored_rooms.get(&ids[..=depth]));
        }
        rooms
    }

    /// The innermost value of a key.
    pub(super) fn innermost<T>(&self, key: impl Fn(&'a RoomConfig) -> Option<T>) -> Option<T> {
        self.tables.iter().rev().find_map(|room| key(room))
    }

    /// The name of the chat's own model.
    pub fn model(&self) -> Option<&'a str> {
        self.innermost(|room| room.model.as_deref())
    }

    pub fn history_limit(&self) -> usize {
        let set = self.innermost(|room| room.history_limit).or(self.channel.history_limit);
        set.unwrap_or(HistoryLimit::DEFAULT).0
    }

    /// The chat's defaults.
    pub fn defaults(&self) -> Defaults {
        self.tables.iter().fold(self.channel.defaults(), |outer, room| room.defaults().over(outer))
    }
}

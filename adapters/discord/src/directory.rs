//! What Discord leaves out of a message: a thread's channel, a person's channel, the bot's role.

use std::collections::HashMap;

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};
use thinkd_channel::SendError;

use crate::{
    event::{Id, id, list},
    fault::Fault,
    rest::Rest,
};

/// A direct chat is addressed by its person, after this prefix; any other chat by its channel.
pub(crate) const DIRECT: &str = "user:";
/// A full table starts afresh. What it lacks is then asked for.
const MAX_ENTRIES: usize = 100_000;

#[derive(Default)]
pub(crate) struct Directory {
    /// For each channel of a server, its parent if it is a thread.
    parents: Table<Option<Id>>,
    /// For each person, their direct channel.
    directs: Table<Id>,
    /// For each server, the role that bears the bot's name, which people mention in its stead.
    roles: Table<Id>,
}

impl Directory {
    /// Takes note of a server, or of a list of its threads.
    pub(crate) fn learn_guild(&self, guild: &Value, bot: Id) {
        list(&guild["channels"])
            .chain(list(&guild["threads"]))
            .for_each(|channel| self.learn_channel(channel));
        let role = list(&guild["roles"]).find(|role| id(&role["tags"]["bot_id"]) == Some(bot));
        if let Some((guild, role)) = id(&guild["id"]).zip(role.and_then(|role| id(&role["id"]))) {
            self.roles.set(guild, role);
        }
    }

    /// The parent of anything but a thread is a category, which is no room.
    pub(crate) fn learn_channel(&self, channel: &Value) {
        let (Some(own), Some(kind)) = (id(&channel["id"]), channel["type"].as_u64()) else {
            return;
        };
        match (kind, id(&channel["parent_id"])) {
            (10..=12, None) => {}
            (10..=12, parent) => self.parents.set(own, parent),
            _ => self.parents.set(own, None),
        }
    }

    pub(crate) fn learn_direct(&self, user: Id, channel: Id) {
        self.directs.set(user, channel);
    }

    pub(crate) fn role(&self, guild: Id) -> Option<Id> {
        self.roles.get(guild)
    }

    pub(crate) fn parent(&self, channel: Id) -> Option<Id> {
        self.parents.get(channel).flatten()
    }

    /// Makes sure that [`Self::parent`] is right about `channel`.
    pub(crate) async fn look_up(&self, rest: &Rest, channel: Id) -> Result<(), Fault> {
        if self.parents.get(channel).is_none() {
            self.learn_channel(&rest.get(&format!("channels/{channel}")).await?);
        }
        Ok(())
    }

    /// The channel behind an address. A person's is opened if need be.
    pub(crate) async fn channel(&self, rest: &Rest, chat: &str) -> Result<Id, Fault> {
        let number = |text: &str| {
            let hint = "a Discord chat is a channel's id, or user: and a person's id";
            text.parse::<Id>().map_err(|_| SendError::Unreachable(hint.to_owned()))
        };
        let Some(user) = chat.strip_prefix(DIRECT).map(number).transpose()? else {
            return Ok(number(chat.trim_start_matches("channel:"))?);
        };
        if let Some(channel) = self.directs.get(user) {
            return Ok(channel);
        }
        let opened = rest
            .send(Method::POST, "users/@me/channels", &json!({"recipient_id": user.to_string()}))
            .await?;
        let channel = id(&opened["id"]).ok_or(Fault::unreached("the answer names no channel"))?;
        self.learn_direct(user, channel);
        Ok(channel)
    }
}

struct Table<T>(Mutex<HashMap<Id, T>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Copy> Table<T> {
    fn get(&self, key: Id) -> Option<T> {
        self.0.lock().get(&key).copied()
    }

    fn set(&self, key: Id, value: T) {
        let mut entries = self.0.lock();
        if entries.len() >= MAX_ENTRIES {
            entries.clear();
        }
        entries.insert(key, value);
    }
}

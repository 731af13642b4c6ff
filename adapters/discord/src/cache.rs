//! Caches what Discord leaves out of a message: a thread's parent, a person's direct channel and
//! the bot's role.

use std::collections::HashMap;

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};
use thinkd_channel::SendError;

use crate::{
    error::ApiError,
    json::{Id, id, list},
    rest::Rest,
};

/// A direct chat is addressed by its person, after this prefix; any other chat by its channel.
pub(crate) const DIRECT_PREFIX: &str = "user:";
/// A map that reaches this size is cleared. Missing channels are fetched again.
const MAX_ENTRIES: usize = 100_000;

#[derive(Default)]
pub(crate) struct Cache {
    /// For each channel of a server, its parent if it is a thread.
    parents: BoundedMap<Option<Id>>,
    /// For each person, their direct channel.
    direct_channels: BoundedMap<Id>,
    /// For each server, the role with the bot's name, which people often mention instead of the
    /// bot.
    roles: BoundedMap<Id>,
}

impl Cache {
    /// Records a server, or a list of its threads.
    pub(crate) fn update_guild(&self, guild: &Value, bot: Id) {
        list(&guild["channels"])
            .chain(list(&guild["threads"]))
            .for_each(|channel| self.update_channel(channel));
        let role = list(&guild["roles"]).find(|role| id(&role["tags"]["bot_id"]) == Some(bot));
        if let Some((guild, role)) = id(&guild["id"]).zip(role.and_then(|role| id(&role["id"]))) {
            self.roles.set(guild, role);
        }
    }

    /// Only a thread's parent is recorded. Any other channel's parent is a category, which has no
    /// access rules.
    pub(crate) fn update_channel(&self, channel: &Value) {
        let (Some(own), Some(kind)) = (id(&channel["id"]), channel["type"].as_u64()) else {
            return;
        };
        match (kind, id(&channel["parent_id"])) {
            (10..=12, None) => {}
            (10..=12, parent) => self.parents.set(own, parent),
            _ => self.parents.set(own, None),
        }
    }

    pub(crate) fn set_direct_channel(&self, user: Id, channel: Id) {
        self.direct_channels.set(user, channel);
    }

    pub(crate) fn role(&self, guild: Id) -> Option<Id> {
        self.roles.get(guild)
    }

    pub(crate) fn parent(&self, channel: Id) -> Option<Id> {
        self.parents.get(channel).flatten()
    }

    /// Fetches `channel` unless it is cached, so that [`Self::parent`] is right about it.
    pub(crate) async fn ensure_channel(&self, rest: &Rest, channel: Id) -> Result<(), ApiError> {
        if self.parents.get(channel).is_none() {
            self.update_channel(&rest.get(&format!("channels/{channel}")).await?);
        }
        Ok(())
    }

    /// Resolves a chat address to a channel. It opens a person's direct channel if necessary.
    pub(crate) async fn channel(&self, rest: &Rest, chat: &str) -> Result<Id, ApiError> {
        let number = |text: &str| {
            let hint = "a Discord chat is a channel's id, or user: and a person's id";
            text.parse::<Id>().map_err(|_| SendError::Unreachable(hint.to_owned()))
        };
        let Some(user) = chat.strip_prefix(DIRECT_PREFIX).map(number).transpose()? else {
            return Ok(number(chat.trim_start_matches("channel:"))?);
        };
        if let Some(channel) = self.direct_channels.get(user) {
            return Ok(channel);
        }
        let opened = rest
            .send(Method::POST, "users/@me/channels", &json!({"recipient_id": user.to_string()}))
            .await?;
        let channel =
            id(&opened["id"]).ok_or(ApiError::transport("the response has no channel id"))?;
        self.set_direct_channel(user, channel);
        Ok(channel)
    }
}

struct BoundedMap<T>(Mutex<HashMap<Id, T>>);

impl<T> Default for BoundedMap<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Copy> BoundedMap<T> {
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

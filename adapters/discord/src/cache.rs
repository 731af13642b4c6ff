//! Caches what Discord leaves out of a message: names, a thread's parent, a person's direct channel,
//! and the roles and overwrites that decide permissions. Gateway events keep it current.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};
use serenity::model::{
    Permissions,
    channel::{ChannelType, GuildChannel, PermissionOverwrite},
    guild::{Member, Role},
    id::{ChannelId, GuildId, RoleId, UserId},
};
use thinkd_channel::SendError;

use crate::{
    decode::{decode, decode_each},
    error::ApiError,
    joins::Joins,
    permissions::GuildRoles,
    rest::{Rest, created_id},
};

/// A direct chat is addressed by its person, after this prefix; any other chat by its channel.
pub(crate) const DIRECT_PREFIX: &str = "user:";

#[derive(Default)]
pub(crate) struct Cache {
    pub(crate) joins: Joins,
    channels: BoundedMap<ChannelId, ChannelInfo>,
    channel_names: BoundedMap<ChannelId, Box<str>>,
    guild_names: BoundedMap<GuildId, Box<str>>,
    /// For each person, their direct channel.
    direct_channels: BoundedMap<UserId, ChannelId>,
    guilds: BoundedMap<GuildId, Arc<GuildRoles>>,
    /// For each server, the role with the bot's name, which people often mention instead of the
    /// bot.
    bot_roles: BoundedMap<GuildId, RoleId>,
    /// The roles that came with each member's latest event.
    members: BoundedMap<(GuildId, UserId), Vec<RoleId>, 4096>,
}

#[derive(Clone)]
pub(crate) enum ChannelInfo {
    Thread { parent: ChannelId },
    Channel { overwrites: Arc<[PermissionOverwrite]> },
}

impl Cache {
    /// Records a server's roles, channels and threads, as far as `guild` lists them. The rest of a
    /// server is large and of no use here, so it is not decoded.
    pub(crate) fn update_guild(&self, mut guild: Value, bot: Option<UserId>) {
        for list in ["channels", "threads"] {
            let channels = guild.get_mut(list).map(Value::take).unwrap_or_default();
            decode_each(channels).for_each(|channel| self.update_channel(channel));
        }
        let Some(roles) = guild.get_mut("roles").map(Value::take) else { return };
        let Some(id) = decode(guild["id"].take()) else { return };
        if let Some(name) = guild["name"].as_str() {
            self.guild_names.set(id, name.into());
        }
        let roles: Vec<Role> = decode_each(roles).collect();
        if let Some(role) = roles.iter().find(|role| bot.is_some() && role.tags.bot_id == bot) {
            self.bot_roles.set(id, role.id);
        }
        let roles = roles.iter().map(|role| (role.id, role.permissions)).collect();
        let owner = decode::<Option<UserId>>(guild["owner_id"].take()).flatten();
        self.guilds.set(id, Arc::new(GuildRoles { id, owner, roles }));
    }

    /// Has the server's roles fetched again when they are next needed.
    pub(crate) fn invalidate_roles(&self, guild: GuildId) {
        self.guilds.remove(&guild);
    }

    /// Only a thread's parent is recorded. Any other channel's parent is a category, which has no
    /// access rules.
    pub(crate) fn update_channel(&self, channel: GuildChannel) {
        self.channel_names.set(channel.id, channel.name.into());
        if !is_thread(channel.kind) {
            let overwrites = channel.permission_overwrites.into();
            self.channels.set(channel.id, ChannelInfo::Channel { overwrites });
        } else if let Some(parent) = channel.parent_id {
            self.set_thread(channel.id, parent);
        }
    }

    pub(crate) fn set_thread(&self, thread: ChannelId, parent: ChannelId) {
        self.channels.set(thread, ChannelInfo::Thread { parent });
    }

    /// `None` stands for an event that lists no roles, such as a fetched message.
    pub(crate) fn update_member(&self, guild: GuildId, user: UserId, roles: Option<&[RoleId]>) {
        match roles {
            Some(roles) => self.members.set((guild, user), roles.to_vec()),
            None => self.members.remove(&(guild, user)),
        }
    }

    pub(crate) fn set_direct_channel(&self, user: UserId, channel: ChannelId) {
        self.direct_channels.set(user, channel);
    }

    pub(crate) fn bot_role(&self, guild: GuildId) -> Option<RoleId> {
        self.bot_roles.get(&guild)
    }

    /// A channel's or thread's name after its server's, as in `Harbour #general`.
    pub(crate) fn title(&self, guild: GuildId, channel: ChannelId) -> Option<String> {
        let channel = self.channel_names.get(&channel)?;
        let guild = self.guild_names.get(&guild).unwrap_or_default();
        Some(format!("{guild} #{channel}").trim_start().into())
    }

    /// The parent of `channel`, if that is known to be a thread.
    pub(crate) fn parent(&self, channel: ChannelId) -> Option<ChannelId> {
        match self.channels.get(&channel)? {
            ChannelInfo::Thread { parent } => Some(parent),
            ChannelInfo::Channel { .. } => None,
        }
    }

    /// Fetches a server's channel unless it is cached.
    pub(crate) async fn channel_info(
        &self,
        rest: &Rest,
        channel: ChannelId,
    ) -> Result<ChannelInfo, ApiError> {
        if self.channels.get(&channel).is_none() {
            self.update_channel(rest.fetch(&format!("channels/{channel}")).await?);
        }
        self.channels.get(&channel).ok_or_else(ApiError::unreadable)
    }

    /// What `user` may do in `channel`, which is not a thread. It calls Discord only for what no event has supplied.
    pub(crate) async fn permissions(
        &self,
        rest: &Rest,
        guild: GuildId,
        channel: ChannelId,
        user: UserId,
    ) -> Result<Permissions, ApiError> {
        let guild_roles = async {
            if self.guilds.get(&guild).is_none() {
                self.update_guild(rest.get(&format!("guilds/{guild}")).await?, None);
            }
            self.guilds.get(&guild).ok_or_else(ApiError::unreadable)
        };
        let member_roles = async {
            if let Some(roles) = self.members.get(&(guild, user)) {
                return Ok(roles);
            }
            let member = rest.fetch::<Member>(&format!("guilds/{guild}/members/{user}")).await;
            member.map(|member| member.roles)
        };
        let (guild_roles, member_roles, info) =
            tokio::try_join!(guild_roles, member_roles, self.channel_info(rest, channel))?;
        let ChannelInfo::Channel { overwrites } = info else { return Err(ApiError::unreadable()) };
        Ok(guild_roles.permissions(user, &member_roles, &overwrites))
    }

    /// Resolves a chat address to a channel. It opens a person's direct channel if necessary.
    pub(crate) async fn channel(&self, rest: &Rest, chat: &str) -> Result<ChannelId, ApiError> {
        let invalid = |_| {
            let hint = "a Discord chat is a channel's id, or user: and a person's id";
            SendError::Unreachable(hint.to_owned())
        };
        let Some(user) = chat.strip_prefix(DIRECT_PREFIX) else {
            return Ok(chat.trim_start_matches("channel:").parse().map_err(invalid)?);
        };
        let user: UserId = user.parse().map_err(invalid)?;
        if let Some(channel) = self.direct_channels.get(&user) {
            return Ok(channel);
        }
        let body = json!({"recipient_id": user});
        let channel = created_id(rest.send(Method::POST, "users/@me/channels", &body).await?)?;
        self.set_direct_channel(user, channel);
        Ok(channel)
    }
}

pub(crate) fn is_thread(kind: ChannelType) -> bool {
    matches!(kind, ChannelType::NewsThread | ChannelType::PublicThread | ChannelType::PrivateThread)
}

/// A map that is cleared when it has `MAX` entries. What is missing is then fetched again.
struct BoundedMap<K, V, const MAX: usize = 100_000>(Mutex<HashMap<K, V>>);

impl<K, V, const MAX: usize> Default for BoundedMap<K, V, MAX> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone, const MAX: usize> BoundedMap<K, V, MAX> {
    fn get(&self, key: &K) -> Option<V> {
        self.0.lock().get(key).cloned()
    }

    fn set(&self, key: K, value: V) {
        let mut entries = self.0.lock();
        if entries.len() >= MAX {
            entries.clear();
        }
        entries.insert(key, value);
    }

    fn remove(&self, key: &K) {
        self.0.lock().remove(key);
    }
}

//! The server's roles, members and channel overwrites.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::{
    Discord, GUILD,
    payloads::{self, TIME, role, with},
};

pub(crate) const ADMINISTRATOR: u64 = 1 << 3;
pub(crate) const MANAGE_MESSAGES: u64 = 1 << 13;
/// A role that starts with Manage Messages.
pub(crate) const MODERATORS: u64 = 444;
/// The person who owns the server.
pub(crate) const SERVER_OWNER: u64 = 999_999;

pub(super) struct Guild {
    /// The permissions of each role.
    roles: BTreeMap<u64, u64>,
    members: HashMap<u64, Vec<String>>,
    overwrites: HashMap<String, Vec<Value>>,
}

impl Default for Guild {
    fn default() -> Self {
        let roles = [(GUILD, 0), (MODERATORS, MANAGE_MESSAGES)].into();
        Self { roles, members: HashMap::new(), overwrites: HashMap::new() }
    }
}

impl Guild {
    pub(super) fn describe(&self) -> Value {
        payloads::guild(self.roles.iter().map(|(id, allowed)| role(*id, *allowed)).collect())
    }

    /// The data of `GUILD_CREATE`. It lists only the channels that have overwrites.
    pub(super) fn create_event(&self) -> Value {
        let channels = self.overwrites.keys().map(|id| self.channel(id, None));
        with(self.describe(), payloads::guild_state(channels.collect()))
    }

    pub(super) fn member(&self, user: u64) -> Value {
        json!({
            "roles": self.members.get(&user).cloned().unwrap_or_default(),
            "joined_at": TIME, "deaf": false, "mute": false, "flags": 0,
        })
    }

    /// A text channel, or a thread if it has a `parent`.
    pub(super) fn channel(&self, id: &str, parent: Option<String>) -> Value {
        let channel = json!({"id": id, "guild_id": GUILD.to_string(), "name": "general"});
        let own = match parent {
            Some(parent) => json!({"type": 11, "parent_id": parent}),
            None => json!({
                "type": 0, "position": 0,
                "permission_overwrites": self.overwrites.get(id).cloned().unwrap_or_default(),
            }),
        };
        with(channel, own)
    }
}

impl Discord {
    /// Gives `user` Manage Messages in every channel.
    pub(crate) fn make_admin(&self, user: u64) {
        self.set_roles(user, &[MODERATORS]);
    }

    /// Discord tells a bot of this change only with the member's next message.
    pub(crate) fn set_roles(&self, user: u64, roles: &[u64]) {
        let roles = roles.iter().map(u64::to_string).collect();
        self.bot.guild.change(|guild| guild.members.insert(user, roles));
    }

    pub(crate) fn set_permissions(&self, id: u64, permissions: u64) {
        self.bot.guild.change(|guild| guild.roles.insert(id, permissions));
        let event = json!({"guild_id": GUILD.to_string(), "role": role(id, permissions)});
        self.gateway().change(|gateway| gateway.dispatch("GUILD_ROLE_UPDATE", event));
    }

    /// Allows and denies permissions in `channel`. `target` is a role if the server has one with
    /// that id, and otherwise a person.
    pub(crate) fn overwrite(&self, channel: u64, target: u64, allow: u64, deny: u64) {
        let event = self.bot.guild.change(|guild| {
            let overwrite = json!({
                "id": target.to_string(), "type": u8::from(!guild.roles.contains_key(&target)),
                "allow": allow.to_string(), "deny": deny.to_string(),
            });
            guild.overwrites.entry(channel.to_string()).or_default().push(overwrite);
            guild.channel(&channel.to_string(), None)
        });
        self.gateway().change(|gateway| gateway.dispatch("CHANNEL_UPDATE", event));
    }
}

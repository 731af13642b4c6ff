//! Who may talk to a bot, with which rights, and in which session.

mod caller;
mod rooms;
mod routing;
#[cfg(test)]
mod tests;

pub use caller::Caller;
pub use rooms::Rooms;
pub use routing::{Route, chat_kind_of, is_direct_session_of, route};
use thinkd_channel::{ChatKind, Origin};

use crate::{
    config::{Bot, Config, DmPolicy, GroupPolicy, Ids},
    settings::WritePermission,
};

/// What is known about a sender apart from the bot's allow-lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SenderStatus {
    /// Whether they are an owner.
    pub owner: bool,
    /// Whether an owner has approved their pairing code for this bot.
    pub paired: bool,
    /// Whether an admin has blocked them. An owner never is.
    pub blocked: bool,
    /// Whether an owner has allowed the group or server that they write in.
    pub in_allowed_group: bool,
}

/// Whether somebody may talk to the bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessDecision {
    Admitted {
        /// Whether the bot answers only messages that are addressed to it.
        needs_mention: bool,
    },
    /// The sender must pair first, and gets a pairing code.
    Unpaired,
    /// The sender is refused because of this config key, or a block.
    Denied(&'static str),
}

/// What a request may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rights {
    /// Whether it comes from an owner or an admin client.
    pub owner: bool,
    /// Whether its turn gets every tool.
    pub all_tools: bool,
    /// Which settings it may store.
    pub write_permission: WritePermission,
}

impl Rights {
    /// The rights of an admin client or a heartbeat.
    pub const ALL: Self =
        Self { owner: true, all_tools: true, write_permission: WritePermission::Everything };
    /// The rights of a client with the write scope.
    pub const WRITE: Self =
        Self { owner: false, all_tools: false, write_permission: WritePermission::Steering };

    /// The rights of an admitted sender on `route`, unless they are one of the chat's administrators.
    pub fn of(config: &Config, origin: &Origin, status: SenderStatus, route: &Route) -> Self {
        let listed = config
            .people
            .may_change_shared(&origin.address.account.channel, origin.sender.id.as_deref());
        let may_store = status.owner || !route.shared || listed;
        Self {
            owner: status.owner,
            all_tools: status.owner && origin.place == ChatKind::Direct,
            write_permission: if may_store {
                WritePermission::Everything
            } else {
                WritePermission::OwnMessages
            },
        }
    }
}

/// Applies a bot's policies to a sender.
pub fn admit(bot: &Bot, origin: &Origin, status: SenderStatus) -> AccessDecision {
    let (channel, sender) = (bot.account.channel.as_str(), origin.sender.id.as_deref());
    if status.blocked {
        return AccessDecision::Denied("a block");
    }
    let rules = &bot.config;
    let dm_policy = rules.dm_policy.unwrap_or(DmPolicy::Pairing);
    let known = status.owner
        || dm_policy == DmPolicy::Open
        || rules.allow_from.cover(channel, sender)
        || (status.paired && dm_policy == DmPolicy::Pairing);
    let ChatKind::Group { rooms } = &origin.place else {
        return match dm_policy {
            _ if sender.is_none() => AccessDecision::Denied("dmPolicy"),
            DmPolicy::Disabled => AccessDecision::Denied("dmPolicy"),
            DmPolicy::Allowlist if !known => AccessDecision::Denied("allowFrom"),
            DmPolicy::Pairing if !known => AccessDecision::Unpaired,
            _ => AccessDecision::Admitted { needs_mention: false },
        };
    };
    let (ids, rooms) = (rooms, Rooms::new(rules, rooms));
    let senders =
        rooms.innermost(|room| room.allow_from.as_ref()).or(rules.group_allow_from.as_ref());
    let place_allowed = match rules.group_policy.unwrap_or(GroupPolicy::Allowlist) {
        GroupPolicy::Disabled => false,
        GroupPolicy::Open => true,
        // The config's list of a server's channels still applies.
        GroupPolicy::Allowlist if status.in_allowed_group => {
            rooms.listed || !Rooms::new(rules, &ids[..ids.len().min(1)]).listed
        }
        GroupPolicy::Allowlist if rules.groups.is_empty() && rules.guilds.is_empty() => {
            senders.is_some()
        }
        // Anyone can add a bot to a group of their own, so `*` alone admits no strangers.
        GroupPolicy::Allowlist => rooms.listed && (rooms.named || senders.is_some() || known),
    };
    if !place_allowed || rooms.innermost(|room| room.enabled) == Some(false) {
        return AccessDecision::Denied("groupPolicy");
    }
    if !status.owner && senders.is_some_and(|ids| !ids.cover(channel, sender)) {
        return AccessDecision::Denied("groupAllowFrom");
    }
    AccessDecision::Admitted {
        needs_mention: rooms.innermost(|room| room.require_mention).unwrap_or(true),
    }
}

/// Whether a sender is admitted only by a wildcard, an open policy or membership of a group.
pub fn is_public(bot: &Bot, origin: &Origin, status: SenderStatus) -> bool {
    let names = |ids: &Ids| ids.name(&bot.account.channel, origin.sender.id.as_deref());
    let in_group = match &origin.place {
        ChatKind::Group { rooms } => {
            Rooms::new(&bot.config, rooms).innermost(|room| room.allow_from.as_ref())
        }
        ChatKind::Direct => None,
    };
    let lists = [Some(&bot.config.allow_from), bot.config.group_allow_from.as_ref(), in_group];
    !(status.owner || status.paired || lists.into_iter().flatten().any(names))
}

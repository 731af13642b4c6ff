//! Tells a server that the bot was just added to from those that Discord lists on each connection.

use std::collections::HashSet;

use parking_lot::Mutex;
use serde_json::Value;
use serenity::model::{Timestamp, gateway::Ready, id::GuildId};
use thinkd_channel::{Account, Address, ChatKind, Inbound, InboundEvent, Origin, Sender};

/// A server that the bot joined this recently is reported even if that was while it was offline.
const RECENT_SECONDS: i64 = 24 * 3600;

/// The servers that the bot is known to be in.
#[derive(Default)]
pub(crate) struct Joins(Mutex<HashSet<GuildId>>);

impl Joins {
    pub(crate) fn start_session(&self, ready: &Ready) {
        self.0.lock().extend(ready.guilds.iter().map(|guild| guild.id));
    }

    /// The event for the data of a `GUILD_CREATE`, if that server is new. Discord does not say who
    /// added the bot.
    pub(crate) fn event(&self, account: &Account, guild: &Value) -> Option<Inbound> {
        let id: GuildId = guild["id"].as_str()?.parse().ok()?;
        let joined_at = guild["joined_at"].as_str().unwrap_or_default();
        let is_recent = Timestamp::parse(joined_at).is_ok_and(|joined| {
            Timestamp::now().unix_timestamp() - joined.unix_timestamp() < RECENT_SECONDS
        });
        (self.0.lock().insert(id) || is_recent).then(|| Inbound {
            id: format!("{id} joined {joined_at}"),
            origin: Origin {
                address: Address { account: account.clone(), chat: id.to_string(), topic: None },
                place: ChatKind::Group { rooms: vec![id.to_string()] },
                title: guild["name"].as_str().map(String::from),
                sender: Sender::default(),
            },
            event: InboundEvent::BotAdded,
        })
    }
}

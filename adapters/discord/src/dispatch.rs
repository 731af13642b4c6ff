//! Routes each gateway event to the cache, the queue or the interaction handler.

use std::sync::Arc;

use serde_json::{Value, value::RawValue};
use thinkd_channel::Account;

use crate::{
    decode::decode,
    event::{self, BotUser},
    interaction::InteractionHandler,
    json,
    pending::PendingCommands,
    queue::{EventQueue, QueueEntry, QueueFull, RawEvent},
    resolver::EventResolver,
    shard::Shard,
};

pub(crate) struct Dispatcher {
    pub(crate) resolver: Arc<EventResolver>,
    pub(crate) queue: EventQueue,
    pub(crate) interactions: InteractionHandler,
    pub(crate) pending_commands: Arc<PendingCommands>,
}

impl Dispatcher {
    pub(crate) fn account(&self) -> &Account {
        &self.resolver.account
    }

    /// Never waits, so that a slow host cannot delay the shard's heartbeats.
    pub(crate) fn dispatch(
        &self,
        shard: Shard,
        name: &str,
        data: &RawValue,
    ) -> Result<(), QueueFull> {
        let EventResolver { cache, bot_user, .. } = &*self.resolver;
        let parse = || data.get().parse::<Value>().unwrap_or_default();
        match (name, bot_user.get()) {
            ("READY", _) => {
                let ready = parse();
                if let Some(me) = BotUser::read(&ready["user"], &ready["application"]) {
                    bot_user.set(me).ok();
                }
                self.queue.push(QueueEntry::NewSession(shard))?;
            }
            ("MESSAGE_CREATE", me) => {
                let message = parse();
                if me.is_some_and(|me| json::id(&message["author"]["id"]) == Some(me.id)) {
                    self.pending_commands.on_own_message(&message);
                }
                if event::is_from_person(&message) {
                    self.queue.push(QueueEntry::Event(RawEvent::message(message)))?;
                }
            }
            ("INTERACTION_CREATE", _) => self.interactions.handle(parse()),
            ("GUILD_CREATE" | "GUILD_UPDATE" | "THREAD_LIST_SYNC", me) => {
                cache.update_guild(parse(), me.map(|me| me.id.into()))
            }
            ("GUILD_ROLE_CREATE" | "GUILD_ROLE_UPDATE" | "GUILD_ROLE_DELETE", _) => {
                if let Some(guild) = json::id(&parse()["guild_id"]) {
                    cache.invalidate_roles(guild.into());
                }
            }
            ("CHANNEL_CREATE" | "CHANNEL_UPDATE" | "THREAD_CREATE" | "THREAD_UPDATE", _) => {
                if let Some(channel) = decode(parse()) {
                    cache.update_channel(channel);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

//! Routes each gateway event to the cache, the queue or the interaction handler.

use std::sync::Arc;

use serde_json::{Value, value::RawValue};
use serenity::model::gateway::Ready;
use thinkd_channel::Account;

use crate::{
    content::decode_message,
    decode::decode,
    event::{self, BotUser},
    interaction::InteractionHandler,
    invocation::Invocation,
    open_interactions::OpenInteractions,
    queue::{EventQueue, QueueEntry, QueueFull, QueuedEvent},
    resolver::EventResolver,
    shard::Shard,
};

/// Its methods never wait, so that a slow host cannot delay a shard's heartbeats.
pub(crate) struct Dispatcher {
    pub(crate) resolver: Arc<EventResolver>,
    pub(crate) queue: EventQueue,
    pub(crate) interactions: InteractionHandler,
    pub(crate) open_interactions: Arc<OpenInteractions>,
}

impl Dispatcher {
    pub(crate) fn account(&self) -> &Account {
        &self.resolver.account
    }

    pub(crate) fn start_session(&self, shard: Shard, ready: &Ready) -> Result<(), QueueFull> {
        self.resolver.bot_user.set(BotUser::new(&ready.user, ready.application.id)).ok();
        self.resolver.cache.joins.start_session(ready);
        self.queue.push(QueueEntry::NewSession(shard))
    }

    /// Only the events that are named here are parsed at all.
    pub(crate) fn dispatch(&self, name: &str, data: &RawValue) -> Result<(), QueueFull> {
        let EventResolver { cache, bot_user, .. } = &*self.resolver;
        let json = || data.get().parse::<Value>().unwrap_or_default();
        match name {
            "MESSAGE_CREATE" => return self.on_message(json()),
            "MESSAGE_UPDATE" => return self.on_update(json()),
            "INTERACTION_CREATE" => {
                if let Some(invocation) = Invocation::decode(json()) {
                    self.interactions.handle(invocation);
                }
            }
            "GUILD_CREATE" | "GUILD_UPDATE" | "THREAD_LIST_SYNC" => {
                let guild = json();
                let added =
                    (name == "GUILD_CREATE").then(|| cache.joins.event(self.account(), &guild));
                cache.update_guild(guild, bot_user.get().map(|me| me.id));
                if let Some(added) = added.flatten() {
                    return self.queue.push(QueueEntry::Added(added.into()));
                }
            }
            "GUILD_ROLE_CREATE" | "GUILD_ROLE_UPDATE" | "GUILD_ROLE_DELETE" => {
                if let Some(guild) = decode(json()["guild_id"].clone()) {
                    cache.invalidate_roles(guild);
                }
            }
            "CHANNEL_CREATE" | "CHANNEL_UPDATE" | "THREAD_CREATE" | "THREAD_UPDATE" => {
                if let Some(channel) = decode(json()) {
                    cache.update_channel(channel);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn on_message(&self, json: Value) -> Result<(), QueueFull> {
        let Some(message) = decode_message(json) else { return Ok(()) };
        if event::is_from_person(&message) {
            return self.queue.push(QueueEntry::Event(QueuedEvent::Message(message.into())));
        }
        if self.resolver.bot_user.get().is_some_and(|me| me.id == message.author.id) {
            self.open_interactions.on_own_message(&message);
        }
        Ok(())
    }

    fn on_update(&self, json: Value) -> Result<(), QueueFull> {
        let edited = json["edited_timestamp"].is_string().then(|| decode_message(json)).flatten();
        match edited.filter(event::is_from_person) {
            Some(message) => self.queue.push(QueueEntry::Event(QueuedEvent::Edit(message.into()))),
            None => Ok(()),
        }
    }
}

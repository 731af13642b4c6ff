//! Supplies what parsing an event needs besides the event: the bot's user and the event's channel.

use std::{sync::Arc, time::Duration};

use serenity::model::id::ChannelId;
use thinkd_channel::{Account, Inbound, Origin, net::retry_delays};
use tokio::{sync::SetOnce, time::sleep};

use crate::{
    cache::{Cache, is_thread},
    event::{BotUser, EventParser},
    invocation::Invocation,
    queue::QueuedEvent,
    rest::Rest,
};

/// After this many failed fetches, a channel is treated as not being a thread.
const MAX_CHANNEL_FETCHES: usize = 3;
/// The longest wait for a rate limit between those fetches, during which every event waits.
const MAX_FETCH_DELAY: Duration = Duration::from_secs(2);

pub(crate) struct EventResolver {
    pub(crate) account: Account,
    pub(crate) rest: Arc<Rest>,
    pub(crate) cache: Arc<Cache>,
    /// Set by the first `READY` event.
    pub(crate) bot_user: SetOnce<BotUser>,
}

impl EventResolver {
    /// Returns `None` for an event that is of no use to the host.
    pub(crate) async fn parse(&self, event: &QueuedEvent) -> Option<Inbound> {
        match event {
            QueuedEvent::Message(message) | QueuedEvent::Edit(message) => {
                if message.guild_id.is_some() {
                    self.load_channel(message.channel_id).await;
                }
                let parser = self.parser()?;
                if event.is_edit() { parser.edit(message) } else { parser.message(message) }
            }
            QueuedEvent::Interaction(invocation, _) => {
                self.load_invocation_channel(invocation).await;
                self.parser()?.interaction(invocation)
            }
        }
    }

    pub(crate) async fn invoker(&self, invocation: &Invocation) -> Option<Origin> {
        self.load_invocation_channel(invocation).await;
        self.parser()?.invoker(invocation)
    }

    fn parser(&self) -> Option<EventParser<'_>> {
        Some(EventParser { account: &self.account, me: self.bot_user.get()?, cache: &self.cache })
    }

    /// An interaction describes its own channel, which the bot may have no right to fetch.
    async fn load_invocation_channel(&self, invocation: &Invocation) {
        match invocation
            .channel
            .as_ref()
            .map(|channel| (is_thread(channel.kind), channel.parent_id))
        {
            Some((true, Some(parent))) => self.cache.set_thread(invocation.channel_id, parent),
            Some((false, _)) => {}
            _ if invocation.guild.is_some() => self.load_channel(invocation.channel_id).await,
            _ => {}
        }
    }

    /// Makes the cache know whether `channel` is a thread.
    async fn load_channel(&self, channel: ChannelId) {
        for delay in retry_delays().take(MAX_CHANNEL_FETCHES) {
            let fetched = self.cache.channel_info(&self.rest, channel).await;
            let Some(least) = fetched.err().and_then(|error| error.retry_after()) else { return };
            sleep(least.min(MAX_FETCH_DELAY).max(delay)).await;
        }
    }
}

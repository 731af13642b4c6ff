//! Supplies what parsing an event needs besides the event: the bot's user and the event's channel.

use std::sync::Arc;

use serde_json::Value;
use thinkd_channel::{Account, net::retry_delays};
use tokio::{sync::SetOnce, time::sleep};

use crate::{
    cache::Cache,
    event::{BotUser, EventParser},
    json,
    rest::Rest,
};

/// After this many failed fetches, a channel is treated as not being a thread.
const MAX_CHANNEL_FETCHES: usize = 3;

pub(crate) struct EventResolver {
    pub(crate) account: Account,
    pub(crate) rest: Arc<Rest>,
    pub(crate) cache: Arc<Cache>,
    /// Set by the first `READY` event.
    pub(crate) bot_user: SetOnce<BotUser>,
}

impl EventResolver {
    /// Returns a parser whose cache knows whether `raw` happened in a thread, or `None` before the
    /// first `READY` event.
    pub(crate) async fn parser_for(&self, raw: &Value) -> Option<EventParser<'_>> {
        if let Some(channel) = json::id(&raw["guild_id"]).and(json::id(&raw["channel_id"])) {
            for delay in retry_delays().take(MAX_CHANNEL_FETCHES) {
                match self.cache.channel_info(&self.rest, channel.into()).await {
                    Err(error) if error.retry_after().is_some() => sleep(delay).await,
                    _ => break,
                }
            }
        }
        Some(EventParser { account: &self.account, me: self.bot_user.get()?, cache: &self.cache })
    }
}

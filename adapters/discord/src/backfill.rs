//! Fetches the messages that a chat received while the bot had no gateway session.

use std::time::Duration;

use serde_json::Value;
use serenity::model::{channel::Message, id::GuildId};
use thinkd_channel::{
    Account,
    net::{RetryDelays, retry_delays},
};
use tokio::time::Instant;

use crate::{
    content::decode_message,
    error::ApiError,
    position_store::PositionStore,
    positions::{Id, ReadPosition},
    rest::Rest,
};

const PAGE_SIZE: usize = 100;
/// The most pages that are fetched for one chat.
const MAX_PAGES: usize = 10;
/// The time between two chats' fetches, which keeps them well under the rate limit.
const FETCH_INTERVAL: Duration = Duration::from_millis(40);

pub(crate) struct Backfill<'a> {
    account: &'a Account,
    rest: &'a Rest,
    positions: &'a PositionStore<'a>,
    delays: RetryDelays,
    next_fetch: Instant,
    last_channel: Id,
}

pub(crate) struct MissedMessages {
    pub(crate) messages: Vec<Message>,
    /// The chat's position once the host has stored `messages`.
    pub(crate) last_id: Id,
}

impl<'a> Backfill<'a> {
    pub(crate) fn new(
        account: &'a Account,
        rest: &'a Rest,
        positions: &'a PositionStore<'a>,
    ) -> Self {
        let (delays, next_fetch) = (retry_delays(), Instant::now());
        Self { account, rest, positions, delays, next_fetch, last_channel: Id::MAX }
    }

    /// The next chat that is behind, if any.
    pub(crate) fn next_channel(&self) -> Option<Id> {
        self.positions.lock().next_behind(self.last_channel)
    }

    pub(crate) fn next_fetch(&self) -> Instant {
        self.next_fetch
    }

    /// Returns `None` if `channel` is not behind, if the fetch fails, or during the delay after a
    /// failure. A chat that cannot be read at all is no longer tracked.
    pub(crate) async fn fetch(&mut self, channel: Id) -> Option<MissedMessages> {
        let position = self.positions.lock().behind(channel)?;
        if self.next_fetch > Instant::now() + FETCH_INTERVAL {
            return None;
        }
        self.last_channel = channel;
        let error = match self.fetch_pages(channel, position).await {
            Ok(missed) => {
                (self.delays, self.next_fetch) = (retry_delays(), Instant::now() + FETCH_INTERVAL);
                return Some(missed);
            }
            Err(error) => error,
        };
        tracing::warn!(account = %self.account, %channel, "cannot fetch missed messages: {error}");
        match error.retry_after() {
            Some(least) => {
                self.next_fetch = Instant::now() + self.delays.next().unwrap_or_default().max(least)
            }
            None => self.positions.lock().remove(channel),
        }
        None
    }

    async fn fetch_pages(
        &self,
        channel: Id,
        position: ReadPosition,
    ) -> Result<MissedMessages, ApiError> {
        let (mut messages, mut last_id) = (Vec::new(), position.after);
        for _ in 0..MAX_PAGES {
            let path = format!("channels/{channel}/messages?after={last_id}&limit={PAGE_SIZE}");
            let page: Vec<Value> = self.rest.fetch(&path).await?;
            let is_last = page.len() < PAGE_SIZE;
            for mut message in page.into_iter().filter_map(decode_message) {
                last_id = last_id.max(message.id.into());
                message.guild_id = position.guild.map(GuildId::from);
                messages.push(message);
            }
            if is_last {
                return Ok(MissedMessages { messages, last_id });
            }
        }
        tracing::warn!(account = %self.account, %channel, "only the first {} missed messages are read", messages.len());
        Ok(MissedMessages { messages, last_id })
    }
}

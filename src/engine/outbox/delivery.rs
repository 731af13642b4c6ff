//! Sends the outbox entries of one destination in order, each until it has arrived or never can.

use std::{sync::Arc, time::Duration};

use thinkd_channel::{Channel, SendError, net::retry_delays};

use crate::{
    engine::{
        SharedConfig,
        moved_chats::MovedChats,
        session::{SessionHandle, StoreRetry, WorkerKind},
        shutdown::Shutdown,
    },
    session::OutboxEntry,
    store::{List, StoreError},
};

/// How long a replica that may not send waits before it checks again.
const LEASE_CHECK_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct DeliveryWorker {
    pub(super) session: Arc<SessionHandle>,
    pub(super) kind: WorkerKind,
    pub(super) config: SharedConfig,
    pub(super) moved_chats: MovedChats,
    pub(super) shutdown: Shutdown,
}

enum DeliveryOutcome {
    /// The entry has arrived, or never can.
    Finished,
    /// This replica may not send at the moment, or is shutting down.
    Postponed,
}

impl DeliveryWorker {
    pub(super) async fn run(self) {
        let mut retry = StoreRetry::default();
        // The nonce of the last sent entry. If removing it fails, only the removal is repeated.
        let mut last_sent = None;
        while !self.shutdown.closed.is_cancelled()
            && let Some(index) = self.session.next_item_or_unregister(&self.kind)
        {
            if let Err(error) = self.send_and_remove(index, &mut last_sent).await {
                retry.wait(&self.session, &self.shutdown, &error).await;
            }
        }
    }

    async fn send_and_remove(
        &self,
        index: u64,
        last_sent: &mut Option<u64>,
    ) -> Result<(), StoreError> {
        if let Some(entry) = self.session.item::<OutboxEntry>(List::Outbox, index).await?
            && *last_sent != Some(entry.message.nonce)
        {
            let nonce = entry.message.nonce;
            if let DeliveryOutcome::Postponed = self.deliver(entry).await {
                self.shutdown.sleep(LEASE_CHECK_INTERVAL).await;
                return self.session.reload().await;
            }
            *last_sent = Some(nonce);
        }
        self.session.update(None, |update| update.remove_from_outbox(index)).await.map(drop)
    }

    async fn deliver(&self, mut entry: OutboxEntry) -> DeliveryOutcome {
        let mut delays = retry_delays();
        loop {
            let ready = async {
                let (_, bot) = self.config.wait_for_bot(&entry.to.account).await;
                bot.rate_limiter.wait_to_send(&entry.to.chat).await;
                bot
            };
            let bot = self.shutdown.closed.run_until_cancelled(ready).await;
            let Some(bot) = bot.filter(|_| self.session.may_send()) else {
                return DeliveryOutcome::Postponed;
            };
            let Err(error) = send(&*bot.channel, &mut entry).await else {
                return DeliveryOutcome::Finished;
            };
            let (account, chat) = (&bot.account, entry.to.chat.as_str());
            match error {
                SendError::RateLimited(time) => bot.rate_limiter.pause(chat, time),
                SendError::Moved(new_id) if new_id != chat => {
                    self.redirect(&mut entry, new_id).await
                }
                SendError::Transient(why) => {
                    tracing::warn!(bot = %account, chat, "a message will be sent again: {why}");
                    self.shutdown.sleep(delays.next().unwrap_or_default()).await;
                }
                SendError::Unreachable(_) => {
                    tracing::warn!(bot = %account, chat, "a message cannot be delivered: {error}");
                    return DeliveryOutcome::Finished;
                }
                _ => {
                    tracing::error!(bot = %account, chat, "the platform refused a message: {error}");
                    return DeliveryOutcome::Finished;
                }
            }
        }
    }

    /// Points `entry` to its chat's new id. Message ids of the old chat mean nothing there.
    async fn redirect(&self, entry: &mut OutboxEntry, new_id: String) {
        if let Err(error) = self.moved_chats.record(&entry.to, &new_id).await {
            tracing::error!("a chat's new id was not stored: {error}");
        }
        (entry.to.chat, entry.replaces, entry.message.answers) = (new_id, None, None);
    }
}

/// Makes one attempt. If the message to replace cannot be edited, a new one is sent.
async fn send(channel: &dyn Channel, entry: &mut OutboxEntry) -> Result<(), SendError> {
    if let Some(old) = &entry.replaces {
        match channel.edit(&entry.to, old, &entry.message).await {
            Err(SendError::Gone | SendError::Rejected(_) | SendError::Unsupported) => {
                let _ = channel.delete(&entry.to, old).await;
                entry.replaces = None;
            }
            result => return result,
        }
    }
    channel.send(&entry.to, &entry.message).await.map(drop)
}

//! Sends the outbox entries of one destination in order, each until it has arrived or never can.

use std::{sync::Arc, time::Duration};

use thinkd_channel::{Address, Channel, MessagePart, SendError, net::retry_delays};

use super::{ReplyTarget, file};
use crate::{
    engine::{
        SharedConfig,
        moved_chats::MovedChats,
        session::{SessionHandle, StoreRetry, WorkerKind},
        shutdown::Shutdown,
    },
    open_files,
    session::{Chat, Destination, OutboxEntry},
    store::{List, StoreError},
    text::{self, single_line},
};

/// How long a replica that may not send waits before it checks again.
const LEASE_CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// How much of a platform's reason for a refusal the chat is shown.
const MAX_CAUSE_CHARS: usize = 200;

pub(super) struct DeliveryWorker {
    pub(super) session: Arc<SessionHandle>,
    pub(super) kind: WorkerKind,
    pub(super) config: SharedConfig,
    pub(super) moved_chats: MovedChats,
    pub(super) shutdown: Shutdown,
}

#[derive(Clone)]
enum DeliveryOutcome {
    Delivered,
    /// The platform will never take this entry, for this reason.
    Refused(String),
    /// The bot can no longer write to the chat, for this reason.
    Unreachable(String),
    /// This replica may not send at the moment or is shutting down, or the entry was superseded.
    Postponed,
}

impl DeliveryWorker {
    pub(super) async fn run(self) {
        let (mut retry, mut last) = (StoreRetry::default(), None);
        while !self.shutdown.closed.is_cancelled()
            && let Some(index) = self.session.next_item_or_unregister(&self.kind)
        {
            if let Err(error) = self.send_and_remove(index, &mut last).await {
                retry.wait(&self.session, &self.shutdown, &error).await;
            }
        }
    }

    /// `last` is the nonce and the outcome of the last entry. With it, if removing an entry fails,
    /// only the removal is repeated.
    async fn send_and_remove(
        &self,
        index: u64,
        last: &mut Option<(u64, DeliveryOutcome)>,
    ) -> Result<(), StoreError> {
        let entry = match self.session.item::<OutboxEntry>(List::Outbox, index).await {
            Err(StoreError::Corrupt(cause)) => return self.replace_unreadable(index, &cause).await,
            entry => entry?,
        };
        if let Some(entry) = entry
            && last.as_ref().is_none_or(|(nonce, _)| *nonce != entry.message.nonce)
        {
            let is_explained =
                entry.continues && matches!(last, Some((_, DeliveryOutcome::Refused(_))));
            let nonce = entry.message.nonce;
            match self.deliver_or_explain(index, entry, is_explained).await {
                DeliveryOutcome::Postponed => {
                    self.shutdown.sleep(LEASE_CHECK_INTERVAL).await;
                    return self.session.reload().await;
                }
                outcome => *last = Some((nonce, outcome)),
            }
        }
        let refusal = match last {
            Some((_, DeliveryOutcome::Refused(why) | DeliveryOutcome::Unreachable(why))) => {
                Some(why.as_str())
            }
            _ => None,
        };
        self.session
            .update(None, |update| update.remove_from_outbox(index, refusal))
            .await
            .map(drop)
    }

    /// Removes an entry that cannot be read, and tells its chat.
    async fn replace_unreadable(&self, index: u64, cause: &str) -> Result<(), StoreError> {
        let WorkerKind::Delivery(destination) = &self.kind else { return Ok(()) };
        let last_chat = self.session.current().chat.clone();
        let chat = match (last_chat.filter(|chat| destination.includes(&chat.address)), destination)
        {
            (None, Destination::Chat(account, chat)) => Some(Chat::direct(Address {
                account: account.clone(),
                chat: chat.clone(),
                topic: None,
            })),
            (chat, _) => chat,
        };
        let snapshot = self.config.snapshot();
        let notice = ReplyTarget::find(&snapshot, chat.as_ref(), self.session.current().language)
            .map(|target| target.render_notice(text::unsent_message_damaged().into(), None));
        let replaced = self.session.update(None, |update| {
            if update.session.outbox.contains(index) {
                update.push_outbox(notice.iter().flatten().cloned());
                update.remove_from_outbox(index, Some(cause));
            }
        });
        replaced.await.map(drop)
    }

    /// Delivers `entry`. If the platform refuses it, the chat is told why, unless that `is_explained`.
    async fn deliver_or_explain(
        &self,
        index: u64,
        mut entry: OutboxEntry,
        is_explained: bool,
    ) -> DeliveryOutcome {
        let may_leave_topic = entry.in_direct_topic;
        let outcome = self.deliver_near_topic(index, &mut entry, may_leave_topic).await;
        if let DeliveryOutcome::Refused(cause) = &outcome
            && entry.reaction.is_none()
            && !is_explained
        {
            let cause = single_line(cause, MAX_CAUSE_CHARS);
            let notice = match entry.file.take() {
                Some(file) => text::file_refused(file.name, cause),
                None => text::message_refused(cause),
            };
            entry.message.part = MessagePart::plain(notice.render(entry.language));
            entry.message.buttons.clear();
            entry.message.nonce = entry.message.nonce.wrapping_add(1);
            if let DeliveryOutcome::Postponed =
                self.deliver_near_topic(index, &mut entry, true).await
            {
                return DeliveryOutcome::Postponed;
            }
        }
        outcome
    }

    /// If `entry` is refused, its topic may have been deleted. With `may_leave_topic`, it is then
    /// sent to the chat itself.
    async fn deliver_near_topic(
        &self,
        index: u64,
        entry: &mut OutboxEntry,
        may_leave_topic: bool,
    ) -> DeliveryOutcome {
        let outcome = self.deliver(index, entry).await;
        if matches!(outcome, DeliveryOutcome::Refused(_))
            && may_leave_topic
            && entry.to.topic.is_some()
        {
            let mut outside = entry.clone();
            (outside.to.topic, outside.message.answers) = (None, None);
            return self.deliver(index, &mut outside).await;
        }
        outcome
    }

    /// Tries until the platform takes `entry` or refuses it for good.
    async fn deliver(&self, index: u64, entry: &mut OutboxEntry) -> DeliveryOutcome {
        let mut delays = retry_delays();
        loop {
            let ready = async {
                let (_, bot) = self.config.wait_for_bot(&entry.to.account).await;
                bot.rate_limiter.wait_to_send(&entry.to.chat).await;
                (bot, (file::permit(entry).await, open_files::platform_call().await))
            };
            let ready = self.shutdown.closed.run_until_cancelled(ready).await;
            let is_due =
                || self.session.may_send() && self.session.current().outbox.contains(index);
            let Some((bot, permit)) = ready.filter(|_| is_due()) else {
                return DeliveryOutcome::Postponed;
            };
            let (channel, session) = (&*bot.channel, &self.session);
            let sent = match entry.file.clone() {
                Some(file) => {
                    Box::pin(file::send(channel, session.store(), &session.key, entry, file)).await
                }
                None => send(channel, entry).await,
            };
            let Err(error) = sent else { return DeliveryOutcome::Delivered };
            drop(permit);
            let (account, chat) = (&bot.account, entry.to.chat.as_str());
            match error {
                SendError::RateLimited(time) => bot.rate_limiter.pause(chat, time),
                SendError::Moved(new_id) if new_id != chat => self.redirect(entry, new_id).await,
                SendError::Transient(why) => {
                    tracing::warn!(bot = %account, chat, "a message will be sent again: {why}");
                    self.shutdown.sleep(delays.next().unwrap_or_default()).await;
                }
                SendError::Unreachable(why) => {
                    tracing::warn!(bot = %account, chat, "a message cannot be delivered: {why}");
                    return DeliveryOutcome::Unreachable(why);
                }
                _ => {
                    tracing::error!(bot = %account, chat, "the platform refused a message: {error}");
                    return DeliveryOutcome::Refused(error.to_string());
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
    if let Some((reaction, id)) = entry.reaction.zip(entry.message.answers.as_ref()) {
        match channel.react(&entry.to, id, reaction).await {
            Err(SendError::Unsupported) => entry.reaction = None,
            result => return result,
        }
    }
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

//! Long polling that confirms an update only once the host has stored it.

use std::{convert::Infallible, time::Duration};

use serde::de::IgnoredAny;
use teloxide_core::payloads::DeleteWebhook;
use thinkd_channel::{BotHealth, Host, SendError, net::retry_delays};
use tokio::time::{Instant, sleep, sleep_until};

use crate::{channel::Telegram, fault::Fault, update::Me};

/// How much longer than its own time-out a poll may take before it counts as dead.
const GRACE: Duration = Duration::from_secs(5);
/// The least time between fruitless polls, should a server not hold them open.
const IDLE_GAP: Duration = Duration::from_millis(100);

impl Telegram {
    pub(crate) async fn poll(
        &self,
        host: &dyn Host,
        me: &Me,
        seconds: u32,
    ) -> Result<Infallible, Fault> {
        let deadline = Duration::from_secs(seconds.into()) + GRACE;
        let mut delays = retry_delays();
        let mut offset = None;
        let mut removed_webhook = false;
        // While the link is in doubt a poll does not wait, so that health is soon known.
        let mut timeout = 0;
        loop {
            let began = Instant::now();
            let fault = match self.poll_once(host, me, offset, timeout, deadline).await {
                Ok(next) => {
                    host.report(BotHealth::Up);
                    if next == offset && timeout > 0 {
                        sleep_until(began + IDLE_GAP).await;
                    }
                    if next != offset || timeout > 0 {
                        delays = retry_delays();
                    }
                    (offset, timeout) = (next, seconds);
                    continue;
                }
                Err(Fault::Token) => return Err(Fault::Token),
                Err(Fault::WebhookSet) if !removed_webhook => {
                    tracing::warn!(account = %self.account, "removing the bot's webhook in order to poll");
                    match self.api.call::<IgnoredAny>(DeleteWebhook::new()).await {
                        Ok(_) => {
                            removed_webhook = true;
                            continue;
                        }
                        Err(fault) => fault,
                    }
                }
                Err(fault) => fault,
            };
            // A short poll would succeed even while the other poller is still there.
            timeout = if fault == Fault::SecondPoller { seconds } else { 0 };
            host.report(BotHealth::Stalled(fault.to_string()));
            sleep(delays.next().unwrap_or_default().max(SendError::from(fault).retry_after()))
                .await;
        }
    }

    /// Returns the next offset. It may be lower: after a quiet week Telegram counts anew.
    async fn poll_once(
        &self,
        host: &dyn Host,
        me: &Me,
        offset: Option<i64>,
        timeout: u32,
        deadline: Duration,
    ) -> Result<Option<i64>, Fault> {
        let updates = self.api.updates(offset, timeout, deadline).await?;
        self.hand_over(host, me, &updates)
            .await
            .map_err(|error| SendError::Transient(format!("cannot store messages: {error}")))?;
        let last = updates.iter().filter_map(|update| update["update_id"].as_i64()).max();
        Ok(last.map(|id| id.saturating_add(1)).or(offset))
    }
}

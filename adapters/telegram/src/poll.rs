//! Long polling that confirms an update only once the host has stored it.

use std::{convert::Infallible, time::Duration};

use serde::de::IgnoredAny;
use teloxide_core::payloads::DeleteWebhook;
use thinkd_channel::{BotHealth, SendError, net::retry_delays};
use tokio::time::{Instant, sleep, sleep_until};

use crate::{error::ApiError, forwarder::Forwarder};

/// How much longer than its long-poll timeout a request may take before it is abandoned.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(5);
/// After an outage, the bot hears nothing until its next attempt.
const MAX_OUTAGE_DELAY: Duration = Duration::from_secs(5);
/// Prevents a busy loop against a server that does not hold polls open.
const MIN_EMPTY_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Polls until Telegram rejects the token. Each poll waits up to `seconds` for updates.
pub(crate) async fn run(forwarder: &Forwarder<'_>, seconds: u32) -> Result<Infallible, ApiError> {
    let Forwarder { account, api, host, .. } = forwarder;
    let request_timeout = Duration::from_secs(seconds.into()) + TIMEOUT_MARGIN;
    let mut delays = retry_delays();
    let mut offset = None;
    let mut removed_webhook = false;
    // The first poll, and the first after an error, returns at once, so that the health is
    // known early.
    let mut timeout = 0;
    loop {
        let started = Instant::now();
        let error = match poll_once(forwarder, offset, timeout, request_timeout).await {
            Ok(next) => {
                host.report(BotHealth::Up);
                if next == offset && timeout > 0 {
                    sleep_until(started + MIN_EMPTY_POLL_INTERVAL).await;
                }
                if next != offset || timeout > 0 {
                    delays = retry_delays();
                }
                (offset, timeout) = (next, seconds);
                continue;
            }
            Err(ApiError::InvalidToken) => return Err(ApiError::InvalidToken),
            Err(ApiError::WebhookConflict) if !removed_webhook => {
                tracing::warn!(account = %account, "removing the bot's webhook in order to poll");
                match api.call::<IgnoredAny>(DeleteWebhook::new()).await {
                    Ok(_) => {
                        removed_webhook = true;
                        continue;
                    }
                    Err(error) => error,
                }
            }
            Err(error) => error,
        };
        // A short poll would succeed even while the other poller is still there.
        timeout = if error == ApiError::PollingConflict { seconds } else { 0 };
        host.report(BotHealth::Stalled(error.to_string()));
        let mut delay = delays.next().unwrap_or_default();
        if matches!(error, ApiError::Other(_)) {
            delay = delay.min(MAX_OUTAGE_DELAY);
        }
        sleep(delay.max(SendError::from(error).retry_after())).await;
    }
}

/// Returns the next offset. It may be lower, because Telegram restarts its ids after a week
/// without updates.
async fn poll_once(
    forwarder: &Forwarder<'_>,
    offset: Option<i64>,
    timeout: u32,
    request_timeout: Duration,
) -> Result<Option<i64>, ApiError> {
    let updates = forwarder.api.updates(offset, timeout, request_timeout).await?;
    forwarder
        .forward(&updates)
        .await
        .map_err(|error| SendError::Transient(format!("cannot store messages: {error}")))?;
    let last = updates.iter().filter_map(|update| update["update_id"].as_i64()).max();
    Ok(last.map(|id| id.saturating_add(1)).or(offset))
}

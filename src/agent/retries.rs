//! When a model call that failed for a passing reason is made again.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tokio::time::{Instant, sleep};

use super::{TurnError, TurnEvent, TurnHost};
use crate::{provider::ProviderError, text::Text};

/// The waits between attempts on one model. Jitter lengthens each by up to its own length.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_times(3)
    .with_jitter();
/// The waits for a provider that is busy. They add up to about 15 s, as in Google's SDK.
const BUSY_BACKOFF: ExponentialBuilder =
    BACKOFF.with_min_delay(Duration::from_millis(350)).with_max_times(5);
/// The longest delay that a provider may ask for. Once a call has taken this long, only a first
/// retry is still made.
const RETRY_TIME_LIMIT: Duration = Duration::from_secs(120);
/// A shorter wait is over before anyone could read its cause.
const MIN_REPORTED_WAIT: Duration = Duration::from_secs(1);

/// The retry state of one model call.
pub(super) struct Retries {
    /// Chosen by the first failure.
    backoff: Option<ExponentialBackoff>,
    began: Instant,
    /// Whether another model can answer, so that a busy one is not worth a long wait.
    pub(super) has_fallback: bool,
}

impl Retries {
    pub(super) fn new() -> Self {
        Self { backoff: None, began: Instant::now(), has_fallback: false }
    }

    /// Waits until the next attempt. Fails if `error` is not transient or no attempts are left.
    pub(super) async fn wait(&mut self, error: ProviderError) -> Result<(), TurnError> {
        sleep(self.next_attempt(error)?.1).await;
        Ok(())
    }

    /// Does the same, and tells `host` why and for how long.
    pub(super) async fn report_and_wait(
        &mut self,
        error: ProviderError,
        host: &dyn TurnHost,
    ) -> Result<(), TurnError> {
        let (cause, delay) = self.next_attempt(error)?;
        if delay >= MIN_REPORTED_WAIT {
            host.on_event(TurnEvent::Waiting { cause, delay }).await?;
        }
        sleep(delay).await;
        Ok(())
    }

    fn next_attempt(&mut self, error: ProviderError) -> Result<(Text, Duration), TurnError> {
        let has_time = self.backoff.is_none() || self.began.elapsed() < RETRY_TIME_LIMIT;
        let (backoff, retry_after) = match error {
            ProviderError::Busy(_) if !self.has_fallback => (BUSY_BACKOFF, None),
            ProviderError::Busy(_) => (BACKOFF, None),
            ProviderError::Transient(_, retry_after) => (BACKOFF, retry_after),
            _ => return Err(TurnError::Model(error.into_message())),
        };
        if has_time
            && retry_after.is_none_or(|wait| wait <= RETRY_TIME_LIMIT)
            && let Some(delay) = self.backoff.get_or_insert_with(|| backoff.build()).next()
        {
            tracing::debug!("trying again: {error}");
            return Ok((error.into_message(), retry_after.unwrap_or(delay)));
        }
        Err(TurnError::Model(error.into_message()))
    }
}

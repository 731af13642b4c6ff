//! Waits between a worker's attempts to use the store.

use std::time::Duration;

use thinkd_channel::net::retry_delays;

use super::SessionHandle;
use crate::{engine::shutdown::Shutdown, store::StoreError};

/// Kept short, so that work goes on soon after the store is back.
const MAX_DELAY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(in crate::engine) struct StoreRetry {
    failures: usize,
}

impl StoreRetry {
    /// Logs `error`, waits, and reloads the session, since a failed commit may have been applied.
    pub(in crate::engine) async fn wait(
        &mut self,
        session: &SessionHandle,
        shutdown: &Shutdown,
        error: &StoreError,
    ) {
        tracing::error!(session = %session.key, "the store failed, and will be tried again: {error}");
        let mut delays = retry_delays().take_while(|delay| *delay < MAX_DELAY);
        if shutdown.sleep(delays.nth(self.failures).unwrap_or(MAX_DELAY)).await {
            let _ = session.reload().await;
        }
        self.failures += 1;
    }
}

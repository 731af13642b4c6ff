//! Persists the read positions in the host's store.

use std::{collections::HashMap, time::Duration};

use futures_util::future::join_all;
use parking_lot::{Mutex, MutexGuard};
use thinkd_channel::Host;
use tokio::{sync::Notify, time::timeout};

use crate::{
    health::HealthReporter,
    positions::{Id, ReadPosition, ReadPositions},
};

/// How long a position may stay unsaved. After a crash, the host drops the repeated messages.
const SAVE_DELAY: Duration = Duration::from_secs(2);

pub(crate) struct PositionStore<'a> {
    host: &'a dyn Host,
    health: &'a HealthReporter<'a>,
    positions: Mutex<ReadPositions>,
    changed: Notify,
    delay_skipped: Notify,
}

impl<'a> PositionStore<'a> {
    pub(crate) async fn load(host: &'a dyn Host, health: &'a HealthReporter<'a>) -> Self {
        let state = health.retry_store_call(|| host.load_state()).await;
        let positions = Mutex::new(ReadPositions::restore(state));
        Self { host, health, positions, changed: Notify::new(), delay_skipped: Notify::new() }
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, ReadPositions> {
        self.positions.lock()
    }

    /// Has the changes saved within [`SAVE_DELAY`].
    pub(crate) fn schedule_save(&self) {
        self.changed.notify_one();
    }

    /// Makes the next scheduled save start at once.
    pub(crate) fn skip_save_delay(&self) {
        self.delay_skipped.notify_one();
    }

    /// Performs the scheduled saves. It never returns.
    pub(crate) async fn save_changes(&self) {
        loop {
            self.changed.notified().await;
            timeout(SAVE_DELAY, self.delay_skipped.notified()).await.ok();
            let changes = self.lock().take_changes();
            self.save(&changes).await;
        }
    }

    /// Writes each position, and deletes those that are `None`.
    pub(crate) async fn save(&self, positions: &HashMap<Id, Option<ReadPosition>>) {
        let saves = positions.iter().map(async |(channel, position)| {
            let (key, value) = ReadPosition::entry(*channel, *position);
            self.health.retry_store_call(|| self.host.save_state(&key, value.as_deref())).await;
        });
        join_all(saves).await;
    }
}

//! Limits and counts the turns of this process.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::{Semaphore, SemaphorePermit};

use super::TurnOutcome;

/// How many turns run at once. More wait in their queues.
const MAX_RUNNING: usize = 10_000;

pub struct TurnSlots {
    permits: Semaphore,
    answered: AtomicU64,
    failed: AtomicU64,
    stopped: AtomicU64,
}

impl TurnSlots {
    pub(in crate::engine) fn new() -> Self {
        let [answered, failed, stopped] = Default::default();
        Self { permits: Semaphore::new(MAX_RUNNING), answered, failed, stopped }
    }

    pub fn running(&self) -> usize {
        MAX_RUNNING - self.permits.available_permits()
    }

    /// How many turns have ended, by the name of their outcome.
    pub fn ended(&self) -> [(&'static str, u64); 3] {
        [("answered", &self.answered), ("failed", &self.failed), ("stopped", &self.stopped)]
            .map(|(name, count)| (name, count.load(Ordering::Relaxed)))
    }

    /// Waits until one more turn may run.
    pub(super) async fn acquire(&self) -> Option<SemaphorePermit<'_>> {
        self.permits.acquire().await.ok()
    }

    pub(super) fn count(&self, outcome: &TurnOutcome) {
        let counter = match outcome {
            TurnOutcome::Answered(_) | TurnOutcome::Completed(_) => &self.answered,
            TurnOutcome::Failed(..) => &self.failed,
            TurnOutcome::Stopped => &self.stopped,
        };
        counter.fetch_add(1, Ordering::Relaxed);
    }
}

//! Tracks the engine's tasks, and stops them in two steps.

use std::time::Duration;

use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::store::StoreError;

/// How long running turns get to finish, before they are left for the next start.
const TURN_TIMEOUT: Duration = Duration::from_secs(5);
/// How long messages in flight get after that.
const SEND_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub(super) struct Shutdown {
    /// The tasks that a shutdown waits for.
    pub(super) tasks: TaskTracker,
    /// Cancelled first: no more turns start.
    pub(super) draining: CancellationToken,
    /// Cancelled second: running turns are dropped, and nothing is retried.
    pub(super) closed: CancellationToken,
}

impl Shutdown {
    /// The error of work that a shutdown has cut short.
    pub(super) fn error() -> StoreError {
        StoreError::Unavailable("the daemon is shutting down".into())
    }

    pub(super) async fn run(&self) {
        self.draining.cancel();
        self.tasks.close();
        let _ = tokio::time::timeout(TURN_TIMEOUT, self.tasks.wait()).await;
        self.closed.cancel();
        let _ = tokio::time::timeout(SEND_TIMEOUT, self.tasks.wait()).await;
    }

    /// Sleeps for `time`. Returns `false` if the engine closes first.
    pub(super) async fn sleep(&self, time: Duration) -> bool {
        self.closed.run_until_cancelled(tokio::time::sleep(time)).await.is_some()
    }

    /// Spawns a task that is dropped as soon as the shutdown begins.
    pub(super) fn spawn_background(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.draining.clone().run_until_cancelled_owned(task));
    }
}

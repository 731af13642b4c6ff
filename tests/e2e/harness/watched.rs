//! Waiting for something to become true, with a deadline.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};
use tokio::sync::Notify;

/// How long any wait may take. It is generous, since it only matters when a test fails.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// State that a fake changes and a test waits on, or the other way round.
#[derive(Default)]
pub(crate) struct Watched<T> {
    state: Mutex<T>,
    threads: Condvar,
    tasks: Notify,
}

impl<T> Watched<T> {
    pub(crate) fn read<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        look(&self.state.lock())
    }

    pub(crate) fn change<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let result = change(&mut self.state.lock());
        self.threads.notify_all();
        self.tasks.notify_waiters();
        result
    }

    /// Blocks until `find` finds `what`.
    #[track_caller]
    pub(crate) fn wait<R>(&self, what: &str, mut find: impl FnMut(&mut T) -> Option<R>) -> R {
        let deadline = Instant::now() + PATIENCE;
        let mut state = self.state.lock();
        loop {
            if let Some(found) = find(&mut state) {
                return found;
            }
            let late = self.threads.wait_until(&mut state, deadline).timed_out();
            assert!(!late, "waited in vain for {what}");
        }
    }

    /// Resolves once `find` finds something.
    pub(crate) async fn until<R>(&self, mut find: impl FnMut(&T) -> Option<R>) -> R {
        loop {
            let changed = self.tasks.notified();
            match self.read(&mut find) {
                Some(found) => return found,
                None => changed.await,
            }
        }
    }
}

/// Polls until `find` finds `what`.
#[track_caller]
pub(crate) fn eventually<R>(what: &str, mut find: impl FnMut() -> Option<R>) -> R {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        sleep(Duration::from_millis(10));
    }
}

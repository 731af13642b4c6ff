//! Waiting for a condition, with a timeout.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};
use tokio::sync::Notify;

/// The timeout of every wait. It is generous, because only a failing test reaches it.
pub(crate) const WAIT_TIMEOUT: Duration = Duration::from_secs(30);

/// State that a fake changes and a test waits on, or the other way round.
#[derive(Default)]
pub(crate) struct Observable<T> {
    state: Mutex<T>,
    threads: Condvar,
    tasks: Notify,
}

impl<T> Observable<T> {
    pub(crate) fn read<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        look(&self.state.lock())
    }

    pub(crate) fn change<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let result = change(&mut self.state.lock());
        self.threads.notify_all();
        self.tasks.notify_waiters();
        result
    }

    /// Blocks until `find` returns a value. `what` describes it in the timeout message.
    #[track_caller]
    pub(crate) fn wait<R>(&self, what: &str, mut find: impl FnMut(&mut T) -> Option<R>) -> R {
        let deadline = Instant::now() + WAIT_TIMEOUT;
        let mut state = self.state.lock();
        loop {
            if let Some(found) = find(&mut state) {
                return found;
            }
            let timed_out = self.threads.wait_until(&mut state, deadline).timed_out();
            assert!(!timed_out, "timed out waiting for {what}");
        }
    }

    /// Resolves once `find` returns a value.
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

/// Polls until `find` returns a value. `what` describes it in the timeout message.
#[track_caller]
pub(crate) fn eventually<R>(what: &str, mut find: impl FnMut() -> Option<R>) -> R {
    let deadline = Instant::now() + WAIT_TIMEOUT;
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(Instant::now() < deadline, "timed out waiting for {what}");
        sleep(Duration::from_millis(10));
    }
}

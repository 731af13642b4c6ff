//! Keeps one connection open at all times, and adds more while all of them are full.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::super::{CONNECT_TIMEOUT, retry_delays};
use super::{
    Dialer,
    connection::{Connection, Stream},
    dialer::BoxError,
};

/// A connection that ends unused and sooner than this is opened again only after a delay.
const MIN_LIFETIME: Duration = Duration::from_secs(30);

/// Dropping it closes the connections, once their streams have ended.
pub(crate) struct Pool(Arc<Shared>);

struct Shared {
    dialer: Dialer,
    keep_warm: Duration,
    state: Mutex<State>,
}

struct State {
    /// Oldest first.
    slots: Vec<Slot>,
    last_request: Instant,
    lacks_http2: bool,
}

/// The connection of a slot, unless that is being opened.
type Current = Mutex<Option<Arc<Connection>>>;

/// A place for one connection, which a task fills.
struct Slot {
    connection: Arc<Current>,
    _task: DropGuard,
}

impl Slot {
    fn connection(&self) -> Option<Arc<Connection>> {
        self.connection.lock().clone()
    }

    fn is_connecting(&self) -> bool {
        self.connection().is_none_or(|connection| connection.stream_limit() == 0)
    }

    fn is_idle(&self) -> bool {
        self.connection().is_none_or(|connection| connection.is_idle())
    }
}

impl Pool {
    pub(crate) fn new(dialer: Dialer, keep_warm: Duration) -> Self {
        let state = State { slots: Vec::new(), last_request: Instant::now(), lacks_http2: false };
        Self(Arc::new(Shared { dialer, keep_warm, state: Mutex::new(state) }))
    }

    /// Returns `None` if no connection has room now. One is then opened for later requests.
    pub(crate) fn reserve_stream(&self, url: &Url) -> Option<Stream> {
        let mut state = self.0.state.lock();
        if state.lacks_http2 || url.origin() != self.0.dialer.origin {
            return None;
        }
        state.last_request = Instant::now();
        if state.slots.iter().all(Slot::is_idle) {
            state.slots.truncate(1);
        }
        let stream = state.slots.iter().find_map(|slot| slot.connection()?.reserve_stream());
        if stream.is_none() && !state.slots.iter().any(Slot::is_connecting) {
            let (connection, cancel) = (Arc::default(), CancellationToken::new());
            let task = self.0.clone().fill(Arc::clone(&connection));
            tokio::spawn(cancel.clone().run_until_cancelled_owned(task));
            state.slots.push(Slot { connection, _task: cancel.drop_guard() });
        }
        stream
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.0.state.lock().slots.clear();
    }
}

impl Shared {
    /// Connects, and connects again each time that the connection ends, while the slot is needed.
    async fn fill(self: Arc<Self>, slot: Arc<Current>) {
        let mut delays = retry_delays();
        loop {
            let started = Instant::now();
            if let Err(error) = self.serve(&slot).await {
                tracing::debug!("an HTTP/2 connection failed: {error}");
            }
            let ended = slot.lock().take();
            if ended.is_some_and(|ended| !ended.is_idle()) || started.elapsed() >= MIN_LIFETIME {
                delays = retry_delays();
            } else {
                sleep(delays.next().unwrap_or_default()).await;
            }
            let mut state = self.state.lock();
            let is_wanted = !state.lacks_http2 && state.last_request.elapsed() < self.keep_warm;
            if !is_wanted || state.slots.len() > 1 {
                return state.slots.retain(|other| !Arc::ptr_eq(&other.connection, &slot));
            }
        }
    }

    async fn serve(&self, slot: &Current) -> Result<(), BoxError> {
        let Some(stream) = timeout(CONNECT_TIMEOUT, self.dialer.dial()).await?? else {
            self.state.lock().lacks_http2 = true;
            return Ok(());
        };
        let connection = Arc::new(Connection::open(stream).await?);
        *slot.lock() = Some(connection.clone());
        Ok(connection.run().await?)
    }
}

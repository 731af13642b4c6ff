//! Serves the web page, the WebSocket, health, metrics and webhooks on one port.
//!
//! Each socket has one task, which handles its requests in order and reads the engine's events at
//! its own pace. A socket that falls behind is closed, so the engine never waits for a client.

mod auth;
mod events;
mod listener;
mod login_limiter;
mod methods;
mod metrics;
mod page;
mod read_limit;
mod record_check;
mod routes;
mod socket;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

pub use auth::{Authenticator, CLIENT_PREFIX};
pub use listener::Listener;
pub use methods::{export_page, import_result, links};
use parking_lot::Mutex;
pub use record_check::RECORD_CHECK;
use tokio::sync::{Semaphore, watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::login_limiter::LoginLimiter;
use crate::{
    config::ConfigError,
    engine::Engine,
    protocol::{ErrorCode, GatewayError},
    scheduler::Scheduler,
    store::StoreError,
};

const MAX_SOCKETS: usize = 256;
/// How long a client may take to send a request, to log in, or to read a frame.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long sockets get to read their last events at shutdown.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The running gateway.
pub struct Gateway {
    engine: Arc<Engine>,
    scheduler: Scheduler,
    auth: watch::Sender<Authenticator>,
    /// Why the config file was last rejected, until a valid one is loaded.
    config_problem: Mutex<Option<ConfigError>>,
    login_limiter: LoginLimiter,
    socket_permits: Arc<Semaphore>,
    sockets: TaskTracker,
    counters: metrics::GatewayCounters,
    started: Instant,
    /// The `kind` of the store, which no reload changes.
    store_kind: &'static str,
    /// Cancelled to stop accepting connections.
    closing: CancellationToken,
    /// Cancelled to close the open sockets.
    closed: CancellationToken,
}

impl Gateway {
    /// Starts serving on `listener` in a background task.
    pub fn start(
        listener: Listener,
        mut auth: Authenticator,
        engine: Arc<Engine>,
        scheduler: Scheduler,
    ) -> Arc<Self> {
        auth.local_token = Some(listener.local_token.clone());
        let shared = engine.config.snapshot().config.store.url.is_some();
        let gateway = Arc::new(Self {
            engine,
            scheduler,
            auth: watch::Sender::new(auth),
            config_problem: Mutex::default(),
            login_limiter: LoginLimiter::default(),
            socket_permits: Arc::new(Semaphore::new(MAX_SOCKETS)),
            sockets: TaskTracker::new(),
            counters: metrics::GatewayCounters::default(),
            started: Instant::now(),
            store_kind: if shared { "postgres" } else { "built-in" },
            closing: CancellationToken::new(),
            closed: CancellationToken::new(),
        });
        let serving = listener.serve(routes::router(gateway.clone()));
        tokio::spawn(gateway.closing.clone().run_until_cancelled_owned(serving));
        gateway
    }

    /// Applies the tokens and origins of a reloaded config. Open sockets are checked again.
    pub fn reconfigure(&self, mut auth: Authenticator) {
        *self.config_problem.lock() = None;
        auth.local_token.clone_from(&self.auth.borrow().local_token);
        self.auth.send_replace(auth);
    }

    /// Shows `problem` in the status until the next reload. Returns `false` if it is already shown.
    pub fn set_config_problem(&self, problem: &ConfigError) -> bool {
        self.config_problem.lock().replace(problem.clone()).as_ref() != Some(problem)
    }

    /// Stops accepting connections. Open sockets stay open to receive the last turns' events.
    pub fn stop_listening(&self) {
        self.closing.cancel();
    }

    /// Closes every socket.
    pub async fn shut_down(&self) {
        self.closed.cancel();
        self.sockets.close();
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, self.sockets.wait()).await;
    }

    fn clients(&self) -> usize {
        MAX_SOCKETS - self.socket_permits.available_permits()
    }
}

impl From<StoreError> for GatewayError {
    fn from(error: StoreError) -> Self {
        Self::new(ErrorCode::Unavailable, error)
    }
}

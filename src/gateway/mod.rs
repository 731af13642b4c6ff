//! One port for the web page, the WebSocket, health, metrics and webhooks.
//!
//! Each socket has one task, which answers its requests in order and reads the engine's events at
//! its own pace. One that falls behind is closed, so nothing ever waits for a client.

mod auth;
mod events;
mod listener;
mod login_limiter;
mod methods;
mod metrics;
mod page;
mod routes;
mod socket;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

pub use auth::Authenticator;
pub use listener::Listener;
pub use methods::links;
use tokio::sync::{Semaphore, watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::login_limiter::LoginLimiter;
use crate::{
    engine::Engine,
    protocol::{ErrorCode, GatewayError},
    scheduler::Scheduler,
    store::StoreError,
};

/// How many sockets may be open.
const MAX_SOCKETS: usize = 256;
/// How long a client may take to send a request, to log in, or to take a frame.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long sockets get to take their last events at shutdown.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The running gateway.
pub struct Gateway {
    engine: Arc<Engine>,
    scheduler: Scheduler,
    gate: watch::Sender<Authenticator>,
    guesses: LoginLimiter,
    seats: Arc<Semaphore>,
    sockets: TaskTracker,
    counters: metrics::GatewayCounters,
    started: Instant,
    /// The `kind` of the store, which no reload changes.
    store_kind: &'static str,
    /// No more connections are taken.
    closing: CancellationToken,
    /// Open sockets say goodbye.
    closed: CancellationToken,
}

impl Gateway {
    /// Serves `engine` to those whom `gate` lets in.
    pub fn start(
        listener: Listener,
        gate: Authenticator,
        engine: Arc<Engine>,
        scheduler: Scheduler,
    ) -> Arc<Self> {
        let shared = engine.setup().config.store.url.is_some();
        let gateway = Arc::new(Self {
            engine,
            scheduler,
            gate: watch::Sender::new(gate),
            guesses: LoginLimiter::default(),
            seats: Arc::new(Semaphore::new(MAX_SOCKETS)),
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

    /// Puts the gate of a reloaded config in force, for open sockets too.
    pub fn reconfigure(&self, gate: Authenticator) {
        self.gate.send_replace(gate);
    }

    /// Takes no more connections. Open sockets stay, to hear how the last turns end.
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
        MAX_SOCKETS - self.seats.available_permits()
    }
}

impl From<StoreError> for GatewayError {
    fn from(fault: StoreError) -> Self {
        Self::new(ErrorCode::Unavailable, fault)
    }
}

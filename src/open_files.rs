//! Divides the process's limit on open files among the things that each hold a connection, so that
//! work past the limit waits instead of failing. What is left over is for the store, the gateway's
//! clients, tools and idle connections.

use std::sync::LazyLock;

use rustix::process::{Resource, getrlimit};
use tokio::sync::{Semaphore, SemaphorePermit};

/// The most idle connections to one provider.
const MAX_IDLE_CONNECTIONS: usize = 256;

static MODEL_CALLS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(sixteenths(6)));
static PLATFORM_CALLS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(sixteenths(3)));

/// Waits until one more request to a model provider may be open.
pub(crate) async fn model_call() -> Option<SemaphorePermit<'static>> {
    MODEL_CALLS.acquire().await.ok()
}

/// Waits until one more message or download may be under way on a chat platform.
pub(crate) async fn platform_call() -> Option<SemaphorePermit<'static>> {
    PLATFORM_CALLS.acquire().await.ok()
}

/// How many idle connections to one provider may be kept.
pub(crate) fn idle_connections() -> usize {
    sixteenths(1).min(MAX_IDLE_CONNECTIONS)
}

fn sixteenths(count: usize) -> usize {
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).min(1 << 24);
    (limit as usize / 16 * count).max(1)
}

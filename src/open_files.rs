//! Divides the process's limit on open files among the things that each hold a connection, so that
//! work past the limit waits instead of failing. What is left over is for the store, the gateway's
//! clients, tools and idle connections.

use std::sync::LazyLock;

use rustix::process::{Resource, getrlimit};
use tokio::sync::{Semaphore, SemaphorePermit};

static PLATFORM_CALLS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(sixteenths(3)));

/// Waits until one more message or download may be under way on a chat platform.
pub(crate) async fn platform_call() -> Option<SemaphorePermit<'static>> {
    PLATFORM_CALLS.acquire().await.ok()
}

fn sixteenths(count: usize) -> usize {
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).min(1 << 24);
    (limit as usize / 16 * count).max(1)
}

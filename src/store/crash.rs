//! Lets tests of a debug build kill the process on either side of a commit.
//!
//! `THINKD_CRASH_AT=before:N` aborts just before the Nth commit with a session change is written,
//! and `after:N` just after it is on disk.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

static PLAN: LazyLock<Option<(String, u64)>> = LazyLock::new(|| {
    let plan = std::env::var("THINKD_CRASH_AT").ok()?;
    let (side, number) = plan.split_once(':')?;
    Some((side.to_owned(), number.parse().ok()?))
});

static COMMITS: AtomicU64 = AtomicU64::new(0);

/// Counts a commit that is about to be written. True if the process must abort once it is.
pub(super) fn before_write() -> bool {
    let Some((side, number)) = &*PLAN else { return false };
    if COMMITS.fetch_add(1, Ordering::Relaxed) + 1 != *number {
        return false;
    }
    if side == "before" {
        std::process::abort();
    }
    side == "after"
}

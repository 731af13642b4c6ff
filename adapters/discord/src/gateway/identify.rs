//! Limits the rate of new sessions. Discord resets the token of a bot that identifies more than
//! 1,000 times in a day.

use std::time::{Duration, SystemTime};

use thinkd_channel::{BotHealth, Host};
use tokio::{
    sync::{Mutex, MutexGuard},
    time::{Instant, sleep, sleep_until},
};

use crate::{
    health::{Component, HealthReporter},
    shard::Shard,
};

/// The sustained interval between sessions, which allows 600 a day.
const INTERVAL_SECONDS: u64 = 144;
/// How many sessions, beyond one for each shard, may start without a wait.
const BURST: u64 = 30;
/// The least time between two identifies in one concurrency bucket.
const BUCKET_INTERVAL: Duration = Duration::from_secs(5);
const STATE_KEY: &str = "sessionsPaidAt";

/// A leaky-bucket rate limiter.
pub(super) struct IdentifyLimiter<'a> {
    host: &'a dyn Host,
    health: &'a HealthReporter<'a>,
    /// The Unix time at which the whole burst is available again. It is stored, so that the limit
    /// also holds in a crash loop.
    reset_at: Mutex<u64>,
    /// For each of Discord's concurrency buckets, when its next shard may identify.
    buckets: Vec<Mutex<Instant>>,
}

impl<'a> IdentifyLimiter<'a> {
    /// If the store is unavailable, only the sessions from now on are counted.
    pub(super) async fn load(
        host: &'a dyn Host,
        health: &'a HealthReporter<'a>,
        max_concurrency: u64,
    ) -> Self {
        let state = host.load_state().await.unwrap_or_default();
        let reset_at =
            state.iter().find(|(key, _)| key == STATE_KEY).and_then(|(_, at)| at.parse().ok());
        let buckets = (0..max_concurrency).map(|_| Mutex::new(Instant::now())).collect();
        Self { host, health, reset_at: Mutex::new(reset_at.unwrap_or_default()), buckets }
    }

    /// Counts one session against the daily limit, and waits until that limit allows it.
    pub(super) async fn count_session(&self, shard: Shard) {
        let mut reset_at = self.reset_at.lock().await;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let delay = reserve(&mut reset_at, now, BURST + shard.count);
        if !delay.is_zero() {
            self.health
                .report(Component::Shard(shard.index), BotHealth::Stalled(limit_reached(delay)));
            sleep(delay).await;
        }
        self.host.save_state(STATE_KEY, Some(&reset_at.to_string())).await.ok();
    }

    /// Waits until the concurrency bucket of `shard` allows an identify.
    pub(super) async fn wait_for_turn(&self, shard: Shard) -> IdentifyTurn<'_> {
        let next = self.buckets[shard.index as usize % self.buckets.len()].lock().await;
        sleep_until(*next).await;
        IdentifyTurn(next)
    }
}

/// The right to identify next in a bucket. If it is dropped unused, the next shard need not wait.
pub(super) struct IdentifyTurn<'a>(MutexGuard<'a, Instant>);

impl IdentifyTurn<'_> {
    pub(super) fn mark_used(mut self) {
        *self.0 = Instant::now() + BUCKET_INTERVAL;
    }
}

pub(super) fn limit_reached(delay: Duration) -> String {
    format!("the bot has connected to Discord too often; it tries again in {} s", delay.as_secs())
}

/// Counts a session and returns how long it must wait. The wait is at most one interval, even if
/// the clock was set back.
fn reserve(reset_at: &mut u64, now: u64, burst: u64) -> Duration {
    let limit = now + burst * INTERVAL_SECONDS;
    *reset_at = (*reset_at).clamp(now, limit) + INTERVAL_SECONDS;
    Duration::from_secs(reset_at.saturating_sub(limit))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shard::MAX_SHARDS;

    #[test]
    fn a_crash_loop_stays_under_the_daily_limit() {
        let (mut reset_at, mut now, mut waits) = (0, 0, Vec::new());
        while now < 86_400 {
            waits.push(reserve(&mut reset_at, now, BURST + MAX_SHARDS).as_secs());
            now += waits[waits.len() - 1] + 1;
        }
        assert!(waits[..BURST as usize].iter().all(|wait| *wait == 0));
        assert!((600..1000).contains(&waits.len()), "{}", waits.len());
    }
}

//! Rationing new sessions. Discord resets the token of a bot that starts over 1000 in a day.

use std::time::{Duration, SystemTime};

use thinkd_channel::BotHealth;
use tokio::{
    sync::Mutex,
    time::{Instant, sleep, sleep_until},
};

use super::{Plan, Shard};
use crate::link::{Link, Source};

/// Each session adds this many seconds to a debt that time pays off: 600 sessions a day.
const COST: u64 = 144;
/// How many sessions, beyond one for each shard, may start without a wait.
const BURST: u64 = 30;
/// The least time between the sessions of shards that share a turn.
const SHARD_GAP: Duration = Duration::from_secs(5);
const KEY: &str = "sessionsPaidAt";

pub(super) struct Budget {
    /// The Unix time when the debt is paid. It is remembered, so that a crash loop has it too.
    paid_at: Mutex<u64>,
    /// For each group of shards that take turns, when the next may start.
    turns: Vec<Mutex<Instant>>,
}

impl Budget {
    /// Without the store, the debt counts from this start only.
    pub(super) async fn restore(link: &Link, plan: &Plan) -> Self {
        let remembered = link.host.load_state().await.unwrap_or_default();
        let paid_at =
            remembered.iter().find(|(key, _)| key == KEY).and_then(|(_, at)| at.parse().ok());
        let turns = (0..plan.concurrency).map(|_| Mutex::new(Instant::now())).collect();
        Self { paid_at: Mutex::new(paid_at.unwrap_or_default()), turns }
    }

    /// Waits until `shard` may start a session.
    pub(super) async fn spend(&self, link: &Link, shard: Shard) {
        let mut turn = self.turns[shard.index as usize % self.turns.len()].lock().await;
        let mut paid_at = self.paid_at.lock().await;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let wait = charge(&mut paid_at, now, BURST + shard.count);
        if !wait.is_zero() {
            link.report(Source::Shard(shard.index), BotHealth::Stalled(spent(wait)));
            sleep(wait).await;
        }
        link.host.save_state(KEY, Some(&paid_at.to_string())).await.ok();
        drop(paid_at);
        if shard.count > 1 {
            sleep_until(*turn).await;
            *turn = Instant::now() + SHARD_GAP;
        }
    }
}

pub(super) fn spent(wait: Duration) -> String {
    format!("the bot has connected to Discord too often; it tries again in {} s", wait.as_secs())
}

/// Adds a session to the debt, and returns how long it must wait: even if the clock was set back,
/// no longer than one session costs.
fn charge(paid_at: &mut u64, now: u64, burst: u64) -> Duration {
    let limit = now + burst * COST;
    *paid_at = (*paid_at).clamp(now, limit) + COST;
    Duration::from_secs(paid_at.saturating_sub(limit))
}

#[cfg(test)]
mod tests {
    use super::{super::MAX_SHARDS, *};

    #[test]
    fn a_crash_loop_stays_under_the_daily_limit() {
        let (mut paid_at, mut now, mut waits) = (0, 0, Vec::new());
        while now < 86_400 {
            waits.push(charge(&mut paid_at, now, BURST + MAX_SHARDS).as_secs());
            now += waits[waits.len() - 1] + 1;
        }
        assert!(waits[..BURST as usize].iter().all(|wait| *wait == 0));
        assert!((600..1000).contains(&waits.len()), "{}", waits.len());
    }
}

//! What is stored about an agent's heartbeat.

use serde::{Deserialize, Serialize};

use super::{RunRecord, run::CLOCK_TOLERANCE_MS};
use crate::{clock::timestamp, config::heartbeat::Heartbeat};

const DAY_MS: u64 = 86_400_000;
/// After this many failures in a row, the heartbeat slows down and its recipient is told.
pub(super) const FAILURE_THRESHOLD: u32 = 2;
/// How many alerts are remembered in order to hold back their repeats.
const MAX_ALERTS: usize = 1000;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct HeartbeatState {
    #[serde(rename = "since")]
    pub(super) enabled_at: u64,
    /// When it was last due, whether it then ran or was skipped. At first this is `enabled_at`.
    #[serde(rename = "ticked")]
    pub(super) last_tick: u64,
    /// How many runs in a row have failed.
    pub(super) failures: u32,
    pub(super) last: Option<RunRecord>,
    /// The checksum and the time of each alert of the last day.
    alerts: Vec<(u32, u64)>,
}

impl HeartbeatState {
    pub(super) fn new(now: u64) -> Self {
        Self { enabled_at: now, last_tick: now, ..Self::default() }
    }

    /// Whether it was last changed while the clock ran ahead.
    pub(super) fn is_ahead_of(&self, now: u64) -> bool {
        self.last_tick > now + CLOCK_TOLERANCE_MS
    }

    /// Counts the next interval from `now`, and forgets the alerts of a time that has not come.
    pub(super) fn set_back(&mut self, now: u64) {
        (self.enabled_at, self.last_tick) = (self.enabled_at.min(now), self.last_tick.min(now));
        self.alerts.retain(|(_, at)| *at <= now);
    }

    /// The interval doubles with each failure from the threshold on, up to a day.
    pub(super) fn next_due(&self, heartbeat: &Heartbeat) -> u64 {
        let interval = heartbeat.every.ms();
        let doublings = (self.failures + 1).saturating_sub(FAILURE_THRESHOLD).min(20);
        let regular = self.last_tick + (interval << doublings).min(interval.max(DAY_MS));
        // A tick outside the active hours is made up for when they begin. Otherwise a daily
        // heartbeat might never run.
        let hours = heartbeat.active_hours.as_ref();
        let opening = hours.and_then(|hours| hours.closed_until(timestamp(self.last_tick)));
        match opening.filter(|_| self.last_tick != self.enabled_at && doublings == 0) {
            Some(time) => {
                regular.min(time.as_millisecond().unsigned_abs().max(self.last_tick + 1000))
            }
            None => regular,
        }
    }

    /// Does nothing if the run's result was recorded first.
    pub(super) fn record_start(&mut self, run: &RunRecord) {
        if self.last.as_ref().is_none_or(|last| last.id != run.id) {
            self.last = Some(run.clone());
        }
    }

    /// Whether the same alert was sent within the last day.
    pub(super) fn is_repeat(&self, alert: &str, now: u64) -> bool {
        let checksum = crc32fast::hash(alert.as_bytes());
        self.alerts.iter().any(|(sent, at)| *sent == checksum && at + DAY_MS > now)
    }

    pub(super) fn record_alert(&mut self, alert: &str, now: u64) {
        self.alerts.retain(|(_, at)| at + DAY_MS > now);
        self.alerts.push((crc32fast::hash(alert.as_bytes()), now));
        self.alerts.drain(..self.alerts.len().saturating_sub(MAX_ALERTS));
    }
}

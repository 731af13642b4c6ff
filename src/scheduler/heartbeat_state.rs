//! What is stored about an agent's heartbeat.

use serde::{Deserialize, Serialize};

use super::{RunRecord, run::CLOCK_TOLERANCE_MS};
use crate::{clock::timestamp, config::heartbeat::Heartbeat, session::DeliveryReport};

const DAY_MS: u64 = 86_400_000;
/// After this many failures in a row, the heartbeat slows down and its recipient is told.
pub(super) const FAILURE_THRESHOLD: u32 = 2;
/// How many alerts are remembered in order to hold back their repeats.
const MAX_ALERTS: usize = 1000;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct HeartbeatState {
    /// When the heartbeat was first switched on.
    #[serde(rename = "since")]
    pub(super) created_at: u64,
    /// When it was last due, whether it then ran or was skipped. At first this is `created_at`.
    #[serde(rename = "ticked")]
    pub(super) last_tick: u64,
    /// How many runs in a row have failed.
    pub(super) failures: u32,
    pub(super) last: Option<RunRecord>,
    /// The checksum and the time of each alert of the last day.
    alerts: Vec<(u32, u64)>,
    /// The run that sent the last of `alerts`, until it is known whether that arrived.
    #[serde(skip_serializing_if = "Option::is_none")]
    unconfirmed_run: Option<String>,
}

impl HeartbeatState {
    pub(super) fn new(now: u64) -> Self {
        Self { created_at: now, last_tick: now, ..Self::default() }
    }

    /// Whether it was last changed while the clock ran ahead.
    pub(super) fn is_ahead_of(&self, now: u64) -> bool {
        self.last_tick > now + CLOCK_TOLERANCE_MS
    }

    /// Counts the next interval from `now`, and forgets the alerts of a time that has not come.
    pub(super) fn set_back(&mut self, now: u64) {
        (self.created_at, self.last_tick) = (self.created_at.min(now), self.last_tick.min(now));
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
        match opening.filter(|_| self.last_tick != self.created_at && doublings == 0) {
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

    pub(super) fn record_alert(&mut self, run_id: &str, alert: &str, now: u64) {
        self.unconfirmed_run = Some(run_id.into());
        self.alerts.retain(|(_, at)| at + DAY_MS > now);
        self.alerts.push((crc32fast::hash(alert.as_bytes()), now));
        self.alerts.drain(..self.alerts.len().saturating_sub(MAX_ALERTS));
    }

    /// An alert that did not arrive does not hold back its repeat.
    pub(super) fn record_delivery(&mut self, run_id: &str, report: &DeliveryReport) {
        self.last
            .iter_mut()
            .filter(|run| run.id == run_id)
            .for_each(|run| run.record_delivery(report));
        let was_last_alert = self.unconfirmed_run.take_if(|run| run == run_id).is_some();
        if was_last_alert && matches!(report, DeliveryReport::Refused(_)) {
            self.alerts.pop();
        }
    }
}

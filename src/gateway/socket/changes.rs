//! Tells an admin client which of its lists have changed.

use std::time::Duration;

use tokio::{
    sync::broadcast::Receiver,
    time::{Instant, sleep_until},
};

use crate::protocol::GatewayEvent;

/// The minimum time between two batches of events, so that a thousand jobs that fire together do
/// not make a client list them a thousand times.
const MIN_INTERVAL: Duration = Duration::from_millis(250);

/// Each event, with the key prefixes of the stored values that trigger it.
const WATCHED: [(&[&str], GatewayEvent); 3] = [
    (&["pairing/", "paired/", "owners/"], GatewayEvent::PairingChanged {}),
    (&["approvals/"], GatewayEvent::ApprovalsChanged {}),
    (&["cron/", "heartbeats/", "scratch/"], GatewayEvent::SchedulesChanged {}),
];

pub(super) struct ChangeNotifier {
    keys: Receiver<String>,
    pending: Vec<GatewayEvent>,
    not_before: Instant,
}

impl ChangeNotifier {
    /// `keys` yields the keys of changed values. An empty key means that any value may have
    /// changed.
    pub(super) fn new(keys: Receiver<String>) -> Self {
        Self { keys, pending: Vec::new(), not_before: Instant::now() }
    }

    /// Waits for the next batch of events. This is cancel-safe.
    pub(super) async fn next(&mut self) -> Vec<GatewayEvent> {
        loop {
            tokio::select! {
                key = self.keys.recv() => self.note(&key.unwrap_or_default()),
                () = sleep_until(self.not_before), if !self.pending.is_empty() => {
                    self.not_before = Instant::now() + MIN_INTERVAL;
                    return std::mem::take(&mut self.pending);
                }
            }
        }
    }

    fn note(&mut self, key: &str) {
        for (prefixes, event) in WATCHED {
            let touched = key.is_empty() || prefixes.iter().any(|prefix| key.starts_with(prefix));
            if touched && !self.pending.contains(&event) {
                self.pending.push(event);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_burst_of_changes_is_reported_once() {
        let (keys, receiver) = tokio::sync::broadcast::channel(1024);
        let mut changes = ChangeNotifier::new(receiver);
        keys.send("approvals/1".into()).unwrap();
        assert_eq!(changes.next().await, [GatewayEvent::ApprovalsChanged {}]);
        for n in 0..1000 {
            keys.send(format!("{}/{n}", ["cron", "usage"][n % 2])).unwrap();
        }
        assert_eq!(changes.next().await, [GatewayEvent::SchedulesChanged {}]);
        assert!(tokio::time::timeout(10 * MIN_INTERVAL, changes.next()).await.is_err());
    }
}

//! Tells an admin client which of its lists to ask for again.

use std::time::Duration;

use tokio::{
    sync::broadcast::Receiver,
    time::{Instant, sleep_until},
};

use crate::protocol::GatewayEvent;

/// The least time between two rounds of events, so that a thousand jobs that fire together do not
/// make a client list them a thousand times.
const PACE: Duration = Duration::from_millis(250);

/// Each event, after the prefixes of the values that it stands for.
const WATCHED: [(&[&str], GatewayEvent); 3] = [
    (&["pairing/", "paired/", "owners/"], GatewayEvent::PairingChanged {}),
    (&["approvals/"], GatewayEvent::ApprovalsChanged {}),
    (&["cron/", "heartbeats/", "scratch/"], GatewayEvent::SchedulesChanged {}),
];

pub(super) struct ChangeNotifier {
    keys: Receiver<String>,
    untold: Vec<GatewayEvent>,
    not_before: Instant,
}

impl ChangeNotifier {
    /// Follows the keys of changed values; an empty one stands for any.
    pub(super) fn new(keys: Receiver<String>) -> Self {
        Self { keys, untold: Vec::new(), not_before: Instant::now() }
    }

    /// The next round of events. Dropping the future loses none.
    pub(super) async fn next(&mut self) -> Vec<GatewayEvent> {
        loop {
            tokio::select! {
                key = self.keys.recv() => self.note(&key.unwrap_or_default()),
                () = sleep_until(self.not_before), if !self.untold.is_empty() => {
                    self.not_before = Instant::now() + PACE;
                    return std::mem::take(&mut self.untold);
                }
            }
        }
    }

    fn note(&mut self, key: &str) {
        for (prefixes, event) in WATCHED {
            let touched = key.is_empty() || prefixes.iter().any(|prefix| key.starts_with(prefix));
            if touched && !self.untold.contains(&event) {
                self.untold.push(event);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_burst_of_changes_is_told_once() {
        let (keys, receiver) = tokio::sync::broadcast::channel(1024);
        let mut changes = ChangeNotifier::new(receiver);
        keys.send("approvals/1".into()).unwrap();
        assert_eq!(changes.next().await, [GatewayEvent::ApprovalsChanged {}]);
        for n in 0..1000 {
            keys.send(format!("{}/{n}", ["cron", "usage"][n % 2])).unwrap();
        }
        assert_eq!(changes.next().await, [GatewayEvent::SchedulesChanged {}]);
        assert!(tokio::time::timeout(10 * PACE, changes.next()).await.is_err());
    }
}

//! Tells an admin client which of its lists to load again.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::{
    protocol::GatewayEvent,
    store::table::{TableEvent, TableEvents, TableId},
};

/// The least time between two batches of events, so that a thousand jobs that run together do not
/// make a client list them a thousand times.
const MIN_INTERVAL: Duration = Duration::from_millis(250);

/// Each event, after the tables whose changes cause it.
const WATCHED: [(&[TableId], GatewayEvent); 3] = [
    (
        &[
            TableId::PairingRequests,
            TableId::PairedPeople,
            TableId::Owners,
            TableId::BlockedPeople,
            TableId::DeniedPeople,
            TableId::GroupAccess,
            TableId::Names,
        ],
        GatewayEvent::PairingChanged {},
    ),
    (&[TableId::Approvals, TableId::StandingApprovals], GatewayEvent::ApprovalsChanged {}),
    (
        &[TableId::Jobs, TableId::Heartbeats, TableId::HeartbeatScratch],
        GatewayEvent::SchedulesChanged {},
    ),
];

pub(super) struct ChangeNotifier {
    table_events: TableEvents,
    pending: Vec<GatewayEvent>,
    not_before: Instant,
}

impl ChangeNotifier {
    pub(super) fn new(table_events: TableEvents) -> Self {
        Self { table_events, pending: Vec::new(), not_before: Instant::now() }
    }

    /// Waits for the next batch of events. Dropping the future loses none.
    pub(super) async fn next(&mut self) -> Vec<GatewayEvent> {
        loop {
            tokio::select! {
                change = self.table_events.next() => self.add(&change),
                () = sleep_until(self.not_before), if !self.pending.is_empty() => {
                    self.not_before = Instant::now() + MIN_INTERVAL;
                    return std::mem::take(&mut self.pending);
                }
            }
        }
    }

    fn add(&mut self, change: &TableEvent) {
        for (tables, event) in WATCHED {
            if tables.iter().any(|table| change.affects(*table)) && !self.pending.contains(&event) {
                self.pending.push(event);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_burst_of_changes_is_told_once() {
        let (sender, receiver) = tokio::sync::broadcast::channel(1024);
        let mut changes = ChangeNotifier::new(receiver.into());
        sender.send(TableEvent::Changed(TableId::Approvals, "1".into())).unwrap();
        assert_eq!(changes.next().await, [GatewayEvent::ApprovalsChanged {}]);
        for n in 0..1000 {
            let table = [TableId::Jobs, TableId::TokensByLevel][n % 2];
            sender.send(TableEvent::Changed(table, n.to_string())).unwrap();
        }
        assert_eq!(changes.next().await, [GatewayEvent::SchedulesChanged {}]);
        assert!(tokio::time::timeout(10 * MIN_INTERVAL, changes.next()).await.is_err());
    }
}

//! The transition that deletes a session.

use super::SessionUpdate;
use crate::session::{DeliveryReport, Session};

impl SessionUpdate {
    /// Drops the session's names, settings, waiting turns and unsent messages, stops the running
    /// turn, and clears the history once that has ended. The record goes with the last of this work,
    /// which a crash only delays until the next start.
    pub(in crate::engine) fn delete(&mut self) {
        const REASON: &str = "the session was deleted";
        for index in self.session.outbox.indexes() {
            self.remove_from_outbox(index, Some(REASON));
        }
        for message in std::mem::take(&mut self.session.deferred) {
            self.report_delivery(&message.run, &DeliveryReport::Refused(REASON.into()));
        }
        if !self.session.queue.is_empty() {
            self.drop_waiting();
            self.session.running.stopped = true;
        }
        self.reset();
        let old = std::mem::take(&mut self.session);
        self.session = Session {
            log: old.log,
            queue: old.queue,
            queue_authors: old.queue_authors,
            running: old.running,
            resets: old.resets,
            outbox: old.outbox,
            holder: old.holder,
            pending_cleanups: old.pending_cleanups,
            deleted: true,
            ..Session::default()
        };
    }
}

//! The transitions that delete a session, or what one person has in it.

use super::SessionUpdate;
use crate::{
    session::{DeliveryReport, QueuedTurn, Requester, Session, Task},
    settings::Overrides,
    store::List,
};

impl SessionUpdate {
    /// Stops the running turn if `person` asked for it, and withdraws their waiting turns, whose runs
    /// it returns. The whole queue must be loaded.
    pub(in crate::engine) fn cancel_turns_of(&mut self, person: &str) -> Vec<String> {
        let mut withdrawn = Vec::new();
        while let Some((index, turn)) = self.take_turn(|turn| turn.requester.person == person) {
            if index == self.session.queue.start {
                self.session.running.stopped = true;
            } else if !self.session.withdrawn.contains(&index) {
                self.withdraw(index);
                // The item stays until the turns before it have ended, so its content goes now.
                let (run, task) = (turn.run.clone(), Task::empty_question());
                let requester = Requester::default();
                self.put_item(List::Queue, index, &QueuedTurn { task, requester, ..turn });
                withdrawn.push(run);
            }
        }
        withdrawn
    }

    /// Removes what a shared session keeps for `person` outside its history. See
    /// [`Session::knows_member`].
    pub(in crate::engine) fn forget_member(&mut self, person: &str) {
        self.session.members.set(person, Overrides::default());
        self.session.temporary.retain(|level| level.member.as_deref() != Some(person));
        self.session.late_edits.retain(|edit| edit.author.as_deref() != Some(person));
        self.log().remove_unanswered(|question| question.author.as_deref() == Some(person));
    }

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

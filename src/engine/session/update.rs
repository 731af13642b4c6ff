//! The transitions of a session. They are pure: each changes the record and notes the list items
//! to write, and [`SessionHandle::update`](super::SessionHandle::update) commits the result.

use std::ops::Range;

use serde::Serialize;

use super::log::LogUpdate;
use crate::{
    conversation::{Entry, Question, Reply},
    session::{
        DeliveryReport, OutboxEntry, PreparedMessage, QueueAuthor, QueuedTurn, RunningTurn,
        ScheduledMessage, Session, SessionKey, TrackedMessage,
    },
    store::{
        List, SessionChange, ValueChange,
        table::{TableId, encode},
    },
};

/// Stands in the history in place of a question, before the name of a file.
const SCHEDULED_FILE_NOTE: &str = "[A heartbeat or a job had you send the following file.]";

/// A session's next record, with everything that is committed with it.
pub(in crate::engine) struct SessionUpdate {
    pub(in crate::engine) session: Session,
    /// Changes to tables.
    pub(in crate::engine) values: Vec<ValueChange>,
    /// The queued turns that were loaded for the transition, with their indexes.
    pub(super) turns: Vec<(u64, QueuedTurn)>,
    /// Whether the update clears the history.
    pub(super) clears_history: bool,
    remove: Vec<(List, Range<u64>)>,
    put: Vec<(List, u64, Vec<u8>)>,
}

impl SessionUpdate {
    pub(super) fn new(session: Session) -> Self {
        Self {
            session,
            turns: Vec::new(),
            values: Vec::new(),
            clears_history: false,
            remove: Vec::new(),
            put: Vec::new(),
        }
    }

    pub(super) fn changes_nothing(&self, before: &Session) -> bool {
        self.session == *before && self.put.is_empty() && self.values.is_empty()
    }

    /// Builds the store's change for a session at `version`. Work that has no holder yet goes to
    /// `replica`. A session that is not listed, or is deleted, is removed once it has no work.
    pub(super) fn take_change(
        &mut self,
        key: &SessionKey,
        version: u64,
        replica: &str,
    ) -> SessionChange {
        let listed = key.is_listed() && !self.session.deleted;
        let session = &mut self.session;
        let holder = session.holder.take().unwrap_or_else(|| replica.into());
        session.holder = session.has_work().then_some(holder);
        SessionChange {
            key: key.to_string(),
            version,
            record: (listed || session.has_work()).then(|| encode(session)),
            remove: std::mem::take(&mut self.remove),
            put: std::mem::take(&mut self.put),
            updated_at: listed.then_some(session.updated_at),
            names: session.names.searchable(),
            holder: session.holder.clone(),
        }
    }

    pub(super) fn put_item(&mut self, list: List, index: u64, item: &impl Serialize) {
        self.put.push((list, index, encode(item)));
    }

    /// Also takes back what this update has put there, since the store applies removals first.
    pub(super) fn remove_items(&mut self, list: List, range: Range<u64>) {
        if !range.is_empty() {
            self.put.retain(|(other, index, _)| *other != list || !range.contains(index));
            self.remove.push((list, range));
        }
    }

    pub(in crate::engine) fn log(&mut self) -> LogUpdate<'_> {
        LogUpdate(self)
    }

    pub(in crate::engine) fn push_outbox(
        &mut self,
        entries: impl IntoIterator<Item = OutboxEntry>,
    ) {
        for entry in entries {
            let index = self.session.outbox.push(&entry.to);
            self.put_item(List::Outbox, index, &entry);
        }
    }

    /// Removes an entry that has arrived, or that the platform has refused for the reason `refusal`.
    pub(in crate::engine) fn remove_from_outbox(&mut self, index: u64, refusal: Option<&str>) {
        if !self.session.outbox.remove(index) {
            return;
        }
        self.remove_items(List::Outbox, index..index + 1);
        let tracked = &mut self.session.outbox.tracked;
        let Some(at) = tracked.iter().position(|message| message.entries.contains(&index)) else {
            return;
        };
        if let Some(refusal) = refusal {
            tracked[at].refusal = Some(refusal.into());
        }
        if index + 1 == tracked[at].entries.end {
            let TrackedMessage { run, refusal, .. } = tracked.remove(at);
            self.report_delivery(
                &run,
                &refusal.map_or(DeliveryReport::Delivered, DeliveryReport::Refused),
            );
        }
    }

    pub(super) fn report_delivery(&mut self, run: &str, report: &DeliveryReport) {
        self.values.push(TableId::DeliveryReports.put(run, report));
    }

    pub(in crate::engine) fn enqueue(&mut self, turn: &QueuedTurn) {
        let index = self.session.queue.end;
        self.put_item(List::Queue, index, turn);
        self.session.queue.end += 1;
        let author = turn.author().map(|person| QueueAuthor { index, person: person.into() });
        self.session.queue_authors.extend(author);
    }

    /// Takes the first of the loaded turns that matches, with its index.
    pub(in crate::engine) fn take_turn(
        &mut self,
        matches: impl Fn(&QueuedTurn) -> bool,
    ) -> Option<(u64, QueuedTurn)> {
        self.turns.extract_if(.., |(_, turn)| matches(turn)).next()
    }

    /// Replaces the turn at `index`, for which [`Session::can_revise`] must hold. If it is running,
    /// its worker's claim ends, and the worker starts it again.
    pub(in crate::engine) fn revise(&mut self, index: u64, turn: &QueuedTurn) {
        self.put_item(List::Queue, index, turn);
        if index == self.session.queue.start {
            self.session.running.revision += 1;
        } else {
            self.session.running.waiting_revisions += 1;
        }
    }

    /// Replaces what the running turn is to do.
    pub(in crate::engine) fn replace_running(&mut self, turn: &QueuedTurn) {
        self.put_item(List::Queue, self.session.queue.start, turn);
    }

    /// Takes the waiting turn at `index` out of the queue.
    pub(in crate::engine) fn withdraw(&mut self, index: u64) {
        self.session.queue_authors.retain(|author| author.index != index);
        self.session.withdrawn.push(index);
    }

    /// Drops the turns that wait behind the running one.
    pub(in crate::engine) fn drop_waiting(&mut self) {
        let Session { queue, queue_authors, withdrawn, resets, running, .. } = &mut self.session;
        let dropped = queue.end.min(queue.start + 1)..queue.end;
        queue.end = dropped.start;
        queue_authors.retain(|author| author.index < dropped.start);
        withdrawn.clear();
        // A `/new` that waited for a dropped turn now takes effect after the running one.
        resets.truncate(1);
        resets.fill(dropped.start);
        running.stopped_all = true;
        self.remove_items(List::Queue, dropped);
    }

    /// Withdraws the waiting turns of `person`, and returns how many there were.
    pub(in crate::engine) fn withdraw_waiting(&mut self, person: &str) -> u64 {
        let indexes: Vec<_> = self.session.waiting_of(person).collect();
        indexes.iter().for_each(|index| self.withdraw(*index));
        indexes.len() as u64
    }

    /// Removes the running turn from the queue, and carries out what waited for its end. Returns
    /// the scheduled messages that are now in the outbox.
    pub(in crate::engine) fn finish_turn(&mut self) -> Vec<PreparedMessage> {
        let Session { queue, queue_authors, withdrawn, resets, running, .. } = &mut self.session;
        let finished = queue.start;
        queue.start += 1;
        while withdrawn.contains(&queue.start) {
            queue.start += 1;
        }
        let next = queue.start;
        withdrawn.retain(|index| *index > next);
        queue_authors.retain(|author| author.index >= next);
        // A turn that was cut short may have stored attachments, but not its question.
        let RunningTurn { stopped, takeovers, .. } = std::mem::take(running);
        if resets.extract_if(.., |reset| *reset <= next).count() > 0 {
            self.clear_history();
        } else if stopped || takeovers > 0 {
            self.request_cleanup();
        }
        self.remove_items(List::Queue, finished..next);
        let deferred = std::mem::take(&mut self.session.deferred);
        deferred.iter().for_each(|message| self.send_scheduled(message));
        deferred
    }

    /// Sends a scheduled message at once, and returns `true`, unless a turn is running.
    pub(in crate::engine) fn send_or_defer(
        &mut self,
        prepared: &PreparedMessage,
        now: u64,
    ) -> bool {
        self.session.ensure_listed(now);
        let is_idle = self.session.queue.is_empty();
        if is_idle {
            self.send_scheduled(prepared);
        } else {
            self.defer_scheduled(prepared.clone());
        }
        is_idle
    }

    /// Keeps a scheduled message until the running turn has ended.
    fn defer_scheduled(&mut self, prepared: PreparedMessage) {
        let is_older =
            |old: &mut PreparedMessage| old.series.is_some() && old.series == prepared.series;
        let older: Vec<_> = self.session.deferred.extract_if(.., is_older).collect();
        older.iter().for_each(|old| self.report_delivery(&old.run, &DeliveryReport::Superseded));
        self.session.deferred.push(prepared);
    }

    /// Puts a scheduled message in the outbox and, if it is an answer, in the log. Call it only
    /// between turns.
    pub(in crate::engine) fn send_scheduled(&mut self, prepared: &PreparedMessage) {
        let PreparedMessage { run, series, author, heading, message, entries } = prepared;
        if series.is_some() {
            self.supersede(series);
        }
        let (first_entry, first_in_log) = (self.session.outbox.total_added(), self.session.log.end);
        self.push_outbox(entries.iter().cloned());
        let logged = match message {
            ScheduledMessage::Answer { reason, text, .. } => Some((reason.as_str(), text)),
            ScheduledMessage::File(file) => Some((SCHEDULED_FILE_NOTE, &file.name)),
            ScheduledMessage::Notice(_) => None,
        };
        if let Some((reason, text)) = logged {
            author.iter().for_each(|author| self.session.add_author(author));
            self.session.log.last_question.take_if(|question| question.index >= first_in_log);
            let context = vec![heading.clone(), reason.into()];
            let (text, files) = (text.clone(), Vec::from_iter(message.file().cloned()));
            self.log().append(&Entry::Question(Question { context, ..Question::default() }));
            self.log().append(&Entry::Reply(Reply { text, files, ..Reply::default() }));
        }
        // The scheduler does not know of a file, and waits for no report about it.
        if message.file().is_some() {
            return;
        }
        if entries.is_empty() {
            return self.report_delivery(run, &DeliveryReport::Delivered);
        }
        self.session.outbox.tracked.push(TrackedMessage {
            run: run.clone(),
            series: series.clone(),
            entries: first_entry..self.session.outbox.total_added(),
            log: Some(first_in_log..self.session.log.end),
            refusal: None,
        });
    }

    /// Removes the message of `series` from the outbox, unless a part of it has been sent. It also
    /// leaves the log if nothing has followed it there.
    fn supersede(&mut self, series: &Option<String>) {
        let outbox = &self.session.outbox;
        let is_unsent =
            |old: &TrackedMessage| old.series == *series && outbox.contains(old.entries.start);
        let Some(at) = outbox.tracked.iter().position(is_unsent) else { return };
        let old = self.session.outbox.tracked.remove(at);
        old.entries.for_each(|index| self.remove_from_outbox(index, None));
        let log = &self.session.log;
        if let Some(range) =
            old.log.filter(|range| range.end == log.end && range.start >= log.context_from)
        {
            self.log().truncate(range.start);
        }
        self.report_delivery(&old.run, &DeliveryReport::Superseded);
    }

    /// Clears the history for every message that comes after now. Turns that are already queued
    /// still see it.
    pub(in crate::engine) fn reset(&mut self) {
        let Session { queue, resets, .. } = &mut self.session;
        if queue.is_empty() {
            self.clear_history();
        } else if resets.last() != Some(&queue.end) {
            resets.push(queue.end);
        }
    }

    fn clear_history(&mut self) {
        self.log().clear();
        self.session.names.clear_question();
        self.clears_history = true;
        self.session.outbox.forget_log_positions();
        self.request_cleanup();
        if self.session.unreadable_record.take().is_some() {
            // Only the unreadable record knew which items the lists have.
            self.remove_items(List::Queue, self.session.queue.end..u64::MAX);
            self.remove_items(List::Outbox, self.session.outbox.total_added()..u64::MAX);
        }
    }

    /// Has the session's worker remove the attachments that no entry refers to.
    pub(in crate::engine) fn request_cleanup(&mut self) {
        self.session.pending_cleanups = self.session.pending_cleanups.saturating_add(1);
    }
}

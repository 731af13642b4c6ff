//! The transitions of a session. They are pure: each changes the record and notes the list items
//! to write, and [`SessionHandle::update`](super::SessionHandle::update) commits the result.

use std::ops::Range;

use crate::{
    conversation::{Entry, Question, Reply},
    session::{
        LastTurn, LogBounds, OutboxEntry, PreparedMessage, QuestionPosition, QueuedTurn,
        RunningTurn, ScheduledMessage, Session, SessionKey,
    },
    store::{List, SessionChange, ValueChange, table::encode},
};

/// A session's next record, with everything that is committed with it.
pub(in crate::engine) struct SessionUpdate {
    pub(in crate::engine) session: Session,
    /// Changes to tables.
    pub(in crate::engine) values: Vec<ValueChange>,
    remove: Vec<(List, Range<u64>)>,
    put: Vec<(List, u64, Vec<u8>)>,
}

impl SessionUpdate {
    pub(super) fn new(session: Session) -> Self {
        Self { session, values: Vec::new(), remove: Vec::new(), put: Vec::new() }
    }

    pub(super) fn changes_nothing(&self, before: &Session) -> bool {
        self.session == *before && self.put.is_empty() && self.values.is_empty()
    }

    /// Builds the store's change for a session at `version`. Work that has no holder yet goes to
    /// `replica`. A session that is not listed is removed once it has no work.
    pub(super) fn take_change(
        &mut self,
        key: &SessionKey,
        version: u64,
        replica: &str,
    ) -> SessionChange {
        let (session, listed) = (&mut self.session, key.is_listed());
        let holder = session.holder.take().unwrap_or_else(|| replica.into());
        session.holder = session.has_work().then_some(holder);
        SessionChange {
            key: key.to_string(),
            version,
            record: (listed || session.has_work()).then(|| encode(session)),
            remove: std::mem::take(&mut self.remove),
            put: std::mem::take(&mut self.put),
            updated_at: listed.then_some(session.updated_at),
            holder: session.holder.clone(),
        }
    }

    pub(in crate::engine) fn push_outbox(
        &mut self,
        entries: impl IntoIterator<Item = OutboxEntry>,
    ) {
        for entry in entries {
            self.put.push((List::Outbox, self.session.outbox.push(&entry.to), encode(&entry)));
        }
    }

    pub(in crate::engine) fn remove_from_outbox(&mut self, index: u64) {
        if self.session.outbox.remove(index) {
            self.remove.push((List::Outbox, index..index + 1));
        }
    }

    pub(in crate::engine) fn enqueue(&mut self, turn: &QueuedTurn) {
        self.put.push((List::Queue, self.session.queue.end, encode(turn)));
        self.session.queue.end += 1;
    }

    /// Drops the turns that wait behind the running one.
    pub(in crate::engine) fn drop_waiting(&mut self) {
        let Session { queue, resets, running, .. } = &mut self.session;
        let end = queue.end.min(queue.start + 1);
        self.remove.push((List::Queue, end..queue.end));
        queue.end = end;
        // A `/new` that waited for a dropped turn now takes effect after the running one.
        resets.truncate(1);
        resets.fill(end);
        running.stopped_all = true;
    }

    /// Removes the running turn from the queue, and carries out what waited for its end. Returns
    /// the scheduled messages that are now in the outbox.
    pub(in crate::engine) fn finish_turn(&mut self) -> Vec<PreparedMessage> {
        let index = self.session.queue.start;
        self.remove.push((List::Queue, index..index + 1));
        self.session.queue.start += 1;
        self.session.running = RunningTurn::default();
        if self.session.resets.first() == Some(&(index + 1)) {
            self.session.resets.remove(0);
            self.clear_history();
        }
        let deferred = std::mem::take(&mut self.session.deferred);
        deferred.iter().for_each(|message| self.send_scheduled(message));
        deferred
    }

    /// Puts a scheduled message in the outbox and, if it is an answer, in the log. Call it only
    /// between turns.
    pub(in crate::engine) fn send_scheduled(&mut self, prepared: &PreparedMessage) {
        self.push_outbox(prepared.entries.iter().cloned());
        if let ScheduledMessage::Answer { reason, text, .. } = &prepared.message {
            let log = &mut self.session.log;
            // This overwrites an unanswered question. An answered one remains the one to retry.
            log.last_question = log.last_question.filter(|question| question.index < log.end);
            let context = vec![prepared.heading.clone(), reason.clone()];
            self.append_to_log(&Entry::Question(Question { context, ..Question::default() }));
            self.append_to_log(&Entry::Reply(Reply { text: text.clone(), ..Reply::default() }));
        }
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
        self.put.retain(|(list, ..)| !matches!(list, List::Log | List::Summaries));
        self.remove.extend([(List::Log, 0..self.session.log.end + 1), (List::Summaries, 0..1)]);
        self.session.log = LogBounds::default();
        let announced_level = self.session.last_turn.announced_level;
        self.session.last_turn = LastTurn { announced_level, ..LastTurn::default() };
    }

    /// Appends those of the running turn's `steps` that are not in the log yet. For `own_context`,
    /// see [`QuestionPosition`].
    pub(in crate::engine) fn save_steps(&mut self, steps: &[Entry], own_context: usize) {
        let Session { log, running, .. } = &mut self.session;
        if running.saved_steps == 0 && !steps.is_empty() {
            log.last_question = Some(QuestionPosition { index: log.end, own_context });
        }
        for step in steps.iter().skip(running.saved_steps as usize) {
            self.append_to_log(step);
            self.session.running.saved_steps += 1;
        }
    }

    fn append_to_log(&mut self, entry: &Entry) {
        self.put.push((List::Log, self.session.log.end, encode(entry)));
        self.session.log.end += 1;
    }

    /// Keeps a question for `/retry`, past the end of the log, where no model sees it.
    pub(in crate::engine) fn save_unanswered(&mut self, question: &Entry, own_context: usize) {
        let log = &mut self.session.log;
        log.last_question = Some(QuestionPosition { index: log.end, own_context });
        self.put.push((List::Log, log.end, encode(question)));
    }

    /// Removes the turn that began with `question` at `position`, and keeps the question as an
    /// unanswered one. `later` are the scheduled messages after that turn, which stay. So does a
    /// summary that covers the turn.
    pub(in crate::engine) fn rewind(
        &mut self,
        position: QuestionPosition,
        question: &Entry,
        later: &[Entry],
    ) {
        let log = &mut self.session.log;
        self.remove.push((List::Log, position.index..log.end + 1));
        let not_summarised = (log.end - log.context_from).min(later.len() as u64);
        log.end = position.index;
        later.iter().for_each(|entry| self.append_to_log(entry));
        let log = &mut self.session.log;
        log.context_from = log.context_from.min(log.end - not_summarised);
        log.raw_blocks_from = log.raw_blocks_from.min(position.index);
        self.save_unanswered(question, position.own_context);
    }

    /// Lets `summary` stand for every entry before `first_kept`.
    pub(in crate::engine) fn summarise(&mut self, summary: &str, first_kept: u64) {
        self.put.push((List::Summaries, 0, encode(&summary)));
        (self.session.log.summarised, self.session.log.context_from) = (true, first_kept);
        self.session.last_turn.context_tokens = 0;
        // A provider's signature covers everything before it, so none of the stored ones is valid.
        self.drop_raw_blocks();
    }

    pub(in crate::engine) fn drop_raw_blocks(&mut self) {
        self.session.log.raw_blocks_from = self.session.log.end;
    }
}

//! The transitions of a session's log.

use std::ops::Range;

use super::SessionUpdate;
use crate::{
    conversation::{Entry, Question},
    session::{LastTurn, LateEdits, LogBounds, QuestionPosition, UnansweredQuestion},
    store::List,
};

/// How many people's unanswered questions a session keeps for `/retry`.
const MAX_UNANSWERED: usize = 200;
/// How many of those may be kept only to be shown. Each takes room in the session's record.
const MAX_DISPLAY_ONLY: usize = 20;
/// How many refused entries a session remembers. A summary has long covered any older ones.
const MAX_WITHHELD: usize = 200;

/// An earlier turn that a successful `/retry` replaces.
pub(in crate::engine) struct ReplacedTurn {
    /// Its entries in the log.
    pub(in crate::engine) range: Range<u64>,
    /// The finished turns that came after it.
    pub(in crate::engine) later: Vec<Entry>,
}

/// Changes the log, the summary and the unanswered questions of a session.
pub(in crate::engine) struct LogUpdate<'a>(pub(super) &'a mut SessionUpdate);

impl LogUpdate<'_> {
    fn bounds(&mut self) -> &mut LogBounds {
        &mut self.0.session.log
    }

    pub(super) fn clear(&mut self) {
        self.0.remove_items(List::Log, 0..u64::MAX);
        self.0.remove_items(List::Summaries, 0..1);
        self.0.remove_items(List::Unanswered, 0..MAX_UNANSWERED as u64);
        let session = &mut self.0.session;
        session.log = LogBounds::default();
        session.late_edits = LateEdits::default();
        let LastTurn { announced_level, unpaired_tag_model, .. } =
            std::mem::take(&mut session.last_turn);
        session.last_turn = LastTurn { announced_level, unpaired_tag_model, ..LastTurn::default() };
    }

    pub(super) fn append(&mut self, entry: &Entry) {
        let index = self.bounds().end;
        self.0.put_item(List::Log, index, entry);
        self.bounds().end += 1;
    }

    /// Removes the entries from `index` on.
    pub(super) fn truncate(&mut self, index: u64) {
        let end = self.bounds().end;
        self.0.remove_items(List::Log, index..end);
        self.remove_unanswered(|question| question.display_only && question.position > index);
        let log = self.bounds();
        log.unanswered.iter_mut().for_each(|it| it.position = it.position.min(index));
        log.end = index;
        log.raw_blocks_from = log.raw_blocks_from.min(index);
    }

    /// Appends those of the running turn's `steps` that are not in the log yet.
    pub(in crate::engine) fn save_steps(&mut self, steps: &[Entry]) {
        // A question that a restart saved alone has had context added since.
        if self.0.session.running.saved_steps == 1 {
            self.discard_steps();
        }
        for step in steps.iter().skip(self.0.session.running.saved_steps as usize) {
            self.append(step);
            self.0.session.running.saved_steps += 1;
        }
    }

    /// Removes the steps that the running turn has saved.
    pub(in crate::engine) fn discard_steps(&mut self) {
        self.truncate(self.0.session.finished_log_end());
        self.0.session.running.saved_steps = 0;
    }

    /// Saves all of the running turn's `steps`, and makes its question the one that `author` retries.
    pub(in crate::engine) fn save_turn(&mut self, steps: &[Entry], author: Option<&str>) {
        let index = self.0.session.finished_log_end();
        self.save_steps(steps);
        self.bounds().last_question = Some(QuestionPosition { index, own_context: None });
        self.0.session.use_background_of(steps);
        self.supersede_unanswered(author);
    }

    /// Removes an earlier turn, along with the running turn's saved steps. A summary that covers the
    /// turn stays.
    pub(in crate::engine) fn remove_turn(&mut self, turn: &ReplacedTurn) {
        let Range { start, end } = turn.range;
        self.discard_steps();
        self.truncate(start);
        turn.later.iter().for_each(|entry| self.append(entry));
        let log = self.bounds();
        log.context_from = log.context_from.min(start + log.context_from.saturating_sub(end));
        self.0.session.outbox.forget_log_positions();
    }

    /// Keeps a question for `author`'s `/retry`, outside the log, where no model sees it.
    pub(in crate::engine) fn save_unanswered(&mut self, question: Question, author: Option<&str>) {
        self.supersede_unanswered(author);
        self.put_unanswered(question, author, false);
    }

    /// Keeps a turn that has no answer for the history alone.
    pub(in crate::engine) fn save_for_display(&mut self, question: Question, author: Option<&str>) {
        self.put_unanswered(question, author, true);
        self.limit_display_only();
    }

    /// The same for a message that did not become a question. `/retry` does not reach past it.
    pub(in crate::engine) fn save_unasked(&mut self, message: Question, author: Option<&str>) {
        self.save_for_display(message, author);
        self.bounds().unanswered.last_mut().into_iter().for_each(|it| it.never_asked = true);
    }

    fn put_unanswered(&mut self, question: Question, author: Option<&str>, display_only: bool) {
        let position = self.0.session.finished_log_end();
        let unanswered = &mut self.bounds().unanswered;
        let is_free = |index: &u64| unanswered.iter().all(|question| question.index != *index);
        let free = (0..MAX_UNANSWERED as u64).find(is_free);
        let least_needed = unanswered.iter().position(|question| question.display_only);
        let index = free.unwrap_or_else(|| unanswered.remove(least_needed.unwrap_or(0)).index);
        let author = author.map(String::from);
        unanswered.push(UnansweredQuestion {
            author,
            index,
            position,
            display_only,
            never_asked: false,
        });
        self.0.put_item(List::Unanswered, index, &Entry::Question(question));
    }

    /// `author` has asked something else, so `/retry` no longer reaches their unanswered question.
    fn supersede_unanswered(&mut self, author: Option<&str>) {
        let mut unanswered = self.bounds().unanswered.iter_mut();
        if let Some(question) = unanswered.find(|question| question.is_retried_by(author)) {
            question.display_only = true;
            self.limit_display_only();
        }
    }

    fn limit_display_only(&mut self) {
        let newest_first = self.bounds().unanswered.iter().rev();
        let excess = newest_first.filter(|question| question.display_only).nth(MAX_DISPLAY_ONLY);
        if let Some(index) = excess.map(|question| question.index) {
            self.remove_unanswered(|question| question.index == index);
        }
    }

    pub(in crate::engine) fn forget_unanswered(&mut self, author: Option<&str>) {
        self.remove_unanswered(|question| question.is_retried_by(author));
    }

    pub(super) fn remove_unanswered(&mut self, matches: impl Fn(&UnansweredQuestion) -> bool) {
        let removed: Vec<_> = self.bounds().unanswered.extract_if(.., |it| matches(it)).collect();
        for UnansweredQuestion { index, .. } in removed {
            self.0.remove_items(List::Unanswered, index..index + 1);
            self.0.request_cleanup();
        }
    }

    /// Lets `summary` stand for every entry before `first_kept`.
    pub(in crate::engine) fn summarise(&mut self, summary: &str, first_kept: u64) {
        self.0.put_item(List::Summaries, 0, &summary);
        let log = self.bounds();
        (log.summarised, log.context_from) = (true, first_kept);
        self.0.session.last_turn.context_tokens = 0;
        // A provider's signature covers everything before it, so none of the stored ones is valid.
        self.drop_raw_blocks();
    }

    /// Keeps the entries with these checksums from every model.
    pub(in crate::engine) fn withhold(&mut self, checksums: &[u32]) {
        let withheld = &mut self.bounds().withheld;
        withheld.extend_from_slice(checksums);
        withheld.drain(..withheld.len().saturating_sub(MAX_WITHHELD));
        self.drop_raw_blocks();
    }

    pub(in crate::engine) fn drop_raw_blocks(&mut self) {
        let log = self.bounds();
        log.raw_blocks_from = log.end;
    }
}

//! A change to a session in the making: the transitions that commits are made of.

use std::ops::Range;

use serde::Serialize;
use thinkd_channel::{Button, Content, MessageId, Outbound};

use super::BotHandle;
use crate::{
    conversation::Entry,
    present::Notice,
    session::{Asked, Chat, Latest, Log, OutboxEntry, Queued, RunningTurn, Session, SessionKey},
    store::{List, SessionChange, ValueChange},
    text::Language,
};

/// A session as it will be, and the items and values that are written with it.
pub(super) struct Change {
    pub(super) session: Session,
    pub(super) values: Vec<ValueChange>,
    /// A preview or menu that the next letter takes the place of.
    pub(super) replacing: Option<MessageId>,
    remove: Vec<(List, Range<u64>)>,
    put: Vec<(List, u64, Vec<u8>)>,
}

/// The stored form of a record, an item or a value.
pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("stored types have only strings as keys")
}

impl Change {
    pub(super) fn new(session: Session) -> Self {
        Self { session, values: Vec::new(), replacing: None, remove: Vec::new(), put: Vec::new() }
    }

    /// Whether it leaves `before` as it is.
    pub(super) fn is_nothing(&self, before: &Session) -> bool {
        self.session == *before && self.put.is_empty() && self.values.is_empty()
    }

    /// Takes out what the store writes for the session, which was at `version`.
    pub(super) fn take_writes(&mut self, key: &SessionKey, version: u64) -> SessionChange {
        let listed = key.is_listed();
        SessionChange {
            key: key.to_string(),
            version,
            record: (listed || self.session.has_work()).then(|| encode(&self.session)),
            remove: std::mem::take(&mut self.remove),
            put: std::mem::take(&mut self.put),
            updated_at: listed.then_some(self.session.updated_at),
            holder: self.session.holder.clone(),
        }
    }

    /// Puts `content` in the outbox, in as many letters as it takes, with `buttons` under the last.
    pub(super) fn post(
        &mut self,
        link: &BotHandle,
        chat: &Chat,
        content: &Content,
        mut buttons: Vec<Button>,
    ) {
        let parts = link.channel.render(content);
        let count = parts.len();
        for (index, part) in parts.into_iter().enumerate() {
            let message = Outbound {
                part,
                buttons: if index + 1 == count { std::mem::take(&mut buttons) } else { Vec::new() },
                answers: chat.message.clone().filter(|_| index == 0),
                nonce: rand::random(),
            };
            let letter =
                OutboxEntry { to: chat.address.clone(), message, replaces: self.replacing.take() };
            self.put.push((List::Outbox, self.session.outbox.end, encode(&letter)));
            self.session.outbox.end += 1;
        }
    }

    /// Puts the bot's own words in the outbox.
    pub(super) fn post_notice(&mut self, link: &BotHandle, chat: &Chat, notice: Notice) {
        let (text, buttons) = notice.render(Language::ENGLISH);
        self.post(link, chat, &Content::Plain(text), buttons);
    }

    /// Removes the first letter of the outbox.
    pub(super) fn sent(&mut self) {
        let index = self.session.outbox.start;
        self.remove.push((List::Outbox, index..index + 1));
        self.session.outbox.start += 1;
    }

    pub(super) fn enqueue(&mut self, queued: &Queued) {
        self.put.push((List::Queue, self.session.queue.end, encode(queued)));
        self.session.queue.end += 1;
    }

    /// Drops the messages that wait behind the running one, but for `kept`, each with its place.
    pub(super) fn drop_waiting(&mut self, kept: &[(u64, Queued)]) {
        let Session { queue, resets, head, .. } = &mut self.session;
        let end = queue.end.min(queue.start + 1);
        let dropped = end..queue.end;
        self.remove.push((List::Queue, dropped.clone()));
        queue.end = end;
        resets.truncate(1);
        resets.fill(end);
        head.stopped_all = true;
        for (_, queued) in kept.iter().filter(|(index, _)| dropped.contains(index)) {
            self.enqueue(queued);
        }
    }

    /// Ends the turn at the head of the queue.
    pub(super) fn dequeue(&mut self) {
        let index = self.session.queue.start;
        self.remove.push((List::Queue, index..index + 1));
        self.session.queue.start += 1;
        self.session.head = RunningTurn::default();
        if self.session.resets.first() == Some(&(index + 1)) {
            self.session.resets.remove(0);
            self.clear_history();
        }
    }

    /// Clears the history for every message that comes after now.
    pub(super) fn reset(&mut self) {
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
        self.session.log = Log::default();
        self.session.latest =
            Latest { told_level: self.session.latest.told_level, ..Latest::default() };
    }

    /// Appends those of the running turn's `steps` that are not in the log yet. The first
    /// `context` parts of its question's context came with the message.
    pub(super) fn save(&mut self, steps: &[Entry], context: usize) {
        let Session { log, head, .. } = &mut self.session;
        if head.saved == 0 && !steps.is_empty() {
            log.question = Some(Asked { index: log.end, context });
        }
        for step in steps.iter().skip(head.saved as usize) {
            self.put.push((List::Log, log.end, encode(step)));
            log.end += 1;
            head.saved += 1;
        }
    }

    /// Keeps a question that got no answer for `/retry`, where no model sees it.
    pub(super) fn set_aside(&mut self, question: &Entry, context: usize) {
        let log = &mut self.session.log;
        log.question = Some(Asked { index: log.end, context });
        self.put.push((List::Log, log.end, encode(question)));
    }

    /// Appends what a schedule said. An answered question stays the one that `/retry` asks again.
    pub(super) fn save_relayed(&mut self, steps: &[Entry]) {
        let log = &self.session.log;
        let answered = log.question.filter(|asked| asked.index < log.end);
        self.save(steps, 0);
        self.session.log.question = answered;
    }

    /// Takes back the turn that began with `question` at `to`, and sets that aside behind `later`,
    /// which is what schedules have said since. A summary that covers the turn stays.
    pub(super) fn rewind(&mut self, to: Asked, question: &Entry, later: &[Entry]) {
        let log = &mut self.session.log;
        self.remove.push((List::Log, to.index..log.end + 1));
        self.put.extend((to.index..).zip(later).map(|(at, entry)| (List::Log, at, encode(entry))));
        let unsummarised = (log.end - log.context_from).min(later.len() as u64);
        log.end = to.index + later.len() as u64;
        log.context_from = log.context_from.min(log.end - unsummarised);
        log.plain_before = log.plain_before.min(to.index);
        self.set_aside(question, to.context);
    }

    /// Lets `summary` stand for everything before the entry `kept`. Signatures cover all that came
    /// before them, so none that is stored holds any longer.
    pub(super) fn summarise(&mut self, summary: &str, kept: u64) {
        self.put.push((List::Summaries, 0, encode(&summary)));
        let log = &mut self.session.log;
        (log.summarised, log.context_from, log.plain_before) = (true, kept, log.end);
        self.session.latest.context_tokens = 0;
    }
}

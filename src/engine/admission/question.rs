//! Admits a question, a further part of one, or an edit of one.

use std::ops::Range;

use thinkd_channel::Message;

use super::pending::PendingRequest;
use crate::{
    engine::{Request, RequestBody, RequestOutcome},
    present,
    session::{IncomingPart, LateEdit, PART_WAIT_MS, QueuedTurn, Session, Task},
    settings::Directive,
    text::{self, Text},
};

/// Telegram forwards up to 100 messages at once. A part past this limit starts a new question.
const MAX_PARTS: usize = 128;

/// A message with its directives taken out.
pub(super) struct ParsedQuestion<'a> {
    pub(super) message: &'a Message,
    /// With the message's extras.
    pub(super) text: String,
    pub(super) inline: Vec<Directive>,
}

/// The queued turns that `request` may change.
pub(super) fn turns_to_load(request: &Request, session: &Session, now: u64) -> Range<u64> {
    match &request.body {
        RequestBody::Edit(_) => session.queue.clone(),
        RequestBody::Message { message, .. } => incoming(request, message, now)
            .and_then(|part| session.latest_parts.continued_by(part))
            .filter(|latest| session.can_revise(latest.index))
            .map_or(0..0, |latest| latest.index..latest.index + 1),
        _ => 0..0,
    }
}

/// Adds the message to the question that it continues, or else queues it as a new one.
pub(super) fn ask(
    pending: &mut PendingRequest<'_>,
    question: &ParsedQuestion<'_>,
) -> RequestOutcome {
    if question.text.trim().is_empty() && question.message.attachments.is_empty() {
        return pending.refuse(text::empty_message());
    }
    let (request, now) = (pending.request, pending.now);
    let part = incoming(request, question.message, now);
    let continued = part.and_then(|part| pending.update.session.latest_parts.continued_by(part));
    let separator = continued.map_or("", |latest| latest.separator(question.message));
    let has_room = |turn: &QueuedTurn| turn.sources().is_some_and(|it| it.len() < MAX_PARTS);
    let joined =
        pending.update.take_turn(|turn| turn.requester == request.requester && has_room(turn));

    let is_new = joined.is_none();
    let (index, mut turn) = match joined {
        Some(joined) => joined,
        None => (pending.update.session.queue.end, pending.new_turn(Task::empty_question())),
    };
    if let Err(reason) = apply_inline(pending, &mut turn, &question.inline) {
        return pending.refuse(reason);
    }
    append(&mut turn.task, request, question, separator);
    turn.not_before = part.and(question.message.fragment.as_ref()).map(|_| now + PART_WAIT_MS);
    if !is_new {
        pending.update.revise(index, &turn);
    } else if let refused @ RequestOutcome::Refused(_) = pending.queue_if_room(turn) {
        return refused;
    }
    if let Some(part) = part {
        pending.update.session.latest_parts.record(part, index);
    }
    RequestOutcome::Queued
}

/// Changes a question that waits or that the model is still thinking about. Any other edit is kept
/// for `/retry`.
pub(super) fn edit(
    pending: &mut PendingRequest<'_>,
    edited: &ParsedQuestion<'_>,
    is_answering: bool,
) -> RequestOutcome {
    let request = pending.request;
    let is_blank = edited.text.trim().is_empty() && edited.message.attachments.is_empty();
    let is_unused = pending.update.session.updated_at == 0;
    let Some(name) = message_name(request).filter(|_| !is_blank && !is_unused) else {
        return RequestOutcome::Ignored;
    };
    let found =
        pending.update.take_turn(|turn| turn.sources().is_some_and(|it| it.contains(&name)));
    let session = &mut pending.update.session;
    let is_in_time =
        |index| session.can_revise(index) && !(is_answering && index == session.queue.start);
    let Some((index, old)) = found.filter(|(index, _)| is_in_time(*index)) else {
        let author = request.author().map(String::from);
        session.late_edits.record(LateEdit { author, message: name, text: edited.text.clone() });
        return RequestOutcome::Ignored;
    };
    session.late_edits.retain(|edit| edit.message != name);
    let mut turn = old.clone();
    if let Err(reason) = apply_inline(pending, &mut turn, &edited.inline) {
        return pending.refuse(reason);
    }
    if let Task::Ask { text, sources, .. } = &mut turn.task {
        sources.replace(text, &name, &edited.text);
    }
    // Platforms also report an edit when only a link's preview or a reaction has changed.
    if (turn.text(), &turn.overrides) == (old.text(), &old.overrides) {
        return RequestOutcome::Ignored;
    }
    pending.update.revise(index, &turn);
    RequestOutcome::Queued
}

/// Lets `inline` override the settings of `turn`, or returns why they are refused.
pub(super) fn apply_inline(
    pending: &PendingRequest<'_>,
    turn: &mut QueuedTurn,
    inline: &[Directive],
) -> Result<(), Text> {
    let changed = pending.scope.apply(&turn.overrides, inline);
    let mut changed =
        changed.map_err(|refusal| text::message_not_run(present::directives::refusal(&refusal)))?;
    for setting in &changed.settings {
        let stored = pending.update.session.overrides_for(&turn.requester.person);
        turn.inline_values.get_or_insert_default().record(*setting, &changed.overrides, &stored);
    }
    changed.settings.retain(|setting| !turn.inline.contains(setting));
    turn.joins &= inline.is_empty();
    turn.inline.append(&mut changed.settings);
    turn.overrides = changed.overrides;
    Ok(())
}

fn append(task: &mut Task, request: &Request, part: &ParsedQuestion<'_>, separator: &str) {
    let Task::Ask { text, quoted, quotes_person, attachments, sources } = task else { return };
    match message_name(request) {
        Some(name) => sources.append(text, &name, separator, &part.text),
        None => text.push_str(&part.text),
    }
    if quoted.is_none() {
        (*quoted, *quotes_person) = (part.message.quoted.clone(), part.message.quotes_person);
    }
    attachments.extend_from_slice(&part.message.attachments);
    // Every part of a reply names the same replied-to files.
    for file in &part.message.quoted_files {
        if !attachments.contains(file) {
            attachments.push(file.clone());
        }
    }
}

fn message_name(request: &Request) -> Option<String> {
    request.chat.as_ref()?.message_name()
}

/// Only messages from chats come in parts.
fn incoming<'a>(request: &'a Request, message: &'a Message, now: u64) -> Option<IncomingPart<'a>> {
    let address = &request.chat.as_ref().filter(|chat| chat.message.is_some())?.address;
    Some(IncomingPart { sender: &request.sender, address, message, received_at: now })
}

//! Admits the scheduler's turns and messages.

use thinkd_channel::Message;

use super::{parse_message, pending::PendingRequest};
use crate::{
    directive::ParsedMessage,
    engine::{RequestOutcome, scheduled_message},
    level::Thinking,
    present,
    session::{QueuedTurn, Requester, ScheduledMessage, ScheduledTurn, Task},
    settings::{Directive, Overrides, Setting},
    text,
};

pub(super) fn queue_turn(
    pending: &mut PendingRequest<'_>,
    turn: &ScheduledTurn,
    overrides: &Overrides,
) -> RequestOutcome {
    if !pending.update.session.queue.is_empty() {
        return RequestOutcome::Ignored;
    }
    let message = Message { text: turn.text.clone(), ..Message::default() };
    let ParsedMessage::Text { text, inline, .. } = parse_message(pending.scope, &message) else {
        return RequestOutcome::Refused(text::prompt_has_no_question());
    };
    // Nobody would read a refusal, so a level that the model lacks is mapped to the nearest one, as
    // a configured level is.
    let level = |directive: &Directive| {
        Thinking::parse(directive.new_value().filter(|_| directive.setting == Setting::Thinking)?)
    };
    let thinking = inline.iter().rev().find_map(level).or(overrides.thinking);
    let others: Vec<_> =
        inline.into_iter().filter(|directive| level(directive).is_none()).collect();
    match pending.scope.apply(&Overrides { thinking, ..overrides.clone() }, &others) {
        Ok(changed) => {
            let queued = pending.new_turn(Task::Scheduled(ScheduledTurn { text, ..turn.clone() }));
            pending.queue(&QueuedTurn {
                overrides: changed.overrides,
                inline: changed.settings,
                ..queued
            })
        }
        Err(refusal) => RequestOutcome::Refused(present::directives::refusal(&refusal)),
    }
}

/// Sends `message` at once or, if a turn is running, when that turn ends.
pub(super) fn send_message(
    pending: &mut PendingRequest<'_>,
    message: &ScheduledMessage,
    series: &Option<String>,
) -> RequestOutcome {
    if pending.request.chat.is_some() && pending.target.is_none() {
        return RequestOutcome::Refused(text::skipped_no_bot());
    }
    let mut prepared =
        scheduled_message::prepare(&pending.request.id, message, series.clone(), pending.target);
    let mut author = pending.request.requester.clone();
    if matches!(message, ScheduledMessage::Answer { untrusted: true, .. }) {
        author.person = Requester::UNKNOWN.into();
    }
    prepared.author = Some(author);
    if pending.update.send_or_defer(&prepared, pending.now) {
        pending.added_to_outbox = Some(prepared);
    }
    RequestOutcome::Queued
}

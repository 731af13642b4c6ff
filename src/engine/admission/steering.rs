//! Requests that change how a reply is being thought about, or ask for it again.

use thinkd_channel::{Content, Message, MessageId};

use super::{pending::PendingRequest, preload::Preloaded};
use crate::{
    conversation::{Entry, Turns},
    directive::Command,
    engine::{RequestOutcome, draft_id},
    level::Thinking,
    present,
    session::{MAX_RESTARTS, Task},
    settings::{Directive, RefusalReason, Setting},
    text::{self, Text},
};

/// A press of a steering button.
#[derive(Clone, Copy)]
pub(super) struct Press<'a> {
    /// Names the reply that the button belongs to.
    pub(super) turn: u64,
    pub(super) message: Option<&'a MessageId>,
}

/// Carries out the `command` of a button.
pub(super) fn press(
    pending: &mut PendingRequest<'_>,
    command: Command,
    press: Press<'_>,
    loaded: &Preloaded,
) -> RequestOutcome {
    match command {
        Command::Now => hurry(pending, loaded, Some(press)),
        Command::Apply => apply_level(pending, loaded, Some(press)),
        _ => pending.queue_question(Task::Harder { of: Some(press.turn) }, &[]),
    }
}

/// Checks that a reply is running which the requester may steer.
fn check_running(
    pending: &mut PendingRequest<'_>,
    press: Option<Press<'_>>,
) -> Option<RequestOutcome> {
    let (request, session) = (pending.request, &pending.update.session);
    let running = session.queue.clone().next().filter(|_| !session.running.stopped);
    if press.is_some_and(|press| Some(press.turn) != running.map(draft_id)) {
        return Some(pending.forbid(text::button_expired()));
    }
    if running.is_none() {
        return Some(pending.answer(text::no_reply_running()));
    }
    let is_foreign = request.is_from_member() && !session.is_answering(&request.requester.person);
    is_foreign.then(|| pending.forbid(text::not_yours_to_steer()))
}

/// `/now`.
pub(super) fn hurry(
    pending: &mut PendingRequest<'_>,
    loaded: &Preloaded,
    press: Option<Press<'_>>,
) -> RequestOutcome {
    if let Some(refusal) = check_running(pending, press) {
        return refusal;
    }
    let steering = pending.update.session.running.steering;
    // Under auto, or after a change of level, only the turn knows its level. It then says this itself.
    let is_at_lowest =
        loaded.queue.first().filter(|_| steering.level.is_none()).is_some_and(|head| {
            let settings = pending.scope.resolve(&head.overrides);
            matches!(head.task, Task::Ask { .. } | Task::Retry)
                && settings.effort.asked.value != Thinking::Auto
                && settings.model.value.is_some_and(|model| !model.can_hurry(settings.effort.level))
        });
    if is_at_lowest || steering.hurry || loaded.is_answering {
        let reason =
            if is_at_lowest { text::cannot_think_less() } else { text::already_hurrying() };
        return if press.is_some() { pending.forbid(reason) } else { pending.answer(reason) };
    }
    pending.update.session.running.steering.hurry = true;
    match press {
        Some(_) => RequestOutcome::Answered(text::answering_now()),
        None => pending.answer(text::answering_now()),
    }
}

/// `/apply`: the running reply goes on at the requester's current level.
pub(super) fn apply_level(
    pending: &mut PendingRequest<'_>,
    loaded: &Preloaded,
    press: Option<Press<'_>>,
) -> RequestOutcome {
    if let Some(refusal) = check_running(pending, press) {
        return refusal;
    }
    let session = &mut pending.update.session;
    let settings = session.settings_for(&pending.request.requester.person, pending.scope);
    let level = settings.effort.effective();
    let label = if level == Thinking::Auto { level.word() } else { settings.offer().label() };
    let running = &mut session.running;
    let began_at = loaded
        .queue
        .first()
        .filter(|head| !matches!(head.task, Task::Harder { .. }))
        .map(|head| pending.scope.resolve(&head.overrides).effort.effective());
    if running.steering.level.or(began_at) != Some(level) || running.steering.hurry {
        if running.restarts >= MAX_RESTARTS {
            return pending.refuse(text::too_many_restarts(MAX_RESTARTS.into()));
        }
        running.restarts += 1;
        (running.steering.level, running.steering.hurry) = (Some(level), false);
    }
    let replaces = press.and_then(|press| press.message.cloned());
    RequestOutcome::Answered(pending.reply(text::level_applied(label), replaces))
}

/// `/retry`, whose argument may name a level, a model, or a model and then a level.
pub(super) fn retry(pending: &mut PendingRequest<'_>, argument: &str) -> RequestOutcome {
    let (first, rest) = argument.split_once(' ').unwrap_or((argument, ""));
    let names_model = !pending.scope.is_value(Setting::Thinking, argument)
        && pending.scope.is_value(Setting::Model, first);
    let (model, level) = if names_model { (first, rest) } else { ("", argument) };
    let named = [(Setting::Model, model), (Setting::Thinking, level)].into_iter();
    let named = named.filter(|(_, value)| !value.is_empty());
    let inline: Vec<_> = named.map(|(setting, value)| Directive::set(setting, value)).collect();
    let overrides = pending.update.session.overrides_for(&pending.request.requester.person);
    match pending.scope.apply(&overrides, &inline) {
        Err(refusal) if !names_model && refusal.reason == RefusalReason::Unknown => {
            pending.refuse(present::directives::unknown_level_or_model(&refusal))
        }
        _ => pending.queue_question(Task::Retry, &inline),
    }
}

/// `/reasoning last`. `recent` are the last entries of the history.
pub(super) fn show_last_reasoning(
    pending: &mut PendingRequest<'_>,
    recent: &[Entry],
) -> RequestOutcome {
    let request = pending.request;
    if !request.rights.write_permission.covers(Setting::Reasoning) {
        return pending.forbid(text::needs_admin(present::directives::title(Setting::Reasoning)));
    }
    let Some(reasoning) =
        Turns(recent).last_answered(request.author()).and_then(|turn| Turns(turn).reasoning())
    else {
        return pending.answer(text::no_last_reasoning());
    };
    if let Some(target) = pending.target {
        let aside = Content::Aside {
            title: text::reasoning_title().render(target.language),
            body: reasoning.clone(),
        };
        pending.update.push_outbox(target.render(&aside, Vec::new(), &mut None));
    }
    RequestOutcome::Answered(Text::from(reasoning))
}

/// Whether `message` is only the word "stop", sent while the sender's own reply is running.
pub(super) fn is_lone_stop(pending: &PendingRequest<'_>, message: &Message) -> bool {
    let session = &pending.update.session;
    let is_running = pending
        .request
        .author()
        .map_or(!session.queue.is_empty(), |person| session.is_answering(person));
    let is_mention =
        |word: &&str| message.handles.iter().any(|handle| handle.eq_ignore_ascii_case(word));
    let mut words = message.text.split_whitespace().filter(|word| !is_mention(word));
    is_running
        && message.attachments.is_empty()
        && message.extras.is_empty()
        && words.next().is_some_and(|word| {
            text::in_english(word.trim_end_matches(['.', '!', '。', '！']))
                .eq_ignore_ascii_case("stop")
        })
        && words.next().is_none()
}

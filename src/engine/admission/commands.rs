//! Carries out commands such as `/status` and `/stop`.

use super::{
    DroppedTurns, agent_defaults, jobs, language, pending::PendingRequest, personal,
    preload::Preloaded, standing, steering,
};
use crate::{
    directive::Command,
    engine::{Request, RequestOutcome, draft_id},
    present,
    session::Task,
    text,
};

pub(super) fn run(
    pending: &mut PendingRequest<'_>,
    command: Command,
    argument: &str,
    loaded: &Preloaded,
) -> RequestOutcome {
    let Request { session: key, requester, sender, chat, rights, .. } = pending.request;
    let spending = &loaded.spending;
    let is_visiting_client = chat.is_none() && requester.shared && !rights.owner;
    match command {
        Command::New | Command::Compact | Command::Undo | Command::Retry | Command::Harder
            if is_visiting_client =>
        {
            RequestOutcome::Forbidden(text::admins_only(command.to_string()))
        }
        Command::Start => pending.answer(text::greeting()),
        Command::Help => pending.answer(present::commands::help()),
        Command::Whoami => pending.answer(present::commands::whoami(
            requester,
            sender,
            chat.as_ref(),
            key,
            rights.owner,
        )),
        Command::Status => {
            let (session, scope) = (&pending.update.session, pending.scope);
            let settings = session.settings_for(&requester.person, scope);
            let expiry = session.expiry_for(&requester.person);
            let expiry = expiry.map(|until| present::directives::expiry(until, pending.now));
            pending.answer(present::status(
                key,
                session,
                scope,
                &settings,
                &spending.balances,
                expiry,
            ))
        }
        Command::Default => agent_defaults::run(pending, argument),
        Command::Cost => {
            pending.answer(present::costs::summary(&spending.summary, &spending.balances))
        }
        Command::Stop => stop(pending, None, argument.eq_ignore_ascii_case("all")),
        Command::Memory => personal::memory(pending, argument, loaded.notes.as_ref()),
        Command::TimeZone => personal::time_zone(pending, argument, &loaded.identity, &loaded.zone),
        Command::Cron => jobs::run(pending, argument, &loaded.jobs, &loaded.zone),
        Command::Language => language::choose(pending, argument, None, loaded.language),
        Command::Approvals => standing::run(pending, argument, &loaded.approvals),
        Command::Retry => steering::retry(pending, argument),
        Command::Harder => pending.queue_question(Task::Harder { of: None }, &[]),
        Command::Now => steering::hurry(pending, loaded, None),
        Command::Apply => steering::apply_level(pending, loaded, None),
        Command::New | Command::Compact if pending.request.is_from_member() => {
            pending.forbid(text::admins_only(command.to_string()))
        }
        Command::New | Command::Compact | Command::Undo if !argument.is_empty() => {
            pending.refuse(text::takes_no_text(command.to_string()))
        }
        Command::Compact => pending.queue_question(Task::Compact, &[]),
        Command::Undo => {
            pending.queue_question(Task::Undo { own_only: pending.request.is_from_member() }, &[])
        }
        Command::New => {
            let (removal, last) = &loaded.background;
            pending.update.values.extend_from_slice(removal);
            pending.update.session.use_background(last);
            pending.update.reset();
            pending.record_activity();
            pending.answer(match pending.update.session.queue.is_empty() {
                true => text::history_cleared(),
                false => text::history_cleared_soon(),
            })
        }
    }
}

/// Marks the running turn as stopped, and with `all` drops the waiting ones. The turn itself sends
/// the reply, so that it comes after the last preview update.
///
/// A member can stop only their own turn. If somebody else's is running, theirs are withdrawn.
pub(super) fn stop(
    pending: &mut PendingRequest<'_>,
    draft: Option<u64>,
    all: bool,
) -> RequestOutcome {
    let (request, session) = (pending.request, &pending.update.session);
    let running = session.queue.clone().next();
    if draft.is_some() && draft != running.map(draft_id) {
        return RequestOutcome::Ignored;
    }
    if running.is_none() {
        return pending.answer(text::nothing_to_stop());
    }
    if request.is_from_member() && all {
        return pending.forbid(text::admins_only("stop all"));
    }
    if request.is_from_member() && !session.is_answering(&request.requester.person) {
        return withdraw(pending, draft.is_some());
    }
    if all {
        pending.update.drop_waiting();
        pending.dropped = DroppedTurns::All;
    }
    let running = &mut pending.update.session.running;
    if !std::mem::replace(&mut running.stopped, true) {
        running.stopped_by = request.chat.clone();
    } else if draft.is_none() {
        let waiting = pending.update.session.waiting_after_stop();
        pending.reply(text::stopped(if request.is_from_member() { 0 } else { waiting }), None);
    }
    pending.record_activity();
    RequestOutcome::Stopping
}

/// A stop button belongs to one reply, so pressing it on somebody else's withdraws nothing.
fn withdraw(pending: &mut PendingRequest<'_>, is_button: bool) -> RequestOutcome {
    let person = &pending.request.requester.person;
    let count = if is_button { 0 } else { pending.update.withdraw_waiting(person) };
    if count == 0 {
        return pending.forbid(text::not_your_reply());
    }
    pending.dropped = DroppedTurns::Own;
    pending.answer(text::withdrawn(count))
}

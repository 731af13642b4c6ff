//! Carries out commands such as `/status` and `/stop`.

use super::pending::PendingRequest;
use crate::{
    directive::Command,
    engine::{Request, RequestOutcome, draft_id},
    present,
    session::Task,
    settings::{Directive, Setting, WritePermission},
    text,
    usage::SpentToday,
};

pub(super) fn run(
    pending: &mut PendingRequest<'_>,
    command: Command,
    argument: &str,
    spent: SpentToday,
) -> RequestOutcome {
    let Request { session: key, requester, sender, chat, rights, .. } = pending.request;
    match command {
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
            let (settings, spent) =
                (scope.resolve(&session.overrides), (spent.by_person, spent.by_everyone));
            pending.answer(present::status(key, session, scope, &settings, spent))
        }
        Command::Stop => stop(pending, None, argument.eq_ignore_ascii_case("all")),
        Command::Retry => {
            let level = (!argument.is_empty()).then(|| Directive::set(Setting::Thinking, argument));
            pending.queue_question(Task::Retry, level.as_slice())
        }
        Command::New | Command::Compact if rights.write_permission == WritePermission::Nothing => {
            pending.forbid(text::change_not_allowed())
        }
        Command::New | Command::Compact if !argument.is_empty() => {
            pending.refuse(text::takes_no_text(command.to_string()))
        }
        Command::Compact => pending.queue_question(Task::Compact, &[]),
        Command::New => {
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
pub(super) fn stop(
    pending: &mut PendingRequest<'_>,
    draft: Option<u64>,
    all: bool,
) -> RequestOutcome {
    let running = pending.update.session.queue.clone().next();
    if draft.is_some() && draft != running.map(draft_id) {
        return RequestOutcome::Ignored;
    }
    if running.is_none() {
        return pending.answer(text::nothing_to_stop());
    }
    if all {
        if pending.request.rights.write_permission == WritePermission::Nothing {
            return pending.forbid(text::change_not_allowed());
        }
        pending.update.drop_waiting();
        pending.dropped_waiting = true;
    }
    let running = &mut pending.update.session.running;
    if !std::mem::replace(&mut running.stopped, true) {
        running.stopped_by = pending.request.chat.clone();
    } else if draft.is_none() {
        pending.reply(text::stopped(pending.update.session.waiting_after_stop()), None);
    }
    pending.record_activity();
    RequestOutcome::Stopping
}

//! Admits a command.

use super::Admission;
use crate::{
    directive::Command,
    engine::{Outcome, Request, lane::draft_id},
    present,
    session::Task,
    settings::{Directive, Setting, WritePermission},
    text,
};

impl Admission<'_> {
    pub(super) fn command(&mut self, command: Command, argument: &str) -> Outcome {
        let Request { session: key, asker, sender, chat, rights, .. } = self.request;
        match command {
            Command::Start => self.answer(text::greeting()),
            Command::Help => self.answer(present::commands::help()),
            Command::Whoami => self.answer(present::commands::whoami(
                asker,
                sender,
                chat.as_ref(),
                key,
                rights.owner,
            )),
            Command::Status => {
                let session = &self.change.session;
                let now = self.scope.resolve(&session.overrides);
                self.answer(present::status(key, session, self.scope, &now, self.spent))
            }
            Command::Stop => self.stop(None, argument.eq_ignore_ascii_case("all")),
            Command::Retry => {
                let level =
                    (!argument.is_empty()).then(|| Directive::set(Setting::Thinking, argument));
                self.enqueue(Task::Retry, level.as_slice())
            }
            Command::New | Command::Compact
                if rights.write_permission == WritePermission::Nothing =>
            {
                self.forbid(text::change_not_allowed())
            }
            Command::New | Command::Compact if !argument.is_empty() => {
                self.refuse(text::takes_no_text(command.word()))
            }
            Command::Compact => self.enqueue(Task::Compact, &[]),
            Command::New => {
                self.change.reset();
                self.touch();
                self.answer(if self.change.session.queue.is_empty() {
                    text::history_cleared()
                } else {
                    text::history_cleared_soon()
                })
            }
        }
    }

    /// Marks the running turn as stopped. The turn itself says so, after its last frame.
    pub(super) fn stop(&mut self, draft: Option<u64>, all: bool) -> Outcome {
        let session = &self.change.session;
        if draft
            .is_some_and(|draft| session.queue.is_empty() || draft != draft_id(session.queue.start))
        {
            return Outcome::Ignored;
        }
        if session.queue.is_empty() {
            return self.answer(text::nothing_to_stop());
        }
        if all && self.request.rights.write_permission == WritePermission::Nothing {
            return self.forbid(text::change_not_allowed());
        }
        if all {
            self.change.drop_waiting(self.relays);
        }
        let head = &mut self.change.session.head;
        let first = !std::mem::replace(&mut head.stopped, true);
        if first {
            head.stopped_by = self.request.chat.clone();
        } else if draft.is_none() {
            self.say(text::stopped(self.change.session.spared()).into());
        }
        self.touch();
        Outcome::Stopping
    }
}

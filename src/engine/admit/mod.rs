//! Admission: checks a request and commits what it changes, without waiting for any turn.

mod commands;
mod directives;
mod errands;

use std::sync::Arc;

use thinkd_channel::Message;

use super::{
    Body, BotHandle, Engine, EventKind, Outcome, Request, Transcript, change::Change, now_ms,
};
use crate::{
    directive::{self, Command, ParsedMessage, Source},
    present::{self, Notice},
    session::{Chat, MAX_WAITING, Queued, Task},
    settings::{Changed, Directive, SettingsScope},
    store::StoreError,
    text::{self, Text},
};

/// How many unsent messages a session may have before it takes no more requests.
const MAX_OUTBOX: u64 = 1000;

impl Engine {
    /// Takes a request, and returns once what it changes is on disk. After an error, submit it
    /// again: a repeat is harmless. Dropping the future does not withdraw it.
    pub async fn submit(self: &Arc<Self>, request: Request) -> Result<Outcome, StoreError> {
        let engine = self.clone();
        let admitted = self.tasks.spawn(async move { engine.admit(request).await }).await;
        admitted
            .unwrap_or_else(|_| Err(StoreError::Unavailable("the daemon is shutting down".into())))
    }

    pub(super) async fn admit(self: &Arc<Self>, request: Request) -> Result<Outcome, StoreError> {
        let setup = self.setup();
        let scope = setup.scope(&request.session, request.chat.as_ref(), request.rights.owner);
        let reading = match &request.body {
            Body::Message { message, .. } => Some(read(scope, message)),
            _ => None,
        };
        let spent = match &reading {
            Some(ParsedMessage::Command(Command::Status, _)) => {
                self.spent_today(scope.agent, &request.asker.person).await?
            }
            _ => (0, 0),
        };
        let waiting = match &reading {
            Some(ParsedMessage::Command(Command::Stop, all)) if all.eq_ignore_ascii_case("all") => {
                let Transcript { view, queue, .. } =
                    self.transcript(&request.session, None, 0).await?;
                view.session.queue.zip(queue).skip(1).collect()
            }
            _ => Vec::new(),
        };
        let (relays, questions): (Vec<_>, Vec<_>) =
            waiting.into_iter().partition(|(_, queued)| queued.is_relay());
        let link = request
            .chat
            .as_ref()
            .and_then(|chat| setup.link(&chat.address.account))
            .map(Arc::as_ref);
        let live = self.session(&request.session);
        let admit = |change: &mut Change| {
            let chat = request.chat.as_ref().or(change.session.chat.as_ref());
            let scope = setup.scope(&request.session, chat, request.rights.owner);
            Admission {
                engine: self,
                request: &request,
                scope,
                link,
                spent,
                relays: &relays,
                change,
            }
            .take(reading.as_ref())
        };
        let outcome = live.update(Some(&request.id), admit).await?.unwrap_or(Outcome::Repeat);
        if matches!(outcome, Outcome::Queued | Outcome::Answered(_) | Outcome::Stopping) {
            self.emit(&request.session, None, || EventKind::Changed);
        }
        for (_, dropped) in questions.iter().filter(|_| outcome == Outcome::Stopping) {
            self.emit(&request.session, Some(&dropped.run), || EventKind::Stopped);
        }
        Ok(outcome)
    }
}

/// Reads a message for the directives that `scope` knows.
pub fn read(scope: SettingsScope<'_>, message: &Message) -> ParsedMessage {
    directive::read(Source {
        text: &message.text,
        literal: &message.literal,
        handles: &message.handles,
        has_more: !message.attachments.is_empty(),
        is_value: &|setting, value| scope.is_value(setting, value),
    })
}

/// One request meeting one state of its session.
struct Admission<'a> {
    engine: &'a Engine,
    request: &'a Request,
    scope: SettingsScope<'a>,
    link: Option<&'a BotHandle>,
    /// What the asker and everyone have spent today, for `/status`.
    spent: (u64, u64),
    /// The alerts and reminders that wait, with their places in the queue, for `/stop all`.
    relays: &'a [(u64, Queued)],
    change: &'a mut Change,
}

impl Admission<'_> {
    fn take(&mut self, reading: Option<&ParsedMessage>) -> Outcome {
        let outbox = &self.change.session.outbox;
        if outbox.end - outbox.start >= MAX_OUTBOX {
            return Outcome::Refused(text::outbox_full().to_string());
        }
        match (&self.request.body, reading) {
            (Body::Patch { directives, menu }, _) => {
                self.change.replacing = menu.clone();
                self.directives(directives)
            }
            (Body::Stop { draft }, _) => self.stop(*draft, false),
            (Body::Errand { errand, overrides }, _) => self.errand(errand, overrides),
            (Body::Relay(relay), _) => self.relay(relay),
            (_, Some(ParsedMessage::Directives(directives))) => self.directives(directives),
            (_, Some(ParsedMessage::Command(command, argument))) => {
                self.command(*command, argument)
            }
            (
                Body::Message { message, inline },
                Some(ParsedMessage::Text { text, inline: typed, .. }),
            ) => {
                if text.trim().is_empty() && message.attachments.is_empty() {
                    return self.refuse(text::empty_message());
                }
                let quoted = message.quoted.clone();
                let attachments = [&message.attachments[..], &message.quoted_files].concat();
                self.enqueue(
                    Task::Ask { text: text.clone(), quoted, attachments },
                    &[inline.as_slice(), typed].concat(),
                )
            }
            (_, Some(ParsedMessage::Foreign) | None) => Outcome::Ignored,
        }
    }

    fn enqueue(&mut self, task: Task, inline: &[Directive]) -> Outcome {
        let changed = match self.scope.apply(&self.change.session.overrides, inline) {
            Ok(changed) => changed,
            Err(refusal) => {
                return self.refuse(text::message_not_run(present::directives::refusal(&refusal)));
            }
        };
        if self.change.session.waiting() >= MAX_WAITING {
            return self.refuse(text::queue_full(MAX_WAITING));
        }
        self.touch();
        self.queue(task, changed)
    }

    fn queue(&mut self, task: Task, changed: Changed) -> Outcome {
        let Request { id, asker, rights, chat, .. } = self.request;
        // A client's turn stays here, where the client can watch it.
        if chat.is_some() {
            self.change.session.holder.get_or_insert_with(|| self.engine.store.next_holder());
        }
        self.change.enqueue(&Queued {
            run: id.clone(),
            at: now_ms(),
            asker: asker.clone(),
            owner: rights.owner,
            all_tools: rights.all_tools,
            chat: chat.clone(),
            overrides: changed.overrides,
            inline: changed.settings,
            task,
        });
        Outcome::Queued
    }

    /// Marks the session as used, now and from the request's chat.
    fn touch(&mut self) {
        let session = &mut self.change.session;
        session.updated_at = now_ms().max(session.updated_at + 1);
        if let Some(chat) = &self.request.chat {
            session.chat = Some(Chat { message: None, ..chat.clone() });
        }
        self.note_owner();
    }

    fn say(&mut self, notice: Notice) -> String {
        let text = notice.text.to_string();
        if let Some((link, chat)) = self.link.zip(self.request.chat.as_ref()) {
            self.touch();
            self.change.post_notice(link, chat, notice);
        }
        text
    }

    fn answer(&mut self, notice: impl Into<Notice>) -> Outcome {
        Outcome::Answered(self.say(notice.into()))
    }

    /// A refusal leaves the menu that it came from in place.
    fn refuse(&mut self, why: impl Into<Notice>) -> Outcome {
        self.change.replacing = None;
        Outcome::Refused(self.say(why.into()))
    }

    /// A forbidden press is answered to the presser alone, by the platform.
    fn forbid(&mut self, why: Text) -> Outcome {
        match self.request.body {
            Body::Patch { .. } => Outcome::Forbidden(why.to_string()),
            _ => Outcome::Forbidden(self.say(why.into())),
        }
    }
}

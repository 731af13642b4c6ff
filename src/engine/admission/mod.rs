//! Checks a request and commits what it changes. It never waits for a turn.

mod agent_defaults;
mod commands;
mod directives;
mod jobs;
mod language;
mod names;
mod pending;
mod personal;
mod preload;
mod question;
mod scheduled;
mod spending;
mod standing;
mod steering;
mod uploads;

use std::sync::Arc;

use bytes::Bytes;
use thinkd_channel::Message;

pub use self::jobs::{JobDirectory, OwnJob};
use self::{
    pending::PendingRequest, preload::Preloaded, question::ParsedQuestion, steering::Press,
};
use super::{
    DefaultsService, EventBus, EventKind, Request, RequestBody, RequestOutcome, SessionReader,
    SharedConfig,
    background::BackgroundMessages,
    identity::Identities,
    outbox::ReplyTarget,
    scheduled_message,
    session::{ActiveSessions, SessionUpdate},
    shutdown::Shutdown,
    workers::Workers,
};
use crate::{
    approvals::Approvals,
    clock::now_ms,
    directive::{self, Command, ParsedMessage, ParserInput},
    people::{Languages, Names, Owners},
    session::{PreparedMessage, Session},
    settings::SettingsScope,
    store::StoreError,
    text::{self, Text},
    usage::Accounting,
};

/// While a chat has this many unsent messages, its requests are refused with one notice.
const MAX_BACKLOG: usize = 1000;

#[derive(Clone)]
pub struct Admission(pub(super) Arc<AdmissionServices>);

pub(super) struct AdmissionServices {
    pub(super) config: SharedConfig,
    pub(super) sessions: Arc<ActiveSessions>,
    pub(super) reader: SessionReader,
    pub(super) names: Names,
    pub(super) workers: Workers,
    pub(super) defaults: DefaultsService,
    pub(super) events: EventBus,
    pub(super) owners: Owners,
    pub(super) approvals: Approvals,
    pub(super) languages: Languages,
    pub(super) identities: Identities,
    pub(super) background: BackgroundMessages,
    pub(super) jobs: Box<dyn JobDirectory>,
    pub(super) accounting: Arc<Accounting>,
    pub(super) shutdown: Shutdown,
}

/// What a request did to its session.
struct Admitted {
    outcome: RequestOutcome,
    /// The scheduled message that it put in the outbox.
    added_to_outbox: Option<PreparedMessage>,
    dropped: DroppedTurns,
    /// Whether the commit stores the sender's name.
    stores_name: bool,
}

/// The waiting turns that a `/stop` dropped.
#[derive(Clone, Copy, PartialEq, Eq)]
enum DroppedTurns {
    None,
    /// Those of the person who sent it.
    Own,
    All,
}

impl Admission {
    /// Returns once what `request` changes is on disk. After an error, submit it again, since a
    /// repeat is harmless. Dropping the future does not withdraw the request.
    pub async fn submit(&self, request: Request) -> Result<RequestOutcome, StoreError> {
        self.submit_with_uploads(request, Vec::new()).await
    }

    /// [`Admission::submit`] for a request that refers to `uploads` as
    /// [`StoredFile`](crate::conversation::StoredFile)s.
    pub async fn submit_with_uploads(
        &self,
        request: Request,
        uploads: Vec<Bytes>,
    ) -> Result<RequestOutcome, StoreError> {
        let admission = self.clone();
        let task = self.0.shutdown.tasks.spawn(async move {
            if uploads.is_empty() {
                admission.submit_in_this_task(request).await
            } else {
                Box::pin(admission.submit_after_uploads(request, uploads)).await
            }
        });
        task.await.unwrap_or_else(|_| Err(Shutdown::error()))
    }

    /// [`Admission::submit`] for a caller that is a tracked task, and so is never dropped.
    pub(super) async fn submit_in_this_task(
        &self,
        request: Request,
    ) -> Result<RequestOutcome, StoreError> {
        let (services, key) = (&*self.0, &request.session);
        services.config.wait_for_models().await;
        let snapshot = services.config.snapshot();
        let scope = snapshot.scope(key, request.chat.as_ref(), request.rights.owner);
        let parsed = match &request.body {
            RequestBody::Message { message, .. } | RequestBody::Edit(message) => {
                Some(parse_message(scope, message))
            }
            _ => None,
        };

        let mut loaded = preload::load(services, &request, parsed.as_ref(), scope).await?;
        let session = services.sessions.open(key);
        let interrupts = matches!(request.body, RequestBody::Edit(_))
            || preload::steers(&request, parsed.as_ref());
        loaded.is_answering = interrupts
            && session.reply.lock().upgrade().is_some_and(|reply| reply.buffer().has_answer());
        let now = now_ms();
        let transition = |update: &mut SessionUpdate| {
            update.session.expire_levels(now);
            let chat = request.chat.as_ref().or(update.session.chat.as_ref());
            let scope = snapshot.scope(key, chat, request.rights.owner);
            let target = ReplyTarget::find(&snapshot, request.chat.as_ref(), request.language);
            let mut pending = PendingRequest::new(services, &request, scope, target, update, now);
            let outcome = match is_blocked_by_outbox(&pending, parsed.as_ref()) {
                true => pending.refuse_for_full_outbox(),
                false => {
                    let outcome = dispatch(&mut pending, parsed.as_ref(), &loaded);
                    pending.note_refusal(&outcome);
                    outcome
                }
            };
            let PendingRequest { added_to_outbox, dropped, stores_name, .. } = pending;
            Admitted { outcome, added_to_outbox, dropped, stores_name }
        };
        let turns = |record: &Session| question::turns_to_load(&request, record, now);
        let committed = session.update_with_turns(Some(&request.id), turns, transition).await;
        if request.rights.owner
            && parsed.as_ref().and_then(ParsedMessage::command) == Some(Command::Default)
        {
            // It must be in force before it is confirmed. A failed reading is retried in the background.
            let _ = services.defaults.refresh().await;
        }
        // A commit that failed may still have been applied.
        services.workers.start(&session);
        let Some(admitted) = committed? else { return Ok(RequestOutcome::Repeat) };

        let Admitted { outcome, added_to_outbox, dropped, stores_name } = admitted;
        if let Some(name) = names::of_sender(&request).filter(|_| stores_name) {
            services.names.note_stored(&request.sender, name);
        }
        if let RequestOutcome::Queued | RequestOutcome::Answered(_) | RequestOutcome::Stopping =
            outcome
        {
            services.events.emit_changed(key);
        }
        scheduled_message::emit(&services.events, key, added_to_outbox.into_iter().collect());
        for turn in loaded.queue.iter().skip(1) {
            if dropped == DroppedTurns::All
                || dropped == DroppedTurns::Own && turn.author() == request.author()
            {
                services.events.emit(key, Some(&turn.run), || EventKind::Stopped);
            }
        }
        Ok(outcome)
    }
}

fn is_blocked_by_outbox(pending: &PendingRequest<'_>, parsed: Option<&ParsedMessage>) -> bool {
    let (request, session) = (pending.request, &pending.update.session);
    let is_exempt = match (&request.body, parsed) {
        (RequestBody::Stop { .. }, _) | (_, Some(ParsedMessage::Command(Command::Stop, _))) => {
            !session.queue.is_empty()
        }
        (body, _) => matches!(body, RequestBody::ScheduledMessage { .. }),
    };
    !is_exempt
        && request
            .chat
            .as_ref()
            .is_some_and(|chat| session.outbox.backlog(&chat.address) >= MAX_BACKLOG)
}

fn dispatch(
    pending: &mut PendingRequest<'_>,
    parsed: Option<&ParsedMessage>,
    loaded: &Preloaded,
) -> RequestOutcome {
    let request = pending.request;
    let typical = &loaded.spending.typical;
    match (&request.body, parsed) {
        (RequestBody::Steer { command, reply, message }, _) => steering::press(
            pending,
            *command,
            Press { turn: *reply, message: message.as_ref() },
            loaded,
        ),
        (RequestBody::Patch { directives, menu }, _) => {
            directives::store(pending, directives, None, menu.clone(), typical)
        }
        (RequestBody::Language { choice, menu }, _) => {
            language::choose(pending, choice, menu.clone(), loaded.language)
        }
        (RequestBody::Rename(name), _) => names::rename(pending, name),
        (RequestBody::Delete, _) => {
            pending.update.delete();
            pending.update.values.extend_from_slice(&loaded.background.0);
            pending.dropped = DroppedTurns::All;
            RequestOutcome::Queued
        }
        (RequestBody::Stop { draft }, _) => commands::stop(pending, *draft, false),
        (RequestBody::ScheduledTurn { turn, overrides }, _) => {
            scheduled::queue_turn(pending, turn, overrides)
        }
        (RequestBody::ScheduledMessage { message, series }, _) => {
            scheduled::send_message(pending, message, series)
        }
        (RequestBody::Edit(message), Some(ParsedMessage::Text { text, inline, .. })) => {
            let edited =
                ParsedQuestion { message, text: message.with_extras(text), inline: inline.clone() };
            question::edit(pending, &edited, loaded.is_answering)
        }
        (RequestBody::Edit(_), _) => RequestOutcome::Ignored,
        (_, Some(ParsedMessage::NearMiss(meant))) => pending.refuse(text::near_miss(meant.clone())),
        (_, Some(ParsedMessage::DirectivesAndCommand(directives, command, argument))) => {
            let stored = directives::store(pending, directives, None, None, typical);
            let RequestOutcome::Answered(confirmation) = stored else { return stored };
            let both = |reply| Text::lines([confirmation, reply]);
            match commands::run(pending, *command, argument, loaded) {
                RequestOutcome::Answered(reply) => RequestOutcome::Answered(both(reply)),
                RequestOutcome::Refused(reason) => RequestOutcome::Refused(both(reason)),
                outcome => outcome,
            }
        }
        (_, Some(ParsedMessage::Directives(directives)))
            if preload::asks_for_last_reasoning(directives) =>
        {
            steering::show_last_reasoning(pending, &loaded.recent)
        }
        (_, Some(ParsedMessage::TemporaryLevel(level, lifetime))) => {
            directives::store(pending, std::slice::from_ref(level), Some(*lifetime), None, typical)
        }
        (RequestBody::Message { message, steer: true, .. }, Some(ParsedMessage::Text { .. }))
            if steering::is_lone_stop(pending, message) =>
        {
            commands::stop(pending, None, false)
        }
        (_, Some(ParsedMessage::Directives(directives))) => {
            directives::store(pending, directives, None, None, typical)
        }
        (_, Some(ParsedMessage::Command(command, argument))) => {
            commands::run(pending, *command, argument, loaded)
        }
        (
            RequestBody::Message { message, inline, .. },
            Some(ParsedMessage::Text { text, inline: typed, .. }),
        ) => {
            let (text, inline) = (message.with_extras(text), [inline.as_slice(), typed].concat());
            question::ask(pending, &ParsedQuestion { message, text, inline })
        }
        (_, Some(ParsedMessage::Foreign) | None) => RequestOutcome::Ignored,
    }
}

/// Finds the command or the directives in `message`. `scope` says which words are valid values.
pub fn parse_message(scope: SettingsScope<'_>, message: &Message) -> ParsedMessage {
    directive::parse(ParserInput {
        text: &message.text,
        literal: &message.literal,
        handles: &message.handles,
        has_more: !message.attachments.is_empty() || !message.extras.is_empty(),
        is_value: &|setting, value| scope.is_value(setting, value),
    })
}

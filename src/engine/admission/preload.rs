//! Reads what a request needs from the store beforehand, since a transition cannot wait for that.

use super::{AdmissionServices, OwnJob, personal, spending::Spending};
use crate::{
    agent::StoredNotes,
    approvals::StandingApproval,
    config::Zone,
    conversation::Entry,
    directive::{Command, ParsedMessage},
    engine::{Request, RequestBody},
    people::LanguagePreference,
    session::QueuedTurn,
    settings::{Directive, Setting, SettingsScope},
    store::{StoreError, ValueChange},
};

/// How far back `/reasoning last` looks for an answer.
const RECENT_ENTRIES: u64 = 200;

/// Each field is empty unless the request needs it.
#[derive(Default)]
pub(super) struct Preloaded {
    pub(super) spending: Spending,
    /// The first of these is running.
    pub(super) queue: Vec<QueuedTurn>,
    /// The last entries of the history.
    pub(super) recent: Vec<Entry>,
    pub(super) notes: Option<StoredNotes>,
    /// Whose notes and zone the requester uses.
    pub(super) identity: String,
    pub(super) zone: Zone,
    pub(super) approvals: Vec<StandingApproval>,
    pub(super) jobs: Vec<OwnJob>,
    /// What removes a group's background messages, and the position of the last one.
    pub(super) background: (Vec<ValueChange>, String),
    pub(super) language: LanguagePreference,
    /// Whether the running turn has begun its answer, as far as this replica knows.
    pub(super) is_answering: bool,
}

pub(super) async fn load(
    services: &AdmissionServices,
    request: &Request,
    parsed: Option<&ParsedMessage>,
    scope: SettingsScope<'_>,
) -> Result<Preloaded, StoreError> {
    let spending = Spending::read(&services.accounting, request, scope, parsed).await?;
    let (key, mut loaded) = (&request.session, Preloaded { spending, ..Preloaded::default() });
    let command = parsed.and_then(ParsedMessage::command);
    if command == Some(Command::New) || matches!(request.body, RequestBody::Delete) {
        loaded.background = services.background.removal(key).await?;
    }
    match (command, parsed) {
        (command, _)
            if command == Some(Command::Stop)
                || steers(request, parsed)
                || matches!(request.body, RequestBody::Delete) =>
        {
            loaded.queue = services.reader.view_with_queue(key).await?.1;
        }
        (_, Some(ParsedMessage::Directives(directives))) if asks_for_last_reasoning(directives) => {
            loaded.recent = services.reader.transcript(key, None, RECENT_ENTRIES).await?.entries;
        }
        (Some(Command::Memory), _) if personal::is_private(request) => {
            let store = services.sessions.store();
            let identity = services.identities.of(&request.requester.person, scope).await?;
            loaded.notes = Some(StoredNotes::read(store, &scope.agent.id, &identity).await?);
        }
        (command, _)
            if command == Some(Command::Language)
                || matches!(request.body, RequestBody::Language { .. }) =>
        {
            loaded.language = services.languages.preference(&request.requester.person).await?;
        }
        (Some(Command::Approvals), _) if request.rights.owner => {
            loaded.approvals = services.approvals.standing().await?;
        }
        (Some(Command::TimeZone), _) => {
            loaded.identity = services.identities.of(&request.requester.person, scope).await?;
            loaded.zone = services.identities.zones.of(&loaded.identity, scope.agent).await?;
        }
        (Some(Command::Cron), _) => {
            // A group must not see the jobs that a member made elsewhere.
            let in_group = request.chat.as_ref().is_some_and(|chat| !chat.is_direct());
            let person = &request.requester.person;
            let with_admins = request.rights.owner && personal::is_private(request);
            let aliases = services.config.snapshot().config.people.aliases_of(person);
            loaded.jobs =
                services.jobs.jobs_of(&aliases, in_group.then_some(key), with_admins).await?;
            loaded.zone = services.identities.zone(person, scope).await?;
        }
        _ => {}
    }
    Ok(loaded)
}

/// Whether `request` is `/now` or `/apply`, typed or as a button.
pub(super) fn steers(request: &Request, parsed: Option<&ParsedMessage>) -> bool {
    let command = match request.body {
        RequestBody::Steer { command, .. } => Some(command),
        _ => parsed.and_then(ParsedMessage::command),
    };
    matches!(command, Some(Command::Now | Command::Apply))
}

pub(super) fn asks_for_last_reasoning(directives: &[Directive]) -> bool {
    matches!(directives, [Directive { setting: Setting::Reasoning, value: Some(value) }] if value.eq_ignore_ascii_case("last"))
}

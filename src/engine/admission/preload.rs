//! Reads what a request needs from the store beforehand, since a transition cannot wait for that.

use super::{AdmissionServices, personal, spending::Spending};
use crate::{
    agent::StoredNotes,
    config::Zone,
    conversation::Entry,
    directive::{Command, ParsedMessage},
    engine::{Request, RequestBody},
    session::QueuedTurn,
    settings::{Directive, Setting, SettingsScope},
    store::StoreError,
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
    pub(super) zone: Zone,
}

pub(super) async fn load(
    services: &AdmissionServices,
    request: &Request,
    parsed: Option<&ParsedMessage>,
    scope: SettingsScope<'_>,
) -> Result<Preloaded, StoreError> {
    let spending = Spending::read(&services.accounting, request, scope, parsed).await?;
    let (key, mut loaded) = (&request.session, Preloaded { spending, ..Preloaded::default() });
    match (&request.body, parsed.and_then(ParsedMessage::command), parsed) {
        (RequestBody::Steer { command: Command::Now, .. }, ..)
        | (_, Some(Command::Stop | Command::Now), _) => {
            loaded.queue = services.reader.view_with_queue(key).await?.1;
        }
        (.., Some(ParsedMessage::Directives(directives)))
            if asks_for_last_reasoning(directives) =>
        {
            loaded.recent = services.reader.transcript(key, None, RECENT_ENTRIES).await?.entries;
        }
        (_, Some(Command::Memory), _) if personal::is_private(request) => {
            let store = services.sessions.store();
            loaded.notes =
                Some(StoredNotes::read(store, &scope.agent.id, &request.requester.person).await?);
        }
        (_, Some(Command::TimeZone), _) => {
            loaded.zone = services.zones.of(&request.requester.person, scope.agent).await?
        }
        _ => {}
    }
    Ok(loaded)
}

pub(super) fn asks_for_last_reasoning(directives: &[Directive]) -> bool {
    matches!(directives, [Directive { setting: Setting::Reasoning, value: Some(value) }] if value.eq_ignore_ascii_case("last"))
}

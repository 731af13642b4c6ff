//! Commands about the person rather than the session: `/memory` and `/tz`.

use super::pending::PendingRequest;
use crate::{
    agent::StoredNotes,
    clock::format_time,
    config::Zone,
    engine::{Request, RequestOutcome},
    store::fold,
    text::{self, Text},
};

/// How many of the latest notes `/memory` shows.
const LISTED_NOTES: usize = 100;

/// Whether only the requester reads the reply.
pub(super) fn is_private(request: &Request) -> bool {
    !request.requester.shared && request.chat.as_ref().is_none_or(|chat| chat.is_direct())
}

/// `/memory` lists the notes, and `/memory forget 3` deletes one. `notes` is `None` in a shared chat.
pub(super) fn memory(
    pending: &mut PendingRequest<'_>,
    argument: &str,
    notes: Option<&StoredNotes>,
) -> RequestOutcome {
    let Some(stored) = notes else { return pending.refuse(text::notes_are_private()) };
    if argument.is_empty() {
        let hidden = stored.notes.len().saturating_sub(LISTED_NOTES);
        let lines = stored
            .notes
            .iter()
            .skip(hidden)
            .map(|(id, note)| Text::verbatim(format!("[{id}] {note}")));
        return pending.answer(Text::lines(
            lines.chain([text::notes_listed(stored.notes.len() as u64, LISTED_NOTES as u64)]),
        ));
    }
    let id = argument
        .split_once(' ')
        .filter(|(verb, _)| ["forget", "delete"].iter().any(|it| it.eq_ignore_ascii_case(verb)));
    let id = id.and_then(|(_, id)| id.trim_matches(['[', ']', '#']).parse().ok());
    match id.and_then(|id| stored.forget(id)) {
        Some(changes) => {
            pending.update.values.extend(changes);
            pending.answer(text::note_forgotten())
        }
        None => pending.refuse(text::which_note()),
    }
}

/// `/tz` shows the `current` zone, and with an argument sets or clears the requester's own.
pub(super) fn time_zone(
    pending: &mut PendingRequest<'_>,
    argument: &str,
    identity: &str,
    current: &Zone,
) -> RequestOutcome {
    let own = match Zone::find(&fold(argument)) {
        _ if argument.is_empty() => return describe(pending, current),
        _ if argument.eq_ignore_ascii_case("default") => None,
        None => return pending.refuse(text::unknown_time_zone()),
        found => found,
    };
    let change = pending.services.identities.zones.set(identity, own.as_ref());
    pending.update.values.push(change);
    let default = &pending.scope.agent.user_timezone;
    describe(pending, own.as_ref().unwrap_or(default))
}

fn describe(pending: &mut PendingRequest<'_>, zone: &Zone) -> RequestOutcome {
    let rules = zone.rules();
    let name = rules.iana_name().unwrap_or("local").to_owned();
    pending.answer(text::time_zone_is(name, Text::time(&format_time(pending.now, rules))))
}

//! Keeps the names of sessions and people current, in the commit that admits a request.

use super::pending::PendingRequest;
use crate::{
    engine::{Request, RequestOutcome},
    session::{Name, Task},
};

pub(super) fn of_sender(request: &Request) -> Option<&Name> {
    request.names.as_ref()?.sender.as_ref()
}

/// Names the session after its person or its group, and stores the sender's name if it may be new.
pub(super) fn record(pending: &mut PendingRequest<'_>) {
    let (request, names) = (pending.request, &pending.services.names);
    let stored = &mut pending.update.session.names.platform;
    if let Some(title) = request.names.as_ref().and_then(|names| names.title.as_ref()) {
        *stored = Name::new(title, None);
    }
    let Some(name) = of_sender(request).filter(|_| !pending.stores_name) else { return };
    pending.stores_name = match request.requester.shared {
        true => !names.is_stored(&request.sender, name),
        false => std::mem::replace(stored, name.clone()) != *name,
    };
    if pending.stores_name {
        pending.update.values.push(names.set(&request.sender, name));
    }
}

/// Titles a web chat after its first question.
pub(super) fn offer_title(pending: &mut PendingRequest<'_>, task: &Task) {
    let session = &mut pending.update.session;
    if let (None, Task::Ask { text, attachments, .. }) = (&session.chat, task) {
        let file = attachments.first().filter(|_| text.trim().is_empty());
        session.names.offer_question(file.map_or(text, |file| &file.name));
    }
}

pub(super) fn rename(pending: &mut PendingRequest<'_>, name: &str) -> RequestOutcome {
    pending.update.session.names.rename(name);
    pending.update.session.ensure_listed(pending.now);
    RequestOutcome::Queued
}

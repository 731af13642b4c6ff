//! Keeps a guest's text out of turns that have an owner's tools or another person's notes.
//!
//! A guest controls their notes and their part of a history. Notes are left out of such a turn. A
//! history cannot be, so the turn loses the tools and the notes instead.

use super::context::TurnContext;
use crate::{
    session::{Requester, Task},
    store::StoreError,
};

/// What the model reads when a turn has lost an owner's tools.
pub(super) const TOOLS_WITHHELD: &str = "[Somebody who is not an owner has written in this \
conversation, so an owner's tools are off until /new clears it. If they are needed, say so.]";

/// What a turn may use, given what it reads.
pub(super) struct Trust {
    pub(super) all_tools: bool,
    /// Whether the requester's notes may be read and written.
    pub(super) private: bool,
    /// Whose notes those are.
    pub(super) identity: String,
}

/// Decides for a turn whose history holds text by `authors`.
pub(super) async fn assess(
    turn: &TurnContext<'_>,
    authors: &[String],
) -> Result<Trust, StoreError> {
    let (queued, person) = (turn.queued, &turn.queued.requester.person);
    let identity = turn.services.identities.of(person, turn.scope).await?;
    let in_group = queued.chat.as_ref().is_some_and(|chat| !chat.is_direct());
    let private = !queued.requester.shared && !in_group;
    let mut trust = Trust { all_tools: queued.all_tools, private, identity };
    // A heartbeat or an admin's job runs in the name of its recipient, who may be a guest.
    if trust.all_tools
        && matches!(queued.task, Task::Scheduled(_))
        && is_guest(turn, person).await?
    {
        let aliases = turn.snapshot.config.people.aliases_of(person);
        (trust.all_tools, trust.private) = (!authors.iter().any(|it| aliases.contains(it)), false);
    }
    for author in authors.iter().filter(|author| *author != person) {
        if (trust.all_tools || trust.private)
            && !turn.snapshot.config.people.aliases_of(person).contains(author)
            && is_guest(turn, author).await?
        {
            (trust.all_tools, trust.private) = (false, false);
        }
    }
    Ok(trust)
}

async fn is_guest(turn: &TurnContext<'_>, person: &str) -> Result<bool, StoreError> {
    Ok(![Requester::ADMIN, Requester::SCHEDULE].contains(&person)
        && !turn.services.people.owners.has_identity(&turn.snapshot.config, person).await?)
}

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
#[derive(Clone, Copy)]
pub(super) struct Trust {
    pub(super) all_tools: bool,
    /// Whether the requester's notes may be read and written.
    pub(super) private: bool,
}

/// Decides for a turn whose history holds text by `authors`.
pub(super) async fn assess(
    turn: &TurnContext<'_>,
    authors: &[String],
) -> Result<Trust, StoreError> {
    let (queued, person) = (turn.queued, &turn.queued.requester.person);
    let in_group = queued.chat.as_ref().is_some_and(|chat| !chat.is_direct());
    let mut trust =
        Trust { all_tools: queued.all_tools, private: !queued.requester.shared && !in_group };
    // A heartbeat or an admin's job runs in the name of its recipient, who may be a guest.
    if trust.all_tools
        && matches!(queued.task, Task::Scheduled(_))
        && is_guest(turn, person).await?
    {
        trust = Trust { all_tools: !authors.contains(person), private: false };
    }
    for author in authors.iter().filter(|author| *author != person) {
        if (trust.all_tools || trust.private) && is_guest(turn, author).await? {
            trust = Trust { all_tools: false, private: false };
        }
    }
    Ok(trust)
}

async fn is_guest(turn: &TurnContext<'_>, person: &str) -> Result<bool, StoreError> {
    Ok(![Requester::ADMIN, Requester::SCHEDULE].contains(&person)
        && !turn.services.owners.has_identity(&turn.snapshot.config, person).await?)
}

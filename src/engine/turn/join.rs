//! Joins a person's waiting messages to their running turn, so that one answer covers them all.

use std::time::Duration;

use super::{context::TurnContext, output::TurnOutput, runner::Interruption};
use crate::{
    clock::now_ms,
    conversation::MAX_FILES,
    engine::{
        EventKind,
        session::{SessionHandle, SessionUpdate},
    },
    session::{QueuedTurn, Task},
    store::{List, StoreError},
};

/// Joins the messages that have been waiting for `turn` to start. Returns `false` if there are none.
pub(super) async fn join_waiting(turn: &TurnContext<'_>) -> Result<bool, Interruption> {
    let running = &turn.session.current().running;
    if running.saved_steps > 0 || running.restarts > 0 {
        return Ok(false);
    }
    let Some(join) =
        Join::find(turn.session, turn.queued).await?.filter(|join| join.wait_for_parts().is_zero())
    else {
        return Ok(false);
    };
    let apply = |update: &mut SessionUpdate| {
        join.is_current(update).then(|| join.apply(update, turn.queued.clone()))
    };
    let joined = turn.output.commit(apply).await?.is_some();
    if joined {
        join.emit(&turn.output);
    }
    Ok(joined)
}

/// Waiting turns that may join the running one, each with its index in the queue.
pub(super) struct Join {
    turns: Vec<(u64, QueuedTurn)>,
    /// The count of changes to waiting turns before these were read.
    revisions: u64,
}

impl Join {
    /// Finds the turns of the same person that follow `head`, up to one that must stand alone.
    pub(super) async fn find(
        session: &SessionHandle,
        head: &QueuedTurn,
    ) -> Result<Option<Self>, StoreError> {
        let record = session.current();
        let Task::Ask { attachments, .. } = &head.task else { return Ok(None) };
        if !head.steerable || record.waiting() == 0 {
            return Ok(None);
        }
        // A message that came after `/new` belongs to the next conversation.
        let end = record.resets.first().copied().unwrap_or(record.queue.end);
        let indexes: Vec<_> = match head.author() {
            Some(person) => record.waiting_of(person).collect(),
            None => (record.queue.start + 1..end)
                .filter(|index| !record.withdrawn.contains(index))
                .collect(),
        };
        let (mut turns, mut files) = (Vec::new(), attachments.len());
        for index in indexes.into_iter().take_while(|index| *index < end) {
            let next = match session.item::<QueuedTurn>(List::Queue, index).await {
                Ok(Some(next)) => next,
                Ok(None) | Err(StoreError::Corrupt(_)) => break,
                Err(error) => return Err(error),
            };
            let Task::Ask { attachments, .. } = &next.task else { break };
            files += attachments.len();
            if !next.joins || !is_same_sender(head, &next) || files > MAX_FILES {
                break;
            }
            turns.push((index, next));
        }
        Ok((!turns.is_empty())
            .then_some(Self { turns, revisions: record.running.waiting_revisions }))
    }

    /// How long one of its turns still waits for a further part.
    pub(super) fn wait_for_parts(&self) -> Duration {
        self.turns.iter().map(|(_, turn)| turn.wait_for_parts(now_ms())).max().unwrap_or_default()
    }

    /// Whether all of its turns still wait unchanged, and the running one has not been stopped.
    pub(super) fn is_current(&self, update: &SessionUpdate) -> bool {
        let session = &update.session;
        !session.running.stopped
            && session.running.waiting_revisions == self.revisions
            && self.turns.iter().all(|(index, _)| !session.withdrawn.contains(index))
    }

    /// Takes its turns out of the queue, and makes the running turn `head` with their messages added.
    /// That turn has the settings now in force, and the inline directives of `head`.
    pub(super) fn apply(&self, update: &mut SessionUpdate, mut head: QueuedTurn) {
        let mut overrides = update.session.overrides_for(&head.requester.person);
        head.inline.iter().for_each(|setting| overrides.copy_from(&head.overrides, *setting));
        head.overrides = overrides;
        for (index, next) in &self.turns {
            update.withdraw(*index);
            head.joined.push(next.run.clone());
            if let (
                Task::Ask { text, quoted, quotes_person, attachments, sources },
                Task::Ask {
                    text: more,
                    quoted: more_quoted,
                    quotes_person: more_quotes_person,
                    attachments: more_files,
                    sources: more_sources,
                },
            ) = (&mut head.task, &next.task)
            {
                sources.append_question(text, more_sources, more);
                if let Some(more) = more_quoted {
                    *quotes_person = *more_quotes_person && (*quotes_person || quoted.is_none());
                    append_paragraph(quoted.get_or_insert_default(), more);
                }
                attachments.extend_from_slice(more_files);
            }
        }
        update.session.running.steering.level = None;
        update.replace_running(&head);
    }

    /// Tells the gateway's clients that these runs go on as part of the running one.
    pub(super) fn emit(&self, output: &TurnOutput<'_>) {
        let key = &output.claim.session.key;
        for (_, turn) in &self.turns {
            output
                .events
                .emit(key, Some(&turn.run), || EventKind::Joined { into: output.run.into() });
        }
        output.events.emit_changed(key);
    }
}

/// Whether both come from one person, with the same rights, and are answered in the same place.
fn is_same_sender(first: &QueuedTurn, second: &QueuedTurn) -> bool {
    let address = |turn: &QueuedTurn| turn.chat.as_ref().map(|chat| chat.address.clone());
    first.requester.person == second.requester.person
        && (first.owner, first.all_tools) == (second.owner, second.all_tools)
        && address(first) == address(second)
}

pub(super) fn append_paragraph(text: &mut String, more: &str) {
    if !text.is_empty() && !more.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(more);
}

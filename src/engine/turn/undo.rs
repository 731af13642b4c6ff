//! `/undo`. It waits in the queue like a question, so no turn changes the log meanwhile.

use std::ops::Range;

use super::{
    TurnOutcome, context::TurnContext, finish, retry::SEARCHED_ENTRIES, runner::Interruption,
};
use crate::{
    agent::Abandoned,
    conversation::{Background, Entry},
    engine::{
        EventKind,
        session::{ReplacedTurn, SessionUpdate},
    },
    session::QuestionPosition,
    store::StoreError,
    text::{self, Text, single_line},
};

/// What `/undo` removes.
enum Undo {
    Nothing(Text),
    /// The requester's last question, which failed and so is not in the history.
    Unanswered,
    Exchange(Box<Exchange>),
}

struct Exchange {
    turn: ReplacedTurn,
    /// The last question that the log has afterwards.
    last_question: Option<u64>,
    background: Option<Background>,
    confirmation: Text,
}

pub(super) async fn run(turn: &TurnContext<'_>, own_only: bool) -> Result<(), Interruption> {
    turn.output.emit(|| EventKind::Started(String::new()));
    let undo = match find(turn, own_only).await {
        Err(StoreError::Corrupt(_)) => Undo::Nothing(text::conversation_damaged()),
        found => found?,
    };
    Ok(undo.commit(turn).await?)
}

/// Finds the last exchange, or with `own_only` the requester's last one. A heartbeat's or a job's
/// message is nobody's exchange.
async fn find(turn: &TurnContext<'_>, own_only: bool) -> Result<Undo, StoreError> {
    let (session, author) = (turn.session.current(), turn.queued.author());
    let own_is_last = own_only || author.is_none() || session.last_turn.failed;
    if own_is_last && session.log.unanswered_index(author).is_some() {
        return Ok(Undo::Unanswered);
    }
    let from = session.log.end.saturating_sub(SEARCHED_ENTRIES);
    let searched = from..session.log.end;
    let mut entries = turn.services.sessions.entries(&turn.session.key, &session, searched).await?;
    let is_asked = |entry: &Entry| {
        entry.as_question().is_some_and(|it| it.run.is_some() || !it.text.is_empty())
    };
    let found = entries.iter().enumerate().rev().find_map(|(offset, entry)| {
        let question = entry.as_question().filter(|_| is_asked(entry))?;
        (!own_only || question.author.as_deref() == author).then_some((offset, question))
    });
    let Some((start, question)) = found else { return Ok(Undo::Nothing(text::nothing_to_undo())) };
    if from + (start as u64) < session.log.context_from {
        return Ok(Undo::Nothing(text::undo_is_summarised()));
    }
    let (asked, background) = (single_line(&question.text, 60), question.background.clone());
    let steps = entries[start + 1..].iter().take_while(|entry| entry.as_question().is_none());
    let Range { start, end } = start..start + 1 + steps.count();
    let ran_tools = entries.drain(start..end).any(|step| matches!(step, Entry::Results(_)));
    let last_question = entries.iter().rposition(is_asked).map(|offset| from + offset as u64);
    let mut later = entries.split_off(start);
    // Their signatures cover the exchange that is about to go.
    later.iter_mut().for_each(|entry| drop(entry.take_raw()));
    let removed = if asked.is_empty() { text::undone() } else { text::undone_question(asked) };
    Ok(Undo::Exchange(Box::new(Exchange {
        turn: ReplacedTurn { range: from + start as u64..from + end as u64, later },
        last_question,
        background,
        confirmation: Text::lines(
            [removed].into_iter().chain(ran_tools.then(text::undo_keeps_effects)),
        ),
    })))
}

impl Undo {
    async fn commit(&self, turn: &TurnContext<'_>) -> Result<(), Abandoned> {
        let outcome = TurnOutcome::Completed(match self {
            Self::Nothing(reason) => reason.clone(),
            Self::Unanswered => text::undone_unanswered(),
            Self::Exchange(exchange) => exchange.confirmation.clone(),
        });
        finish::with_change(turn, &outcome, |update| match self {
            Self::Nothing(_) => {}
            Self::Unanswered => update.log().forget_unanswered(turn.queued.author()),
            Self::Exchange(exchange) => exchange.remove(update),
        })
        .await
    }
}

impl Exchange {
    fn remove(&self, update: &mut SessionUpdate) {
        update.log().remove_turn(&self.turn);
        update.request_cleanup();
        let session = &mut update.session;
        session.log.last_question =
            self.last_question.map(|index| QuestionPosition { index, own_context: None });
        session.last_turn.context_tokens = 0;
        let Range { start, end } = self.turn.range;
        for failed in &mut session.log.unanswered {
            failed.position = failed.position.min(start + failed.position.saturating_sub(end));
        }
        // What others had said before the question goes with the next one instead.
        if let Some(taken) =
            self.background.as_ref().filter(|it| it.last == session.background_used)
        {
            session.background_used.clone_from(&taken.after);
        }
    }
}

//! Finds the question that `/retry` asks again, and the turn that a new answer replaces.

use super::context::TurnContext;
use crate::{
    conversation::{Entry, Question},
    engine::{
        SessionReader,
        session::{ReplacedTurn, SessionHandle},
    },
    level::Level,
    present::turn::run_checksum,
    session::{QueuedTurn, Task},
    settings::{Overrides, Resolved},
    store::{List, StoreError},
    text::{self, Text},
};

/// How far back in a shared log a member's last question is looked for.
pub(super) const SEARCHED_ENTRIES: u64 = 400;

pub(super) struct Retry {
    /// With its latest edits, and without the context that plugins added when it was first asked.
    pub(super) question: Question,
    /// `None` if the question never got into the history.
    pub(super) replaces: Option<ReplacedTurn>,
    /// The model and the level of the old answer, if they are known.
    pub(super) model: Option<String>,
    pub(super) level: Option<Level>,
    /// See [`Question::hurried_from`].
    pub(super) hurried_from: Option<Level>,
}

/// Finds the last question of `author` or, without one, of the session. It changes nothing, so the
/// old turn stays until the new one has succeeded.
pub(super) async fn find(
    reader: &SessionReader,
    handle: &SessionHandle,
    author: Option<&str>,
) -> Result<Option<Retry>, StoreError> {
    let session = handle.current();
    let (log, end) = (&session.log, session.finished_log_end());
    if log.ends_with_unasked(author, end) {
        return Ok(None);
    }
    let position = log.last_question.filter(|_| author.is_none());
    let retry = |mut question: Question, replaces| {
        let own_context = question.own_context.or(position.and_then(|known| known.own_context));
        question.context.truncate(own_context.unwrap_or(usize::MAX));
        for edit in session.late_edits.iter() {
            question.sources.replace(&mut question.text, &edit.message, &edit.text);
        }
        question.earlier_reasoning.clear();
        question.used_reasoning.clear();
        question.joined.clear();
        question.shown = None;
        let hurried_from = question.hurried_from.take();
        Retry { question, replaces, model: None, level: None, hurried_from }
    };
    let unanswered = match (log.unanswered_index(author), position) {
        (Some(index), _) => handle.item(List::Unanswered, index).await?,
        // Store format 1 kept an unanswered question just past the end of the log.
        (None, Some(position)) if position.index >= end => handle.item(List::Log, end).await?,
        _ => None,
    };
    if let Some(Entry::Question(question)) = unanswered {
        return Ok(Some(retry(question, None)));
    }

    let from = match (author, position) {
        (Some(_), _) => end.saturating_sub(SEARCHED_ENTRIES),
        (None, Some(position)) => position.index,
        (None, None) => return Ok(None),
    };
    let mut entries = reader.entries(&handle.key, &session, from..end).await?;
    let is_theirs = |entry: &Entry| matches!(entry, Entry::Question(question) if question.author.as_deref() == author);
    let offset = if author.is_some() { entries.iter().rposition(is_theirs) } else { Some(0) };
    let Some(offset) = offset else { return Ok(None) };
    let mut rest = entries.drain(offset..).peekable();
    let Some(Entry::Question(question)) = rest.next() else { return Ok(None) };
    let (mut model, mut level) = (None, None);
    while let Some(step) = rest.next_if(|entry| !matches!(entry, Entry::Question(_))) {
        if let Entry::Reply(reply) = step {
            (model, level) = (reply.model, reply.level);
        }
    }
    let mut later: Vec<_> = rest.collect();
    // Their signatures cover the turn that is about to go.
    later.iter_mut().for_each(|entry| drop(entry.take_raw()));
    let range = from + offset as u64..end - later.len() as u64;
    Ok(Some(Retry { model, level, ..retry(question, Some(ReplacedTurn { range, later })) }))
}

/// If `queued` is a `/retry`, gives it the inline directives of the question that it asks again.
pub(super) async fn restore_inline(
    reader: &SessionReader,
    handle: &SessionHandle,
    queued: &mut QueuedTurn,
) -> Result<(), StoreError> {
    if !matches!(queued.task, Task::Retry) {
        return Ok(());
    }
    let retry = match find(reader, handle, queued.author()).await {
        // The turn itself reports a damaged history.
        Err(StoreError::Corrupt(_)) => None,
        found => found?,
    };
    if let Some(inline) = retry.and_then(|retry| retry.question.inline) {
        let newer = queued.inline_values.clone().unwrap_or_default();
        queued.inline.extend(inline.restore(&mut queued.overrides, &newer));
    }
    Ok(())
}

/// The settings and the level for "Think harder": the old answer's model, one level up. `of` is the
/// checksum in the button that was pressed. The error says why there is nothing to do.
pub(super) fn harder(
    turn: &TurnContext<'_>,
    retry: Option<&Retry>,
    of: Option<u64>,
) -> Result<(Resolved, Level), Text> {
    let checksum = retry.and_then(|retry| retry.question.run.as_deref()).map(run_checksum);
    if of.is_some() && of != checksum {
        return Err(text::harder_is_stale());
    }
    let retry = retry.ok_or_else(text::nothing_to_retry)?;
    let model = retry.model.clone().or(turn.queued.overrides.model.clone());
    let settings = turn.scope.resolve(&Overrides { model, ..turn.queued.overrides.clone() });
    let model = settings.model.value.clone().ok_or_else(text::no_model)?;
    let old = retry.hurried_from.or(retry.level).unwrap_or(settings.effort.level);
    // Finishing the thinking is harder than hurrying it, even at the highest level.
    match model.next_level(old, settings.effort.ceiling).or(retry.hurried_from) {
        Some(level) => Ok((settings, level)),
        None => Err(text::cannot_think_harder(model.profile.remap(old).label())),
    }
}

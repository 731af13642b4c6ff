//! Finds the question that `/retry` asks again, and the turn that a new answer replaces.

use crate::{
    conversation::{Entry, Question},
    engine::{
        SessionReader,
        session::{ReplacedTurn, SessionHandle},
    },
    store::{List, StoreError},
};

/// How far back in a shared log a member's last question is looked for.
const SEARCHED_ENTRIES: u64 = 400;

pub(super) struct Retry {
    /// With its latest edits, and without the context that plugins added when it was first asked.
    pub(super) question: Question,
    /// `None` if the question never got into the history.
    pub(super) replaces: Option<ReplacedTurn>,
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
    let position = log.last_question.filter(|_| author.is_none());
    let retry = |mut question: Question, replaces| {
        let own_context = question.own_context.or(position.and_then(|known| known.own_context));
        question.context.truncate(own_context.unwrap_or(usize::MAX));
        for edit in session.late_edits.iter() {
            question.sources.replace(&mut question.text, &edit.message, &edit.text);
        }
        Retry { question, replaces }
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
    while rest.next_if(|entry| !matches!(entry, Entry::Question(_))).is_some() {}
    let mut later: Vec<_> = rest.collect();
    // Their signatures cover the turn that is about to go.
    later.iter_mut().for_each(|entry| drop(entry.take_raw()));
    let range = from + offset as u64..end - later.len() as u64;
    Ok(Some(retry(question, Some(ReplacedTurn { range, later }))))
}

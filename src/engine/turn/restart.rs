//! Interrupts a turn in order to run it again with another question or another level.
//!
//! A turn is interrupted only while the model is thinking, or between two tool steps. One commit then
//! stores how it is to go on, and the worker resumes it just as it would after a crash.

use std::future::pending;

use tokio::time::timeout;

use super::{
    context::TurnContext,
    join::{Join, append_paragraph},
    meter,
    runner::Interruption,
    shown,
};
use crate::{
    conversation::{
        Entry, Reply, ReplyStatus, ToolResult, close_interrupted_calls, drop_reasoning_notes,
        earlier_reasoning_note,
    },
    engine::{session::SessionUpdate, stream::TurnPhase},
    level::{Level, Thinking},
    session::{MAX_RESTARTS, QueuedTurn, Task},
    store::StoreError,
    text,
};

/// How much of the interrupted reasoning a model is handed. It gets the end.
const MAX_REASONING_BYTES: usize = 64_000;
/// What a model reads in place of the answer to a question that a later message took over.
const JOINED_NOTE: &str =
    "[The user wrote again before I had answered. I will answer both messages next.]";

#[derive(Clone, Copy)]
pub(super) enum RestartCause {
    /// The person has sent more messages.
    Joined,
    /// The person has asked for an answer now, or for another level.
    Steered,
    /// The thinking has reached its time limit or the token limit.
    Hurried,
    /// Under `/t auto`, tools have failed twice in a row, so the turn goes on at this level.
    Raised(Level),
}

/// Resolves when the turn should restart and can safely be dropped.
pub(super) async fn wait(turn: &TurnContext<'_>) -> Result<RestartCause, StoreError> {
    if matches!(turn.queued.task, Task::Compact) {
        return pending().await;
    }
    let stream = &turn.output.stream;
    let mut phases = stream.subscribe_to_phase();
    let cause = tokio::select! {
        biased;
        cause = requested(turn) => cause?,
        () = time_limit(turn) => RestartCause::Hurried,
        level = raised(turn) => RestartCause::Raised(level),
    };
    let is_thinking = *phases.borrow() == TurnPhase::Model && !stream.buffer().has_answer();
    if !is_thinking {
        stream.request_pause();
        let _ = phases.wait_for(|phase| matches!(phase, TurnPhase::Paused(_))).await;
    }
    Ok(cause)
}

async fn raised(turn: &TurnContext<'_>) -> Level {
    let mut phases = turn.output.stream.subscribe_to_phase();
    loop {
        if let TurnPhase::Paused(Some(level)) = *phases.borrow_and_update() {
            return level;
        }
        let _ = phases.changed().await;
    }
}

async fn requested(turn: &TurnContext<'_>) -> Result<RestartCause, StoreError> {
    let mut records = turn.session.subscribe();
    let (mut known, mut checked) = (turn.steering, None);
    loop {
        let record = records.borrow_and_update().clone();
        let steering = record.running.steering;
        if steering.level != known.level
            || steering.hurry != known.hurry && (!steering.hurry || turn.can_hurry())
        {
            return Ok(RestartCause::Steered);
        }
        if std::mem::replace(&mut known, steering) != steering {
            let _ = turn.output.announce(text::cannot_think_less()).await;
        }
        let waiting = (record.queue.end, record.running.waiting_revisions);
        if record.running.restarts < MAX_RESTARTS
            && checked.replace(waiting) != Some(waiting)
            && let Some(join) = Join::find(turn.session, turn.queued).await?
        {
            let wait = join.wait_for_parts();
            if wait.is_zero() || timeout(wait, records.changed()).await.is_err() {
                return Ok(RestartCause::Joined);
            }
            checked = None;
            continue;
        }
        let _ = records.changed().await;
    }
}

async fn time_limit(turn: &TurnContext<'_>) {
    // Whoever asks for harder thinking has seen what the limit gives.
    let applies = !turn.steering.hurry && !matches!(turn.queued.task, Task::Harder { .. });
    if let Some(limit) = turn.settings().within.value.duration().filter(|_| applies) {
        tokio::time::sleep_until(turn.began + limit).await;
        if turn.can_hurry() {
            return;
        }
    }
    pending().await
}

/// The level to which `/t auto` rises once the last two of `steps`' tool steps have failed.
pub(super) fn level_after_failures(turn: &TurnContext<'_>, steps: &[Entry]) -> Option<Level> {
    let mut results = steps.iter().rev().filter_map(|step| match step {
        Entry::Results(results) => Some(results.iter().any(|result| result.failed)),
        _ => None,
    });
    let keeps_failing = results.next()? && results.next()?;
    if !keeps_failing || turn.steering != Default::default() {
        return None;
    }
    let (settings, level) = (turn.settings(), *turn.level.get()?);
    let next = settings.model.value?.next_level(level, settings.effort.ceiling);
    next.filter(|next| settings.effort.asked.value == Thinking::Auto && *next != Level::Ultra)
}

/// Stores how the turn goes on. `steps` are its steps so far.
pub(super) async fn commit(
    turn: &TurnContext<'_>,
    cause: RestartCause,
    mut steps: Vec<Entry>,
) -> Result<(), Interruption> {
    // A turn that resumes after a crash may be interrupted before it has done this itself.
    close_interrupted_calls(&mut steps);
    let (reasoning, _) = turn.output.stream.buffer().reasoning_and_answer();
    let was_thinking = *turn.output.stream.subscribe_to_phase().borrow() == TurnPhase::Model;
    let reasoning = if was_thinking { reasoning.trim() } else { "" };
    let join = match cause {
        RestartCause::Joined => Join::find(turn.session, turn.queued).await?,
        _ => None,
    };
    let joined_head = join.as_ref().map(|_| head_for_join(turn.queued, &steps, reasoning));
    let before_join = steps.clone();
    add_reasoning(&mut steps, reasoning);
    let hurries =
        matches!(cause, RestartCause::Hurried) || turn.session.current().running.steering.hurry;
    if let Some(Entry::Question(question)) = steps.first_mut() {
        question.hurried_from = turn.level.get().copied().filter(|_| hurries);
    }
    let committed = meter::commit(turn, |update| {
        update.log().discard_steps();
        let join = join.as_ref().filter(|join| join.is_current(update));
        match join.zip(joined_head.clone()) {
            Some((join, head)) => {
                end_tool_steps(turn, update, &before_join);
                join.apply(update, head);
                update.session.running.restarts += 1;
            }
            None => update.log().save_steps(&steps),
        }
        let steering = &mut update.session.running.steering;
        match cause {
            RestartCause::Hurried => steering.hurry = true,
            RestartCause::Raised(level) => steering.level = Some(Thinking::Level(level)),
            RestartCause::Joined | RestartCause::Steered => {}
        }
        join
    });
    let join = committed.await?;
    turn.output.stream.reset();
    if join.is_some() && before_join.len() > 1 {
        *turn.output.stream.activity() = Default::default();
    }
    if was_thinking && turn.level.get().is_some() {
        turn.meter.allow_replacement();
    }
    join.iter().for_each(|join| join.emit(&turn.output));
    Ok(())
}

/// The running turn as it is before the new messages are added. Once tools have run, its message
/// stays in the history with their results, and is not asked again.
fn head_for_join(head: &QueuedTurn, steps: &[Entry], reasoning: &str) -> QueuedTurn {
    let mut head = head.clone();
    match steps {
        [] => {}
        [Entry::Question(question)] => {
            head.earlier_reasoning.clone_from(&question.earlier_reasoning)
        }
        _ => {
            head.task = Task::empty_question();
            head.earlier_reasoning.clear();
        }
    }
    append_reasoning(&mut head.earlier_reasoning, reasoning);
    head
}

/// Adds the steps to the history as a finished turn, if any tool has run.
fn end_tool_steps(turn: &TurnContext<'_>, update: &mut SessionUpdate, steps: &[Entry]) {
    if steps.len() > 1 {
        let (status, shown) = (ReplyStatus::Joined, shown::record(turn, steps, &[]));
        let note = Reply { text: JOINED_NOTE.into(), status, shown, ..Reply::default() };
        update.session.add_authors_of(steps, &turn.queued.requester);
        let mut steps = [steps, &[Entry::Reply(note)]].concat();
        drop_reasoning_notes(&mut steps);
        update.log().save_turn(&steps, turn.queued.author());
        update.session.running.saved_steps = 0;
    }
}

/// Puts the interrupted reasoning after the last step, where the next model call reads it.
fn add_reasoning(steps: &mut [Entry], reasoning: &str) {
    match steps.last_mut() {
        Some(Entry::Question(question)) => {
            // Plugins add their context again.
            question.context.truncate(question.own_context.unwrap_or(usize::MAX));
            append_reasoning(&mut question.earlier_reasoning, reasoning);
        }
        Some(Entry::Results(results)) if !reasoning.is_empty() => {
            let mut kept = String::new();
            append_reasoning(&mut kept, reasoning);
            if let Some(text) = results.iter_mut().flat_map(ToolResult::texts_mut).last() {
                append_paragraph(text, &earlier_reasoning_note(&kept));
            }
        }
        _ => {}
    }
}

fn append_reasoning(earlier: &mut String, more: &str) {
    append_paragraph(earlier, more);
    earlier.drain(..earlier.ceil_char_boundary(earlier.len().saturating_sub(MAX_REASONING_BYTES)));
}

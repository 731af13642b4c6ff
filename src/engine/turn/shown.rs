//! Records what a turn has shown, so that the history can show the same.

use super::context::TurnContext;
use crate::{
    conversation::{Entry, Shown, Turns},
    engine::EventKind,
    settings::Reasoning,
};

/// The record of a turn with these `steps`, which ends with `last_events`.
pub(super) fn record(
    turn: &TurnContext<'_>,
    steps: &[Entry],
    last_events: &[EventKind],
) -> Option<Box<Shown>> {
    let (stream, language) = (&turn.output.stream, turn.queued.language);
    let session = turn.session.current();
    // The history follows these, and not a member's own settings or an inline directive.
    let sessions_own = || turn.scope.resolve(&session.overrides);
    let mut shown = Shown { steps: stream.activity().lasting_steps(language), ..Shown::default() };
    if (steps.len() > 2 || !shown.steps.is_empty()) && session.running.takeovers == 0 {
        shown.verbose = Some(sessions_own().verbose.value);
    }
    if Turns(steps).reasoning().is_some() {
        let used = turn.settings().reasoning.value;
        let is_fixed = used == Reasoning::Stream || used != sessions_own().reasoning.value;
        shown.keeps_reasoning = is_fixed.then_some(used == Reasoning::On);
    }
    for event in last_events {
        match (event, steps.last()) {
            (EventKind::Notice(text), _) => shown.notices.push(text.render(language)),
            (EventKind::Answered { text, .. }, Some(Entry::Reply(reply))) => {
                shown.footer = text.strip_prefix(&reply.text).unwrap_or_default().into();
            }
            (EventKind::Failed(cause), _) => shown.error = Some(cause.render(language)),
            (EventKind::Stopped, _) => {
                shown.partial_answer = stream.buffer().reasoning_and_answer().1
            }
            _ => {}
        }
    }
    (shown != Shown::default()).then(|| Box::new(shown))
}

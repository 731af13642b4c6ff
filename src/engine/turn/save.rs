//! Decides where a turn that has ended is kept: in the log, or beside it where no model sees it.

use super::{TurnOutcome, context::TurnContext};
use crate::{
    conversation::{Entry, Question, Shown},
    engine::session::{ReplacedTurn, SessionUpdate},
    session::Task,
};

pub(super) fn ended_turn(
    turn: &TurnContext<'_>,
    update: &mut SessionUpdate,
    outcome: &TurnOutcome,
    steps: &mut [Entry],
    shown: Option<Box<Shown>>,
    replaced: Option<&ReplacedTurn>,
) {
    let (queued, mut log) = (turn.queued, update.log());
    let author = queued.author();
    // Without tool steps, there is only the question and the note that stands for its reply.
    let ran_tools = steps.len() > 2;
    if !steps.is_empty() && matches!(queued.task, Task::Retry | Task::Harder { .. }) {
        log.forget_unanswered(author);
    }
    let for_display = |text: Option<&str>, shown: Option<Box<Shown>>| Question {
        text: text.unwrap_or_default().into(),
        run: Some(queued.run.clone()),
        shown: Some(shown.unwrap_or_default()),
        ..Question::default()
    };
    match (outcome, replaced, &mut *steps) {
        (TurnOutcome::Completed(_), _, []) => {}
        (TurnOutcome::Failed(..) | TurnOutcome::Stopped, _, [])
            if matches!(queued.task, Task::Ask { .. }) =>
        {
            log.save_unasked(for_display(queued.text(), shown), author);
        }
        (_, _, []) => log.save_for_display(for_display(queued.text(), shown), author),
        // A retry that fails or is stopped leaves the old turn as it was.
        (
            TurnOutcome::Failed(..) | TurnOutcome::Stopped | TurnOutcome::Completed(_),
            Some(_),
            _,
        ) => {
            log.discard_steps();
            log.save_for_display(for_display(None, shown), author);
        }
        // A question that a model refused or never saw must not be sent with every later message.
        (TurnOutcome::Failed(..), None, [Entry::Question(question), ..]) if !ran_tools => {
            log.discard_steps();
            log.save_unanswered(Question { shown, ..question.clone() }, author);
        }
        (_, _, [.., last]) => {
            if let Entry::Reply(reply) = last {
                reply.shown = shown;
            }
            replaced.into_iter().for_each(|replaced| log.remove_turn(replaced));
            log.save_turn(steps, author);
        }
    }
}

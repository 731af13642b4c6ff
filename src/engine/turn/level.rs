//! Chooses the level at which a turn runs.

use std::sync::Arc;

use super::host::AgentHost;
use crate::{
    agent::{GradeRequest, PreviousTurn},
    catalog::Model,
    conversation::{Entry, History, Question, Turns},
    level::{Level, Thinking},
    settings::Resolved,
};

/// Steering comes first, then the `fixed` level of "Think harder", and then the settings.
pub(super) async fn choose(
    host: &AgentHost<'_>,
    settings: &Resolved,
    model: &Arc<Model>,
    fixed: Option<Level>,
    question: Option<&Question>,
    history: &History,
) -> Level {
    let (turn, in_force, ceiling) = (host.turn, settings.effort.level, settings.effort.ceiling);
    if turn.steering.hurry {
        return model.hurried_level();
    }
    match (turn.steering.level.or(fixed.map(Thinking::Level)), settings.effort.asked.value) {
        (Some(Thinking::Level(level)), _) => model.profile.remap_within(level, ceiling).level,
        (None, Thinking::Level(_)) => in_force,
        (Some(Thinking::Auto), _) | (None, Thinking::Auto) => match question {
            Some(question) => grade(host, settings, model, question, history).await,
            None => in_force,
        },
    }
}

/// The level that `/t auto` picks for `question`.
async fn grade(
    host: &AgentHost<'_>,
    settings: &Resolved,
    model: &Arc<Model>,
    question: &Question,
    history: &History,
) -> Level {
    let (turn, in_force, ceiling) = (host.turn, settings.effort.level, settings.effort.ceiling);
    let previous = previous_turn(history, turn.queued.author());
    // The follow-up to an answer that somebody wanted more thought for gets at least as much.
    let floor = previous.as_ref().filter(|previous| previous.question.thought_harder);
    let floor = floor.and_then(|previous| previous.reply.level);
    let floor = floor.map(|level| model.profile.remap_within(level, ceiling).level);
    let raised = |level: Level| floor.filter(|floor| floor.rank() > level.rank()).unwrap_or(level);

    let request = GradeRequest {
        model,
        grader: turn.scope.agent.grader.as_ref(),
        ceiling,
        question,
        previous,
    };
    raised(turn.snapshot.agent.grade(request, host).await.unwrap_or(in_force))
}

/// The last exchange of `author` in `history`, or the last of all if the chat is not shared.
fn previous_turn<'a>(history: &'a History, author: Option<&str>) -> Option<PreviousTurn<'a>> {
    match Turns(&history.entries).last_answered(author)? {
        [Entry::Question(question), .., Entry::Reply(reply)] => {
            Some(PreviousTurn { question, reply })
        }
        _ => None,
    }
}

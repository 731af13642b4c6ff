//! `thinkd compare`: runs a file of questions at each level of a model.

mod questions;
mod report;
mod score;

use std::{
    io::{self, IsTerminal},
    num::NonZeroUsize,
    path::PathBuf,
};

use anyhow::{Context, bail, ensure};
use futures_util::{StreamExt, stream};

use self::{
    questions::Question,
    report::{Answer, Report},
};
use super::{
    output::{Format, remark},
    progress,
    prompt::LinePrompt,
};
use crate::{
    config::LoadContext,
    protocol::{ComparisonPlan, PlanComparison, RunTrial},
    setup::connect,
};

#[derive(clap::Args)]
pub(super) struct CompareArgs {
    /// The questions: JSON Lines, CSV, or one on each line
    file: PathBuf,
    /// The model, if not the agent's
    #[arg(long)]
    model: Option<String>,
    /// The agent whose model, grader and budgets apply, if not the default one
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// The levels to compare, such as off,high,auto, if not all of them
    #[arg(long, value_delimiter = ',')]
    levels: Vec<String>,
    /// How many questions are asked at once
    #[arg(long, default_value = "1", value_name = "N")]
    jobs: NonZeroUsize,
    /// Start without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn run(args: CompareArgs, load_context: &LoadContext) -> anyhow::Result<()> {
    let questions = questions::read(&args.file).with_context(|| args.file.display().to_string())?;
    let question_bytes =
        questions.iter().map(|question| question.text.len()).sum::<usize>() / questions.len();
    let (agent_id, model, levels) = (args.agent.clone(), args.model.clone(), args.levels.clone());
    let plan = PlanComparison { agent_id, model, levels, question_bytes };
    let plan = connect(load_context).await?.call(plan).await?;
    confirm(&plan, questions.len(), args.yes)?;

    // Each question goes through all levels before the next, so an early end still compares them.
    let trials = questions
        .iter()
        .flat_map(|question| plan.levels.iter().map(move |level| (question, level)));
    let asked = stream::iter(trials)
        .map(|(question, level)| ask(&args, &plan, question, level, load_context));
    let (mut asked, mut answers) = (asked.buffered(args.jobs.get()), Vec::new());
    let bar = progress::answers(questions.len() * plan.levels.len());
    let ended = loop {
        tokio::select! {
            next = asked.next() => match next {
                Some(Ok(answer)) => answers.push(answer),
                Some(Err(error)) => break Err(error),
                None => break Ok(()),
            },
            _ = tokio::signal::ctrl_c() => break Err(anyhow::anyhow!("it was interrupted")),
        }
        bar.inc(1);
    };
    drop((asked, bar));
    if !answers.is_empty() {
        args.format.print(&Report::new(&plan, &answers), Report::print)?;
    }
    ended.with_context(|| {
        format!("the comparison ended early; answers so far: {}", answers.len())
    })?;
    match answers.iter().map(|answer| answer.result.error.as_ref()).collect::<Option<Vec<_>>>() {
        Some(errors) => bail!("no question was answered: {}", errors[0]),
        None => Ok(()),
    }
}

fn confirm(plan: &ComparisonPlan, questions: usize, is_confirmed: bool) -> anyhow::Result<()> {
    let cost = plan.cost_usd.map_or("unknown, since the model has no price".into(), |each| {
        if each == 0.0 {
            return "nothing".into();
        }
        format!(
            "roughly {}, and several times that for hard questions",
            report::dollars(each * questions as f64)
        )
    });
    let (model, levels, answers) =
        (&plan.model, plan.levels.join(", "), questions * plan.levels.len());
    remark(format_args!(
        "{model} will be asked at {levels}. Number of answers: {answers}.\nThe estimated cost is {cost}."
    ));
    if !is_confirmed {
        ensure!(io::stdin().is_terminal(), "there is no terminal to ask; add --yes to start");
        let answer = LinePrompt::new()?.ask("Start? [y/N] ", false)?.unwrap_or_default();
        ensure!(matches!(answer.to_lowercase().as_str(), "y" | "yes"), "nothing was asked");
    }
    Ok(())
}

async fn ask<'a>(
    args: &CompareArgs,
    plan: &ComparisonPlan,
    question: &'a Question,
    level: &'a str,
    load_context: &LoadContext,
) -> anyhow::Result<Answer<'a>> {
    let (agent_id, model) = (args.agent.clone(), Some(plan.model.clone()));
    let trial = RunTrial { agent_id, model, level: level.into(), question: question.text.clone() };
    let result = connect(load_context).await?.call(trial).await?;
    let answer = result.answer.as_deref().unwrap_or_default();
    let right = question.expected.as_deref().map(|expected| score::is_right(answer, expected));
    Ok(Answer {
        question: &question.text,
        expected: question.expected.as_deref(),
        asked_level: level,
        right,
        result,
    })
}

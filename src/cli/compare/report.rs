//! Sums up a comparison's answers by level.

use std::io;

use serde::Serialize;

use crate::{
    cli::output::{say, table},
    money::Usd,
    protocol::{ComparisonPlan, TrialResult},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Answer<'a> {
    pub(super) question: &'a str,
    pub(super) expected: Option<&'a str>,
    pub(super) asked_level: &'a str,
    /// `None` if the question has no expected answer.
    pub(super) right: Option<bool>,
    #[serde(flatten)]
    pub(super) result: TrialResult,
}

#[derive(Serialize)]
pub(super) struct Report<'a> {
    model: &'a str,
    levels: Vec<LevelTotals<'a>>,
    /// The cheapest level that got as many right as the best one.
    recommended: Option<&'a str>,
    answers: &'a [Answer<'a>],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LevelTotals<'a> {
    level: &'a str,
    right: usize,
    /// How many of the questions have an expected answer.
    scored: usize,
    failed: usize,
    thinking_tokens: u64,
    tokens: u64,
    seconds: f64,
    cost_usd: Option<f64>,
}

impl<'a> Report<'a> {
    /// `answers` are in the order in which they were asked. Only the questions that were asked at
    /// every level are summed.
    pub(super) fn new(plan: &'a ComparisonPlan, answers: &'a [Answer<'a>]) -> Self {
        let complete = &answers[..answers.len() - answers.len() % plan.levels.len()];
        let levels: Vec<_> =
            plan.levels.iter().map(|level| LevelTotals::new(level, complete)).collect();
        let most = levels.iter().map(|level| level.right).max().filter(|most| *most > 0);
        let best = levels.iter().filter(|level| Some(level.right) == most);
        let cheapest =
            best.min_by_key(|level| (level.cost_usd.and_then(Usd::from_dollars), level.tokens));
        Self { model: &plan.model, recommended: cheapest.map(|level| level.level), levels, answers }
    }

    pub(super) fn print(&self) -> io::Result<()> {
        let rows = self.levels.iter().map(|level| {
            [
                level.level.into(),
                if level.scored == 0 {
                    "-".into()
                } else {
                    format!("{}/{}", level.right, level.scored)
                },
                level.failed.to_string(),
                level.thinking_tokens.to_string(),
                format!("{:.1}", level.seconds),
                level.cost_usd.map_or("unknown".into(), dollars),
            ]
        });
        table(["LEVEL", "RIGHT", "FAILED", "THINKING TOKENS", "SECONDS", "COST"], rows)?;
        if let Some(error) = self.answers.iter().find_map(|answer| answer.result.error.as_ref()) {
            say(format_args!("\nThe first failure: {error}"))?;
        }
        match self.recommended {
            Some(level) => {
                say(format_args!("\nThe cheapest level that did as well as the best is {level}."))
            }
            None if self.answers.iter().any(|answer| answer.right.is_some()) => {
                say("\nNo level got an answer right.")
            }
            None => say(
                "\nThe file has no expected answers, so nothing was scored. --json gives every answer.",
            ),
        }
    }
}

impl<'a> LevelTotals<'a> {
    fn new(level: &'a str, answers: &[Answer<'_>]) -> Self {
        let answers = answers.iter().filter(|answer| answer.asked_level == level);
        let used = answers.clone().map(|answer| &answer.result.used);
        Self {
            level,
            right: answers.clone().filter(|answer| answer.right == Some(true)).count(),
            scored: answers.clone().filter(|answer| answer.right.is_some()).count(),
            failed: answers.filter(|answer| answer.result.error.is_some()).count(),
            thinking_tokens: used.clone().map(|used| used.thinking).sum(),
            tokens: used.clone().map(|used| used.tokens).sum(),
            seconds: used.clone().map(|used| used.seconds).sum(),
            cost_usd: used.filter(|used| used.tokens > 0).map(|used| used.cost_usd).sum(),
        }
    }
}

pub(super) fn dollars(amount: f64) -> String {
    Usd::from_dollars(amount).unwrap_or_default().to_string()
}

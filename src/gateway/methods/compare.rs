//! The methods behind `thinkd compare`.

use std::sync::Arc;

use super::usage::amounts;
use crate::{
    agent::TurnError,
    catalog::{Caveat, Model},
    conversation::{Usage, estimate_tokens},
    engine::{ConfigSnapshot, Trial, Trials},
    level::{Level, Thinking},
    money::Usd,
    present,
    protocol::{ComparisonPlan, GatewayError, PlanComparison, RunTrial, TrialResult},
    session::{Requester, SessionKey},
    settings::{Directive, Overrides, Setting},
    text,
};

/// The instructions and the answer, as the estimate assumes them.
const ASSUMED_PROMPT_TOKENS: u64 = 40;
const ASSUMED_ANSWER_TOKENS: u64 = 300;

pub(super) fn plan(
    snapshot: &Arc<ConfigSnapshot>,
    params: &PlanComparison,
) -> Result<ComparisonPlan, GatewayError> {
    let trial_at =
        |level| prepare(snapshot, params.agent_id.as_deref(), params.model.as_deref(), level);
    let model = trial_at(None)?.model;
    let mut levels = Vec::new();
    for word in &params.levels {
        let level = trial_at(Some(word))?.settings.effort.effective();
        if !levels.contains(&level) {
            levels.push(level);
        }
    }
    if levels.is_empty() {
        levels = distinct_levels(&model);
    }
    let input = ASSUMED_PROMPT_TOKENS.saturating_add(estimate_tokens(params.question_bytes));
    let cost = |level: &Thinking| {
        let output = ASSUMED_ANSWER_TOKENS + assumed_thinking_tokens(*level);
        model.cost(Usage { input, output, ..Usage::default() }, None).map(Usd::dollars)
    };
    Ok(ComparisonPlan {
        model: model.id.to_string(),
        cost_usd: levels.iter().map(cost).sum(),
        levels: levels.iter().map(ToString::to_string).collect(),
    })
}

pub(super) async fn run(
    trials: Trials,
    snapshot: Arc<ConfigSnapshot>,
    params: RunTrial,
) -> Result<TrialResult, GatewayError> {
    let trial = prepare(
        &snapshot,
        params.agent_id.as_deref(),
        params.model.as_deref(),
        Some(&params.level),
    )?;
    let outcome = trials.run(Trial { question: params.question, ..trial }).await?;
    let (answer, error) = match outcome.answer {
        Ok(answer) => (Some(answer), None),
        Err(TurnError::OverBudget(cause)) => return Err(GatewayError::invalid(cause)),
        Err(error) => (None, Some(error.to_string())),
    };
    Ok(TrialResult {
        level: outcome.level.word().into(),
        answer,
        error,
        used: amounts(outcome.used),
    })
}

/// Checks the names as a directive's would be, and returns a trial that still lacks its question.
fn prepare(
    snapshot: &Arc<ConfigSnapshot>,
    agent: Option<&str>,
    model: Option<&str>,
    level: Option<&str>,
) -> Result<Trial, GatewayError> {
    let key = agent.map_or("main".into(), |agent| format!("agent:{agent}:main"));
    let key = SessionKey::parse(&key, &snapshot.config).map_err(GatewayError::invalid)?;
    let scope = snapshot.scope(&key, None, true);
    let named = [(Setting::Model, model), (Setting::Thinking, level)].into_iter();
    let directives: Vec<_> =
        named.filter_map(|(setting, value)| Some(Directive::set(setting, value?))).collect();
    let changed = scope.apply(&Overrides::default(), &directives);
    let changed =
        changed.map_err(|refusal| GatewayError::invalid(present::directives::refusal(&refusal)))?;
    let settings = scope.resolve(&changed.overrides);
    Ok(Trial {
        snapshot: snapshot.clone(),
        agent: scope.agent.clone(),
        person: Requester::ADMIN.into(),
        model: settings
            .model
            .value
            .clone()
            .ok_or_else(|| GatewayError::invalid(text::no_model()))?,
        settings,
        question: String::new(),
    })
}

/// Without tools, ultra is the same as the level below it.
fn distinct_levels(model: &Model) -> Vec<Thinking> {
    let offers = model.profile.offers().iter();
    let distinct = offers.filter(|offer| {
        offer.level != Level::Ultra && !matches!(offer.caveat, Some(Caveat::RunsAs(_)))
    });
    let mut levels: Vec<_> = distinct.map(|offer| Thinking::Level(offer.level)).collect();
    if levels.len() > 1 {
        levels.push(Thinking::Auto);
    }
    levels
}

/// A guess. How long a model thinks depends far more on the question than on the level.
fn assumed_thinking_tokens(level: Thinking) -> u64 {
    match level {
        Thinking::Level(Level::Off) => 0,
        Thinking::Level(Level::Minimal | Level::Low) => 500,
        Thinking::Auto | Thinking::Level(Level::Medium | Level::Adaptive) => 1500,
        Thinking::Level(Level::High) => 4000,
        Thinking::Level(_) => 10_000,
    }
}

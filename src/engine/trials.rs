//! Runs single questions outside any session, within an agent's budgets and on its ledger.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{ConfigSnapshot, shutdown::Shutdown, turn::over_budget};
use crate::{
    agent::{CallMeter, GradeRequest, TurnError},
    budget::{self, Payer},
    catalog::Model,
    config::Agent,
    conversation::Question,
    level::{Level, Thinking},
    settings::Resolved,
    store::{StoreError, table::Tables},
    text::Text,
    usage::{Accounting, CallStart, RunningCall, Totals, TurnAccount, TurnIdentity},
};

#[derive(Clone)]
pub struct Trials {
    pub(super) accounting: Arc<Accounting>,
    pub(super) tables: Tables,
    pub(super) shutdown: Shutdown,
}

pub struct Trial {
    pub snapshot: Arc<ConfigSnapshot>,
    pub agent: Agent,
    /// Who pays for it. They count as an owner.
    pub person: String,
    pub model: Arc<Model>,
    /// The settings that give its level.
    pub settings: Resolved,
    pub question: String,
}

pub struct TrialOutcome {
    /// The level of the last call.
    pub level: Level,
    pub answer: Result<String, TurnError>,
    pub used: Totals,
}

impl Trials {
    /// Dropping the future stops the trial. What it has used is still recorded.
    pub async fn run(self, trial: Trial) -> Result<TrialOutcome, StoreError> {
        let (stop, tasks) = (self.shutdown.draining.child_token(), self.shutdown.tasks.clone());
        let _stop_when_dropped = stop.clone().drop_guard();
        let finished = tasks.spawn(async move { self.run_until(&stop, &trial).await }).await;
        finished.unwrap_or_else(|_| Err(Shutdown::error()))
    }

    async fn run_until(
        &self,
        stop: &CancellationToken,
        trial: &Trial,
    ) -> Result<TrialOutcome, StoreError> {
        let (agent, person) = (trial.agent.id.clone(), trial.person.clone());
        let payer = Arc::new(Payer { agent, person, owner: true, public: false });
        let (limits, run) =
            (budget::limits(&trial.agent, &payer), format!("{:032x}", rand::random::<u128>()));
        let identity = TurnIdentity { payer, name: String::new(), session: String::new(), run };
        let account = TurnAccount::new(&self.accounting, identity, limits);
        let meter = TrialMeter { trial, account, level: Mutex::new(trial.settings.effort.level) };
        let answer = stop.run_until_cancelled(ask(trial, &meter)).await;
        let calls = meter.account.begin_commit();
        self.tables.commit(calls.changes(0)).await?;
        calls.confirm();
        let level = *meter.level.lock();
        Ok(TrialOutcome {
            level,
            answer: answer.ok_or_else(Shutdown::error)?,
            used: meter.account.totals(),
        })
    }
}

async fn ask(trial: &Trial, meter: &TrialMeter<'_>) -> Result<String, TurnError> {
    let Trial { snapshot, agent, model, settings, question, .. } = trial;
    let mut level = settings.effort.level;
    if settings.effort.asked.value == Thinking::Auto {
        let question = &Question { text: question.clone(), ..Question::default() };
        let request = GradeRequest {
            model,
            grader: agent.grader.as_ref(),
            ceiling: None,
            question,
            previous: None,
        };
        level = snapshot.agent.grade(request, meter).await.unwrap_or(level);
    }
    snapshot.agent.answer_alone(model, level, question, meter).await
}

struct TrialMeter<'a> {
    trial: &'a Trial,
    account: Arc<TurnAccount>,
    /// The level of the latest call.
    level: Mutex<Level>,
}

#[async_trait]
impl CallMeter for TrialMeter<'_> {
    async fn start_call(&self, start: CallStart) -> Result<RunningCall, TurnError> {
        *self.level.lock() = start.level;
        let started = self.account.start_call(&self.trial.snapshot.config, &start).await;
        let admitted =
            started.map_err(|error| TurnError::Model(Text::verbatim(error.to_string())))?;
        admitted.map_err(over_budget)
    }
}

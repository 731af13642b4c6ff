//! Runs the agents' heartbeats, and decides which of their answers are sent.

use std::sync::Arc;

use super::{
    RunRecord, ScheduleError, alert, checklist, find_agent,
    heartbeat_state::{FAILURE_THRESHOLD, HeartbeatState},
    recipient::{self, ResolvedTarget},
    run::{RunRequest, RunSource, send_message},
};
use crate::{
    access::Rights,
    clock::{now_ms, timestamp},
    config::{Agent, heartbeat::Heartbeat},
    engine::Engine,
    protocol::RunStatus,
    session::{DeliveryReport, ScheduledMessage, ScheduledTurn, SessionKey, TurnReport},
    settings::Overrides,
    store::{
        StoreError, ValueChange,
        table::{Table, TableId},
    },
    text,
};

/// How long a heartbeat is put off at a time while its recipient is getting a reply.
const BUSY_DELAY_MS: u64 = 500;
/// What the recipient's history holds in place of a question.
const ALERT_REASON: &str = "[Nobody wrote. Your heartbeat found something, and you sent this:]";

#[derive(Clone, Debug)]
pub struct HeartbeatStatus {
    pub agent: String,
    /// The interval, or `None` if the heartbeat is off.
    pub every: Option<String>,
    /// When the next run is due.
    pub next: Option<u64>,
    pub last: Option<RunRecord>,
}

/// Both tables are keyed by agent. Where a method takes no agent, it uses the default one.
#[derive(Clone)]
pub struct Heartbeats {
    engine: Arc<Engine>,
    states: Table<HeartbeatState>,
    scratch: Table<String>,
}

impl Heartbeats {
    pub(super) fn new(engine: &Arc<Engine>) -> Self {
        Self {
            engine: engine.clone(),
            states: engine.tables.table(TableId::Heartbeats),
            scratch: engine.tables.table(TableId::HeartbeatScratch),
        }
    }

    /// Starts the agent's heartbeat if it is due, and returns when to call this again.
    pub(super) async fn process_due(&self, agent: &str) -> Result<Option<u64>, StoreError> {
        let config = self.engine.config.snapshot().config.clone();
        let Some(agent @ Agent { heartbeat: Some(heartbeat), .. }) = config.agent(agent) else {
            return Ok(None);
        };
        let heartbeat = &self.in_recipients_zone(&agent.id, heartbeat).await?;
        let state = match self.states.get(&agent.id).await? {
            Some(state) if !state.is_ahead_of(now_ms()) => state,
            _ => self.update(&agent.id, &[], |state| state.set_back(now_ms())).await?,
        };
        let (due, now) = (state.next_due(heartbeat), now_ms());
        if now < due {
            return Ok(Some(due));
        }
        let mut target = recipient::resolve(&self.engine, &agent.id, &heartbeat.target).await?;
        let hours = heartbeat.active_hours.as_ref();
        if hours.is_some_and(|hours| hours.closed_until(timestamp(now)).is_some()) {
            target = Err(text::skipped_outside_hours());
        }
        if let Ok(recipient) = &target {
            let session =
                recipient::session_for_idle_check(&self.engine, recipient.as_ref()).await?;
            if recipient.is_some() && !session.queue.is_empty() {
                return Ok(Some(now + BUSY_DELAY_MS));
            }
            let last_activity = session.updated_at.max(state.created_at);
            if heartbeat.pause_after_idle.is_some_and(|idle| last_activity + idle.ms() < now) {
                target = Err(text::skipped_idle());
            }
        }
        let run_id = RunSource::Heartbeat(&agent.id).run_id(state.last_tick);
        let run = self.start(agent, heartbeat, &run_id, target).await?;
        let tick = |state: &mut HeartbeatState| {
            state.last_tick = now;
            state.record_start(&run);
        };
        Ok(Some(self.update(&agent.id, &[], tick).await?.next_due(heartbeat)))
    }

    /// `heartbeat` with the zone of its active hours filled in.
    async fn in_recipients_zone(
        &self,
        agent: &str,
        heartbeat: &Heartbeat,
    ) -> Result<Heartbeat, StoreError> {
        let mut heartbeat = heartbeat.clone();
        if let Some(hours) = heartbeat.active_hours.as_mut().filter(|it| it.timezone.is_none()) {
            let to =
                recipient::resolve(&self.engine, agent, &heartbeat.target).await?.ok().flatten();
            hours.timezone = Some(recipient::zone(&self.engine, agent, to.as_ref()).await?);
        }
        Ok(heartbeat)
    }

    /// Submits the heartbeat's turn, unless there is a reason to skip it.
    async fn start(
        &self,
        agent: &Agent,
        heartbeat: &Heartbeat,
        run_id: &str,
        target: ResolvedTarget,
    ) -> Result<RunRecord, StoreError> {
        let session = SessionKey::heartbeat(&agent.id);
        let prompt =
            checklist::prompt(self.engine.config.snapshot().scope(&session, None, true), heartbeat);
        let scratch = self.scratch.get(&agent.id).await?.unwrap_or_default();
        let skipped = |reason| Ok(RunRecord::skipped(run_id, reason));
        let (context, recipient) = match (checklist::read(&agent.workspace, &scratch).await, target)
        {
            (Err(problem), _) => {
                tracing::warn!(agent = agent.id, "a heartbeat was skipped: {problem}");
                return skipped(problem.into());
            }
            (Ok(checklist), _) if checklist.is_empty() && prompt.needs_checklist => {
                return skipped(text::skipped_empty_checklist());
            }
            (_, Err(reason)) => return skipped(reason),
            _ if agent.model.value.is_none() => return skipped(text::no_model()),
            (Ok(checklist), Ok(recipient)) => (checklist, recipient),
        };
        let reads_history = !heartbeat.isolated;
        let request = RunRequest {
            session,
            requester: recipient::requester_for(recipient.as_ref()),
            rights: Rights::ALL,
            overrides: Overrides { model: heartbeat.model.clone(), ..Overrides::default() },
            turn: ScheduledTurn { text: prompt.text, context, recipient, reads_history },
        };
        request.submit(&self.engine, run_id).await
    }

    /// Sends the run's alert if it has one, and commits its record with `remove_report`.
    pub(super) async fn handle_report(
        &self,
        agent: &str,
        run_id: &str,
        report: TurnReport,
        remove_report: ValueChange,
    ) -> Result<(), StoreError> {
        let (config, now) = (self.engine.config.snapshot().config.clone(), now_ms());
        let Some(heartbeat) = config.agent(agent).and_then(|agent| agent.heartbeat.as_ref()) else {
            return self.states.commit([remove_report]).await.map(drop);
        };
        let state = self.states.get(agent).await?.unwrap_or_default();
        let send =
            |message| send_message(&self.engine, run_id, report.recipient.as_ref(), message, None);
        let answer = report.answer.as_ref();
        let alert = answer.ok().and_then(|answer| alert::extract(answer, heartbeat.ack_max_chars));
        let status = match (answer, &alert) {
            (Err(cause), _) => {
                if state.failures + 1 == FAILURE_THRESHOLD {
                    let language =
                        recipient::language(&self.engine, report.recipient.as_ref()).await?;
                    let notice =
                        text::heartbeat_failing(report.translated_cause.as_ref().unwrap_or(cause));
                    send(ScheduledMessage::Notice(notice.render(language))).await?;
                }
                RunStatus::Failed
            }
            (_, None) => RunStatus::Quiet,
            (_, Some(alert)) if report.recipient.is_some() && state.is_repeat(alert, now) => {
                RunStatus::Repeated
            }
            (_, Some(alert)) => {
                let reasoning = report.reasoning.clone().filter(|_| heartbeat.include_reasoning);
                let (reason, text) = (ALERT_REASON.into(), alert.clone());
                send(ScheduledMessage::Answer { reason, text, reasoning, untrusted: false }).await?
            }
        };
        let record_end = |state: &mut HeartbeatState| {
            state.failures = if status == RunStatus::Failed { state.failures + 1 } else { 0 };
            state.last = Some(RunRecord::from_report(run_id, status, &report));
            if let Some(alert) = alert.as_ref().filter(|_| status == RunStatus::Waiting) {
                state.record_alert(run_id, alert, now);
            }
        };
        self.update(agent, &[remove_report], record_end).await.map(drop)
    }

    /// Records what became of the run's alert, and commits `remove_report` with it.
    pub(super) async fn handle_delivery(
        &self,
        agent: &str,
        run_id: &str,
        report: &DeliveryReport,
        remove_report: ValueChange,
    ) -> Result<(), StoreError> {
        let record = |state: &mut HeartbeatState| state.record_delivery(run_id, report);
        self.update(agent, &[remove_report], record).await.map(drop)
    }

    pub async fn status(&self, agent: Option<&str>) -> Result<HeartbeatStatus, ScheduleError> {
        let config = self.engine.config.snapshot().config.clone();
        let Agent { id, heartbeat, .. } = find_agent(&config, agent)?;
        let heartbeat = match heartbeat {
            Some(heartbeat) => Some(self.in_recipients_zone(id, heartbeat).await?),
            None => None,
        };
        let (state, heartbeat) = (self.states.get(id).await?, heartbeat.as_ref());
        Ok(HeartbeatStatus {
            agent: id.clone(),
            every: heartbeat.map(|heartbeat| heartbeat.every.into()),
            next: state.as_ref().zip(heartbeat).map(|(state, heartbeat)| state.next_due(heartbeat)),
            last: state.and_then(|state| state.last),
        })
    }

    /// Returns the scratch text of an agent's checklist, after replacing it with `new` if given.
    pub async fn scratch(
        &self,
        agent: Option<&str>,
        new: Option<&str>,
    ) -> Result<String, ScheduleError> {
        let agent = find_agent(&self.engine.config.snapshot().config, agent)?.id.clone();
        if let Some(text) = new {
            if text.len() > checklist::MAX_BYTES {
                let problem = format!("the scratch text may have {} bytes", checklist::MAX_BYTES);
                return Err(ScheduleError::Invalid(problem));
            }
            self.scratch.commit([self.scratch.put(&agent, &text.into())]).await?;
        }
        Ok(self.scratch.get(&agent).await?.unwrap_or_default())
    }

    /// Runs a heartbeat now, also outside its active hours, and waits a while for the result.
    pub async fn run_now(&self, agent: Option<&str>) -> Result<RunRecord, ScheduleError> {
        let config = self.engine.config.snapshot().config.clone();
        let agent = find_agent(&config, agent)?;
        let id = &agent.id;
        let off =
            || ScheduleError::Invalid(format!("the heartbeat of {id} is off; set heartbeat.every"));
        let heartbeat = agent.heartbeat.as_ref().ok_or_else(off)?;
        let target = recipient::resolve(&self.engine, id, &heartbeat.target).await?;
        let run =
            self.start(agent, heartbeat, &RunSource::Heartbeat(id).manual_run_id(), target).await?;
        if run.overlaps() {
            return Ok(run);
        }
        self.update(id, &[], |state| state.record_start(&run)).await?;
        let last =
            async || Ok(Vec::from_iter(self.states.get(id).await?.and_then(|state| state.last)));
        Ok(run.wait_for_end(self.states.subscribe(), last).await?)
    }

    /// Changes an agent's state, which is created if there is none, and commits `also` with it.
    async fn update(
        &self,
        agent: &str,
        also: &[ValueChange],
        change: impl Fn(&mut HeartbeatState),
    ) -> Result<HeartbeatState, StoreError> {
        let update = |state: Option<HeartbeatState>| {
            let mut state = state.unwrap_or_else(|| HeartbeatState::new(now_ms()));
            change(&mut state);
            Some(state)
        };
        Ok(self.states.update(agent, also, update).await?.unwrap_or_default())
    }
}

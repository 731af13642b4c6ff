//! Runs cron jobs, and sends their answers.

use std::sync::Arc;

use thinkd_channel::Message;

use super::{
    Authority, Creator, Job, NewJob, RunRecord, ScheduleError, alert, find_agent,
    job_store::JobStore,
    recipient,
    run::{RunRequest, RunSource, send_message},
};
use crate::{
    access::Rights,
    agent::WRITTEN_BY_MODEL,
    clock::{format_time, now_ms},
    config::{Target, Zone},
    directive::ParsedMessage,
    engine::{Engine, parse_message},
    present::turn::followed_by,
    protocol::RunStatus,
    session::{DeliveryReport, Recipient, ScheduledMessage, ScheduledTurn, SessionKey, TurnReport},
    settings::{SettingsScope, WritePermission},
    store::{StoreError, ValueChange, table::TableId},
    text::{self, Language, Text, single_line},
};

/// A one-off job that is later than this says when it was due.
const NOTABLE_LATENESS_MS: u64 = 10 * 60_000;
/// A run of a repeating job that is later than this is recorded as missed.
const MAX_LATENESS_MS: u64 = 3_600_000;

#[derive(Clone)]
pub struct Jobs {
    engine: Arc<Engine>,
    store: JobStore,
}

impl Jobs {
    pub(super) fn new(engine: &Arc<Engine>) -> Self {
        Self { engine: engine.clone(), store: JobStore::new(&engine.tables) }
    }

    /// Every job, in the order of [`Job::sort_key`].
    pub async fn list(&self) -> Result<Vec<Job>, StoreError> {
        self.store.list().await
    }

    /// Adds a job with an admin's rights.
    pub async fn add(&self, new: NewJob) -> Result<Job, ScheduleError> {
        let config = self.engine.config.snapshot().config.clone();
        let agent = find_agent(&config, new.agent.as_deref())?;
        let (target, to, account) =
            (new.target.as_deref(), new.to.as_ref(), new.account_id.as_deref());
        let target = Target::new(target, to, account, &config.bots)
            .map_err(|(key, problem)| ScheduleError::Invalid(format!("{key}: {problem}")))?;
        let scope = SettingsScope::new(&config, agent, true);
        let job = new.validate(scope, Creator::Admin(target)).map_err(ScheduleError::Invalid)?;
        self.store.add(&job).await?;
        Ok(job)
    }

    /// Removes a job. If it is running, its answer is not sent.
    pub async fn remove(&self, id: &str) -> Result<Job, ScheduleError> {
        self.store.remove(id).await
    }

    /// Runs a job now, in addition to its schedule, and waits a while for the result.
    pub async fn run_now(&self, id: &str) -> Result<RunRecord, ScheduleError> {
        let (job, table) = (self.store.find(id).await?, &self.store.table);
        let run = self.start(&job, &RunSource::Job(&job.id).manual_run_id()).await?;
        if run.overlaps() {
            return Ok(run);
        }
        self.store.update(&job.id, &[], |job| job.record(&run)).await?;
        let runs = async || Ok(table.get(&job.id).await?.map(|job| job.runs).unwrap_or_default());
        Ok(run.wait_for_end(table.subscribe(), runs).await?)
    }

    /// The id of each job, with the time at which to process it. A job that cannot be decoded is due
    /// at once, which logs the error and delays no other job.
    pub(super) async fn wake_times(&self) -> Result<Vec<(String, u64)>, StoreError> {
        let jobs = self.store.table.scan("").await?.into_iter();
        let wake_time = |job: Job| if job.is_ahead_of(now_ms()) { 0 } else { job.wake_time() };
        Ok(jobs.map(|(id, job)| (id, job.map_or(0, wake_time))).collect())
    }

    /// Starts the job if it is due, or removes it if it has long been done. Returns when to call
    /// this again.
    pub(super) async fn process_due(&self, id: &str) -> Result<Option<u64>, StoreError> {
        let (table, now) = (&self.store.table, now_ms());
        let Some(job) = table.get(id).await? else { return Ok(None) };
        if job.is_ahead_of(now) {
            return Ok(self
                .store
                .update(id, &[], |job| job.set_back(now))
                .await?
                .map(|job| job.wake_time()));
        }
        if now < job.wake_time() {
            return Ok(Some(job.wake_time()));
        }
        let Some(first_due) = job.next else {
            return table.commit([table.remove(id)]).await.map(|_| None);
        };
        let is_too_late = |due: u64| job.single_time().is_none() && now - due >= MAX_LATENESS_MS;
        let (last_due, first_id) = (job.schedule.latest(first_due, now), job.run_id(first_due));
        let mut runs = Vec::new();
        // The run may have started just before a crash, without being recorded.
        if is_too_late(first_due) && !self.engine.tables.store().seen(&first_id).await? {
            let missed = RunRecord::new(&first_id, RunStatus::Missed, text::missed_too_late());
            runs.push(RunRecord { at: first_due, ..missed });
        }
        if !is_too_late(last_due) {
            runs.push(self.start(&job, &job.run_id(last_due)).await?);
        }
        let advance = |job: &mut Job| {
            job.next = job.schedule.after(now);
            runs.iter().for_each(|run| job.record(run));
        };
        Ok(self.store.update(id, &[], advance).await?.map(|job| job.wake_time()))
    }

    /// Submits the job's turn with the rights that its creator has now.
    async fn start(&self, job: &Job, run_id: &str) -> Result<RunRecord, StoreError> {
        let (engine, snapshot) = (&*self.engine, self.engine.config.snapshot());
        let skipped = |reason| Ok(RunRecord::skipped(run_id, reason));
        if snapshot.config.agent(&job.agent).is_none() {
            return skipped(text::skipped_no_agent());
        }
        let (requester, rights, recipient) = match job.creator.clone() {
            Creator::Admin(target) => {
                match recipient::resolve(engine, &job.agent, &target).await? {
                    Ok(to) => (recipient::requester_for(to.as_ref()), Rights::ALL, to),
                    Err(reason) => return skipped(reason),
                }
            }
            Creator::Turn { recipient: Some(to), .. } if !recipient::has_bot(&snapshot, &to) => {
                return skipped(text::skipped_no_bot());
            }
            Creator::Turn { recipient: Some(to), authority, .. }
                if authority != Authority::Admin && !recipient::has_access(engine, &to).await? =>
            {
                return skipped(text::skipped_no_access());
            }
            Creator::Turn { mut requester, recipient, authority, all_tools } => {
                requester.shared |= job.is_untrusted();
                let owner = match authority {
                    Authority::Admin => true,
                    Authority::Owner => {
                        engine
                            .people
                            .owners
                            .has_identity(&snapshot.config, &requester.person)
                            .await?
                    }
                    Authority::Guest => false,
                };
                let (all_tools, write_permission) =
                    (all_tools && owner, WritePermission::OwnMessages);
                (requester, Rights { owner, all_tools, write_permission }, recipient.map(|to| *to))
            }
        };
        let mut context = vec![format!(
            "[Nobody wrote. The scheduled job {:?} is due now; it needs no new job. Do what it says, \
            and reply with the message to send.]",
            job.name
        )];
        if matches!(job.creator, Creator::Turn { .. }) {
            context.push(WRITTEN_BY_MODEL.into());
        }
        let turn =
            ScheduledTurn { text: job.message.clone(), context, recipient, reads_history: false };
        let (session, overrides) =
            (SessionKey::background(&job.agent, &job.id), job.overrides.clone());
        let recipient = turn.recipient.clone();
        let request = RunRequest { session, requester, rights, overrides, turn };
        let mut run = request.submit(engine, run_id).await?;
        if run.status == RunStatus::Failed && job.single_time().is_some() {
            // A turn that was refused is handled like one that failed.
            let answer = Err(run.detail.clone());
            let report = TurnReport {
                recipient,
                answer,
                translated_cause: None,
                reasoning: None,
                model_and_level: None,
                tokens: 0,
            };
            engine.tables.commit(vec![TableId::TurnReports.put(run_id, &report)]).await?;
            run.status = RunStatus::Running;
        }
        Ok(run)
    }

    /// Sends the run's answer if it has one, and commits its record with `remove_report`.
    pub(super) async fn handle_report(
        &self,
        id: &str,
        run_id: &str,
        report: TurnReport,
        remove_report: ValueChange,
    ) -> Result<(), StoreError> {
        let Some(job) = self.store.table.get(id).await? else {
            return self.store.table.commit([remove_report]).await.map(drop);
        };
        let (recipient, reason) = (report.recipient.as_ref(), history_reason(&job));
        let series = job.single_time().is_none().then(|| job.id.clone());
        let send = |message, series| send_message(&self.engine, run_id, recipient, message, series);
        let language = recipient::language(&self.engine, recipient).await?;
        let status = match report.answer.as_ref().map(|answer| alert::extract(answer, 0)) {
            Err(_) if job.single_time().is_some() => {
                self.send_own_words(&job, run_id, recipient, language).await?
            }
            Err(cause) => {
                let mut earlier = job.runs.iter().filter(|run| run.id != run_id);
                let previous = earlier.rfind(|run| run.status != RunStatus::Skipped);
                if previous.is_none_or(|run| run.status != RunStatus::Failed) {
                    let cause = report.translated_cause.as_ref().unwrap_or(cause);
                    let notice = text::job_failed(single_line(&job.name, 80), cause);
                    send(ScheduledMessage::Notice(notice.render(language)), None).await?;
                }
                RunStatus::Failed
            }
            Ok(None)
                if job.single_time().is_some()
                    && report.answer.as_deref().is_ok_and(alert::is_silence) =>
            {
                self.send_own_words(&job, run_id, recipient, language).await?
            }
            Ok(None) => RunStatus::Quiet,
            Ok(Some(answer)) => {
                let zone = recipient::zone(&self.engine, &job.agent, recipient).await?;
                let text = with_due_time(&job, answer, &zone, language);
                let (reasoning, untrusted) = (None, job.is_untrusted());
                send(ScheduledMessage::Answer { reason, text, reasoning, untrusted }, series)
                    .await?
            }
        };
        let run = RunRecord::from_report(run_id, status, &report);
        self.store.update(id, &[remove_report], |job| job.record(&run)).await.map(drop)
    }

    /// Sends a one-off job's own message, for when no model could write one.
    async fn send_own_words(
        &self,
        job: &Job,
        run_id: &str,
        recipient: Option<&Recipient>,
        language: Language,
    ) -> Result<RunStatus, StoreError> {
        let (snapshot, session) =
            (self.engine.config.snapshot(), SessionKey::background(&job.agent, &job.id));
        let message = Message { text: job.message.clone(), ..Message::default() };
        let words = match parse_message(snapshot.scope(&session, None, true), &message) {
            ParsedMessage::Text { text, .. } => text,
            _ => message.text,
        };
        let zone = recipient::zone(&self.engine, &job.agent, recipient).await?;
        let notice = with_due_time(job, text::reminder(words).render(language), &zone, language);
        send_message(&self.engine, run_id, recipient, ScheduledMessage::Notice(notice), None).await
    }

    /// Records what became of the run's message, and commits `remove_report` with it.
    pub(super) async fn handle_delivery(
        &self,
        id: &str,
        run_id: &str,
        report: &DeliveryReport,
        remove_report: ValueChange,
    ) -> Result<(), StoreError> {
        let record = |job: &mut Job| {
            job.runs
                .iter_mut()
                .filter(|run| run.id == run_id)
                .for_each(|run| run.record_delivery(report));
        };
        self.store.update(id, &[remove_report], record).await.map(drop)
    }
}

/// What the recipient's history holds in place of a question.
fn history_reason(job: &Job) -> String {
    format!("[Nobody wrote. The scheduled job {:?} ran, and you sent this:]", job.name)
}

/// Adds when a one-off job was due to its message, if that was a while ago.
fn with_due_time(job: &Job, message: String, zone: &Zone, language: Language) -> String {
    match job.single_time().filter(|due| due + NOTABLE_LATENESS_MS <= now_ms()) {
        Some(due) => {
            let time = format_time(due, zone.rules());
            followed_by(&message, &text::reminder_was_due(Text::time(&time)).render(language))
        }
        None => message,
    }
}

//! Runs cron jobs, and sends their answers.

use std::sync::Arc;

use super::{
    Authority, Creator, Job, NewJob, RunRecord, ScheduleError, alert, find_agent,
    job_store::JobStore,
    recipient,
    run::{RunRequest, RunSource, send_message},
};
use crate::{
    access::Rights,
    clock::now_ms,
    config::Target,
    engine::Engine,
    protocol::RunStatus,
    session::{ScheduledMessage, ScheduledTurn, SessionKey, TurnReport},
    settings::WritePermission,
    store::{StoreError, ValueChange},
    text::{self, single_line},
};

/// A run that is later than this is recorded as missed.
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
        self.store.add(new, Creator::Admin(target), &config, agent, true).await
    }

    /// Removes a job. If it is running, its answer is not sent.
    pub async fn remove(&self, id: &str) -> Result<Job, ScheduleError> {
        self.store.remove(id).await
    }

    /// Runs a job now, in addition to its schedule, and waits a while for the result.
    pub async fn run_now(&self, id: &str) -> Result<RunRecord, ScheduleError> {
        let (job, table) = (self.store.find(id).await?, &self.store.table);
        let run = self.start(&job, &RunSource::Job(&job.id).manual_run_id()).await?;
        self.store.update(&job.id, &[], |job| job.record(&run)).await?;
        let runs = async || Ok(table.get(&job.id).await?.map(|job| job.runs).unwrap_or_default());
        Ok(run.wait_for_end(table.subscribe(), runs).await?)
    }

    /// The id of each job, with the time at which to process it. A job that cannot be decoded is due
    /// at once, which logs the error and delays no other job.
    pub(super) async fn wake_times(&self) -> Result<Vec<(String, u64)>, StoreError> {
        let jobs = self.store.table.scan("").await?.into_iter();
        Ok(jobs.map(|(id, job)| (id, job.map_or(0, |job| job.wake_time()))).collect())
    }

    /// Starts the job if it is due, or removes it if it has long been done. Returns when to call
    /// this again.
    pub(super) async fn process_due(&self, id: &str) -> Result<Option<u64>, StoreError> {
        let (table, now) = (&self.store.table, now_ms());
        let Some(job) = table.get(id).await? else { return Ok(None) };
        if now < job.wake_time() {
            return Ok(Some(job.wake_time()));
        }
        let Some(first_due) = job.next else {
            return table.commit([table.remove(id)]).await.map(|_| None);
        };
        let (last_due, source) = (job.schedule.latest(first_due, now), RunSource::Job(id));
        let (first_id, mut runs) = (source.run_id(first_due), Vec::new());
        // The run may have started just before a crash, without being recorded.
        if now - first_due >= MAX_LATENESS_MS && !self.engine.tables.store().seen(&first_id).await?
        {
            let missed = RunRecord::new(&first_id, RunStatus::Missed, text::missed_too_late());
            runs.push(RunRecord { at: first_due, ..missed });
        }
        if now - last_due < MAX_LATENESS_MS {
            runs.push(self.start(&job, &source.run_id(last_due)).await?);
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
            Creator::Turn { requester, recipient, authority, all_tools } => {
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
                let (all_tools, write_permission) = (all_tools && owner, WritePermission::Nothing);
                (requester, Rights { owner, all_tools, write_permission }, recipient.map(|to| *to))
            }
        };
        let context = vec![format!(
            "[Nobody wrote. The scheduled job {:?} is due now; it needs no new job. Do what it says, \
            and reply with the message to send.]",
            job.name
        )];
        let turn =
            ScheduledTurn { text: job.message.clone(), context, recipient, reads_history: false };
        let (session, overrides) =
            (SessionKey::background(&job.agent, &job.id), job.overrides.clone());
        RunRequest { session, requester, rights, overrides, turn }.submit(engine, run_id).await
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
        let send = |message| send_message(&self.engine, run_id, report.recipient.as_ref(), message);
        let status = match report.answer.as_ref().map(|answer| alert::extract(answer, 0)) {
            Err(cause) => {
                let previous = job
                    .runs
                    .iter()
                    .rfind(|run| run.id != run_id && run.status != RunStatus::Skipped);
                if previous.is_none_or(|run| run.status != RunStatus::Failed) {
                    let notice = text::job_failed(single_line(&job.name, 80), cause);
                    send(ScheduledMessage::Notice(notice.to_string())).await?;
                }
                RunStatus::Failed
            }
            Ok(None) => RunStatus::Quiet,
            Ok(Some(text)) => {
                let reason = format!(
                    "[Nobody wrote. The scheduled job {:?} ran, and you sent this:]",
                    job.name
                );
                let sent = send(ScheduledMessage::Answer { reason, text, reasoning: None }).await?;
                if sent { RunStatus::Sent } else { RunStatus::Unsent }
            }
        };
        let run = RunRecord::from_report(run_id, status, &report);
        self.store.update(id, &[remove_report], |job| job.record(&run)).await.map(drop)
    }
}

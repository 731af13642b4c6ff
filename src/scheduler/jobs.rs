//! Adds, lists, fires and removes cron jobs.

use super::{
    Job, NewJob, Run, ScheduleError, Scheduler, all_clear,
    job::{Authority, Creator, PREFIX},
    recipient::nobody,
    run::{Order, by_hand},
};
use crate::{
    access::Rights,
    config::Target,
    engine::{now_ms, values::put},
    protocol::RunStatus,
    session::{Errand, Relay, Report, SessionKey},
    settings::WritePermission,
    store::{StoreError, ValueChange},
    text::{self, single_line},
};

/// How late a run may still happen, in milliseconds.
const GRACE: u64 = 3_600_000;

impl Scheduler {
    /// Every job, the next to run first.
    pub async fn jobs(&self) -> Result<Vec<Job>, StoreError> {
        let mut jobs: Vec<Job> =
            self.engine.values(PREFIX).await?.into_iter().map(|(_, job)| job).collect();
        jobs.sort_by_key(|job| job.next.unwrap_or(u64::MAX));
        Ok(jobs)
    }

    /// Adds a job with an admin's rights.
    pub async fn add_job(&self, new: NewJob) -> Result<Job, ScheduleError> {
        let (agent, setup) = (self.agent_id(new.agent.as_deref())?, self.engine.setup());
        let target = Target::new(
            new.target.as_deref(),
            new.to.as_ref(),
            new.account_id.as_deref(),
            &setup.config.bots,
        );
        let target =
            target.map_err(|(key, problem)| ScheduleError::Invalid(format!("{key}: {problem}")))?;
        self.store_job(new, &agent, Creator::Admin(target), true).await
    }

    pub(super) async fn store_job(
        &self,
        new: NewJob,
        agent: &str,
        creator: Creator,
        owner: bool,
    ) -> Result<Job, ScheduleError> {
        let setup = self.engine.setup();
        let scope = setup.scope(&SessionKey::errands(agent, "cron"), None, owner);
        let job = new.check(scope, creator).map_err(ScheduleError::Invalid)?;
        self.engine.write(vec![put(Job::key(&job.id), &job)]).await?;
        Ok(job)
    }

    /// Removes a job. What a run of it is still writing is not passed on.
    pub async fn remove_job(&self, id: &str) -> Result<Job, ScheduleError> {
        let job = self.job(id).await?;
        self.engine.write(vec![ValueChange::Remove(Job::key(&job.id))]).await?;
        Ok(job)
    }

    /// Runs a job now, beside its schedule, and waits a while for what comes of it.
    pub async fn run_job(&self, id: &str) -> Result<Run, ScheduleError> {
        let job = self.job(id).await?;
        let key = Job::key(&job.id);
        let run = self.fire(&job, &by_hand(&key)).await?;
        self.update_job(&key, &[], |job| job.note(&run)).await?;
        let runs = async || {
            Ok(self.engine.value::<Job>(&key).await?.map(|job| job.runs).unwrap_or_default())
        };
        Ok(self.awaited(run, runs).await?)
    }

    async fn job(&self, id: &str) -> Result<Job, ScheduleError> {
        let id = single_line(id, 40).to_lowercase();
        let job = self.engine.value(&Job::key(&id)).await?;
        job.ok_or_else(|| ScheduleError::Invalid(format!("there is no job with the id {id}")))
    }

    pub(super) async fn tend_job(&self, id: &str) -> Result<Option<u64>, StoreError> {
        let (key, now) = (Job::key(id), now_ms());
        let Some(job) = self.engine.value::<Job>(&key).await? else { return Ok(None) };
        if now < job.wake_time() {
            return Ok(Some(job.wake_time()));
        }
        let Some(first) = job.next else {
            return self.engine.write(vec![ValueChange::Remove(key)]).await.map(|_| None);
        };
        let (latest, mut runs) = (job.schedule.latest(first, now), Vec::new());
        let name = |due: u64| format!("{key}/{due}");
        // A crash may have come between a run's start and the note of it.
        if now - first >= GRACE && !self.engine.store().seen(&name(first)).await? {
            runs.push(Run {
                at: first,
                ..Run::new(&name(first), RunStatus::Missed, text::missed_too_late())
            });
        }
        if now - latest < GRACE {
            runs.push(self.fire(&job, &name(latest)).await?);
        }
        let advance = |job: &mut Job| {
            job.next = job.schedule.after(now);
            runs.iter().for_each(|run| job.note(run));
        };
        Ok(self.update_job(&key, &[], advance).await?.map(|job| job.wake_time()))
    }

    async fn fire(&self, job: &Job, id: &str) -> Result<Run, StoreError> {
        let skipped = |why| Ok(Run::new(id, RunStatus::Skipped, why));
        if self.engine.setup().config.agent(&job.agent).is_none() {
            return skipped(text::skipped_no_agent());
        }
        let (asker, rights, recipient) = match job.creator.clone() {
            Creator::Admin(target) => match self.recipient(&job.agent, &target).await? {
                Ok(to) => (to.as_ref().map_or_else(nobody, |to| to.asker.clone()), Rights::ALL, to),
                Err(why) => return skipped(why),
            },
            Creator::Turn { recipient: Some(to), .. } if !self.can_reach(&to) => {
                return skipped(text::skipped_no_bot());
            }
            Creator::Turn { recipient: Some(to), authority, .. }
                if authority != Authority::Admin && !self.is_admitted(&to).await? =>
            {
                return skipped(text::skipped_no_access());
            }
            Creator::Turn { asker, recipient, authority, all_tools } => {
                let owner = authority == Authority::Admin
                    || authority == Authority::Owner && self.is_owner(&asker).await?;
                let rights = Rights {
                    owner,
                    all_tools: all_tools && owner,
                    write_permission: WritePermission::Nothing,
                };
                (asker, rights, recipient.map(|to| *to))
            }
        };
        let context = format!(
            "[Nobody wrote. The scheduled job {:?} is due now; it needs no new job. Do what it says, \
            and reply with the message to send.]",
            job.name
        );
        let errand = Errand {
            text: job.message.clone(),
            context: vec![context],
            recipient,
            reads_history: false,
        };
        let session = SessionKey::errands(&job.agent, &job.id);
        self.start(id, Order { session, asker, rights, overrides: job.overrides.clone(), errand })
            .await
    }

    pub(super) async fn job_ended(
        &self,
        key: &str,
        id: &str,
        report: Report,
        seen_to: ValueChange,
    ) -> Result<(), StoreError> {
        let Some(job) = self.engine.value::<Job>(key).await? else {
            return self.engine.write(vec![seen_to]).await.map(drop);
        };
        let before = job.runs.iter().rfind(|run| run.id != id && run.status != RunStatus::Skipped);
        let was_failing = before.is_some_and(|run| run.status == RunStatus::Failed);
        let (status, relay) = match report.answer.as_ref().map(|reply| all_clear::alert(reply, 0)) {
            Err(cause) => (
                RunStatus::Failed,
                (!was_failing).then(|| {
                    Relay::Notice(text::job_failed(single_line(&job.name, 80), cause).to_string())
                }),
            ),
            Ok(None) => (RunStatus::Quiet, None),
            Ok(_) if report.recipient.is_none() => (RunStatus::Unsent, None),
            Ok(Some(text)) => {
                let occasion = format!(
                    "[Nobody wrote. The scheduled job {:?} ran, and you sent this:]",
                    job.name
                );
                (RunStatus::Sent, Some(Relay::Said { occasion, text, reasoning: None }))
            }
        };
        if let Some((recipient, relay)) = report.recipient.as_ref().zip(relay) {
            self.relay(id, recipient, relay).await?;
        }
        let run = Run::reported(id, status, &report);
        self.update_job(key, &[seen_to], |job| job.note(&run)).await.map(drop)
    }

    async fn update_job(
        &self,
        key: &str,
        more: &[ValueChange],
        change: impl Fn(&mut Job),
    ) -> Result<Option<Job>, StoreError> {
        let revise = |mut job: Option<Job>| {
            job.iter_mut().for_each(&change);
            job
        };
        self.engine.revise(key, more, revise).await
    }
}

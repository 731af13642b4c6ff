//! Cron jobs and heartbeats.

use crate::{
    config::{Config, Target},
    protocol::{
        AddJob, GatewayError, HeartbeatInfo, HeartbeatList, JobInfo, JobPage, ListJobs, RunInfo,
        Scratch, ScratchText,
    },
    scheduler::{self, Creator, HeartbeatStatus, ScheduleError, Scheduler},
    session::Name,
    store::MAX_PAGE,
};

pub(super) async fn list(scheduler: &Scheduler, params: ListJobs) -> Result<JobPage, GatewayError> {
    let after = params.cursor.as_deref().map(|cursor| {
        let sort_key = cursor.split_once(':').and_then(|(next, id)| Some((next.parse().ok()?, id)));
        sort_key.ok_or_else(|| GatewayError::invalid("that cursor is not from cron.list"))
    });
    let (after, all) = (after.transpose()?, scheduler.jobs.list().await?);
    let rest = &all[all.partition_point(|job| Some(job.sort_key()) <= after)..];
    let size = params.limit.unwrap_or(super::DEFAULT_PAGE_SIZE).min(MAX_PAGE).min(rest.len());
    let last = rest[..size].last().filter(|_| size < rest.len());
    Ok(JobPage {
        total: all.len(),
        cursor: last.map(scheduler::Job::sort_key).map(|(next, id)| format!("{next}:{id}")),
        jobs: rest[..size].iter().cloned().map(JobInfo::from).collect(),
    })
}

pub(super) async fn add(scheduler: &Scheduler, params: AddJob) -> Result<JobInfo, GatewayError> {
    // The scheduler's type has the same field names, and its field types validate the values.
    let new = serde_path_to_error::deserialize(serde_json::json!(params));
    Ok(scheduler.jobs.add(new.map_err(GatewayError::invalid)?).await?.into())
}

pub(super) async fn heartbeats(
    scheduler: &Scheduler,
    config: &Config,
    agent: Option<String>,
) -> Result<HeartbeatList, GatewayError> {
    let all = || config.agents.iter().map(|agent| agent.id.clone()).collect();
    let mut heartbeats = Vec::new();
    for agent in agent.map_or_else(all, |agent| vec![agent]) {
        let HeartbeatStatus { agent, every, next, last } =
            scheduler.heartbeats.status(Some(&agent)).await?;
        heartbeats.push(HeartbeatInfo { agent, every, next, last: last.map(RunInfo::from) });
    }
    Ok(HeartbeatList { heartbeats })
}

pub(super) async fn scratch(
    scheduler: &Scheduler,
    params: Scratch,
) -> Result<ScratchText, GatewayError> {
    let text =
        scheduler.heartbeats.scratch(params.agent.as_deref(), params.text.as_deref()).await?;
    Ok(ScratchText { text })
}

impl From<scheduler::Job> for JobInfo {
    fn from(job: scheduler::Job) -> Self {
        let (creator, name, target) = match job.creator {
            Creator::Admin(target) => ("admin".into(), Name::default(), describe_target(target)),
            Creator::Turn { requester, recipient, .. } => (
                requester.person,
                Name::new(&requester.name, None),
                recipient.map_or("none".into(), |to| to.session.to_string()),
            ),
        };
        Self {
            id: job.id,
            name: job.name,
            agent: job.agent,
            message: job.message,
            schedule: job.schedule.describe(&Default::default()),
            model: job.overrides.model,
            thinking: job.overrides.thinking.map(|level| level.to_string()),
            creator,
            creator_name: name.name,
            target,
            next: job.next,
            runs: job.runs.into_iter().map(RunInfo::from).collect(),
        }
    }
}

fn describe_target(target: Target) -> String {
    match target {
        Target::Owner(None) => "owner".into(),
        Target::Owner(Some(account)) => format!("owner on {account}"),
        Target::Last => "last".into(),
        Target::Nobody => "none".into(),
        Target::Web(name) => format!("web {name}"),
        Target::Chat { account, id, topic: None, .. } => format!("{id} on {account}"),
        Target::Chat { account, id, topic: Some(topic), .. } => {
            format!("{id}:topic:{topic} on {account}")
        }
    }
}

impl From<scheduler::RunRecord> for RunInfo {
    fn from(
        scheduler::RunRecord { id, at, status, detail, model, level, tokens }: scheduler::RunRecord,
    ) -> Self {
        Self { id, at, status, detail, model, level: level.map(|level| level.to_string()), tokens }
    }
}

impl From<ScheduleError> for GatewayError {
    fn from(error: ScheduleError) -> Self {
        match error {
            ScheduleError::Invalid(why) => Self::invalid(why),
            ScheduleError::Store(error) => error.into(),
        }
    }
}

pub(super) async fn run_job(scheduler: Scheduler, id: String) -> Result<RunInfo, GatewayError> {
    Ok(scheduler.jobs.run_now(&id).await?.into())
}

pub(super) async fn run_heartbeat(
    scheduler: Scheduler,
    agent: Option<String>,
) -> Result<RunInfo, GatewayError> {
    Ok(scheduler.heartbeats.run_now(agent.as_deref()).await?.into())
}

//! Heartbeats and cron jobs.
//!
//! All state is in the store, and one replica at a time runs the `timer`. When a heartbeat or a job
//! is due, it submits a scheduled turn to the engine. When that turn has stored its report, the
//! heartbeat or job reads it and may send a message. Every step can be repeated, so a crash between
//! two steps loses nothing and runs nothing twice.

mod alert;
mod checklist;
mod heartbeat;
mod heartbeat_state;
mod job;
mod job_store;
mod jobs;
mod recipient;
mod run;
mod schedule;
mod timer;
mod tool;

use std::sync::Arc;

pub use heartbeat::{HeartbeatStatus, Heartbeats};
pub(crate) use heartbeat_state::HeartbeatState;
pub use job::{Authority, Creator, Job, NewJob};
pub use job_store::job_directory;
pub use jobs::Jobs;
pub use run::RunRecord;
pub use schedule::Schedule;
pub use tool::cron_plugin;

use crate::{
    config::{Agent, Config},
    engine::Engine,
    store::StoreError,
};

#[derive(Clone)]
pub struct Scheduler {
    pub heartbeats: Heartbeats,
    pub jobs: Jobs,
    engine: Arc<Engine>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ScheduleError {
    /// The request is not valid, for this reason.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Scheduler {
    /// Nothing runs on its schedule until [`Scheduler::run`] is called.
    pub fn new(engine: &Arc<Engine>) -> Self {
        Self {
            heartbeats: Heartbeats::new(engine),
            jobs: Jobs::new(engine),
            engine: engine.clone(),
        }
    }

    /// Runs the timer whenever this replica leads the scheduler, until the future is dropped.
    pub async fn run(self) {
        loop {
            let leadership = self.engine.tables.store().lead("scheduler").await;
            tokio::select! {
                () = leadership.lost() => {}
                () = timer::run(&self.engine, &self.heartbeats, &self.jobs) => {}
            }
        }
    }
}

/// The agent `id`, or the default agent if no id is given.
fn find_agent<'a>(config: &'a Config, id: Option<&str>) -> Result<&'a Agent, ScheduleError> {
    let Some(id) = id else { return Ok(config.default_agent()) };
    config.agent(&id.to_lowercase()).ok_or_else(|| {
        let ids: Vec<_> = config.agents.iter().map(|agent| agent.id.as_str()).collect();
        ScheduleError::Invalid(crate::config::unknown("agent", id, &ids))
    })
}

//! Heartbeats and cron jobs.
//!
//! All state is in the store. One replica at a time keeps the `agenda`, and tends each key as it
//! falls due or changes: it asks the engine for an errand, or sees to the report that one left.
//! Every step can be repeated, so a crash between two loses nothing and fires nothing twice.

mod agenda;
mod all_clear;
mod checklist;
mod heartbeat;
mod job;
mod jobs;
mod pulse;
mod recipient;
mod run;
mod schedule;
mod tool;

use std::sync::{Arc, OnceLock, Weak};

pub use job::{Authority, Creator, Job, NewJob};
pub use pulse::Pulse;
pub use run::Run;
pub use schedule::Schedule;

use crate::{agent::Plugin, engine::Engine, store::StoreError};

/// Runs heartbeats and jobs, and lets them be seen and changed.
#[derive(Clone)]
pub struct Scheduler {
    engine: Arc<Engine>,
}

/// The plugin that offers the `cron` tool. It is made before the engine, which needs it.
#[derive(Clone, Default)]
pub struct CronPlugin(Arc<OnceLock<Weak<Engine>>>);

/// Why the scheduler did not do as it was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ScheduleError {
    /// The request is not valid, for this reason.
    #[error("{0}")]
    Invalid(String),
    /// The store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Scheduler {
    /// Puts `engine` behind `plugin`. Nothing fires until [`Scheduler::run`].
    pub fn new(engine: &Arc<Engine>, plugin: &CronPlugin) -> Self {
        plugin.0.get_or_init(|| Arc::downgrade(engine));
        Self { engine: engine.clone() }
    }

    /// Fires whatever falls due while this replica has the role, until the future is dropped.
    pub async fn run(self) {
        loop {
            let lead = self.engine.store().lead("scheduler").await;
            tokio::select! {
                () = lead.lost() => {}
                () = agenda::keep(&self) => {}
            }
        }
    }

    /// The agent `id`, or the default one.
    fn agent_id(&self, id: Option<&str>) -> Result<String, ScheduleError> {
        let config = &self.engine.setup().config;
        let Some(id) = id else { return Ok(config.default_agent().id.clone()) };
        let ids: Vec<_> = config.agents.iter().map(|agent| agent.id.as_str()).collect();
        let found = config.agent(&id.to_lowercase()).map(|agent| agent.id.clone());
        found.ok_or_else(|| ScheduleError::Invalid(crate::config::unknown("agent", id, &ids)))
    }
}

impl CronPlugin {
    /// This, as the agent takes it.
    pub fn plugin(&self) -> Arc<dyn Plugin> {
        Arc::new(tool::Offer(Arc::new(tool::CronTool::new(self.clone()))))
    }

    fn scheduler(&self) -> Option<Scheduler> {
        Some(Scheduler { engine: self.0.get()?.upgrade()? })
    }
}

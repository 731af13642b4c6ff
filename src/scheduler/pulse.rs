//! What an admin can ask of a heartbeat.

use super::{
    Run, ScheduleError, Scheduler, checklist,
    heartbeat::{State, key, scratch_key},
    run::by_hand,
};
use crate::engine::values::put;

/// An agent's heartbeat, as it stands.
#[derive(Clone, Debug)]
pub struct Pulse {
    /// The agent.
    pub agent: String,
    /// The time between two beats, unless it is off.
    pub every: Option<String>,
    /// When the next is due.
    pub next: Option<u64>,
    /// What the latest did.
    pub last: Option<Run>,
}

impl Scheduler {
    /// The heartbeat of `agent`, or of the default agent.
    pub async fn pulse(&self, agent: Option<&str>) -> Result<Pulse, ScheduleError> {
        let (agent, setup) = (self.agent_id(agent)?, self.engine.setup());
        let beat = setup.config.agent(&agent).and_then(|agent| agent.heartbeat.as_ref());
        let state = self.engine.value::<State>(&key(&agent)).await?;
        let next = state.as_ref().zip(beat).map(|(state, beat)| state.due(beat));
        Ok(Pulse {
            agent,
            every: beat.map(|beat| beat.every.into()),
            next,
            last: state.and_then(|state| state.last),
        })
    }

    /// The scratch text of an agent's checklist, after replacing it with `new` if that is given.
    pub async fn scratch(
        &self,
        agent: Option<&str>,
        new: Option<&str>,
    ) -> Result<String, ScheduleError> {
        let key = scratch_key(&self.agent_id(agent)?);
        if new.is_some_and(|text| text.len() > checklist::MAX_BYTES) {
            return Err(ScheduleError::Invalid(format!(
                "the scratch text may have {} bytes",
                checklist::MAX_BYTES
            )));
        }
        if let Some(text) = new {
            self.engine.write(vec![put(&key, &text)]).await?;
        }
        Ok(self.engine.value(&key).await?.unwrap_or_default())
    }

    /// Beats now, whatever the hour, and waits a while for what comes of it.
    pub async fn beat_now(&self, agent: Option<&str>) -> Result<Run, ScheduleError> {
        let (id, setup) = (self.agent_id(agent)?, self.engine.setup());
        let off =
            || ScheduleError::Invalid(format!("the heartbeat of {id} is off; set heartbeat.every"));
        let agent = setup.config.agent(&id).ok_or_else(off)?;
        let beat = agent.heartbeat.as_ref().ok_or_else(off)?;
        let (key, found) = (key(&id), self.recipient(&id, &beat.target).await?);
        let run = self.beat(agent, beat, &by_hand(&key), found).await?;
        self.update_state(&id, &[], |state| state.note(&run)).await?;
        let last = async || {
            Ok(self
                .engine
                .value::<State>(&key)
                .await?
                .and_then(|state| state.last)
                .into_iter()
                .collect())
        };
        Ok(self.awaited(run, last).await?)
    }
}

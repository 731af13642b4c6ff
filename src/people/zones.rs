//! The time zones that people have set with `/tz`.

use crate::{
    config::{Agent, Zone},
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
};

#[derive(Clone)]
pub struct TimeZones(Table<Zone>);

impl TimeZones {
    pub fn new(tables: &Tables) -> Self {
        Self(tables.table(TableId::TimeZones))
    }

    /// The zone of `person`, or the agent's if they have set none that this machine knows.
    pub async fn of(&self, person: &str, agent: &Agent) -> Result<Zone, StoreError> {
        match self.0.get(person).await {
            Ok(None) | Err(StoreError::Corrupt(_)) => Ok(agent.user_timezone.clone()),
            stored => Ok(stored?.unwrap_or_default()),
        }
    }

    /// Moves the zone of `from` to `to`, unless they have one.
    pub async fn hand_over(&self, from: &str, to: &str) -> Result<(), StoreError> {
        if let Some(zone) = self.0.get(from).await? {
            self.0.update(to, &[self.0.remove(from)], |own| own.or(Some(zone.clone()))).await?;
        }
        Ok(())
    }

    /// The change that sets the zone of `person`, or clears it.
    pub fn set(&self, person: &str, zone: Option<&Zone>) -> ValueChange {
        zone.map_or_else(|| self.0.remove(person), |zone| self.0.put(person, zone))
    }
}

//! The time zones that people have set with `/tz`.

use crate::{
    config::{Agent, Zone},
    store::{
        CachedTable, StoreError, ValueChange,
        table::{TableId, Tables},
    },
};

#[derive(Clone)]
pub struct TimeZones(CachedTable<Zone>);

impl TimeZones {
    pub fn new(tables: &Tables) -> Self {
        Self(CachedTable::new(tables, TableId::TimeZones))
    }

    /// The zone of `person`, or the agent's if they have set none that this machine knows.
    pub async fn of(&self, person: &str, agent: &Agent) -> Result<Zone, StoreError> {
        Ok(self.0.rows().await?.get(person).unwrap_or(&agent.user_timezone).clone())
    }

    /// Moves the zone of `from` to `to`, unless they have one.
    pub async fn hand_over(&self, from: &str, to: &str) -> Result<(), StoreError> {
        if let Some(zone) = self.0.rows().await?.get(from) {
            self.0
                .table
                .update(to, &[self.0.table.remove(from)], |own| own.or(Some(zone.clone())))
                .await?;
        }
        Ok(())
    }

    /// The change that sets the zone of `person`, or clears it.
    pub fn set(&self, person: &str, zone: Option<&Zone>) -> ValueChange {
        zone.map_or_else(|| self.0.table.remove(person), |zone| self.0.table.put(person, zone))
    }
}

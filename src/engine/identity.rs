//! Whose notes and time zone a request uses.

use crate::{
    agent::distribute_notes,
    config::Zone,
    people::{Owners, TimeZones},
    settings::SettingsScope,
    store::{StoreError, table::Tables},
};

#[derive(Clone)]
pub(super) struct Identities {
    pub(super) owners: Owners,
    pub(super) zones: TimeZones,
    pub(super) tables: Tables,
}

impl Identities {
    /// See [`Owners::stands_for`]. What `person` stored before they stood for somebody moves there.
    pub(super) async fn of(
        &self,
        person: &str,
        scope: SettingsScope<'_>,
    ) -> Result<String, StoreError> {
        let identity = self.owners.stands_for(scope.config, person).await?;
        if identity != person {
            distribute_notes(&**self.tables.store(), &scope.agent.id, person, &[&identity]).await?;
            self.zones.hand_over(person, &identity).await?;
        }
        Ok(identity)
    }

    pub(super) async fn zone(
        &self,
        person: &str,
        scope: SettingsScope<'_>,
    ) -> Result<Zone, StoreError> {
        self.zones.of(&self.of(person, scope).await?, scope.agent).await
    }
}

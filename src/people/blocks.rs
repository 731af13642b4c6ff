//! The people whom every bot ignores.

use crate::{
    clock::now_ms,
    config::{Config, Person},
    store::{
        CachedTable, StoreError, ValueChange,
        table::{TableId, Tables},
    },
};

/// The time of each block, keyed by id, as in `telegram:123`.
#[derive(Clone)]
pub struct Blocks(CachedTable<u64>);

impl Blocks {
    pub(super) fn new(tables: &Tables) -> Self {
        Self(CachedTable::new(tables, TableId::BlockedPeople))
    }

    /// Whether any id of `identity` has a block. That does not bind somebody who has since become
    /// an owner.
    pub async fn contains(&self, config: &Config, identity: &str) -> Result<bool, StoreError> {
        let blocks = self.0.rows().await?;
        let is_blocked = |id: &Person| blocks.contains_key(&id.to_string());
        Ok(!blocks.is_empty() && config.people.ids_of(identity).iter().any(is_blocked))
    }

    pub(super) async fn all(&self) -> Result<Vec<Person>, StoreError> {
        Ok(self.0.rows().await?.keys().filter_map(|id| Person::parse(id)).collect())
    }

    pub(super) fn add(&self, id: &Person) -> ValueChange {
        self.0.table.put(&id.to_string(), &now_ms())
    }

    pub(super) fn remove(&self, id: &Person) -> ValueChange {
        self.0.table.remove(&id.to_string())
    }
}

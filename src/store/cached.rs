//! A small table that every message consults, and that therefore stays in memory.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    StoreError,
    table::{Table, TableEvents, TableId, Tables},
};

/// It is loaded when it is first read, and again after any replica has changed it.
#[derive(Clone)]
pub struct CachedTable<T> {
    /// For changes, and for reads that must see another replica's latest change.
    pub table: Table<T>,
    id: TableId,
    cache: Arc<Mutex<Cache<T>>>,
}

struct Cache<T> {
    events: TableEvents,
    /// How often a change has emptied the cache.
    generation: u64,
    rows: Option<Arc<BTreeMap<String, T>>>,
}

impl<T: Serialize + DeserializeOwned> CachedTable<T> {
    pub fn new(tables: &Tables, id: TableId) -> Self {
        let cache = Cache { events: tables.subscribe(), generation: 0, rows: None };
        Self { table: tables.table(id), id, cache: Arc::new(Mutex::new(cache)) }
    }

    /// Every readable row, by its key.
    pub async fn rows(&self) -> Result<Arc<BTreeMap<String, T>>, StoreError> {
        let generation = {
            let mut cache = self.cache.lock();
            if cache.events.take_changes(self.id) {
                (cache.generation, cache.rows) = (cache.generation + 1, None);
            }
            if let Some(rows) = &cache.rows {
                return Ok(rows.clone());
            }
            cache.generation
        };
        let rows = self.table.scan("").await?.into_iter();
        let rows =
            Arc::new(BTreeMap::from_iter(rows.filter_map(|(key, row)| Some((key, row.ok()?)))));
        let mut cache = self.cache.lock();
        if cache.generation == generation {
            cache.rows = Some(rows.clone());
        }
        Ok(rows)
    }
}

//! The names of the people who have written to a bot.

use std::{
    collections::{BTreeMap, HashMap},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use parking_lot::Mutex;

use crate::{
    config::Person,
    session::Name,
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
};

/// How many stored names a process remembers. Past that, it starts again with none.
const MAX_REMEMBERED: usize = 4096;

#[derive(Clone)]
pub struct Names {
    /// Keyed by id, as in `telegram:123`.
    table: Table<Name>,
    /// The hashes of the ids and names that this process has stored last, so that a member of a
    /// group costs no read or write with each message.
    stored: Arc<Mutex<HashMap<u64, u64>>>,
}

impl Names {
    pub(super) fn new(tables: &Tables) -> Self {
        Self { table: tables.table(TableId::Names), stored: Arc::default() }
    }

    /// The latest name of `person`. It is empty for a client, a linked identity, which is a name
    /// itself, and anyone who has not written yet.
    pub async fn get(&self, person: &str) -> Result<Name, StoreError> {
        Ok(self.table.get(person).await?.unwrap_or_default())
    }

    /// How a list, an approval or a report names `person`. See [`Name::with_id`].
    pub async fn label(&self, person: &str) -> Result<String, StoreError> {
        Ok(self.get(person).await?.with_id(person))
    }

    pub(super) async fn all(&self) -> Result<BTreeMap<Person, Name>, StoreError> {
        let rows = self.table.scan("").await?.into_iter();
        Ok(rows.filter_map(|(id, name)| Some((Person::parse(&id)?, name.ok()?))).collect())
    }

    pub(super) fn remove(&self, person: &str) -> ValueChange {
        self.stored.lock().remove(&hash(person));
        self.table.remove(person)
    }

    pub fn set(&self, person: &str, name: &Name) -> ValueChange {
        self.table.put(person, name)
    }

    /// Whether [`Names::note_stored`] was last called for `person` with this name.
    pub fn is_stored(&self, person: &str, name: &Name) -> bool {
        self.stored.lock().get(&hash(person)) == Some(&hash(name))
    }

    /// Call it once the change from [`Names::set`] is committed.
    pub fn note_stored(&self, person: &str, name: &Name) {
        let mut stored = self.stored.lock();
        if stored.len() >= MAX_REMEMBERED {
            stored.clear();
        }
        stored.insert(hash(person), hash(name));
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

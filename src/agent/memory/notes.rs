//! People's notes in the store, with an index of those in use.
//!
//! `notes/<agent>/<person>` counts the changes to a person's notes, and `notes/<agent>/<person>/<id>`
//! holds the note that change `id` added. An index is used only while the count is the one that it
//! was built at, so another replica's change is seen at once. Erasing a person removes their count,
//! so erasures are counted too.

use std::{collections::BTreeMap, sync::Arc};

use indexmap::IndexMap;
use parking_lot::Mutex;
use url::form_urlencoded::byte_serialize;

use super::index::NoteIndex;
use crate::{
    agent::{Scope, ToolError},
    store::{Commit, CommitOutcome, Store, StoreError, ValueChange},
    text,
};

const PREFIX: &str = "notes/";
const ERASURES: &str = "notes-erased";
/// The most notes of one person.
const NOTE_COUNT: usize = 20_000;
/// How many people's indexes stay in memory.
const INDEXES: usize = 32;
/// How often a change is attempted when it conflicts with another replica's.
const MAX_ATTEMPTS: usize = 5;

/// Everyone's notes. Each method reaches only those of the person in `scope`.
#[derive(Default)]
pub(super) struct Notes {
    /// By key, the least recently used first.
    caches: Mutex<IndexMap<String, Arc<tokio::sync::Mutex<NoteCache>>>>,
}

/// One person's notes after `changes` changes.
#[derive(Default)]
struct NoteCache {
    changes: u32,
    erasures: u32,
    index: NoteIndex,
}

/// A change to a person's notes.
#[derive(Clone, Copy)]
pub(super) enum NoteChange<'a> {
    Save(&'a str),
    Forget(u32),
}

impl Notes {
    /// Runs `read_index` on the person's notes. For someone who never had any, this costs one store
    /// read.
    pub(super) async fn read<T>(
        &self,
        scope: &Scope<'_>,
        read_index: impl FnOnce(&NoteIndex) -> T,
    ) -> Result<T, StoreError> {
        let key = key(scope);
        if scope.store().get(&key).await?.is_none() {
            return Ok(read_index(&NoteIndex::default()));
        }
        let mut cache = self.cache(&key).lock_owned().await;
        cache.refresh(scope, &key).await?;
        Ok(read_index(&cache.index))
    }

    /// Commits `change` and returns the id of the note.
    pub(super) async fn change(
        &self,
        scope: &Scope<'_>,
        change: NoteChange<'_>,
    ) -> Result<u32, ToolError> {
        let key = key(scope);
        let mut cache = self.cache(&key).lock_owned().await;
        for _ in 0..MAX_ATTEMPTS {
            let seen = cache.refresh(scope, &key).await?;
            let (notes, next) = (&cache.index.notes, cache.changes + 1);
            let (id, value) = match change {
                NoteChange::Save(text) => match notes.iter().find(|(_, note)| *note == text) {
                    Some((id, _)) => return Ok(*id),
                    None if notes.len() >= NOTE_COUNT => {
                        let rule = format!("A person may have {NOTE_COUNT}. Forget some first.");
                        return Err(ToolError::new(text::too_many_notes(), rule));
                    }
                    None => (next, ValueChange::Put(format!("{key}/{next}"), text.into())),
                },
                NoteChange::Forget(id) if notes.contains_key(&id) => {
                    (id, ValueChange::Remove(format!("{key}/{id}")))
                }
                NoteChange::Forget(_) => return Err(ToolError::new(text::no_such_note(), "")),
            };
            let count = ValueChange::Add(key.clone(), 1);
            let values = vec![ValueChange::Expect(key.clone(), seen), count, value];
            if scope.store().commit(Commit { values, ..Commit::default() }).await?
                == CommitOutcome::Done
            {
                cache.changes = next;
                match change {
                    NoteChange::Save(text) => cache.index.add(id, text.into()),
                    NoteChange::Forget(_) => cache.index.remove(id),
                }
                return Ok(id);
            }
        }
        Err(ToolError::new(text::notes_busy(), "Try again."))
    }

    fn cache(&self, key: &str) -> Arc<tokio::sync::Mutex<NoteCache>> {
        let mut caches = self.caches.lock();
        let cache = caches.shift_remove(key).unwrap_or_default();
        if caches.len() >= INDEXES {
            caches.shift_remove_index(0);
        }
        caches.insert(key.into(), cache.clone());
        cache
    }
}

impl NoteCache {
    /// Reloads the notes if they have changed, and returns the stored change count.
    async fn refresh(
        &mut self,
        scope: &Scope<'_>,
        key: &str,
    ) -> Result<Option<Vec<u8>>, StoreError> {
        let stored = scope.store().get(key).await?;
        let changes = change_count(stored.as_deref());
        let erasures = change_count(scope.store().get(ERASURES).await?.as_deref());
        if (changes, erasures) != (self.changes, self.erasures) {
            let mut index = NoteIndex::default();
            scan(&**scope.store(), key)
                .await?
                .into_iter()
                .for_each(|(id, note)| index.add(id, note));
            *self = Self { changes, erasures, index };
        }
        Ok(stored)
    }
}

/// One person's notes, as `/memory` reads and deletes them outside a turn.
pub struct StoredNotes {
    key: String,
    pub notes: BTreeMap<u32, String>,
}

impl StoredNotes {
    pub async fn read(store: &dyn Store, agent: &str, person: &str) -> Result<Self, StoreError> {
        let key = key_of(agent, person);
        Ok(Self { notes: scan(store, &key).await?, key })
    }

    /// Erases the notes that every agent has on `person`, also agents that the config no longer has.
    pub async fn erase(store: &dyn Store, person: &str) -> Result<(), StoreError> {
        let mut after = PREFIX.to_owned();
        while let Some((next, _)) = store.value_after(&after).await?
            && let Some((agent, _)) =
                next.strip_prefix(PREFIX).and_then(|rest| rest.split_once('/'))
        {
            let key = format!("{PREFIX}{agent}/{}", escaped(person));
            if store.get(&key).await?.is_some() {
                let notes = store.scan(&format!("{key}/")).await?.into_iter();
                let removals = notes.map(|(key, _)| key).chain([key]).map(ValueChange::Remove);
                let values = removals.chain([ValueChange::Add(ERASURES.into(), 1)]).collect();
                store.commit(Commit { values, ..Commit::default() }).await?;
            }
            // Names are escaped to ASCII, so this comes after all of this agent's keys.
            after = format!("{PREFIX}{agent}/\u{7f}");
        }
        Ok(())
    }

    /// The changes that delete the note `id`, if there is one.
    pub fn forget(&self, id: u32) -> Option<[ValueChange; 2]> {
        let Self { key, notes } = self;
        notes
            .contains_key(&id)
            .then(|| [ValueChange::Add(key.clone(), 1), ValueChange::Remove(format!("{key}/{id}"))])
    }
}

async fn scan(store: &dyn Store, key: &str) -> Result<BTreeMap<u32, String>, StoreError> {
    let prefix = format!("{key}/");
    let note = |(key, note): (String, Vec<u8>)| {
        Some((key[prefix.len()..].parse().ok()?, String::from_utf8_lossy(&note).into()))
    };
    Ok(store.scan(&prefix).await?.into_iter().filter_map(note).collect())
}

pub(super) fn change_count(stored: Option<&[u8]>) -> u32 {
    stored.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok()).unwrap_or(0)
}

fn key(scope: &Scope<'_>) -> String {
    key_of(&scope.turn.persona.id, &scope.turn.identity)
}

/// Names are escaped, so that nobody's key starts with another's and a slash.
pub(super) fn key_of(agent: &str, person: &str) -> String {
    format!("{PREFIX}{}/{}", escaped(agent), escaped(person))
}

fn escaped(name: &str) -> String {
    byte_serialize(name.as_bytes()).collect()
}

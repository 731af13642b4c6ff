//! People's notes in the store, with an index of those in use.
//!
//! `notes/<agent>/<person>` counts the changes to a person's notes, and `notes/<agent>/<person>/<id>`
//! holds the note that change `id` added. An index is used only while the count is the one that it
//! was built at, so another replica's change is seen at once.

use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use url::form_urlencoded::byte_serialize;

use super::index::Index;
use crate::{
    agent::{Scope, ToolError},
    store::{Commit, CommitOutcome, StoreError, ValueChange},
};

/// The most notes of one person.
const NOTE_COUNT: usize = 20_000;
/// How many people's indexes stay in memory.
const INDEXES: usize = 32;
/// How often a change is tried while other replicas get in first.
const TRIES: usize = 5;

/// Everyone's notes. Each method reaches only those of the person in `scope`.
#[derive(Default)]
pub(super) struct Notes {
    /// By key, the least recently used first.
    books: Mutex<IndexMap<String, Arc<tokio::sync::Mutex<Book>>>>,
}

/// One person's notes after `changes` changes.
#[derive(Default)]
struct Book {
    changes: u32,
    index: Index,
}

/// A change to a person's notes.
#[derive(Clone, Copy)]
pub(super) enum Change<'a> {
    Save(&'a str),
    Forget(u32),
}

impl Notes {
    /// Looks at the person's notes. For someone who never had any, it costs one read.
    pub(super) async fn read<T>(
        &self,
        scope: &Scope<'_>,
        look: impl FnOnce(&Index) -> T,
    ) -> Result<T, StoreError> {
        let key = key(scope);
        if scope.store().get(&key).await?.is_none() {
            return Ok(look(&Index::default()));
        }
        let mut book = self.book(&key).lock_owned().await;
        book.refresh(scope, &key).await?;
        Ok(look(&book.index))
    }

    /// Makes `change` durably, and gives the id of the note.
    pub(super) async fn change(
        &self,
        scope: &Scope<'_>,
        change: Change<'_>,
    ) -> Result<u32, ToolError> {
        let key = key(scope);
        let mut book = self.book(&key).lock_owned().await;
        for _ in 0..TRIES {
            let seen = book.refresh(scope, &key).await?;
            let (notes, next) = (&book.index.notes, book.changes + 1);
            let (id, value) = match change {
                Change::Save(text) => match notes.iter().find(|(_, note)| *note == text) {
                    Some((id, _)) => return Ok(*id),
                    None if notes.len() >= NOTE_COUNT => {
                        let rule = format!("A person may have {NOTE_COUNT}. Forget some first.");
                        return Err(ToolError::new("too many notes", rule));
                    }
                    None => (next, ValueChange::Put(format!("{key}/{next}"), text.into())),
                },
                Change::Forget(id) if notes.contains_key(&id) => {
                    (id, ValueChange::Remove(format!("{key}/{id}")))
                }
                Change::Forget(_) => return Err(ToolError::new("no such note", "")),
            };
            let count = ValueChange::Add(key.clone(), 1);
            let values = vec![ValueChange::Expect(key.clone(), seen), count, value];
            if scope.store().commit(Commit { values, ..Commit::default() }).await?
                == CommitOutcome::Done
            {
                book.changes = next;
                match change {
                    Change::Save(text) => book.index.add(id, text.into()),
                    Change::Forget(_) => book.index.remove(id),
                }
                return Ok(id);
            }
        }
        Err(ToolError::new("the notes are busy", "Try again."))
    }

    fn book(&self, key: &str) -> Arc<tokio::sync::Mutex<Book>> {
        let mut books = self.books.lock();
        let book = books.shift_remove(key).unwrap_or_default();
        if books.len() >= INDEXES {
            books.shift_remove_index(0);
        }
        books.insert(key.into(), book.clone());
        book
    }
}

impl Book {
    /// Catches up with the store, and gives the count of changes as it is stored.
    async fn refresh(
        &mut self,
        scope: &Scope<'_>,
        key: &str,
    ) -> Result<Option<Vec<u8>>, StoreError> {
        let stored = scope.store().get(key).await?;
        let count = stored.as_deref().and_then(|digits| str::from_utf8(digits).ok()?.parse().ok());
        let changes = count.unwrap_or(0);
        if changes != self.changes {
            let prefix = format!("{key}/");
            let mut index = Index::default();
            for (key, note) in scope.store().scan(&prefix).await? {
                if let Ok(id) = key[prefix.len()..].parse() {
                    index.add(id, String::from_utf8_lossy(&note).into());
                }
            }
            *self = Self { changes, index };
        }
        Ok(stored)
    }
}

/// Names are escaped, so that nobody's key starts with another's and a slash.
fn key(scope: &Scope<'_>) -> String {
    let escaped = |name: &str| byte_serialize(name.as_bytes()).collect::<String>();
    format!("notes/{}/{}", escaped(&scope.turn.persona.id), escaped(&scope.turn.person))
}

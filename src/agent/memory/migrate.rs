//! Moves the notes on one person to others.

use super::notes::{change_count, key_of};
use crate::store::{Commit, Store, StoreError, ValueChange};

/// Adds the notes that `agent` has on `shared` to those on each of `heirs`, and removes them, in one
/// commit. If another replica gets there first, the commit conflicts and changes nothing.
pub async fn distribute_notes(
    store: &dyn Store,
    agent: &str,
    shared: &str,
    heirs: &[&str],
) -> Result<(), StoreError> {
    let source = key_of(agent, shared);
    let Some(stored) = store.get(&source).await? else { return Ok(()) };
    let (prefix, changes) = (format!("{source}/"), change_count(Some(&stored)));
    let notes = store.scan(&prefix).await?;
    let mut values =
        vec![ValueChange::Expect(source.clone(), Some(stored)), ValueChange::Remove(source)];
    for heir in heirs {
        let target = key_of(agent, heir);
        let stored = store.get(&target).await?;
        let offset = change_count(stored.as_deref());
        values.extend(notes.iter().filter_map(|(key, note)| {
            let id: u32 = key[prefix.len()..].parse().ok()?;
            Some(ValueChange::Put(format!("{target}/{}", offset + id), note.clone()))
        }));
        values.push(ValueChange::Expect(target.clone(), stored));
        values.push(ValueChange::Add(target, changes.into()));
    }
    values.extend(notes.into_iter().map(|(key, _)| ValueChange::Remove(key)));
    store.commit(Commit { values, ..Commit::default() }).await.map(drop)
}

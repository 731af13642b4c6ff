//! Typed access to the values that are kept beside sessions.

use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::broadcast;

use super::{Engine, change::encode, live::decode};
use crate::store::{Commit, CommitOutcome, StoreError, ValueChange};

/// Writes `value` at `key`.
pub fn put(key: impl Into<String>, value: &impl Serialize) -> ValueChange {
    ValueChange::Put(key.into(), encode(value))
}

/// Lets the commit pass only while `key` holds `value`, or nothing.
pub fn expect<T: Serialize>(key: impl Into<String>, value: Option<&T>) -> ValueChange {
    ValueChange::Expect(key.into(), value.map(encode))
}

impl Engine {
    /// The value at `key`.
    pub async fn value<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, StoreError> {
        self.store.get(key).await?.map(|bytes| decode(&bytes, key)).transpose()
    }

    /// The values under `prefix`, each after the rest of its key.
    pub async fn values<T: DeserializeOwned>(
        &self,
        prefix: &str,
    ) -> Result<Vec<(String, T)>, StoreError> {
        let found = self.store.scan(prefix).await?.into_iter();
        found.map(|(key, bytes)| Ok((key[prefix.len()..].into(), decode(&bytes, &key)?))).collect()
    }

    /// Stores all of `values`, and tells those who follow them; `false` if one that was expected
    /// has changed.
    pub async fn write(&self, values: Vec<ValueChange>) -> Result<bool, StoreError> {
        let changed = values.iter().filter_map(|change| match change {
            ValueChange::Put(key, _) | ValueChange::Remove(key) => Some(key.clone()),
            ValueChange::Add(..) | ValueChange::Expect(..) => None,
        });
        let keys: Vec<_> = changed.collect();
        let done =
            self.store.commit(Commit { values, ..Commit::default() }).await? == CommitOutcome::Done;
        for key in keys.into_iter().filter(|_| done) {
            let _ = self.values.send(key);
        }
        Ok(done)
    }

    /// Stores what `revise` makes of the value at `key`, along with `more`; `None` removes it. If
    /// the value changes meanwhile, `revise` runs again.
    pub async fn revise<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        more: &[ValueChange],
        mut revise: impl FnMut(Option<T>) -> Option<T>,
    ) -> Result<Option<T>, StoreError> {
        loop {
            let stored = self.store.get(key).await?;
            let revised = revise(stored.as_ref().map(|bytes| decode(bytes, key)).transpose()?);
            let change =
                revised.as_ref().map_or(ValueChange::Remove(key.into()), |new| put(key, new));
            let changes = [ValueChange::Expect(key.into(), stored), change];
            if self.write([&changes, more].concat()).await? {
                return Ok(revised);
            }
        }
    }

    /// Tells those who follow values that any may have changed, as after an import.
    pub fn values_changed(&self) {
        let _ = self.values.send(String::new());
    }

    /// Follows the keys that [`Engine::write`] or another replica changes. An empty key, like a
    /// lag, means that any may have changed.
    pub fn changed_values(&self) -> broadcast::Receiver<String> {
        self.values.subscribe()
    }
}

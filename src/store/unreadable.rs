//! The keys of the sessions and rows that this process could not read, for the health report.

use std::{collections::BTreeSet, sync::Arc};

use parking_lot::Mutex;

/// Further keys are only logged.
const MAX_KEYS: usize = 100;

#[derive(Clone, Default)]
pub struct UnreadableKeys(Arc<Mutex<BTreeSet<String>>>);

impl UnreadableKeys {
    /// Records `key`, and logs it if it is new.
    pub fn insert(&self, key: &str) {
        let mut keys = self.0.lock();
        if keys.len() >= MAX_KEYS || keys.insert(key.into()) {
            tracing::error!(key, "stored data cannot be read");
        }
    }

    /// Forgets a key whose data have been replaced or removed.
    pub fn remove(&self, key: &str) {
        self.0.lock().remove(key);
    }

    pub fn sorted(&self) -> Vec<String> {
        self.0.lock().iter().cloned().collect()
    }
}

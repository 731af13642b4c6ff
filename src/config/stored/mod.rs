//! Defaults that are kept in the store, and take precedence over the config file's.
//!
//! Each value remembers what the file gave its key when it was stored. Once the file gives
//! something else, the value is superseded. A value that is invalid under the file is skipped, so
//! stored values can never keep a config from loading.

mod keys;
mod overlay;
mod subject;

use std::{collections::BTreeMap, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

pub(super) use self::overlay::Overlay;
pub use self::{
    keys::{DefaultKey, HEARTBEAT_EVERY},
    subject::Subject,
};
use super::{Config, ConfigError};
use crate::overrides::Sourced;

/// The stored value of one key of one agent or group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredDefault {
    pub subject: Subject,
    /// The name of a [`DefaultKey`].
    pub key: String,
    pub value: Value,
    /// The [`fingerprint`] of the file's value at the time.
    file: String,
}

/// The stored values by [`Subject::row_key`].
pub type StoredDefaults = BTreeMap<String, StoredDefault>;

/// Why a stored value is not in force.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ignored {
    #[error("the config file has changed this key since")]
    Superseded,
    #[error(transparent)]
    Invalid(ConfigError),
}

/// The stored values that a config was built with.
#[derive(Default)]
pub struct StoredLayer {
    pub values: Arc<StoredDefaults>,
    /// Those that are not in force, by the same keys.
    pub ignored: BTreeMap<String, Ignored>,
}

impl StoredLayer {
    pub fn in_force(&self, subject: &Subject, key: &str) -> Option<&Value> {
        let row = subject.row_key(key);
        self.values.get(&row).filter(|_| !self.ignored.contains_key(&row)).map(|it| &it.value)
    }

    /// Each value that is not in force, with the reason.
    pub fn skipped(&self) -> impl Iterator<Item = (&StoredDefault, &Ignored)> {
        self.ignored.iter().filter_map(|(row, why)| Some((self.values.get(row)?, why)))
    }
}

/// A validated change to the stored values.
pub struct DefaultsPatch {
    /// The rows to write, or with `None` to remove.
    pub rows: BTreeMap<String, Option<StoredDefault>>,
    /// The config once they are stored.
    pub config: Config,
}

impl Config {
    /// Validates `values` for `subject`. They are keys as in the file, in nested tables or joined
    /// by dots. A null clears a key, or every key of a table.
    pub fn patch_defaults(
        &self,
        subject: &Subject,
        values: &Map<String, Value>,
    ) -> Result<DefaultsPatch, ConfigError> {
        let changes = keys::flatten(values, &subject.keys())?;
        let row = |(key, value): (DefaultKey, Option<Value>)| {
            let file = fingerprint(self.file_default(subject, &key).as_ref());
            let (subject, row) = (subject.clone(), subject.row_key(&key.name));
            (row, value.map(|value| StoredDefault { subject, key: key.name, value, file }))
        };
        let rows: BTreeMap<_, _> = changes.into_iter().map(row).collect();
        let mut stored = StoredDefaults::clone(&self.stored.values);
        // What is left of a removed agent or bot can be cleared.
        if !rows.keys().any(|row| stored.contains_key(row)) {
            subject.check(&self.agents, &self.bots)?;
        }
        for (row, value) in &rows {
            match value {
                Some(value) => stored.insert(row.clone(), value.clone()),
                None => stored.remove(row),
            };
        }
        let config = self.with_stored(&Arc::new(stored))?;
        let is_new =
            |row: &String| rows.contains_key(row) || !self.stored.ignored.contains_key(row);
        let broken = config.stored.ignored.iter().find(|(row, _)| is_new(row));
        match broken {
            Some((_, Ignored::Invalid(error))) if rows.values().any(Option::is_some) => {
                Err(error.clone())
            }
            _ => Ok(DefaultsPatch { rows, config }),
        }
    }

    /// What the file gives `key`: in an agent's own table or else in `agents.defaults`, or in a
    /// group's own table.
    pub fn file_default(&self, subject: &Subject, key: &DefaultKey) -> Option<Sourced<Value>> {
        subject.file_value(key, &self.source.0.agents_tree, &self.bots)
    }
}

/// A hash, because any value in the file may come from a secret variable.
fn fingerprint(written: Option<&Sourced<Value>>) -> String {
    let Some(mut value) = written.map(|it| it.value.clone()) else { return String::new() };
    value.sort_all_objects();
    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
    BASE64_STANDARD_NO_PAD.encode(Sha256::digest(text))
}

//! The config file: its keys, and how it is read and checked.

pub mod models;
pub mod tools;

/// A fault in the config. It never holds a value, since any value may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {problem}")]
pub struct ConfigError {
    /// The key's path, such as `agents.defaults.model`, or the file's name.
    pub path: String,
    /// What is wrong, and how to mend it.
    pub problem: String,
}

impl ConfigError {
    /// Says that the key at `path` has `problem`.
    pub fn new(path: impl Into<String>, problem: impl ToString) -> Self {
        Self { path: path.into(), problem: problem.to_string() }
    }
}

/// The process's environment variables, read once.
pub type Environment = std::collections::BTreeMap<String, String>;

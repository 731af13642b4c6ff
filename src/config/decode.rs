//! Turns JSON values into config types, with errors that name the key and never the value.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::ConfigError;
use crate::words::nearest;

/// Reads `value`, which stands at `path`. `siblings` are keys that are valid beside `T`'s own, and
/// are suggested for a misspelt one too.
pub fn decode<T: DeserializeOwned>(
    value: Value,
    path: &str,
    siblings: impl FnOnce() -> Vec<String>,
) -> Result<T, ConfigError> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let inner = error.path().to_string();
        let path = [path, inner.trim_matches('.')].join(".");
        ConfigError::new(path.trim_matches('.'), problem(&error.inner().to_string(), siblings))
    })
}

/// Rewords one of serde's messages.
fn problem(message: &str, siblings: impl FnOnce() -> Vec<String>) -> String {
    let (found, expected) = message.rsplit_once(", expected ").unwrap_or((message, ""));
    if let Some(key) = found.strip_prefix("unknown field `") {
        let siblings = siblings();
        let own = expected.split('`').skip(1).step_by(2);
        let valid: Vec<_> = own.chain(siblings.iter().map(String::as_str)).collect();
        return unknown("key", key.split('`').next().unwrap_or(key), &valid);
    }
    match expected {
        "" => message.into(),
        "a sequence" => "must be a list".into(),
        "a boolean" => "must be true or false".into(),
        "a nonzero u64" => "must be a whole number above 0".into(),
        "u16" => "must be a whole number from 0 to 65535".into(),
        "u32" | "u64" | "usize" => "must be a whole number that is not negative".into(),
        _ if expected == "a map" || expected.starts_with("struct ") => {
            "must be a table of keys".into()
        }
        _ => format!("must be {expected}"),
    }
}

/// Says that `typed` is no known `kind`, and what may have been meant.
pub(crate) fn unknown(kind: &str, typed: &str, valid: &[&str]) -> String {
    match nearest(typed, valid.iter().copied()) {
        Some(meant) => format!("unknown {kind}; did you mean {meant}?"),
        None => format!("unknown {kind}; the valid ones are {}", valid.join(", ")),
    }
}

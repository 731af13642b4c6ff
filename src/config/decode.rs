//! Turns JSON values into config types, with errors that name the key and never the value.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Path, Segment};

use super::{ConfigError, strict::Strict};
use crate::keyword::unknown;

/// The limit on numbers and booleans written as strings. Each one costs another decoding pass.
const MAX_QUOTED: usize = 200;

/// Deserializes `value`, which is at the key `path`. `siblings` are other keys that are valid in
/// the same table. They are included in suggestions for a misspelt key.
///
/// A number or a boolean may be written as a string, because `${VARIABLE}` always gives a string.
pub fn decode<T: DeserializeOwned>(
    mut value: Value,
    path: &str,
    siblings: impl FnOnce() -> Vec<String>,
) -> Result<T, ConfigError> {
    let mut passes = 0..MAX_QUOTED;
    loop {
        let error = match serde_path_to_error::deserialize(Strict(&value)) {
            Ok(decoded) => return Ok(decoded),
            Err(error) => error,
        };
        let message = error.inner().to_string();
        let quoted = message.starts_with("invalid type: string") && passes.next().is_some();
        if !quoted || unquote(&mut value, error.path()).is_none() {
            let inner = error.path().to_string();
            let path = [path, inner.trim_matches('.')].join(".");
            return Err(ConfigError::new(path.trim_matches('.'), problem(&message, siblings)));
        }
    }
}

/// Converts the string at `path` to a number or a boolean, if it spells one.
fn unquote(tree: &mut Value, path: &Path) -> Option<()> {
    let value = path.iter().try_fold(tree, |value, step| match step {
        Segment::Seq { index } => value.get_mut(index),
        Segment::Map { key } => value.get_mut(key),
        _ => None,
    })?;
    *value = match value.as_str()?.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" => true.into(),
        "false" | "no" | "off" => false.into(),
        number => Value::Number(number.parse().ok()?),
    };
    Some(())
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
        "f64" => "must be a number".into(),
        _ if expected.starts_with("a nonzero u") => "must be a whole number above 0".into(),
        "u8" => "must be a whole number from 0 to 255".into(),
        "u16" => "must be a whole number from 0 to 65535".into(),
        "u32" | "u64" | "usize" => "must be a whole number that is not negative".into(),
        _ if expected == "a map" || expected.starts_with("struct ") => {
            let instead = if found == "invalid type: sequence" { ", not a list" } else { "" };
            format!("must be a table of keys{instead}")
        }
        _ => format!("must be {expected}"),
    }
}

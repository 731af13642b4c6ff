//! Lenient accessors for Telegram's JSON.

use serde_json::Value;

/// An id, whether it came as a number or as a string.
pub(crate) fn id(value: &Value) -> Option<String> {
    value.as_i64().map(|id| id.to_string()).or_else(|| value.as_str().map(str::to_owned))
}

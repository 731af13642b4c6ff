//! Lenient accessors for Discord's JSON.

use std::num::NonZeroU64;

use serde_json::Value;

/// A snowflake. Later ids are larger.
pub(crate) type Id = NonZeroU64;

pub(crate) fn id(value: &Value) -> Option<Id> {
    value.as_str().map_or_else(|| Id::new(value.as_u64()?), |text| text.parse().ok())
}

pub(crate) fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

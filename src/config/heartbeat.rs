//! The keys of an agent's heartbeat.

use schemars::JsonSchema;
use serde::Deserialize;

/// A check that the agent makes by itself at an interval.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct HeartbeatConfig {
    /// The time between two beats, such as `30m`; `0m` is off.
    pub every: Option<String>,
    /// The model that beats, if not the agent's.
    pub model: Option<String>,
}

//! The keys of the gateway.

use schemars::JsonSchema;
use serde::Deserialize;

use super::ConfigError;

/// The web page, the WebSocket and webhooks.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GatewayConfig {
    /// The port; 18789 unless set, and 0 picks a free one.
    pub port: Option<u16>,
    /// The tokens that clients show.
    pub auth: serde_json::Value,
}

impl GatewayConfig {
    pub(super) fn check(&self) -> Result<(), ConfigError> {
        Ok(())
    }
}

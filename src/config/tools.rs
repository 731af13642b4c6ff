//! The keys that govern tools, MCP servers and plugins.

use schemars::JsonSchema;
use serde::Deserialize;

/// Who gets which tools, and their limits.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ToolsConfig {}

/// MCP servers whose tools the agents get.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct McpConfig {}

//! The tools of MCP servers, and their log messages as trace lines.

mod connection;
mod http;
mod log;
mod schema;
mod server;
mod tool;
mod tool_list;

use std::sync::Arc;

use async_trait::async_trait;

use self::{connection::ServerAddress, server::McpClient, tool_list::ToolList};
use super::{Plugin, Scope, Tool};
use crate::{
    config::{
        ConfigError,
        tools::{McpConfig, McpServer},
    },
    text,
};

/// A plugin for each enabled server. A server of `previous` whose keys are the same keeps running,
/// unless it has failed. No other is started yet.
pub(super) fn plugins(
    config: &McpConfig,
    previous: &[Arc<McpPlugin>],
) -> Result<Vec<Arc<McpPlugin>>, ConfigError> {
    let enabled = config.servers.iter().filter(|(_, config)| config.enabled);
    let plugin = |(name, config): (&String, &McpServer)| {
        let reusable = previous.iter().find(|plugin| {
            let McpClient { name: old_name, config: old, .. } = &*plugin.0.server;
            old_name == name && old == config && plugin.failure().is_none()
        });
        if let Some(plugin) = reusable {
            return Ok(plugin.clone());
        }
        let address = ServerAddress::new(config)
            .map_err(|problem| ConfigError::new(format!("mcp.servers.{name}"), problem))?;
        Ok(Arc::new(McpPlugin(ToolList::new(McpClient::new(name, config.clone(), address)))))
    };
    enabled.map(plugin).collect()
}

/// Offers one server's tools.
pub(super) struct McpPlugin(Arc<ToolList>);

impl McpPlugin {
    /// The server's name and the cause, if the last attempt to list its tools failed.
    pub(super) fn failure(&self) -> Option<(&str, String)> {
        Some((&self.0.server.name, self.0.failure()?))
    }

    fn is_for(&self, scope: &Scope<'_>) -> bool {
        let policy = scope.context.policy;
        policy.allows_any_with_prefix(scope.turn.privilege, &self.0.server.prefix)
    }
}

#[async_trait]
impl Plugin for McpPlugin {
    async fn context(&self, scope: &Scope<'_>) -> Option<String> {
        let (name, _) = self.failure().filter(|_| self.is_for(scope))?;
        Some(format!(
            "[The MCP server {name:?} is not available. If the answer needs its tools, say so.]"
        ))
    }

    async fn tools(&self, scope: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        let Self(tool_list) = self;
        if !self.is_for(scope) {
            return Vec::new();
        }
        let _trace_guard = tool_list.server.log.trace_for(scope);
        if let Some(outcome) = tool_list.refresh().await {
            scope.trace(text::mcp_trace(&tool_list.server.name, outcome));
        }
        tool_list.tools()
    }
}

//! The tools of MCP servers, and their log messages as trace lines.

mod connection;
mod http;
mod log;
mod server;
mod tool;
mod tool_list;

use std::sync::Arc;

use async_trait::async_trait;

use self::{connection::ServerAddress, server::McpClient, tool_list::ToolList};
use super::{Plugin, Scope, Tool};
use crate::{
    config::{ConfigError, tools::McpConfig},
    text,
};

/// A plugin for each enabled server. None is started yet.
pub(super) fn plugins(config: &McpConfig) -> Result<Vec<Arc<dyn Plugin>>, ConfigError> {
    let mut plugins = Vec::<Arc<dyn Plugin>>::new();
    for (name, config) in config.servers.iter().filter(|(_, config)| config.enabled) {
        let address = ServerAddress::new(config)
            .map_err(|problem| ConfigError::new(format!("mcp.servers.{name}"), problem))?;
        plugins.push(Arc::new(McpPlugin(ToolList::new(McpClient::new(
            name,
            config.clone(),
            address,
        )))));
    }
    Ok(plugins)
}

/// Offers one server's tools.
struct McpPlugin(Arc<ToolList>);

#[async_trait]
impl Plugin for McpPlugin {
    async fn tools(&self, scope: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        let Self(tool_list) = self;
        if !scope
            .context
            .agent
            .policy
            .allows_any_with_prefix(scope.turn.privilege, &tool_list.server.prefix)
        {
            return Vec::new();
        }
        let _trace_guard = tool_list.server.log.trace_for(scope);
        if let Some(outcome) = tool_list.refresh().await {
            scope.trace(text::mcp_trace(&tool_list.server.name, outcome));
        }
        tool_list.tools()
    }
}

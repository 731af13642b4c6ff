//! The tools of MCP servers, and their log messages as trace lines.

mod connection;
mod http;
mod log;
mod offer;
mod server;
mod tool;

use std::sync::Arc;

use async_trait::async_trait;

use self::{connection::Route, offer::Offer, server::Server};
use super::{Plugin, Scope, Tool};
use crate::config::{ConfigError, tools::McpConfig};

/// A plugin for each enabled server. None is started yet.
pub(super) fn plugins(config: &McpConfig) -> Result<Vec<Arc<dyn Plugin>>, ConfigError> {
    let mut plugins = Vec::<Arc<dyn Plugin>>::new();
    for (name, config) in config.servers.iter().filter(|(_, config)| config.enabled) {
        let route = Route::new(config)
            .map_err(|problem| ConfigError::new(format!("mcp.servers.{name}"), problem))?;
        plugins.push(Arc::new(Mcp(Offer::new(Server::new(name, config.clone(), route)))));
    }
    Ok(plugins)
}

/// Offers one server's tools.
struct Mcp(Arc<Offer>);

#[async_trait]
impl Plugin for Mcp {
    async fn tools(&self, scope: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        let Self(offer) = self;
        if !scope.run.agent.rights.permit_any(scope.turn.privilege, &offer.server.prefix) {
            return Vec::new();
        }
        let _listener = offer.server.log.listen(scope);
        if let Some(outcome) = offer.refresh().await {
            scope.trace(format!("MCP {}: {outcome}", offer.server.name));
        }
        offer.tools()
    }
}

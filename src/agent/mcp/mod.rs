//! The tools of MCP servers, and their log messages as trace lines.

mod connection;
mod http;
mod log;
mod server;
mod tool;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::time::Instant;

use self::{connection::Route, server::Server, tool::McpTool};
use super::{Plugin, Scope, Tool};
use crate::config::{ConfigError, tools::McpConfig};

/// How long a server that failed to start is left alone, so that it does not hold up every turn.
const REST: Duration = Duration::from_secs(30);

/// A plugin for each enabled server. None is started yet.
pub(super) fn plugins(config: &McpConfig) -> Result<Vec<Arc<dyn Plugin>>, ConfigError> {
    let mut plugins = Vec::<Arc<dyn Plugin>>::new();
    for (name, config) in config.servers.iter().filter(|(_, config)| config.enabled) {
        let route = Route::new(config)
            .map_err(|problem| ConfigError::new(format!("mcp.servers.{name}"), problem))?;
        let server = Arc::new(Server::new(name, config.clone(), route));
        plugins.push(Arc::new(Mcp {
            server,
            offer: Mutex::default(),
            listing: Default::default(),
        }));
    }
    Ok(plugins)
}

/// Offers one server's tools.
struct Mcp {
    server: Arc<Server>,
    offer: Mutex<Offer>,
    /// Held while the tools are fetched, so that turns that arrive together fetch them once.
    listing: tokio::sync::Mutex<()>,
}

/// The tools as last listed. They stay on offer while the server is down: a call starts it again.
#[derive(Default)]
struct Offer {
    tools: Vec<Arc<dyn Tool>>,
    /// The count of changes that the server had announced by then.
    edition: Option<u64>,
    failed_at: Option<Instant>,
}

impl Mcp {
    async fn refresh(&self, scope: &Scope<'_>) {
        let _listing = self.listing.lock().await;
        let edition = Some(self.server.log.edition());
        let due = |offer: &Offer| offer.failed_at.is_none_or(|at| at.elapsed() >= REST);
        if !Some(self.offer.lock()).is_some_and(|offer| offer.edition != edition && due(&offer)) {
            return;
        }
        let name = &self.server.name;
        match self.server.list().await {
            Ok(listed) => {
                scope.trace(format!("MCP {name}: {} tools", listed.len()));
                let tool = |tool| Arc::new(McpTool::new(&self.server, tool)) as Arc<dyn Tool>;
                let tools = listed.into_iter().map(tool).collect();
                *self.offer.lock() = Offer { tools, edition, failed_at: None };
            }
            Err(cause) => {
                tracing::warn!("the MCP server {name} is not available: {cause}");
                scope.trace(format!("MCP {name}: not available: {cause}"));
                self.offer.lock().failed_at = Some(Instant::now());
            }
        }
    }
}

#[async_trait]
impl Plugin for Mcp {
    async fn tools(&self, scope: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        if !scope.run.agent.rights.permit_any(scope.turn.privilege, &self.server.prefix) {
            return Vec::new();
        }
        let _listener = self.server.log.listen(scope);
        self.refresh(scope).await;
        self.offer.lock().tools.clone()
    }
}

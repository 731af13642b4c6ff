//! Caches a server's tool list, and decides when a turn waits for it to be refreshed.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{server::McpClient, tool::McpTool};
use crate::{
    agent::Tool,
    text::{self, Text},
};

/// How long to wait before a server that failed to start is tried again.
const RETRY_DELAY: Duration = Duration::from_secs(30);
/// After a failure that took this long, no turn waits for the server until it has answered again.
const SLOW_FAILURE: Duration = Duration::from_secs(1);

pub(super) struct ToolList {
    pub(super) server: Arc<McpClient>,
    listed: Mutex<ListState>,
    /// Held while the tools are fetched, so that turns that arrive together fetch them once.
    listing: tokio::sync::Mutex<()>,
}

/// The tools as last listed. They stay on offer while the server is down: a call starts it again.
#[derive(Default)]
struct ListState {
    tools: Vec<Arc<dyn Tool>>,
    /// The server's tools version when the list was fetched.
    tools_version: Option<u64>,
    failed_at: Option<Instant>,
    failure: Option<String>,
    hung: bool,
}

impl ToolList {
    pub(super) fn new(server: McpClient) -> Arc<Self> {
        let (listed, listing) = Default::default();
        Arc::new(Self { server: Arc::new(server), listed, listing })
    }

    pub(super) fn tools(&self) -> Vec<Arc<dyn Tool>> {
        self.listed.lock().tools.clone()
    }

    /// Why the last attempt to list the tools failed, if it did.
    pub(super) fn failure(&self) -> Option<String> {
        self.listed.lock().failure.clone()
    }

    /// Refreshes the list if that is due. If it waited for the refresh, it returns the outcome as a
    /// trace line.
    pub(super) async fn refresh(self: &Arc<Self>) -> Option<Text> {
        if !self.is_due() {
            return None;
        }
        let (tool_list, hung) = (self.clone(), self.listed.lock().hung);
        let listing = tokio::spawn(async move { tool_list.list().await });
        if hung { None } else { listing.await.ok()? }
    }

    fn is_due(&self) -> bool {
        let (tools_version, listed) = (self.server.log.tools_version(), self.listed.lock());
        listed.tools_version != Some(tools_version)
            && listed.failed_at.is_none_or(|at| at.elapsed() >= RETRY_DELAY)
    }

    async fn list(&self) -> Option<Text> {
        let _listing = self.listing.lock().await;
        if !self.is_due() {
            return None;
        }
        let (tools_version, began) = (Some(self.server.log.tools_version()), Instant::now());
        let outcome = self.server.list().await;
        let mut listed = self.listed.lock();
        match outcome {
            Ok(tools) => {
                let tool = |tool| Arc::new(McpTool::new(&self.server, tool)) as Arc<dyn Tool>;
                let tools = tools.into_iter().map(tool).collect();
                *listed = ListState { tools, tools_version, ..ListState::default() };
                Some(text::mcp_tools(listed.tools.len() as u64))
            }
            Err(cause) => {
                tracing::warn!("the MCP server {} is not available: {cause}", self.server.name);
                (listed.failed_at, listed.hung) =
                    (Some(Instant::now()), began.elapsed() >= SLOW_FAILURE);
                listed.failure = Some(cause.clone());
                Some(text::mcp_unavailable(cause))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::{super::connection::ServerAddress, *};
    use crate::config::tools::McpServer;

    #[tokio::test(start_paused = true)]
    async fn a_server_that_hangs_is_waited_for_once_and_then_retried_in_the_background() {
        let (command, args) = (Some("sleep".into()), vec!["600".into()]);
        let config = McpServer { command, args, ..McpServer::default() };
        let address = ServerAddress::new(&config).unwrap();
        let tool_list = ToolList::new(McpClient::new("mute", config, address));
        assert!(tool_list.refresh().await.unwrap().to_string().contains("not ready within"));
        for _ in 0..2 {
            sleep(RETRY_DELAY).await;
            let before = Instant::now();
            assert_eq!((tool_list.refresh().await, before.elapsed()), (None, Duration::ZERO));
            sleep(2 * RETRY_DELAY).await;
            assert!(tool_list.listed.lock().failed_at > Some(before));
        }
    }
}

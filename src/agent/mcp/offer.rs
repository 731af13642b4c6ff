//! The tools that a server has on offer, and when a turn waits for their list.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{server::Server, tool::McpTool};
use crate::agent::Tool;

/// How long a server that failed to start is left alone.
const REST: Duration = Duration::from_secs(30);
/// After a failure that took this long, no turn waits for the server until it has answered again.
const SLOW: Duration = Duration::from_secs(1);

pub(super) struct Offer {
    pub(super) server: Arc<Server>,
    listed: Mutex<Listed>,
    /// Held while the tools are fetched, so that turns that arrive together fetch them once.
    listing: tokio::sync::Mutex<()>,
}

/// The tools as last listed. They stay on offer while the server is down: a call starts it again.
#[derive(Default)]
struct Listed {
    tools: Vec<Arc<dyn Tool>>,
    /// The count of changes that the server had announced by then.
    edition: Option<u64>,
    failed_at: Option<Instant>,
    hung: bool,
}

impl Offer {
    pub(super) fn new(server: Server) -> Arc<Self> {
        let (listed, listing) = Default::default();
        Arc::new(Self { server: Arc::new(server), listed, listing })
    }

    pub(super) fn tools(&self) -> Vec<Arc<dyn Tool>> {
        self.listed.lock().tools.clone()
    }

    /// Lists the tools if that is due. If it waited for that, it says how it went.
    pub(super) async fn refresh(self: &Arc<Self>) -> Option<String> {
        if !self.is_due() {
            return None;
        }
        let (offer, hung) = (self.clone(), self.listed.lock().hung);
        let listing = tokio::spawn(async move { offer.list().await });
        if hung { None } else { listing.await.ok()? }
    }

    fn is_due(&self) -> bool {
        let (edition, listed) = (self.server.log.edition(), self.listed.lock());
        listed.edition != Some(edition) && listed.failed_at.is_none_or(|at| at.elapsed() >= REST)
    }

    async fn list(&self) -> Option<String> {
        let _listing = self.listing.lock().await;
        if !self.is_due() {
            return None;
        }
        let (edition, began) = (Some(self.server.log.edition()), Instant::now());
        let outcome = self.server.list().await;
        let mut listed = self.listed.lock();
        match outcome {
            Ok(tools) => {
                let tool = |tool| Arc::new(McpTool::new(&self.server, tool)) as Arc<dyn Tool>;
                let tools = tools.into_iter().map(tool).collect();
                *listed = Listed { tools, edition, ..Listed::default() };
                Some(format!("{} tools", listed.tools.len()))
            }
            Err(cause) => {
                tracing::warn!("the MCP server {} is not available: {cause}", self.server.name);
                (listed.failed_at, listed.hung) = (Some(Instant::now()), began.elapsed() >= SLOW);
                Some(format!("not available: {cause}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::{super::connection::Route, *};
    use crate::config::tools::McpServer;

    #[tokio::test(start_paused = true)]
    async fn a_server_that_hangs_is_waited_for_once_and_then_tried_beside_the_turns() {
        let (command, args) = (Some("sleep".into()), vec!["600".into()]);
        let config = McpServer { command, args, ..McpServer::default() };
        let route = Route::new(&config).unwrap();
        let offer = Offer::new(Server::new("mute", config, route));
        assert!(offer.refresh().await.unwrap().contains("not ready within"));
        for _ in 0..2 {
            sleep(REST).await;
            let before = Instant::now();
            assert_eq!((offer.refresh().await, before.elapsed()), (None, Duration::ZERO));
            sleep(2 * REST).await;
            assert!(offer.listed.lock().failed_at > Some(before));
        }
    }
}

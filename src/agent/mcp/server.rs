//! One server: started when it is first needed, and again after it has died.

use std::{sync::Arc, time::Duration};

use rmcp::{
    Peer, RoleClient, ServiceError,
    model::{
        CallToolRequest, CallToolRequestParams, CallToolResult, CancelledNotificationParam,
        RequestId, ServerResult, Tool,
    },
    service::PeerRequestOptions,
};
use tokio::{runtime::Handle, sync::Mutex, time::timeout};

use super::{
    connection::{McpConnection, ServerAddress},
    log::ServerLog,
};
use crate::{
    agent::{ToolError, text::safe_start},
    config::tools::McpServer,
};

/// The most tools of one server, and the most pages that their list may take.
const TOOL_LIMIT: usize = 120;

pub(super) struct McpClient {
    pub(super) name: String,
    /// What its tools' names start with.
    pub(super) prefix: String,
    pub(super) log: Arc<ServerLog>,
    pub(super) config: McpServer,
    address: ServerAddress,
    connection: Mutex<Option<Arc<McpConnection>>>,
}

impl McpClient {
    pub(super) fn new(name: &str, config: McpServer, address: ServerAddress) -> Self {
        let (prefix, log) = (format!("{}__", safe_start(name)), Arc::new(ServerLog::new(name)));
        Self { name: name.into(), prefix, log, config, address, connection: Mutex::default() }
    }

    /// Its tools in the order of their names, which keeps requests the same for prompt caches.
    pub(super) async fn list(&self) -> Result<Vec<Tool>, String> {
        let listing = self.with_connection_timeout(async {
            let connection = self.connect().await?;
            let listed = connection.session.list_all_tools_with_max_pages(TOOL_LIMIT).await;
            listed.map_err(cause)
        });
        let mut tools = listing.await?.items;
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        if tools.len() > TOOL_LIMIT {
            tracing::warn!("only {TOOL_LIMIT} tools of the MCP server {} are used", self.name);
            tools.truncate(TOOL_LIMIT);
        }
        Ok(tools)
    }

    /// Makes one call. It is repeated only if it could not be written to a program that had just
    /// died; any other may have taken effect.
    pub(super) async fn call(
        &self,
        call: CallToolRequestParams,
    ) -> Result<CallToolResult, ToolError> {
        let mut outcome = self.attempt(call.clone()).await?;
        if let (Err(ServiceError::TransportSend(_)), ServerAddress::Program(_)) =
            (&outcome, &self.address)
        {
            outcome = self.attempt(call).await?;
        }
        match outcome {
            Ok(ServerResult::CallToolResult(result)) => Ok(result),
            Ok(_) => Err(ToolError::new(crate::text::server_no_result(), "")),
            Err(ServiceError::McpError(error)) => {
                Err(ToolError::new(crate::text::server_refused(), error.message))
            }
            Err(error) => {
                let detail = format!("{}. The call may have taken effect.", cause(error));
                Err(ToolError::new(crate::text::server_lost(), detail))
            }
        }
    }

    /// Sends `call`, and drops the connection if it fails.
    async fn attempt(
        &self,
        call: CallToolRequestParams,
    ) -> Result<Result<ServerResult, ServiceError>, ToolError> {
        let connection = self.with_connection_timeout(self.connect()).await;
        let connection =
            connection.map_err(|cause| ToolError::new(crate::text::server_unavailable(), cause))?;
        let limit = Duration::from_millis(self.config.request_timeout_ms.get().into());
        let outcome = timeout(limit, send(connection.session.peer(), call)).await;
        let outcome = outcome.map_err(|_| ToolError::new(crate::text::server_timed_out(), ""))?;
        if !matches!(outcome, Ok(_) | Err(ServiceError::McpError(_))) {
            self.connection.lock().await.take_if(|open| Arc::ptr_eq(open, &connection));
        }
        Ok(outcome)
    }

    async fn connect(&self) -> Result<Arc<McpConnection>, String> {
        let mut slot = self.connection.lock().await;
        slot.take_if(|open| open.session.is_transport_closed());
        if let Some(open) = &*slot {
            return Ok(open.clone());
        }
        let open = McpConnection::open(&self.address, &self.config, self.log.clone()).await?;
        Ok(slot.insert(Arc::new(open)).clone())
    }

    async fn with_connection_timeout<T>(
        &self,
        work: impl Future<Output = Result<T, String>>,
    ) -> Result<T, String> {
        let limit = self.config.connection_timeout_ms.get();
        let done = timeout(Duration::from_millis(limit.into()), Box::pin(work)).await;
        done.map_err(|_| format!("it was not ready within {limit} ms"))?
    }
}

async fn send(
    peer: &Peer<RoleClient>,
    call: CallToolRequestParams,
) -> Result<ServerResult, ServiceError> {
    let request = CallToolRequest::new(call).into();
    let sent = peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await?;
    let mut pending = CancelOnDrop { peer, id: Some(sent.id.clone()) };
    let result = sent.await_response().await;
    pending.id = None;
    result
}

/// Tells the server to stop a call that nobody waits for any more.
struct CancelOnDrop<'a> {
    peer: &'a Peer<RoleClient>,
    id: Option<RequestId>,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.id.take(), Handle::try_current()) {
            let (peer, notice) =
                (self.peer.clone(), CancelledNotificationParam::new(Some(id), None));
            runtime.spawn(async move { peer.notify_cancelled(notice).await });
        }
    }
}

fn cause(error: ServiceError) -> String {
    match error {
        ServiceError::TransportSend(error) => error.error.to_string(),
        other => other.to_string(),
    }
}

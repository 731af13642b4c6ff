//! Opens a session with a server, over either transport.

use std::{process::Stdio, sync::Arc};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use rmcp::{
    RoleClient, ServiceExt,
    model::{
        ClientCapabilities, ClientConfig, ClientJsonRpcMessage, Implementation,
        ServerJsonRpcMessage,
    },
    service::{ClientInitializeError, RunningService},
    transport::{
        StreamableHttpClientTransport, Transport, async_rw::AsyncRwTransport,
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use secrecy::ExposeSecret;
use url::Url;

use super::{http::Http, log::ServerLog};
use crate::{
    agent::{
        process::{self, ProcessGroup},
        text,
    },
    config::tools::{self, McpServer},
};

/// How a server is reached.
pub(super) enum ServerAddress {
    Program(String),
    Url(Url, HeaderMap),
}

impl ServerAddress {
    /// Checks a server's config. The error holds none of its values.
    pub(super) fn new(config: &McpServer) -> Result<Self, &'static str> {
        match (&config.command, &config.url, config.transport) {
            (Some(program), None, None | Some(tools::Transport::Stdio)) => {
                Ok(Self::Program(program.clone()))
            }
            (None, Some(url), None | Some(tools::Transport::Http)) => {
                let url = Url::parse(url.expose_secret()).ok();
                let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
                let url = url.ok_or("url must be an http:// or https:// address")?;
                Ok(Self::Url(url, headers(config).ok_or("headers has a bad name or value")?))
            }
            _ => Err("needs either command (for stdio) or url (for streamable-http)"),
        }
    }
}

fn headers(config: &McpServer) -> Option<HeaderMap> {
    let headers = config.headers.iter().map(|(name, value)| {
        let mut value = HeaderValue::from_str(value.expose_secret().trim()).ok()?;
        value.set_sensitive(true);
        Some((HeaderName::try_from(name).ok()?, value))
    });
    headers.collect()
}

/// An open session. Dropping it ends the session, and the program if there is one.
pub(super) struct McpConnection {
    pub(super) session: RunningService<RoleClient, ClientConfig>,
    _program: Option<ProcessGroup>,
}

impl McpConnection {
    pub(super) async fn open(
        address: &ServerAddress,
        config: &McpServer,
        log: Arc<ServerLog>,
    ) -> Result<Self, String> {
        match address {
            ServerAddress::Program(program) => {
                let mut command = process::command(program, &config.env);
                command.args(&config.args);
                command.stderr(Stdio::piped());
                if let Some(folder) = &config.cwd {
                    command.current_dir(folder);
                }
                let (mut group, input, output) = ProcessGroup::start_piped(command)
                    .map_err(|error| format!("its command cannot be started: {error}"))?;
                let stderr_tail = group.stderr_tail();
                let transport = AsyncRwTransport::new_client(output, input);
                let connection = Self::handshake(transport, log, Some(group)).await;
                if connection.is_err() {
                    let env = config.env.values().map(ExposeSecret::expose_secret);
                    let secrets: Vec<_> =
                        env.chain(config.args.iter().map(String::as_str)).collect();
                    let message_text = text::hide_secrets(&secrets, &stderr_tail.get().await);
                    tracing::warn!("the MCP program {program} did not start: {message_text}");
                }
                connection
            }
            ServerAddress::Url(url, headers) => {
                // The client keeps the address, so that rmcp cannot log a key that is part of it.
                let settings = StreamableHttpClientTransportConfig::with_uri("mcp");
                let http = Http::new(url.clone(), headers.clone())?;
                Self::handshake(
                    StreamableHttpClientTransport::with_client(http, settings),
                    log,
                    None,
                )
                .await
            }
        }
    }

    async fn handshake(
        transport: impl Transport<RoleClient> + 'static,
        log: Arc<ServerLog>,
        program: Option<ProcessGroup>,
    ) -> Result<Self, String> {
        let client_info = Implementation::new("thinkd", env!("CARGO_PKG_VERSION"));
        let client = ClientConfig::new(ClientCapabilities::default(), client_info);
        match client.serve(LoggingTransport { transport, log }).await {
            Ok(session) => Ok(Self { session, _program: program }),
            Err(ClientInitializeError::TransportError { error, .. }) => {
                Err(error.error.to_string())
            }
            Err(ClientInitializeError::ConnectionClosed(_)) => Err("it ended at once".into()),
            Err(_) => Err("it did not accept the MCP handshake".into()),
        }
    }
}

/// Passes each received message to the log, in order. rmcp runs its own handlers as separate tasks,
/// so they could see a log message only after the result that followed it.
struct LoggingTransport<T> {
    transport: T,
    log: Arc<ServerLog>,
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for LoggingTransport<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.transport.receive().await.inspect(|message| self.log.record(message))
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.transport.close().await
    }
}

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

use super::{http::Http, log::Log};
use crate::{
    agent::{
        process::{self, Group},
        text,
    },
    config::tools::{self, McpServer},
};

/// How a server is reached.
pub(super) enum Route {
    Program(String),
    Address(Url, HeaderMap),
}

impl Route {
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
                Ok(Self::Address(url, headers(config).ok_or("headers has a bad name or value")?))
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
pub(super) struct Connection {
    pub(super) session: RunningService<RoleClient, ClientConfig>,
    _program: Option<Group>,
}

impl Connection {
    pub(super) async fn open(
        route: &Route,
        config: &McpServer,
        log: Arc<Log>,
    ) -> Result<Self, String> {
        match route {
            Route::Program(program) => {
                let mut command = process::command(program, &config.env);
                command.args(&config.args);
                command.stderr(Stdio::piped());
                if let Some(folder) = &config.cwd {
                    command.current_dir(folder);
                }
                let (mut group, input, output) = Group::converse(command)
                    .map_err(|error| format!("its command cannot be started: {error}"))?;
                let last_words = group.last_words();
                let transport = AsyncRwTransport::new_client(output, input);
                let greeted = Self::greet(transport, log, Some(group)).await;
                if greeted.is_err() {
                    let env = config.env.values().map(ExposeSecret::expose_secret);
                    let secrets: Vec<_> =
                        env.chain(config.args.iter().map(String::as_str)).collect();
                    let said = text::without(&secrets, &last_words.get().await);
                    tracing::warn!("the MCP program {program} did not start: {said}");
                }
                greeted
            }
            Route::Address(url, headers) => {
                // The client keeps the address, so that rmcp cannot log a key that is part of it.
                let settings = StreamableHttpClientTransportConfig::with_uri("mcp");
                let http = Http::new(url.clone(), headers.clone())?;
                Self::greet(StreamableHttpClientTransport::with_client(http, settings), log, None)
                    .await
            }
        }
    }

    async fn greet(
        transport: impl Transport<RoleClient> + 'static,
        log: Arc<Log>,
        program: Option<Group>,
    ) -> Result<Self, String> {
        let us = Implementation::new("thinkd", env!("CARGO_PKG_VERSION"));
        let client = ClientConfig::new(ClientCapabilities::default(), us);
        match client.serve(Overheard { transport, log }).await {
            Ok(session) => Ok(Self { session, _program: program }),
            Err(ClientInitializeError::TransportError { error, .. }) => {
                Err(error.error.to_string())
            }
            Err(ClientInitializeError::ConnectionClosed(_)) => Err("it ended at once".into()),
            Err(_) => Err("it did not accept the MCP handshake".into()),
        }
    }
}

/// Shows the log each message in its order. rmcp runs its own handlers as separate tasks, so they
/// could see a log message only after the result that followed it.
struct Overheard<T> {
    transport: T,
    log: Arc<Log>,
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Overheard<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.transport.receive().await.inspect(|message| self.log.note(message))
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.transport.close().await
    }
}

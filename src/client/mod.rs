//! A client for the gateway. It depends only on the protocol, not on the daemon's internals.

mod files;
mod reply;
mod steps;

use std::{collections::VecDeque, io, time::Duration};

use futures_util::{SinkExt, StreamExt};
pub use reply::{ReplyEnd, ReplyReader, ReplyStep};
use secrecy::{ExposeSecret, SecretString};
use thinkd_channel::net::{self, WebSocket};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;

use crate::protocol::{
    Connect, Frame, GatewayError, GatewayEvent, MAX_UPLOAD_PAYLOAD, Method, OperatorScope,
    Subscribe,
};

/// How long connecting and the handshake may take.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the gateway may send nothing. A healthy one sends a tick every 15 seconds.
const READ_TIMEOUT: Duration = Duration::from_secs(60);

/// A gateway's address and token.
#[derive(Clone, Debug)]
pub struct GatewayTarget {
    /// A `ws://` or `wss://` URL.
    pub url: String,
    pub token: SecretString,
}

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// Nothing is listening at the address.
    #[error("the daemon is not running; start it with `thinkd`, or `thinkd service install`")]
    Down,
    /// The gateway responded with an error.
    #[error(transparent)]
    Refused(#[from] GatewayError),
    /// The connection failed and cannot be used again.
    #[error("the connection to the daemon failed: {0}")]
    Broken(String),
}

fn broken(cause: impl ToString) -> ClientError {
    ClientError::Broken(cause.to_string())
}

/// One connection. The gateway closes a socket that is not read, so open a new one for each task.
pub struct Client {
    socket: WebSocket,
    calls: u64,
    /// Events that arrived while a call was waiting for its response.
    events: VecDeque<GatewayEvent>,
}

impl GatewayTarget {
    /// Connects with every scope that the token allows, subscribed to no session.
    pub async fn connect(&self) -> Result<Client, ClientError> {
        let opening = async {
            let url: url::Url = self.url.parse().map_err(broken)?;
            let socket = match net::websocket(&url, None, None).await {
                Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => {
                    return Err(ClientError::Down);
                }
                opened => opened.map_err(broken)?,
            };
            let mut client = Client { socket, calls: 0, events: VecDeque::new() };
            // Send the token only to a server that starts with a gateway's challenge.
            let GatewayEvent::Challenge { .. } = client.event().await? else {
                return Err(broken("the server is not a thinkd gateway"));
            };
            let scopes = OperatorScope::ALL.iter().map(OperatorScope::to_string).collect();
            let connect = Connect::new(self.token.expose_secret(), OperatorScope::Admin);
            client.call(Connect { scopes, ..connect }).await?;
            client.call(Subscribe::default()).await?;
            Ok(client)
        };
        timeout(CONNECT_TIMEOUT, opening).await.map_err(|_| broken("it does not answer"))?
    }
}

impl Client {
    /// Calls a method, and waits for its result.
    pub async fn call<M: Method>(&mut self, params: M) -> Result<M::Result, ClientError> {
        self.calls += 1;
        let call = self.calls.to_string();
        let request = Frame::Req { id: call.clone(), method: M::NAME.into(), params: Some(params) };
        let text = serde_json::to_string(&request).map_err(broken)?;
        if text.len() > MAX_UPLOAD_PAYLOAD {
            let limit = MAX_UPLOAD_PAYLOAD >> 20;
            return Err(
                GatewayError::invalid(format!("the message is larger than {limit} MiB")).into()
            );
        }
        self.socket.send(Message::text(text)).await.map_err(broken)?;
        loop {
            match self.frame().await? {
                Frame::Res { id, error: Some(error), .. } if id == call => return Err(error.into()),
                Frame::Res { id, payload, .. } if id == call => {
                    return serde_json::from_value(payload.unwrap_or_default()).map_err(broken);
                }
                Frame::Event { event, .. } => self.events.push_back(event),
                _ => {}
            }
        }
    }

    /// Waits for the next event. This is cancel-safe.
    pub async fn event(&mut self) -> Result<GatewayEvent, ClientError> {
        if let Some(event) = self.events.pop_front() {
            return Ok(event);
        }
        loop {
            if let Frame::Event { event, .. } = self.frame().await? {
                return Ok(event);
            }
        }
    }

    async fn frame(&mut self) -> Result<Frame, ClientError> {
        loop {
            let message = timeout(READ_TIMEOUT, self.socket.next()).await;
            match message
                .map_err(|_| broken("it stopped responding"))?
                .transpose()
                .map_err(broken)?
            {
                Some(Message::Text(text)) => return serde_json::from_str(&text).map_err(broken),
                Some(Message::Close(_)) | None => return Err(broken("it closed the socket")),
                Some(_) => {}
            }
        }
    }
}

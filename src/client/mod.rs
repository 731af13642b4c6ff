//! A client of the gateway. It knows the frames and nothing else of the daemon.

mod reply;
mod steps;

use std::{collections::VecDeque, io, time::Duration};

use futures_util::{SinkExt, StreamExt};
pub use reply::{Ending, Reply, Step};
use secrecy::{ExposeSecret, SecretString};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{self, Message},
};

use crate::protocol::{
    Connect, Frame, GatewayError, GatewayEvent, MAX_PAYLOAD, Method, OperatorScope, Subscribe,
};

/// How long a gateway may take to open a socket.
const OPENING: Duration = Duration::from_secs(10);
/// How long it may say nothing, although it ticks every 15 seconds.
const SILENCE: Duration = Duration::from_secs(60);

/// Where a gateway is, and the token for it.
#[derive(Clone, Debug)]
pub struct Gateway {
    /// Its `ws://` or `wss://` URL.
    pub url: String,
    /// The token.
    pub token: SecretString,
}

/// Why a call gave no result.
#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// Nothing listens.
    #[error("the daemon is not running; start it with `thinkd`, or `thinkd service install`")]
    Down,
    /// The gateway said no.
    #[error(transparent)]
    Refused(#[from] GatewayError),
    /// The socket is of no further use.
    #[error("the link to the daemon failed: {0}")]
    Broken(String),
}

fn broken(cause: impl ToString) -> ClientError {
    ClientError::Broken(cause.to_string())
}

/// One socket. The gateway closes a socket that is not read, so make one for each job.
pub struct Client {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    calls: u64,
    /// The events that came while an answer was awaited.
    events: VecDeque<GatewayEvent>,
}

impl Gateway {
    /// Opens a socket with every scope that the token has. It follows no session's runs yet.
    pub async fn connect(&self) -> Result<Client, ClientError> {
        let opening = async {
            let (socket, _) = match connect_async_with_config(&self.url, None, true).await {
                Err(tungstenite::Error::Io(error))
                    if error.kind() == io::ErrorKind::ConnectionRefused =>
                {
                    return Err(ClientError::Down);
                }
                opened => opened.map_err(broken)?,
            };
            let mut client = Client { socket, calls: 0, events: VecDeque::new() };
            // The token goes only to a server that opens as a gateway does.
            let GatewayEvent::Challenge { .. } = client.event().await? else {
                return Err(broken("the server is no gateway"));
            };
            let scopes = OperatorScope::ALL.iter().map(OperatorScope::to_string).collect();
            let connect = Connect::new(self.token.expose_secret(), OperatorScope::Admin);
            client.call(Connect { scopes, ..connect }).await?;
            client.call(Subscribe::default()).await?;
            Ok(client)
        };
        timeout(OPENING, opening).await.map_err(|_| broken("it does not answer"))?
    }
}

impl Client {
    /// Calls a method, and waits for its result.
    pub async fn call<M: Method>(&mut self, params: M) -> Result<M::Result, ClientError> {
        self.calls += 1;
        let call = self.calls.to_string();
        let request = Frame::Req { id: call.clone(), method: M::NAME.into(), params: Some(params) };
        let text = serde_json::to_string(&request).map_err(broken)?;
        if text.len() > MAX_PAYLOAD {
            let limit = MAX_PAYLOAD >> 20;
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

    /// The next event. Dropping the future loses none.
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
            let message = timeout(SILENCE, self.socket.next()).await;
            match message.map_err(|_| broken("it has gone silent"))?.transpose().map_err(broken)? {
                Some(Message::Text(text)) => return serde_json::from_str(&text).map_err(broken),
                Some(Message::Close(_)) | None => return Err(broken("it closed the socket")),
                Some(_) => {}
            }
        }
    }
}

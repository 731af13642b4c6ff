//! One connection to the gateway. It is dropped without a close frame, which would end the session.

use std::{convert::Infallible, time::Duration};

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use thinkd_channel::net::{self, WebSocket};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::tungstenite::{Message, protocol::WebSocketConfig};
use url::Url;

use super::session::{Disconnect, Session};
use crate::{
    dispatch::Dispatcher,
    health::{Component, HealthReporter},
    queue::QueueFull,
    rest::{MAX_BODY, Rest},
};

/// How long connecting, a write, or the wait for a first event may take.
const IO_TIMEOUT: Duration = Duration::from_secs(20);

const DISPATCH: u8 = 0;
const HEARTBEAT: u8 = 1;
const RECONNECT: u8 = 7;
const INVALID_SESSION: u8 = 9;
const HELLO: u8 = 10;
const HEARTBEAT_ACK: u8 = 11;

/// Opens gateway connections and passes their events to the dispatcher.
pub(super) struct Connector<'a> {
    pub(super) rest: &'a Rest,
    pub(super) health: &'a HealthReporter<'a>,
    pub(super) dispatcher: &'a Dispatcher,
}

impl Connector<'_> {
    /// Runs one connection to `url`. Returns why it ended and how long it was ready.
    pub(super) async fn run(&self, mut url: Url, session: &mut Session) -> (Disconnect, Duration) {
        url.set_query(Some("v=10&encoding=json"));
        let config = WebSocketConfig::default()
            .read_buffer_size(16 << 10)
            .max_frame_size(Some(MAX_BODY))
            .max_message_size(Some(MAX_BODY));
        let socket = match with_timeout(net::websocket(&url, self.rest.proxy(), Some(config))).await
        {
            Ok(socket) => socket,
            Err(disconnect) => return (disconnect, Duration::ZERO),
        };
        let first_event_deadline = Instant::now() + IO_TIMEOUT;
        let mut connection = Connection {
            connector: self,
            session,
            socket,
            interval: IO_TIMEOUT,
            next_heartbeat: first_event_deadline,
            is_acknowledged: false,
            first_event_deadline: Some(first_event_deadline),
            ready_at: None,
        };
        let Err(disconnect) = connection.run().await;
        (disconnect, connection.ready_at.map(|at| at.elapsed()).unwrap_or_default())
    }
}

struct Connection<'a> {
    connector: &'a Connector<'a>,
    session: &'a mut Session,
    socket: WebSocket,
    interval: Duration,
    next_heartbeat: Instant,
    /// Whether Discord has acknowledged the last heartbeat.
    is_acknowledged: bool,
    /// `None` once the first event has arrived.
    first_event_deadline: Option<Instant>,
    ready_at: Option<Instant>,
}

#[derive(Deserialize)]
struct Frame<'a> {
    op: u8,
    s: Option<u64>,
    t: Option<&'a str>,
    #[serde(borrow)]
    d: Option<&'a RawValue>,
}

impl Connection<'_> {
    async fn run(&mut self) -> Result<Infallible, Disconnect> {
        loop {
            let deadline = self.first_event_deadline;
            tokio::select! {
                received = self.socket.next() => match received.transpose().map_err(broken)? {
                    Some(Message::Text(text)) => self.handle_frame(&text).await?,
                    Some(Message::Close(Some(close))) => {
                        return Err(Disconnect::Closed(close.code.into()));
                    }
                    Some(Message::Close(None)) | None => return Err(broken("it was closed")),
                    Some(_) => {}
                },
                () = sleep_until(self.next_heartbeat) => {
                    if !std::mem::take(&mut self.is_acknowledged) {
                        return Err(broken("heartbeats go unanswered"));
                    }
                    self.next_heartbeat = Instant::now() + self.interval;
                    self.send_heartbeat().await?;
                }
                () = sleep_until(deadline.unwrap_or(self.next_heartbeat)), if deadline.is_some() => {
                    return Err(broken("no session began"));
                }
            }
        }
    }

    async fn handle_frame(&mut self, text: &str) -> Result<(), Disconnect> {
        let Ok(frame) = serde_json::from_str::<Frame<'_>>(text) else {
            tracing::debug!(account = %self.connector.dispatcher.account(), "skipped a gateway frame");
            return Ok(());
        };
        let raw = frame.d.unwrap_or(RawValue::NULL);
        let data = || raw.get().parse::<Value>().unwrap_or_default();
        match frame.op {
            DISPATCH => {
                let name = frame.t.unwrap_or_default();
                self.connector.dispatcher.dispatch(self.session.shard, name, raw).map_err(
                    |QueueFull| {
                        Disconnect::Broken(
                            "messages come faster than they can be stored".to_owned(),
                        )
                    },
                )?;
                self.session.sequence = frame.s.or(self.session.sequence);
                self.first_event_deadline = None;
                if name == "READY" {
                    self.session.on_ready(&data());
                }
                if matches!(name, "READY" | "RESUMED") {
                    self.ready_at = Some(Instant::now());
                    self.connector
                        .health
                        .report(Component::Shard(self.session.shard.index), self.session.health());
                }
            }
            HELLO => {
                let millis = data()["heartbeat_interval"].as_u64().unwrap_or(40_000);
                self.interval = Duration::from_millis(millis.clamp(50, 300_000));
                self.next_heartbeat = Instant::now() + self.interval.mul_f64(rand::random());
                self.is_acknowledged = true;
                self.send(self.session.identify_or_resume(self.connector.rest.token())).await?;
            }
            HEARTBEAT => self.send_heartbeat().await?,
            HEARTBEAT_ACK => self.is_acknowledged = true,
            INVALID_SESSION if data() != true => return Err(Disconnect::InvalidSession),
            INVALID_SESSION | RECONNECT => {
                return Err(Disconnect::Broken("Discord asks for a new connection".to_owned()));
            }
            _ => {}
        }
        Ok(())
    }

    async fn send_heartbeat(&mut self) -> Result<(), Disconnect> {
        self.send(json!({"op": HEARTBEAT, "d": self.session.sequence})).await
    }

    async fn send(&mut self, frame: Value) -> Result<(), Disconnect> {
        with_timeout(self.socket.send(Message::text(frame.to_string()))).await
    }
}

async fn with_timeout<T, E: std::fmt::Display>(
    step: impl Future<Output = Result<T, E>>,
) -> Result<T, Disconnect> {
    timeout(IO_TIMEOUT, step).await.map_err(|_| broken("no answer in time"))?.map_err(broken)
}

fn broken(cause: impl std::fmt::Display) -> Disconnect {
    Disconnect::Broken(format!("the connection to Discord failed: {cause}"))
}

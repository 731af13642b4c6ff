//! One connection to the gateway. It is dropped without a close frame, which would end the session.

use std::{convert::Infallible, time::Duration};

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use serenity::constants::Opcode;
use thinkd_channel::net::{self, WebSocket};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::tungstenite::{Message, protocol::WebSocketConfig};
use url::Url;

use super::{
    identify::IdentifyTurn,
    session::{Disconnect, Progress, Session},
};
use crate::{
    decode::decode,
    dispatch::Dispatcher,
    health::{Component, HealthReporter},
    queue::QueueFull,
    rest::{MAX_BODY, Rest},
};

/// How long connecting, a write, or the wait for Discord's hello may take.
const IO_TIMEOUT: Duration = Duration::from_secs(20);
/// How long the first event may take while heartbeats are answered. A busy Discord needs minutes.
const FIRST_EVENT_TIMEOUT: Duration = Duration::from_secs(300);

/// Connects and waits for the first frame.
pub(super) async fn probe(rest: &Rest, url: Url) -> Result<(), Disconnect> {
    let mut socket = connect(rest, url).await?;
    match with_timeout(async { socket.next().await.transpose() }).await? {
        Some(Message::Text(_)) => Ok(()),
        _ => Err(broken("it was closed")),
    }
}

async fn connect(rest: &Rest, mut url: Url) -> Result<WebSocket, Disconnect> {
    url.set_query(Some("v=10&encoding=json"));
    let config = WebSocketConfig::default()
        .read_buffer_size(16 << 10)
        .max_frame_size(Some(MAX_BODY))
        .max_message_size(Some(MAX_BODY));
    with_timeout(net::websocket(&url, rest.proxy(), Some(config))).await
}

/// Opens gateway connections and passes their events to the dispatcher.
pub(super) struct Connector<'a> {
    pub(super) rest: &'a Rest,
    pub(super) health: &'a HealthReporter<'a>,
    pub(super) dispatcher: &'a Dispatcher,
}

impl Connector<'_> {
    /// Runs one connection to `url`. A session that cannot be resumed needs a `turn`.
    pub(super) async fn run(
        &self,
        url: Url,
        session: &mut Session,
        turn: Option<IdentifyTurn<'_>>,
    ) -> (Disconnect, Progress) {
        let socket = match connect(self.rest, url).await {
            Ok(socket) => socket,
            Err(disconnect) => return (disconnect, Progress::Unsent),
        };
        let mut connection = Connection {
            connector: self,
            session,
            socket,
            turn,
            interval: IO_TIMEOUT,
            next_heartbeat: Instant::now() + IO_TIMEOUT,
            is_acknowledged: false,
            is_handshake_sent: false,
            first_event_deadline: Some(Instant::now() + FIRST_EVENT_TIMEOUT),
            ready_at: None,
        };
        let Err(disconnect) = connection.run().await;
        let uptime = connection.ready_at.map(|at| at.elapsed()).unwrap_or_default();
        match connection.is_handshake_sent {
            true => (disconnect, Progress::Sent { uptime }),
            false => (disconnect, Progress::Unsent),
        }
    }
}

struct Connection<'a> {
    connector: &'a Connector<'a>,
    session: &'a mut Session,
    socket: WebSocket,
    turn: Option<IdentifyTurn<'a>>,
    interval: Duration,
    next_heartbeat: Instant,
    /// Whether Discord has acknowledged the last heartbeat.
    is_acknowledged: bool,
    is_handshake_sent: bool,
    /// `None` once the first event has arrived.
    first_event_deadline: Option<Instant>,
    ready_at: Option<Instant>,
}

/// Unlike serenity's `GatewayEvent`, it leaves the data unparsed, so that an unreadable event still
/// advances the sequence number.
#[derive(Deserialize)]
struct Frame<'a> {
    op: Opcode,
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
            Opcode::Dispatch => {
                self.handle_event(frame.t.unwrap_or_default(), raw)?;
                self.session.sequence = frame.s.or(self.session.sequence);
            }
            Opcode::Hello => {
                let millis = data()["heartbeat_interval"].as_u64().unwrap_or(40_000);
                self.interval = Duration::from_millis(millis.clamp(50, 300_000));
                self.next_heartbeat = Instant::now() + self.interval.mul_f64(rand::random());
                (self.is_acknowledged, self.is_handshake_sent) = (true, true);
                if let Some(turn) = self.turn.take() {
                    turn.mark_used();
                }
                self.send(self.session.identify_or_resume(self.connector.rest.token())).await?;
            }
            Opcode::Heartbeat => self.send_heartbeat().await?,
            Opcode::HeartbeatAck => self.is_acknowledged = true,
            Opcode::InvalidSession if data() != true => return Err(Disconnect::InvalidSession),
            Opcode::InvalidSession | Opcode::Reconnect => {
                return Err(Disconnect::Broken("Discord asks for a new connection".to_owned()));
            }
            _ => {}
        }
        Ok(())
    }

    fn handle_event(&mut self, name: &str, data: &RawValue) -> Result<(), Disconnect> {
        let (Connector { dispatcher, health, .. }, shard) = (self.connector, self.session.shard);
        let overloaded = |QueueFull| {
            Disconnect::Broken("messages come faster than they can be stored".to_owned())
        };
        self.first_event_deadline = None;
        match name {
            "READY" => {
                let ready = data.get().parse().ok().and_then(decode);
                let ready = ready.ok_or_else(|| broken("the READY event is unreadable"))?;
                dispatcher.start_session(shard, &ready).map_err(overloaded)?;
                self.session.on_ready(ready);
            }
            "RESUMED" => {}
            _ => return dispatcher.dispatch(name, data).map_err(overloaded),
        }
        self.ready_at = Some(Instant::now());
        health.report(Component::Shard(shard.index), self.session.health());
        Ok(())
    }

    async fn send_heartbeat(&mut self) -> Result<(), Disconnect> {
        self.send(json!({"op": Opcode::Heartbeat, "d": self.session.sequence})).await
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

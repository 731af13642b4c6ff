//! One connection to the gateway. It is dropped without a close frame, which would end the session.

use std::{convert::Infallible, sync::Arc, time::Duration};

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use tokio::{
    net::TcpStream,
    time::{Instant, sleep_until, timeout},
};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{self, Message, protocol::WebSocketConfig},
};
use url::Url;

use super::session::{Ended, Session};
use crate::{
    link::{Full, Link, Source},
    rest::MAX_BODY,
};

/// How long connecting, a write, or the wait for a first event may take.
const DEADLINE: Duration = Duration::from_secs(20);

const DISPATCH: u8 = 0;
const HEARTBEAT: u8 = 1;
const RECONNECT: u8 = 7;
const INVALID_SESSION: u8 = 9;
const HELLO: u8 = 10;
const HEARTBEAT_ACK: u8 = 11;

/// Talks to the gateway at `url` until the connection ends. Also returns how long it was ready.
pub(super) async fn converse(
    link: &Arc<Link>,
    mut url: Url,
    session: &mut Session,
) -> (Ended, Duration) {
    url.set_query(Some("v=10&encoding=json"));
    let config = WebSocketConfig::default()
        .read_buffer_size(16 << 10)
        .max_frame_size(Some(MAX_BODY))
        .max_message_size(Some(MAX_BODY));
    let socket = match in_time(connect_async_with_config(url.as_str(), Some(config), true)).await {
        Ok((socket, _)) => socket,
        Err(ended) => return (ended, Duration::ZERO),
    };
    let due = Instant::now() + DEADLINE;
    let mut connection = Connection {
        link,
        session,
        socket,
        interval: DEADLINE,
        next_beat: due,
        answered: false,
        due: Some(due),
        ready_at: None,
    };
    let Err(ended) = connection.run().await;
    (ended, connection.ready_at.map(|at| at.elapsed()).unwrap_or_default())
}

struct Connection<'a> {
    link: &'a Arc<Link>,
    session: &'a mut Session,
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    interval: Duration,
    next_beat: Instant,
    /// Whether Discord has answered since the last heartbeat.
    answered: bool,
    /// When the first event must have come, while it has not.
    due: Option<Instant>,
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
    async fn run(&mut self) -> Result<Infallible, Ended> {
        loop {
            tokio::select! {
                received = self.socket.next() => match received.transpose().map_err(broken)? {
                    Some(Message::Text(text)) => self.take(&text).await?,
                    Some(Message::Close(Some(close))) => return Err(Ended::Closed(close.code.into())),
                    Some(Message::Close(None)) | None => return Err(broken("it was closed")),
                    Some(_) => {}
                },
                () = sleep_until(self.next_beat) => {
                    if !std::mem::take(&mut self.answered) {
                        return Err(broken("heartbeats go unanswered"));
                    }
                    self.next_beat = Instant::now() + self.interval;
                    self.beat().await?;
                }
                () = sleep_until(self.due.unwrap_or(self.next_beat)), if self.due.is_some() => {
                    return Err(broken("no session began"));
                }
            }
        }
    }

    async fn take(&mut self, text: &str) -> Result<(), Ended> {
        let Ok(frame) = serde_json::from_str::<Frame<'_>>(text) else {
            tracing::debug!(account = %self.link.bot.account, "skipped a gateway frame");
            return Ok(());
        };
        let raw = frame.d.unwrap_or(RawValue::NULL);
        let data = || raw.get().parse::<Value>().unwrap_or_default();
        match frame.op {
            DISPATCH => {
                let name = frame.t.unwrap_or_default();
                self.link.dispatch(self.session.shard, name, raw).map_err(|Full| {
                    Ended::Broken("messages come faster than they can be stored".to_owned())
                })?;
                self.session.sequence = frame.s.or(self.session.sequence);
                self.due = None;
                if name == "READY" {
                    self.session.ready(&data());
                }
                if matches!(name, "READY" | "RESUMED") {
                    self.ready_at = Some(Instant::now());
                    self.link
                        .report(Source::Shard(self.session.shard.index), self.session.health());
                }
            }
            HELLO => {
                let millis = data()["heartbeat_interval"].as_u64().unwrap_or(40_000);
                self.interval = Duration::from_millis(millis.clamp(50, 300_000));
                self.next_beat = Instant::now() + self.interval.mul_f64(rand::random());
                self.answered = true;
                self.send(self.session.greeting(self.link.bot.rest.token())).await?;
            }
            HEARTBEAT => self.beat().await?,
            HEARTBEAT_ACK => self.answered = true,
            INVALID_SESSION if data() != true => return Err(Ended::Invalid),
            INVALID_SESSION | RECONNECT => {
                return Err(Ended::Broken("Discord asks for a new connection".to_owned()));
            }
            _ => {}
        }
        Ok(())
    }

    async fn beat(&mut self) -> Result<(), Ended> {
        self.send(json!({"op": HEARTBEAT, "d": self.session.sequence})).await
    }

    async fn send(&mut self, frame: Value) -> Result<(), Ended> {
        in_time(self.socket.send(Message::text(frame.to_string()))).await
    }
}

async fn in_time<T>(step: impl Future<Output = tungstenite::Result<T>>) -> Result<T, Ended> {
    timeout(DEADLINE, step).await.map_err(|_| broken("no answer in time"))?.map_err(broken)
}

fn broken(cause: impl std::fmt::Display) -> Ended {
    Ended::Broken(format!("the connection to Discord failed: {cause}"))
}

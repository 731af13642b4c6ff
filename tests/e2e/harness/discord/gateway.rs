//! Discord's gateway: sessions that can be resumed, and ways for a socket to end.

use std::sync::Arc;

use axum::{
    extract::{
        State, WebSocketUpgrade,
        ws::{CloseFrame, Message, WebSocket},
    },
    http::{StatusCode, Uri},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{super::items, BOT, Bot, Discord, GUILD, payloads::me};

const MESSAGE_CONTENT: u64 = 1 << 15;

/// How the gateway ends a connection.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Disconnect {
    /// Drops the connection without a close frame.
    Drop,
    Close(u16),
    /// Asks the bot to reconnect.
    Reconnect,
    /// Declares the session invalid.
    Invalid,
}

pub(crate) struct Gateway {
    /// Every identify (op 2) and resume (op 6), with the `path` that it came to.
    pub(crate) handshakes: Vec<Value>,
    /// The number of shards that the bot is told to run.
    pub(crate) shards: u64,
    pub(crate) grants_content: bool,
    pub(crate) heartbeat_milliseconds: u64,
    pub(crate) answers_heartbeats: bool,
    /// If set, a resume gets this disconnect instead of its session.
    pub(crate) on_resume: Option<Disconnect>,
    /// How many of the next connections get a 503 instead of a socket.
    pub(crate) refusals_left: u32,
    /// The `http` or `https` address at which the bot is told to find the gateway, if not the fake's.
    pub(crate) url: Option<String>,
    sessions: Vec<Session>,
    latest: Option<(&'static str, Value)>,
}

struct Session {
    shard: u64,
    reads_content: bool,
    events: Vec<String>,
    /// The index of the handshake whose socket currently has this session.
    socket: Option<usize>,
    disconnect: Option<Disconnect>,
}

impl Default for Gateway {
    fn default() -> Self {
        Self {
            handshakes: Vec::new(),
            shards: 1,
            grants_content: true,
            heartbeat_milliseconds: 41_250,
            answers_heartbeats: true,
            on_resume: None,
            refusals_left: 0,
            url: None,
            sessions: Vec::new(),
            latest: None,
        }
    }
}

impl Gateway {
    /// The opcode of each handshake.
    pub(crate) fn ops(&self) -> Vec<u64> {
        self.handshakes.iter().filter_map(|handshake| handshake["op"].as_u64()).collect()
    }

    /// Every event of every session.
    pub(crate) fn events(&self) -> Vec<Value> {
        self.sessions.iter().flat_map(|it| &it.events).map(|it| it.parse().unwrap()).collect()
    }

    /// Ends every open connection. What is dispatched from now on waits for a resume.
    pub(crate) fn hang_up(&mut self, how: Disconnect) {
        for session in &mut self.sessions {
            (session.socket, session.disconnect) = (None, Some(how));
        }
    }

    /// Adds an event to the newest session of the shard that it belongs to.
    pub(crate) fn dispatch(&mut self, name: &'static str, mut data: Value) {
        self.latest = Some((name, data.clone()));
        let in_guild = data["guild_id"].is_string();
        let shard = if in_guild { (GUILD >> 22) % self.shards } else { 0 };
        let Some(session) = self.sessions.iter_mut().rfind(|it| it.shard == shard) else { return };
        if name == "MESSAGE_CREATE"
            && in_guild
            && !session.reads_content
            && items(&data["mentions"]).is_empty()
        {
            data["content"] = "".into();
        }
        session.add(name, &data);
    }

    pub(super) fn repeat(&mut self) {
        if let Some((name, data)) = self.latest.take() {
            self.dispatch(name, data);
        }
    }

    pub(super) fn is_connected(&self) -> bool {
        let newest = |shard| self.sessions.iter().rfind(|session| session.shard == shard);
        (0..self.shards).all(|shard| newest(shard).is_some_and(|session| session.socket.is_some()))
    }

    fn handshake(
        &mut self,
        handshake: Value,
        resume_url: &str,
        guild: &Value,
    ) -> Result<SessionCursor, Disconnect> {
        let socket = self.handshakes.len();
        self.handshakes.push(handshake.clone());
        let data = &handshake["d"];
        if data["token"] != Discord::TOKEN {
            return Err(Disconnect::Close(4004));
        }
        if handshake["op"] == 6 {
            self.on_resume.map_or(Ok(()), Err)?;
            let index = data["session_id"]
                .as_str()
                .and_then(|id| id.parse().ok())
                .ok_or(Disconnect::Invalid)?;
            let session: &mut Session = &mut self.sessions[index];
            (session.socket, session.disconnect) = (Some(socket), None);
            session.add("RESUMED", &json!({}));
            return Ok(SessionCursor {
                session: index,
                socket,
                sent: data["seq"].as_u64().unwrap() as usize,
            });
        }
        let reads_content = data["intents"].as_u64().unwrap() & MESSAGE_CONTENT != 0;
        if reads_content && !self.grants_content {
            return Err(Disconnect::Close(4014));
        }
        if data["shard"][1] != self.shards {
            return Err(Disconnect::Close(4011));
        }
        let (index, shard) = (self.sessions.len(), data["shard"][0].as_u64().unwrap());
        let mut session = Session {
            shard,
            reads_content,
            events: Vec::new(),
            socket: Some(socket),
            disconnect: None,
        };
        let has_guild = shard == (GUILD >> 22) % self.shards;
        let guilds =
            Vec::from_iter(has_guild.then(|| json!({"id": guild["id"], "unavailable": true})));
        let ready = json!({
            "v": 10, "user": me(), "application": {"id": BOT.to_string(), "flags": 0, "flags_new": "0"},
            "guilds": guilds,
            "session_id": index.to_string(), "resume_gateway_url": resume_url,
        });
        session.add("READY", &ready);
        if has_guild {
            session.add("GUILD_CREATE", guild);
        }
        self.sessions.push(session);
        Ok(SessionCursor { session: index, socket, sent: 0 })
    }
}

impl Session {
    fn add(&mut self, name: &str, data: &Value) {
        let event = json!({"op": 0, "t": name, "s": self.events.len() + 1, "d": data});
        self.events.push(event.to_string());
    }
}

/// A socket's session, and how many of its events have been sent.
#[derive(Clone, Copy)]
struct SessionCursor {
    session: usize,
    socket: usize,
    sent: usize,
}

impl SessionCursor {
    fn next(self, gateway: &Gateway) -> Option<Result<String, Disconnect>> {
        let session = &gateway.sessions[self.session];
        if session.socket != Some(self.socket) {
            return Some(Err(session.disconnect.unwrap_or(Disconnect::Drop)));
        }
        session.events.get(self.sent).cloned().map(Ok)
    }
}

pub(super) async fn open(
    State(bot): State<Arc<Bot>>,
    uri: Uri,
    upgrade: WebSocketUpgrade,
) -> Response {
    let refuse =
        |it: &mut Gateway| it.refusals_left.checked_sub(1).map(|left| it.refusals_left = left);
    if bot.gateway.change(refuse).is_some() {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    }
    upgrade.on_upgrade(async move |mut socket| {
        let mut cursor = None;
        let Err(disconnect) = converse(&bot, uri.path(), &mut socket, &mut cursor).await;
        if let Some(SessionCursor { session, socket, .. }) = cursor {
            bot.gateway.change(|it| it.sessions[session].socket.take_if(|own| *own == socket));
        }
        let last = match disconnect {
            Disconnect::Drop => return,
            Disconnect::Close(code) => Message::Close(Some(CloseFrame { code, reason: "".into() })),
            Disconnect::Reconnect => Message::text(json!({"op": 7, "d": null}).to_string()),
            Disconnect::Invalid => Message::text(json!({"op": 9, "d": false}).to_string()),
        };
        socket.send(last).await.ok();
        socket.recv().await;
    })
}

async fn converse(
    bot: &Bot,
    path: &str,
    socket: &mut WebSocket,
    cursor: &mut Option<SessionCursor>,
) -> Result<std::convert::Infallible, Disconnect> {
    let interval = bot.gateway.read(|gateway| gateway.heartbeat_milliseconds);
    let mut reply = Some(json!({"op": 10, "d": {"heartbeat_interval": interval}}).to_string());
    loop {
        if let Some(frame) = reply.take() {
            socket.send(Message::text(frame)).await.map_err(|_| Disconnect::Drop)?;
        }
        let place = *cursor;
        tokio::select! {
            event = bot.gateway.until(|gateway| place?.next(gateway)) => {
                reply = Some(event?);
                cursor.iter_mut().for_each(|cursor| cursor.sent += 1);
            }
            received = socket.recv() => {
                let Some(Ok(Message::Text(text))) = received else { return Err(Disconnect::Drop) };
                let mut frame: Value = text.parse().map_err(|_| Disconnect::Close(4002))?;
                if frame["op"] == 1 {
                    reply = bot.gateway.read(|it| it.answers_heartbeats).then(|| json!({"op": 11}).to_string());
                } else {
                    frame["path"] = path.into();
                    let (url, guild) = (bot.socket_url("/resume"), bot.guild.read(|it| it.create_event()));
                    *cursor = Some(bot.gateway.change(|it| it.handshake(frame, &url, &guild))?);
                }
            }
        }
    }
}

//! Frames in and out of a WebSocket, none of which may take long.

use std::error::Error;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use serde::Serialize;
use serde_json::Value;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite;

use crate::{
    gateway::{FAREWELL, PATIENCE},
    protocol::{Event, Fault, Frame},
};

/// The most bytes in a request's id.
const MAX_ID: usize = 256;

/// Why a socket ends: a close code and its reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct End(pub(super) u16, pub(super) &'static str);

impl End {
    const GONE: Self = Self(close_code::NORMAL, "");
    const MALFORMED: Self =
        Self(close_code::INVALID, r#"a frame must be JSON text: {"type":"req","id","method"}"#);
    pub(super) const SLOW: Self = Self(close_code::AGAIN, "this client reads too slowly");
}

#[derive(Debug, PartialEq)]
pub(super) struct Request {
    pub(super) id: String,
    pub(super) method: String,
    pub(super) params: Option<Value>,
}

impl Request {
    /// A frame without a usable id cannot be answered, so it ends the socket.
    fn read(text: &str) -> Result<Self, End> {
        match serde_json::from_str(text) {
            Ok(Frame::Req { id, method, params }) if id.len() <= MAX_ID => {
                Ok(Self { id, method, params })
            }
            _ => Err(End::MALFORMED),
        }
    }
}

pub(super) struct Wire {
    socket: WebSocket,
    events_sent: u64,
}

impl Wire {
    pub(super) fn new(socket: WebSocket) -> Self {
        Self { socket, events_sent: 0 }
    }

    /// The next request. Dropping the future loses none.
    pub(super) async fn request(&mut self) -> Result<Request, End> {
        loop {
            match self.socket.recv().await.ok_or(End::GONE)? {
                Ok(Message::Text(text)) => return Request::read(&text),
                Ok(Message::Binary(_)) => return Err(End::MALFORMED),
                Ok(Message::Ping(_) | Message::Pong(_) | Message::Close(_)) => {}
                Err(fault) => {
                    return Err(match fault.source().and_then(|cause| cause.downcast_ref()) {
                        Some(tungstenite::Error::Capacity(_)) => {
                            End(close_code::SIZE, "the frame is larger than maxPayload")
                        }
                        _ => End::MALFORMED,
                    });
                }
            }
        }
    }

    pub(super) async fn answer<P: Serialize>(
        &mut self,
        id: String,
        result: Result<P, Fault>,
    ) -> Result<(), End> {
        self.send(Frame::answer(id, result)).await
    }

    pub(super) async fn tell(&mut self, event: Event) -> Result<(), End> {
        self.events_sent += 1;
        self.send(Frame::<()>::Event { event, seq: self.events_sent }).await
    }

    pub(super) async fn tell_all(&mut self, events: Vec<Event>) -> Result<(), End> {
        for event in events {
            self.tell(event).await?;
        }
        Ok(())
    }

    pub(super) async fn close(mut self, End(code, reason): End) {
        let close = Message::Close(Some(CloseFrame { code, reason: reason.into() }));
        let _ = timeout(FAREWELL, self.socket.send(close)).await;
    }

    async fn send<P: Serialize>(&mut self, frame: Frame<P>) -> Result<(), End> {
        let text = serde_json::to_string(&frame).expect("frames have only strings as keys");
        let sent = timeout(PATIENCE, self.socket.send(Message::text(text))).await;
        sent.map_err(|_| End::SLOW)?.map_err(|_| End::GONE)
    }
}

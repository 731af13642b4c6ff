//! Reads and writes protocol frames on a WebSocket. Every write has a timeout.

use std::{error::Error, io::ErrorKind};

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use serde::Serialize;
use serde_json::Value;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite;

use crate::{
    gateway::{CLIENT_TIMEOUT, CLOSE_TIMEOUT, read_limit::ReadLimit},
    protocol::{Frame, GatewayError, GatewayEvent, MAX_PAYLOAD},
};

/// The size limit for a request's id.
const MAX_ID: usize = 256;

/// A WebSocket close code and its reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CloseReason(pub(super) u16, pub(super) &'static str);

impl CloseReason {
    const DISCONNECTED: Self = Self(close_code::NORMAL, "");
    const MALFORMED: Self =
        Self(close_code::INVALID, r#"a frame must be JSON text: {"type":"req","id","method"}"#);
    const TOO_LARGE: Self = Self(close_code::SIZE, "the frame is larger than maxPayload");
    pub(super) const SLOW: Self = Self(close_code::AGAIN, "this client reads too slowly");
}

#[derive(Debug, PartialEq)]
pub(super) struct RequestFrame {
    pub(super) id: String,
    pub(super) method: String,
    pub(super) params: Option<Value>,
}

impl RequestFrame {
    /// A frame without a usable id cannot get a response, so it closes the socket.
    fn read(text: &str) -> Result<Self, CloseReason> {
        match serde_json::from_str(text) {
            Ok(Frame::Req { id, method, params }) if id.len() <= MAX_ID => {
                Ok(Self { id, method, params })
            }
            _ => Err(CloseReason::MALFORMED),
        }
    }
}

pub(super) struct FrameSocket {
    socket: WebSocket,
    read_limit: ReadLimit,
    max_payload: usize,
    events_sent: u64,
}

impl FrameSocket {
    pub(super) fn new(socket: WebSocket, read_limit: ReadLimit) -> Self {
        read_limit.set(MAX_PAYLOAD);
        Self { socket, read_limit, max_payload: MAX_PAYLOAD, events_sent: 0 }
    }

    /// Lets a client that has logged in send any number of frames of this size.
    pub(super) fn allow(&mut self, max_payload: usize) {
        self.read_limit.set(usize::MAX);
        self.max_payload = max_payload;
    }

    /// Waits for the next request. This is cancel-safe.
    pub(super) async fn request(&mut self) -> Result<RequestFrame, CloseReason> {
        loop {
            match self.socket.recv().await.ok_or(CloseReason::DISCONNECTED)? {
                Ok(Message::Text(text)) if text.len() > self.max_payload => {
                    return Err(CloseReason::TOO_LARGE);
                }
                Ok(Message::Text(text)) => return RequestFrame::read(&text),
                Ok(Message::Binary(_)) => return Err(CloseReason::MALFORMED),
                Ok(Message::Ping(_) | Message::Pong(_) | Message::Close(_)) => {}
                Err(error) => {
                    return Err(match error.source().and_then(|cause| cause.downcast_ref()) {
                        Some(tungstenite::Error::Capacity(_)) => CloseReason::TOO_LARGE,
                        Some(tungstenite::Error::Io(cause))
                            if cause.kind() == ErrorKind::FileTooLarge =>
                        {
                            CloseReason::TOO_LARGE
                        }
                        _ => CloseReason::MALFORMED,
                    });
                }
            }
        }
    }

    pub(super) async fn respond<P: Serialize>(
        &mut self,
        id: String,
        result: Result<P, GatewayError>,
    ) -> Result<(), CloseReason> {
        self.send(Frame::response(id, result)).await
    }

    pub(super) async fn send_event(&mut self, event: GatewayEvent) -> Result<(), CloseReason> {
        self.events_sent += 1;
        self.send(Frame::<()>::Event { event, seq: self.events_sent }).await
    }

    pub(super) async fn send_events(
        &mut self,
        events: Vec<GatewayEvent>,
    ) -> Result<(), CloseReason> {
        for event in events {
            self.send_event(event).await?;
        }
        Ok(())
    }

    pub(super) async fn close(mut self, CloseReason(code, reason): CloseReason) {
        let close = Message::Close(Some(CloseFrame { code, reason: reason.into() }));
        let _ = timeout(CLOSE_TIMEOUT, self.socket.send(close)).await;
    }

    async fn send<P: Serialize>(&mut self, frame: Frame<P>) -> Result<(), CloseReason> {
        let text = serde_json::to_string(&frame).expect("frames have only strings as keys");
        let sent = timeout(CLIENT_TIMEOUT, self.socket.send(Message::text(text))).await;
        sent.map_err(|_| CloseReason::SLOW)?.map_err(|_| CloseReason::DISCONNECTED)
    }
}

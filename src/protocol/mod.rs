//! The gateway's protocol, for the server and its clients alike. `docs/gateway.md` describes it.

mod admin;
mod agents;
mod chat;
mod compare;
mod connect;
mod events;
mod files;
mod methods;
mod people;
mod schedules;
mod sessions;
mod status;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod typescript;
mod usage;

pub use admin::*;
pub use agents::*;
pub use chat::*;
pub use compare::*;
pub use connect::*;
pub use events::*;
pub use files::*;
pub use methods::{Method, MethodCall};
pub use people::*;
pub use schedules::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use sessions::*;
pub use status::*;
pub use usage::*;

/// The version of the protocol.
pub const PROTOCOL: u32 = 4;
/// The size limit, in bytes, for a message's text, and for a frame from a client that may not write.
pub const MAX_PAYLOAD: usize = 1 << 20;
/// The size limit for a frame from a client that may write. The largest file fits in base64.
pub const MAX_UPLOAD_PAYLOAD: usize = 32 << 20;
/// The file in the state folder that holds the running gateway's `ws://` URL.
pub const ADDRESS_FILE: &str = "gateway-address";
/// The file in the state folder that holds the token, unless the config has one.
pub const TOKEN_FILE: &str = "gateway-token";
/// The file in the state folder that holds an admin token for as long as the daemon runs. Commands
/// use it when they cannot read the config.
pub const LOCAL_TOKEN_FILE: &str = "gateway-local-token";

/// One WebSocket message. `P` is the type of its parameters or payload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Frame<P = Value> {
    /// A request from the client.
    Req {
        id: String,
        /// A [`Method::NAME`].
        method: String,
        params: Option<P>,
    },
    /// The server's response to the request with the same `id`.
    Res {
        id: String,
        /// Whether the frame has a `payload`. Otherwise it has an `error`.
        ok: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        payload: Option<P>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<GatewayError>,
    },
    /// An event from the server.
    Event {
        #[serde(flatten)]
        event: GatewayEvent,
        /// Numbers the events of this socket from 1.
        seq: u64,
    },
}

impl<P> Frame<P> {
    pub fn response(id: String, result: Result<P, GatewayError>) -> Self {
        match result {
            Ok(payload) => Self::Res { id, ok: true, payload: Some(payload), error: None },
            Err(error) => Self::Res { id, ok: false, payload: None, error: Some(error) },
        }
    }
}

/// Why a request failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct GatewayError {
    pub code: ErrorCode,
    /// An explanation for a person to read.
    pub message: String,
}

impl GatewayError {
    pub fn new(code: ErrorCode, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(ErrorCode::InvalidRequest, message)
    }

    pub fn missing(scope: OperatorScope) -> Self {
        Self::new(ErrorCode::Forbidden, format!("missing scope: {scope}"))
    }
}

/// The kinds of [`GatewayError`], grouped by what the client should do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    /// Fix the request.
    InvalidRequest,
    /// Use a valid token.
    Unauthorized,
    /// Wait a minute.
    RateLimited,
    /// Use a token with a wider scope.
    Forbidden,
    /// Try again.
    Unavailable,
}

/// The result of a method that returns no data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Ack {
    pub ok: bool,
}

pub const ACK: Ack = Ack { ok: true };

//! The gateway's protocol, for the server and its clients alike. `docs/gateway.md` describes it.

mod admin;
mod chat;
mod connect;
mod events;
mod methods;
mod schedules;
mod sessions;
mod status;
#[cfg(test)]
mod tests;

pub use admin::*;
pub use chat::*;
pub use connect::*;
pub use events::*;
pub use methods::{Method, MethodCall};
pub use schedules::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use sessions::*;
pub use status::*;

/// The version of the protocol.
pub const PROTOCOL: u32 = 4;
/// The most bytes in a frame from a client.
pub const MAX_PAYLOAD: usize = 1 << 20;
/// The file in the state folder that holds the running gateway's `ws://` URL.
pub const ADDRESS_FILE: &str = "gateway-address";
/// The file in the state folder that holds the token, unless the config has one.
pub const TOKEN_FILE: &str = "gateway-token";

/// One WebSocket message. `P` is the form of a payload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Frame<P = Value> {
    /// A client calls a method.
    Req {
        /// Comes back in the answer.
        id: String,
        /// A [`Method::NAME`].
        method: String,
        /// The [`Method`].
        params: Option<P>,
    },
    /// The server answers.
    Res {
        /// The id of the request.
        id: String,
        /// Whether there is a payload, or else an error.
        ok: bool,
        /// The [`Method::Result`].
        #[serde(skip_serializing_if = "Option::is_none")]
        payload: Option<P>,
        /// Why there is none.
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<GatewayError>,
    },
    /// The server tells what has happened.
    Event {
        /// What has happened.
        #[serde(flatten)]
        event: GatewayEvent,
        /// Counts the events of this socket.
        seq: u64,
    },
}

impl<P> Frame<P> {
    /// The answer to the request `id`.
    pub fn answer(id: String, result: Result<P, GatewayError>) -> Self {
        match result {
            Ok(payload) => Self::Res { id, ok: true, payload: Some(payload), error: None },
            Err(fault) => Self::Res { id, ok: false, payload: None, error: Some(fault) },
        }
    }
}

/// Why a request failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct GatewayError {
    /// Its kind.
    pub code: ErrorCode,
    /// Its cause, for a person.
    pub message: String,
}

impl GatewayError {
    /// A fault of the kind `code`.
    pub fn new(code: ErrorCode, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    /// The request itself is at fault.
    pub fn invalid(message: impl ToString) -> Self {
        Self::new(ErrorCode::InvalidRequest, message)
    }

    /// The client lacks `scope`.
    pub fn missing(scope: OperatorScope) -> Self {
        Self::new(ErrorCode::Forbidden, format!("missing scope: {scope}"))
    }
}

/// The kinds of [`GatewayError`], by what a client does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    /// Mend the request.
    InvalidRequest,
    /// Get the right token.
    Unauthorized,
    /// Wait a minute.
    RateLimited,
    /// Get a token with a wider scope.
    Forbidden,
    /// Try again.
    Unavailable,
}

/// The result of a method that has nothing more to tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Ack {
    /// Always true.
    pub ok: bool,
}

/// It is done.
pub const ACK: Ack = Ack { ok: true };

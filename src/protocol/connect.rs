//! The handshake.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::PROTOCOL;
use crate::keyword::keyword_enum;

keyword_enum! {
    /// What a client may do. Each includes the one before.
    pub enum OperatorScope {
        /// Read.
        Read = "operator.read",
        /// Chat and steer.
        Write = "operator.write",
        /// Everything.
        Admin = "operator.admin",
    }
}

impl Ord for OperatorScope {
    fn cmp(&self, other: &Self) -> Ordering {
        (*self as u8).cmp(&(*other as u8))
    }
}

impl PartialOrd for OperatorScope {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The first request on a socket.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Connect {
    /// The oldest protocol version that the client supports.
    pub min_protocol: u32,
    pub max_protocol: u32,
    /// The scopes that the client requests. Unknown ones are ignored.
    #[serde(default)]
    pub scopes: Vec<String>,
    #[serde(default)]
    pub auth: ConnectAuth,
    /// A language tag, such as `de`, for the bot's own sentences. They are English without one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
}

impl Connect {
    pub fn new(token: &str, scope: OperatorScope) -> Self {
        Self {
            min_protocol: PROTOCOL,
            max_protocol: PROTOCOL,
            scopes: vec![scope.to_string()],
            auth: ConnectAuth { token: Some(token.into()) },
            locale: None,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ConnectAuth {
    pub token: Option<String>,
}

/// The response to a successful [`Connect`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename = "hello-ok")]
#[cfg_attr(test, schemars(rename = "Hello", !tag))]
pub struct Hello {
    pub protocol: u32,
    pub server: ServerInfo,
    pub features: Features,
    pub auth: GrantedAuth,
    pub policy: SocketPolicy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ServerInfo {
    pub version: String,
}

/// The names of the methods and events that the server supports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Features {
    pub methods: Vec<String>,
    pub events: Vec<String>,
}

/// What the client may do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GrantedAuth {
    /// Always `operator`.
    pub role: String,
    /// Every scope that the client holds, the widest last.
    pub scopes: Vec<OperatorScope>,
}

/// A socket's limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SocketPolicy {
    /// The size limit, in bytes, for a frame from the client.
    pub max_payload: usize,
    pub tick_interval_ms: u64,
}

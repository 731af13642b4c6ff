//! The handshake.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::PROTOCOL;
use crate::words::words;

words! {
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
    /// The oldest protocol that the client speaks.
    pub min_protocol: u32,
    /// The newest.
    pub max_protocol: u32,
    /// The scopes that it wants. Those that are no [`OperatorScope`] are ignored.
    #[serde(default)]
    pub scopes: Vec<String>,
    /// Its credential.
    #[serde(default)]
    pub auth: ConnectAuth,
}

impl Connect {
    /// Asks for `scope`.
    pub fn new(token: &str, scope: OperatorScope) -> Self {
        Self {
            min_protocol: PROTOCOL,
            max_protocol: PROTOCOL,
            scopes: vec![scope.to_string()],
            auth: ConnectAuth { token: Some(token.into()) },
        }
    }
}

/// What proves a client's right.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ConnectAuth {
    /// One of the gateway's tokens.
    pub token: Option<String>,
}

/// The server's welcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename = "hello-ok")]
pub struct Hello {
    /// The protocol in use.
    pub protocol: u32,
    /// Who answers.
    pub server: ServerInfo,
    /// What it knows.
    pub features: Features,
    /// What the client may do.
    pub auth: GrantedAuth,
    /// What the client must keep to.
    pub policy: SocketPolicy,
}

/// The daemon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ServerInfo {
    /// Its version.
    pub version: String,
}

/// What a server knows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Features {
    /// The names of its methods.
    pub methods: Vec<String>,
    /// The names of its events.
    pub events: Vec<String>,
}

/// What a client may do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GrantedAuth {
    /// Always `operator`.
    pub role: String,
    /// Every scope that it holds, the widest last.
    pub scopes: Vec<OperatorScope>,
}

/// A socket's limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SocketPolicy {
    /// The most bytes in a frame from the client.
    pub max_payload: usize,
    /// The time between two ticks.
    pub tick_interval_ms: u64,
}

//! The handshake.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::PROTOCOL;
use crate::words::words;

words! {
    /// What a client may do. Each includes the one before.
    pub enum Scope {
        /// Read.
        Read = "operator.read",
        /// Chat and steer.
        Write = "operator.write",
        /// Everything.
        Admin = "operator.admin",
    }
}

impl Ord for Scope {
    fn cmp(&self, other: &Self) -> Ordering {
        (*self as u8).cmp(&(*other as u8))
    }
}

impl PartialOrd for Scope {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The first request on a socket.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Connect {
    /// The oldest protocol that the client speaks.
    pub min_protocol: u32,
    /// The newest.
    pub max_protocol: u32,
    /// The scopes that it wants. Those that are no [`Scope`] are ignored.
    #[serde(default)]
    pub scopes: Vec<String>,
    /// Its credential.
    #[serde(default)]
    pub auth: Credential,
}

impl Connect {
    /// Asks for `scope`.
    pub fn new(token: &str, scope: Scope) -> Self {
        Self {
            min_protocol: PROTOCOL,
            max_protocol: PROTOCOL,
            scopes: vec![scope.to_string()],
            auth: Credential { token: Some(token.into()) },
        }
    }
}

/// What proves a client's right.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Credential {
    /// One of the gateway's tokens.
    pub token: Option<String>,
}

/// The server's welcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "hello-ok")]
pub struct Hello {
    /// The protocol in use.
    pub protocol: u32,
    /// Who answers.
    pub server: Server,
    /// What it knows.
    pub features: Features,
    /// What the client may do.
    pub auth: Granted,
    /// What the client must keep to.
    pub policy: Policy,
}

/// The daemon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Server {
    /// Its version.
    pub version: String,
}

/// What a server knows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Features {
    /// The names of its methods.
    pub methods: Vec<String>,
    /// The names of its events.
    pub events: Vec<String>,
}

/// What a client may do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Granted {
    /// Always `operator`.
    pub role: String,
    /// Every scope that it holds, the widest last.
    pub scopes: Vec<Scope>,
}

/// A socket's limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    /// The most bytes in a frame from the client.
    pub max_payload: usize,
    /// The time between two ticks.
    pub tick_interval_ms: u64,
}

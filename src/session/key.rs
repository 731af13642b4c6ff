//! The names of sessions.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use thinkd_channel::Address;

use crate::config::Config;

/// A session's name: `agent:<agent>:<name>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionKey(Arc<str>);

impl SessionKey {
    /// The most bytes in a key that a client gives.
    pub const MAX_BYTES: usize = 256;

    /// The session `name` of `agent`.
    pub fn new(agent: &str, name: &str) -> Self {
        Self(format!("agent:{agent}:{name}").into())
    }

    /// Reads a client's key. A bare name, such as `main`, is a session of the default agent.
    pub fn parse(text: &str, config: &Config) -> Result<Self, String> {
        let text = text.trim();
        if text.is_empty() || text.len() > Self::MAX_BYTES || text.contains(char::is_control) {
            return Err(format!(
                "a session key has 1 to {} bytes and no control characters",
                Self::MAX_BYTES
            ));
        }
        let Some(rest) = text.strip_prefix("agent:") else {
            return Ok(Self::new(&config.default_agent().id, text));
        };
        let parts = rest.split_once(':').filter(|(_, name)| !name.is_empty());
        let (agent, name) = parts.ok_or("a session key has the form agent:<agent>:<name>")?;
        match config.agent(&agent.to_ascii_lowercase()) {
            Some(agent) => Ok(Self::new(&agent.id, name)),
            None => {
                let agents: Vec<_> = config.agents.iter().map(|agent| agent.id.as_str()).collect();
                Err(format!("there is no agent {agent}; the agents are {}", agents.join(", ")))
            }
        }
    }

    /// Wraps a key that was read from the store.
    pub fn stored(key: String) -> Self {
        Self(key.into())
    }

    /// The session for messages to `address` that belong to no conversation, such as pairing codes.
    /// It is never listed, and is removed once its outbox is empty.
    pub fn notices(address: &Address) -> Self {
        Self(format!("notices:{}:{}", address.account, address.chat).into())
    }

    /// The session in which the heartbeat or job `name` of `agent` runs. It is never listed, and is
    /// removed when it has nothing to do. The prefix is part of the store format.
    pub fn background(agent: &str, name: &str) -> Self {
        Self(format!("errands:{agent}:{name}").into())
    }

    /// The background session of `agent`'s heartbeat.
    pub fn heartbeat(agent: &str) -> Self {
        Self::background(agent, "heartbeat")
    }

    pub fn is_heartbeat(&self) -> bool {
        self.agent().is_some_and(|agent| *self == Self::heartbeat(agent))
    }

    /// Whether it is a conversation, which people see and which is kept.
    pub fn is_listed(&self) -> bool {
        self.0.starts_with("agent:")
    }

    /// The id of its agent; `None` for [`SessionKey::notices`].
    pub fn agent(&self) -> Option<&str> {
        self.0.strip_prefix("agent:").or(self.0.strip_prefix("errands:"))?.split(':').next()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SessionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

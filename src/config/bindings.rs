//! The `bindings` section: which agent answers where.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Agent, ConfigError, Id, Platform};
use crate::keyword::{keyword_enum, unknown};

/// Sends the messages that match to an agent.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Binding {
    /// The agent's id.
    pub agent_id: String,
    /// The conditions that a message must meet. Every key that is set must match.
    #[serde(rename = "match")]
    pub matches: BindingMatch,
}

/// What a message must match.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct BindingMatch {
    /// The platform, such as `telegram`.
    pub channel: Option<String>,
    /// The bot's name under `accounts`, `default`, or `"*"`.
    pub account_id: Option<String>,
    /// The person or group.
    pub peer: Option<Peer>,
    /// The Discord server.
    pub guild_id: Option<Id>,
}

/// A person or a group.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Peer {
    /// Whether the peer is a person or a group.
    pub kind: PeerKind,
    /// The peer's id, or `"*"`. A Telegram topic is written `-100123:topic:42`.
    #[serde(deserialize_with = "text_or_number")]
    #[schemars(with = "Id")]
    pub id: String,
}

fn text_or_number<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(from)? {
        Value::String(text) => text.trim().into(),
        other => other.to_string(),
    })
}

keyword_enum! {
    /// The kind of a peer.
    pub enum PeerKind {
        /// A person, in a direct chat.
        Direct = "direct" | "dm",
        /// A group, channel or thread.
        Group = "group" | "channel",
    }
}

impl Binding {
    pub(super) fn check(
        &self,
        index: usize,
        agents: &[Agent],
        platforms: &[Platform],
    ) -> Result<(), ConfigError> {
        if let Some(guild) = &self.matches.guild_id {
            guild.validate(&format!("bindings[{index}].match.guildId"), platforms)?;
        }
        let known = |key: &str, kind: &str, name: &str, valid: Vec<&str>| {
            if valid.iter().any(|valid| valid.eq_ignore_ascii_case(name)) {
                return Ok(());
            }
            Err(ConfigError::new(format!("bindings[{index}].{key}"), unknown(kind, name, &valid)))
        };
        known(
            "agentId",
            "agent",
            &self.agent_id,
            agents.iter().map(|agent| agent.id.as_str()).collect(),
        )?;
        self.matches.channel.iter().try_for_each(|channel| {
            known(
                "match.channel",
                "channel",
                channel,
                platforms.iter().map(|platform| platform.name).collect(),
            )
        })
    }
}

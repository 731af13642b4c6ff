//! The agents and groups that can have stored defaults, and what the file gives them.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::keys::{DefaultKey, with_long_model};
use crate::{
    config::{Agent, Bot, ConfigError, RoomConfig},
    keyword::unknown,
    overrides::{Overrides, Setting, Source, Sourced},
};

/// A server, one of its channels, and a thread in that.
const MAX_DEPTH: usize = 3;

/// What a stored default applies to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Subject {
    Agent(String),
    /// A group, topic, server or channel, for every bot on its platform.
    Group {
        channel: String,
        /// Its id, after those of the rooms around it.
        rooms: Vec<String>,
    },
}

impl Subject {
    pub fn agent(id: &str) -> Self {
        Self::Agent(id.trim().to_ascii_lowercase())
    }

    /// Parses a group's id, such as `telegram:-100123` or `discord:900/901`.
    pub fn group(id: &str) -> Result<Self, ConfigError> {
        let (channel, rooms) = id.trim().split_once(':').unwrap_or_default();
        let rooms: Vec<_> = rooms.split('/').map(String::from).collect();
        let is_id = |room: &String| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
            (1..=64).contains(&room.len()) && room.chars().all(is_allowed)
        };
        if rooms.len() > MAX_DEPTH || !rooms.iter().all(is_id) {
            let forms = "PLATFORM:GROUP, PLATFORM:GROUP/TOPIC or PLATFORM:SERVER/CHANNEL";
            return Err(ConfigError::new("group", format!("must be ids in the form {forms}")));
        }
        Ok(Self::Group { channel: channel.to_ascii_lowercase(), rooms })
    }

    /// The groups, topics, servers and channels that the file names for `bot`.
    pub fn groups_in_file(bot: &Bot) -> Vec<Self> {
        let outer = bot.config.groups.iter().chain(&bot.config.guilds);
        let ids = outer.flat_map(|(id, room)| {
            let inner = room.topics.keys().chain(room.channels.keys());
            inner.map(move |inner| format!("{id}/{inner}")).chain([id.clone()])
        });
        ids.filter_map(|id| Self::group(&format!("{}:{id}", bot.account.channel)).ok()).collect()
    }

    pub fn keys(&self) -> Vec<DefaultKey> {
        match self {
            Self::Agent(_) => DefaultKey::of_agents(),
            Self::Group { .. } => DefaultKey::of_groups(),
        }
    }

    /// Where the store keeps its value of `key`. Only a group's id has a colon.
    pub fn row_key(&self, key: &str) -> String {
        format!("{self}/{key}")
    }

    /// Fails if the config has no such agent, or no bot that could be in the group.
    pub fn check(&self, agents: &[Agent], bots: &[Bot]) -> Result<(), ConfigError> {
        match self {
            Self::Agent(id) if agents.iter().all(|agent| agent.id != *id) => {
                let valid: Vec<_> = agents.iter().map(|agent| agent.id.as_str()).collect();
                Err(ConfigError::new("agent", unknown("agent", id, &valid)))
            }
            Self::Group { channel, rooms } => {
                let bot = bots.iter().find(|bot| bot.account.channel == *channel);
                let no_bot = || ConfigError::new("group", "no bot is set up on its platform");
                let syntax = bot.ok_or_else(no_bot)?.platform.ids;
                match rooms.iter().all(|id| (syntax.is_id)(id)) {
                    true => Ok(()),
                    false => {
                        Err(ConfigError::new("group", format!("must be {}", syntax.id_description)))
                    }
                }
            }
            Self::Agent(_) => Ok(()),
        }
    }

    /// See [`Config::file_default`](crate::config::Config::file_default).
    pub(super) fn file_value(
        &self,
        key: &DefaultKey,
        agents_tree: &Value,
        bots: &[Bot],
    ) -> Option<Sourced<Value>> {
        match self {
            Self::Agent(id) => {
                let own = (Source::Agent, agent_table(agents_tree, id));
                let global = (Source::Global, with_long_model(agents_tree.get("defaults")));
                [own, global].into_iter().find_map(|(source, table)| {
                    let value = key.agent_path().try_fold(&table, |table, name| table.get(name))?;
                    Some(Sourced { value: value.clone(), source })
                })
            }
            Self::Group { channel, rooms } => {
                let bots = bots.iter().filter(|bot| bot.account.channel == *channel);
                let mut tables = bots.filter_map(|bot| room_table(bot, rooms));
                let value = tables.find_map(|room| room_value(room, key))?;
                Some(Sourced { value: value.into(), source: Source::Chat })
            }
        }
    }
}

/// Writes the id that [`Subject::agent`] or [`Subject::group`] parses.
impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agent(id) => f.write_str(id),
            Self::Group { channel, rooms } => write!(f, "{channel}:{}", rooms.join("/")),
        }
    }
}

/// The agent's own table in the file's `agents` section. It is empty if there is none.
pub(super) fn agent_table(agents_tree: &Value, id: &str) -> Value {
    let entries = agents_tree["entries"].as_object().into_iter().flatten();
    let list = agents_tree["list"].as_array().into_iter().flatten();
    let list = list.filter_map(|table| Some((table["id"].as_str()?, table)));
    let mut all = entries.map(|(id, table)| (id.as_str(), table)).chain(list);
    with_long_model(all.find(|(other, _)| other.eq_ignore_ascii_case(id)).map(|(_, table)| table))
}

fn room_table<'a>(bot: &'a Bot, ids: &[String]) -> Option<&'a RoomConfig> {
    let (first, inner) = ids.split_first()?;
    let outer = bot.config.groups.get(first).or(bot.config.guilds.get(first))?;
    inner.iter().try_fold(outer, |room, id| room.topics.get(id).or(room.channels.get(id)))
}

fn room_value(room: &RoomConfig, key: &DefaultKey) -> Option<String> {
    match key.setting {
        Some(Setting::Model) => room.model.clone(),
        Some(setting) => Overrides::from(room.defaults()).get(setting),
        None => room.thinking_max.map(|cap| cap.to_string()),
    }
}

//! The keys that name people: ids, owners and identity links.

use std::{borrow::Cow, collections::BTreeMap, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ConfigError, Platform, decode::unknown};
use crate::words::words;

/// A platform's id as people write it: a number or a string, perhaps after `channel:`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Value")]
pub struct Id {
    channel: Option<String>,
    id: String,
}

impl Id {
    const ANY: &str = "*";

    /// Whether it stands for `id` on `channel`. Only `*` stands for somebody unknown.
    pub fn covers(&self, channel: &str, id: Option<&str>) -> bool {
        self.channel.as_deref().is_none_or(|own| own == channel)
            && (self.is_any() || Some(self.id.as_str()) == id)
    }

    /// Whether it is `*`.
    pub fn is_any(&self) -> bool {
        self.id == Self::ANY
    }

    /// The people that it names: one on each platform, unless it names its channel.
    fn people(&self, path: &str, platforms: &[Platform]) -> Result<Vec<Person>, ConfigError> {
        let mut names: Vec<_> = platforms.iter().map(|platform| platform.name).collect();
        if self.is_any() {
            return Err(ConfigError::new(
                path,
                "`*` is not allowed here; name each person, as in telegram:123",
            ));
        }
        if let Some(channel) = &self.channel {
            if !names.contains(&channel.as_str()) {
                return Err(ConfigError::new(path, unknown("channel", channel, &names)));
            }
            names.retain(|name| name == channel);
        }
        Ok(names.into_iter().map(|channel| Person::new(channel, &self.id)).collect())
    }
}

impl TryFrom<Value> for Id {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let text = match value {
            Value::String(text) => text.trim().to_lowercase(),
            Value::Number(number) if !number.is_f64() => number.to_string(),
            _ => String::new(),
        };
        let (channel, id) = text
            .split_once(':')
            .map_or((None, text.as_str()), |(channel, id)| (Some(channel), id.trim()));
        let digits = id.strip_prefix('-').unwrap_or(id);
        if id != Self::ANY
            && (digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()))
        {
            return Err(
                "must be an id in digits, which /whoami tells, or \"*\"; names can change hands, so they do not count",
            );
        }
        Ok(Self { channel: channel.map(String::from), id: id.into() })
    }
}

impl JsonSchema for Id {
    fn schema_name() -> Cow<'static, str> {
        "Id".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "integer"] })
    }
}

/// A list of ids.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Ids(Vec<Id>);

impl Ids {
    /// Whether any of them stands for `id` on `channel`.
    pub fn cover(&self, channel: &str, id: Option<&str>) -> bool {
        self.0.iter().any(|entry| entry.covers(channel, id))
    }

    fn people(&self, path: &str, platforms: &[Platform]) -> Result<Vec<Person>, ConfigError> {
        let each: Result<Vec<_>, _> = self.0.iter().map(|id| id.people(path, platforms)).collect();
        Ok(each?.concat())
    }
}

/// Somebody on a platform, written `telegram:123`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Person {
    /// The platform.
    pub channel: String,
    /// Their id there.
    pub id: String,
}

impl Person {
    /// The person `id` on `channel`.
    pub fn new(channel: impl Into<String>, id: impl Into<String>) -> Self {
        Self { channel: channel.into(), id: id.into() }
    }
}

impl fmt::Display for Person {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.channel, self.id)
    }
}

/// Owners, and who may change a group's settings.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct CommandsConfig {
    /// The owners, as `telegram:123`. They get every tool, approve pairing and commands, and no cap
    /// binds them.
    owner_allow_from: Ids,
    /// If set, the only people beside owners who may change the settings or clear the history of a
    /// shared session: a list of ids, or a table of such lists by channel or `"*"`.
    #[schemars(extend("type" = ["array", "object"]))]
    allow_from: Option<Value>,
}

/// Which direct chats share a session.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SessionConfig {
    /// What a direct chat's session belongs to; `per-channel-peer` unless set.
    dm_scope: Option<DmScope>,
    /// The ids that are one person, under a name of your choice. They share a session and notes.
    identity_links: BTreeMap<String, Ids>,
}

words! {
    /// What a direct chat's session belongs to.
    pub enum DmScope {
        /// One sender on one channel.
        PerChannelPeer = "per-channel-peer",
        /// One sender, on whichever channel.
        PerPeer = "per-peer",
        /// Everyone: all direct chats share one history.
        Main = "main",
    }
}

/// The `commands` and `session` sections, checked.
#[derive(Clone, Debug)]
pub struct People {
    /// The owners that the config names.
    pub owners: Vec<Person>,
    /// What a direct chat's session belongs to.
    pub dm_scope: DmScope,
    /// The name of each linked person.
    pub links: BTreeMap<Person, String>,
    stewards: Option<BTreeMap<String, Ids>>,
}

impl People {
    pub(super) fn new(
        commands: CommandsConfig,
        session: SessionConfig,
        platforms: &[Platform],
    ) -> Result<Self, ConfigError> {
        let mut links = BTreeMap::new();
        for (name, ids) in session.identity_links {
            let path = format!("session.identityLinks.{name}");
            if !name.chars().all(|c| c.is_alphanumeric() || "_-. ".contains(c)) || name.is_empty() {
                return Err(ConfigError::new(
                    path,
                    "the name takes letters, digits, spaces, `_`, `-` and `.`",
                ));
            }
            for person in ids.people(&path, platforms)? {
                if let Some(other) =
                    links.insert(person, name.clone()).filter(|other| *other != name)
                {
                    return Err(ConfigError::new(
                        path,
                        format!("one of its ids is also linked to {other}"),
                    ));
                }
            }
        }
        let stewards = commands.allow_from.map(|lists| {
            let lists =
                if lists.is_array() { serde_json::json!({ Id::ANY: lists }) } else { lists };
            super::decode(lists, "commands.allowFrom", Vec::new)
        });
        Ok(Self {
            owners: commands.owner_allow_from.people("commands.ownerAllowFrom", platforms)?,
            dm_scope: session.dm_scope.unwrap_or(DmScope::PerChannelPeer),
            links,
            stewards: stewards.transpose()?,
        })
    }

    /// Whether `commands.allowFrom` lets `id` on `channel` change a shared session.
    pub fn may_change_shared(&self, channel: &str, id: Option<&str>) -> bool {
        let Some(lists) = &self.stewards else { return true };
        lists.get(channel).or(lists.get(Id::ANY)).is_some_and(|ids| ids.cover(channel, id))
    }
}

//! The keys that name people: ids, owners and identity links.

use std::{borrow::Cow, collections::BTreeMap, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ConfigError, Platform, unknown};
use crate::keyword::keyword_enum;

/// An id as users write it: a number or a string, optionally after a channel's name and a colon.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "Value")]
pub struct Id {
    channel: Option<String>,
    id: String,
}

impl Id {
    const ANY: &str = "*";

    /// Whether this matches `id` on `channel`. Only `*` matches an anonymous sender.
    pub fn covers(&self, channel: &str, id: Option<&str>) -> bool {
        self.channel.as_deref().is_none_or(|own| own == channel)
            && (self.is_any() || Some(self.id.as_str()) == id)
    }

    pub fn is_any(&self) -> bool {
        self.id == Self::ANY
    }

    pub(super) fn has_channel(&self) -> bool {
        self.channel.is_some()
    }

    /// Whether this is `*` or a well-formed id on `platform`, whichever channel it names.
    pub fn is_valid_on(&self, platform: &Platform) -> bool {
        self.is_any() || (platform.ids.is_id)(&self.id)
    }

    /// Checks the syntax against the platform that the id names, or else against any of `platforms`.
    pub(super) fn validate(&self, path: &str, platforms: &[Platform]) -> Result<(), ConfigError> {
        let named = platforms.iter().find(|known| self.channel.as_deref() == Some(known.name));
        let candidates = named.map_or(platforms, std::slice::from_ref);
        if candidates.iter().any(|platform| self.is_valid_on(platform)) {
            return Ok(());
        }
        let expected = candidates.first().map_or("an id", |platform| platform.ids.id_description);
        let problem = format!(
            "must be {expected}, which /whoami shows, or \"*\"; names are not accepted, because they can pass to somebody else"
        );
        Err(ConfigError::new(path, problem))
    }

    /// The people that this id names. Without a channel, it names one on each platform that has
    /// such ids.
    fn people(&self, path: &str, platforms: &[Platform]) -> Result<Vec<Person>, ConfigError> {
        let names: Vec<_> = platforms.iter().map(|platform| platform.name).collect();
        if self.is_any() {
            let channel = names.first().unwrap_or(&"CHANNEL");
            let problem = format!("`*` is not allowed here; name each person, as in {channel}:123");
            return Err(ConfigError::new(path, problem));
        }
        if let Some(channel) = self.channel.as_deref().filter(|channel| !names.contains(channel)) {
            return Err(ConfigError::new(path, unknown("channel", channel, &names)));
        }
        let matching = platforms.iter().filter(|platform| {
            self.covers(platform.name, Some(&self.id)) && self.is_valid_on(platform)
        });
        Ok(matching.map(|platform| Person::new(platform.name, &self.id)).collect())
    }
}

/// Any value converts. [`Id::validate`] rejects the bad ones, because only it knows the platforms.
impl From<Value> for Id {
    fn from(value: Value) -> Self {
        let text = match value {
            Value::String(text) => text,
            Value::Number(number) if !number.is_f64() => number.to_string(),
            _ => String::new(),
        };
        let (channel, id) =
            text.split_once(':').map_or((None, text.as_str()), |(channel, id)| (Some(channel), id));
        Self { channel: channel.map(|name| name.trim_start().to_lowercase()), id: id.trim().into() }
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
    /// Whether any entry matches `id` on `channel`.
    pub fn cover(&self, channel: &str, id: Option<&str>) -> bool {
        self.0.iter().any(|entry| entry.covers(channel, id))
    }

    /// Whether an entry other than `*` matches `id` on `channel`.
    pub fn name(&self, channel: &str, id: Option<&str>) -> bool {
        self.0.iter().any(|entry| !entry.is_any() && entry.covers(channel, id))
    }

    /// The people that it names on `platform`.
    pub fn named_on(&self, platform: &Platform) -> impl Iterator<Item = Person> {
        let is_named = |entry: &&Id| {
            !entry.is_any()
                && entry.is_valid_on(platform)
                && entry.covers(platform.name, Some(&entry.id))
        };
        self.0.iter().filter(is_named).map(|entry| Person::new(platform.name, &entry.id))
    }

    fn validate(&self, path: &str, platforms: &[Platform]) -> Result<(), ConfigError> {
        let mut entries = self.0.iter().enumerate();
        entries.try_for_each(|(index, id)| id.validate(&format!("{path}[{index}]"), platforms))
    }

    fn people(&self, path: &str, platforms: &[Platform]) -> Result<Vec<Person>, ConfigError> {
        self.validate(path, platforms)?;
        let each: Result<Vec<_>, _> = self.0.iter().map(|id| id.people(path, platforms)).collect();
        Ok(each?.concat())
    }
}

/// Somebody on a platform, written `telegram:123`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Person {
    pub channel: String,
    pub id: String,
}

impl Person {
    pub fn new(channel: impl Into<String>, id: impl Into<String>) -> Self {
        Self { channel: channel.into(), id: id.into() }
    }

    /// The inverse of `Display`.
    pub fn parse(text: &str) -> Option<Self> {
        text.split_once(':').map(|(channel, id)| Self::new(channel, id))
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
    /// Who may set a shared chat's settings and clear its history, in addition to owners and the chat's
    /// administrators: a list of ids, or a table of such lists by channel.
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

keyword_enum! {
    /// What a direct chat's session belongs to.
    pub enum DmScope {
        /// One sender on one channel.
        PerChannelPeer = "per-channel-peer",
        /// One sender with one bot, even if the sender's ids are linked.
        PerAccountChannelPeer = "per-account-channel-peer",
        /// One sender, on whichever channel.
        PerPeer = "per-peer",
        /// Everyone: all direct chats share one history.
        Main = "main",
    }
}

/// The `commands` and `session` sections after validation.
#[derive(Clone, Debug)]
pub struct PeopleConfig {
    /// The owners that the config names.
    pub owners: Vec<Person>,
    /// What a direct chat's session belongs to.
    pub dm_scope: DmScope,
    /// The identity name of each person in `session.identityLinks`.
    pub links: BTreeMap<Person, String>,
    shared_session_editors: Option<BTreeMap<String, Ids>>,
}

impl PeopleConfig {
    /// The name under which what belongs to `person` is stored: their linked identity, or their id.
    pub fn identity(&self, person: &Person) -> String {
        self.links.get(person).cloned().unwrap_or_else(|| person.to_string())
    }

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
        let shared_session_editors = commands.allow_from.map(|lists| {
            let lists =
                if lists.is_array() { serde_json::json!({ Id::ANY: lists }) } else { lists };
            let lists: BTreeMap<String, Ids> =
                super::decode(lists, "commands.allowFrom", Vec::new)?;
            for (channel, ids) in &lists {
                ids.validate(&format!("commands.allowFrom.{channel}"), platforms)?;
            }
            Ok::<_, ConfigError>(lists)
        });
        Ok(Self {
            owners: commands.owner_allow_from.people("commands.ownerAllowFrom", platforms)?,
            dm_scope: session.dm_scope.unwrap_or(DmScope::PerChannelPeer),
            links,
            shared_session_editors: shared_session_editors.transpose()?,
        })
    }

    /// The ids of `identity`, which is `telegram:123` or the name of a linked identity.
    pub fn ids_of(&self, identity: &str) -> Vec<Person> {
        let linked = self.links.iter().filter(|(_, name)| *name == identity);
        linked.map(|(person, _)| person.clone()).chain(Person::parse(identity)).collect()
    }

    /// Every name under which something of `identity` may be stored. What was stored before their ids
    /// were linked is under those ids.
    pub fn aliases_of(&self, identity: &str) -> Vec<String> {
        let mut aliases: Vec<_> = self.ids_of(identity).iter().map(Person::to_string).collect();
        aliases.push(identity.into());
        aliases.dedup();
        aliases
    }

    /// Whether `commands.allowFrom` lets `id` on `channel` change a shared session.
    pub fn may_change_shared(&self, channel: &str, id: Option<&str>) -> bool {
        let Some(lists) = &self.shared_session_editors else { return false };
        lists.get(channel).or(lists.get(Id::ANY)).is_some_and(|ids| ids.cover(channel, id))
    }
}

//! The `channels` section: who may talk to each bot, and where.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use thinkd_channel::{Account, Platform};

use super::{
    ConfigError, Id, Ids, LoadContext, agents::ToolLists, decode, defaults::with_defaults,
};
use crate::keyword::{keyword_enum, unknown};

/// One bot to run.
#[derive(Clone)]
pub struct Bot {
    pub platform: Platform,
    pub account: Account,
    /// The path of its table in the config.
    pub path: String,
    /// Its table, merged over the table of its channel.
    pub config: ChannelConfig,
}

impl Bot {
    /// The table of each of its groups, topics, servers and channels, with its path in the config.
    pub fn rooms(&self) -> Vec<(String, &RoomConfig)> {
        let mut rooms = Vec::new();
        collect_rooms(&self.config.groups, &format!("{}.groups", self.path), &mut rooms);
        collect_rooms(&self.config.guilds, &format!("{}.guilds", self.path), &mut rooms);
        rooms
    }

    /// Each model that one of its rooms names, as (key path, name).
    pub(super) fn mentioned_models(&self) -> impl Iterator<Item = (String, String)> {
        let rooms = self.rooms().into_iter();
        rooms.filter_map(|(path, room)| Some((path + ".model", room.model.clone()?)))
    }

    /// Decodes the keys that only the adapter knows.
    pub fn adapter_config<T: DeserializeOwned>(&self) -> Result<T, ConfigError> {
        decode(Value::Object(self.config.adapter.clone()), &self.path, || {
            let schema = schemars::schema_for!(ChannelConfig);
            let keys = schema.get("properties").and_then(Value::as_object);
            keys.into_iter().flat_map(Map::keys).cloned().collect()
        })
    }
}

fn collect_rooms<'a>(
    list: &'a BTreeMap<String, RoomConfig>,
    path: &str,
    rooms: &mut Vec<(String, &'a RoomConfig)>,
) {
    for (id, room) in list {
        rooms.push((format!("{path}.{id}"), room));
        collect_rooms(&room.topics, &format!("{path}.{id}.topics"), rooms);
        collect_rooms(&room.channels, &format!("{path}.{id}.channels"), rooms);
    }
}

/// How many of a group's messages that did not address the bot go with the next question.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "usize")]
pub struct HistoryLimit(pub usize);

impl HistoryLimit {
    pub const DEFAULT: Self = Self(50);
}

impl TryFrom<usize> for HistoryLimit {
    type Error = &'static str;

    fn try_from(limit: usize) -> Result<Self, Self::Error> {
        (limit <= 1000).then_some(Self(limit)).ok_or("must be at most 1000")
    }
}

with_defaults! {
    chat_keys,
    /// A chat platform, or one of several bots on it.
    #[derive(Clone, Default, Deserialize, JsonSchema)]
    #[serde(default, rename_all = "camelCase")]
    pub struct ChannelConfig {
        /// `false` switches it off.
        pub enabled: Option<bool>,
        /// Who may write to the bot directly; `pairing` unless set.
        pub dm_policy: Option<DmPolicy>,
        /// The ids of the people who may; `"*"` is anyone.
        pub allow_from: Ids,
        /// Which groups the bot answers in; `allowlist` unless set.
        pub group_policy: Option<GroupPolicy>,
        /// If set, the only people whom it answers in groups.
        pub group_allow_from: Option<Ids>,
        /// Rules for each Telegram group by id, or for `"*"`.
        pub groups: BTreeMap<String, RoomConfig>,
        /// Rules for each Discord server by id, or for `"*"`.
        pub guilds: BTreeMap<String, RoomConfig>,
        /// How many of a group's messages that did not address the bot go with the next question;
        /// 50 unless set, and 0 is off.
        #[schemars(with = "Option<usize>", range(max = 1000))]
        pub history_limit: Option<HistoryLimit>,
        /// How a reply is shown while it is written; `draft` unless set.
        pub streaming: Option<Streaming>,
        /// More bots, by a name of your choice. Each takes these same keys, and inherits all but the
        /// token and the webhook.
        #[schemars(with = "BTreeMap<String, ChannelConfig>")]
        pub accounts: BTreeMap<String, Map<String, Value>>,
        /// The stored defaults of rooms, by their ids from the outermost in.
        #[serde(skip)]
        pub stored_rooms: BTreeMap<Vec<String>, RoomConfig>,
        /// The keys that only the adapter knows.
        #[serde(flatten)]
        #[schemars(skip)]
        pub adapter: Map<String, Value>,
    }
}

with_defaults! {
    chat_keys,
    /// A group, topic, server or channel.
    #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
    #[serde(default, rename_all = "camelCase", deny_unknown_fields)]
    pub struct RoomConfig {
        /// `false` keeps the bot silent here.
        #[serde(alias = "allow")]
        pub enabled: Option<bool>,
        /// Whether it answers only mentions, replies and leading directives; `true` unless set.
        pub require_mention: Option<bool>,
        /// If set, the only people whom it answers here.
        #[serde(alias = "users")]
        pub allow_from: Option<Ids>,
        /// The model that answers here in place of the agent's, as `provider/model` or an alias.
        pub model: Option<String>,
        /// How many messages that did not address the bot go with the next question here.
        #[schemars(with = "Option<usize>", range(max = 1000))]
        pub history_limit: Option<HistoryLimit>,
        /// Additions to `tools.allow` and `tools.deny` here.
        pub tools: ToolLists,
        /// Instructions that are added to the agent's here.
        pub system_prompt: Option<String>,
        /// Rules for a group's topics by id. Other topics follow the group's.
        pub topics: BTreeMap<String, RoomConfig>,
        /// Rules for a server's channels by id, or for `"*"`. Under `allowlist`, listing any shuts
        /// the bot out of the others.
        pub channels: BTreeMap<String, RoomConfig>,
    }
}

keyword_enum! {
    /// Who may write to a bot directly.
    pub enum DmPolicy {
        /// Those in `allowFrom`, and those whose pairing code an owner has approved.
        Pairing = "pairing",
        /// Those in `allowFrom`.
        Allowlist = "allowlist",
        /// Anyone.
        Open = "open",
        /// Nobody.
        Disabled = "disabled",
    }
}

keyword_enum! {
    /// Which groups a bot answers in.
    pub enum GroupPolicy {
        /// Those that are listed.
        Allowlist = "allowlist",
        /// Any.
        Open = "open",
        /// None.
        Disabled = "disabled",
    }
}

keyword_enum! {
    /// How a reply is shown while it is written.
    pub enum Streaming {
        /// In the draft bubble where there is one, and otherwise as `edit`.
        Draft = "draft" | "true",
        /// In a message that is edited and then becomes the answer.
        Edit = "edit",
        /// Not at all.
        Off = "off" | "false",
    }
}

/// The enabled bots that the `channels` section and the token variables define.
pub(super) fn bots(
    section: &BTreeMap<String, Map<String, Value>>,
    load_context: &LoadContext,
) -> Result<Vec<Bot>, ConfigError> {
    let names: Vec<_> = load_context.platforms.iter().map(|platform| platform.name).collect();
    if let Some(name) = section.keys().find(|name| !names.contains(&name.as_str())) {
        return Err(ConfigError::new(format!("channels.{name}"), unknown("channel", name, &names)));
    }
    let mut bots = Vec::new();
    for platform in &load_context.platforms {
        let variable = load_context
            .environment
            .get(platform.token_variable)
            .filter(|token| !token.trim().is_empty());
        if section.contains_key(platform.name) || variable.is_some() {
            let mut table = section.get(platform.name).cloned().unwrap_or_default();
            if let Some(token) = variable {
                table.entry(platform.token_key).or_insert_with(|| token.as_str().into());
            }
            bots.extend(platform_bots(platform, table, &load_context.platforms)?);
        }
    }
    Ok(bots)
}

/// The enabled bots of one platform's table: its own, and one for each entry of `accounts`.
fn platform_bots(
    platform: &Platform,
    mut base: Map<String, Value>,
    all_platforms: &[Platform],
) -> Result<Vec<Bot>, ConfigError> {
    let bot = |id: &str, path: String, table: Map<String, Value>| {
        let table = Value::Object(table);
        let config: ChannelConfig = decode(table.clone(), &path, Vec::new)?;
        validate_ids(&table, &path, platform, all_platforms)?;
        let account = Account::new(platform.name, id);
        Ok::<_, ConfigError>(Bot { platform: *platform, account, path, config })
    };
    let first = bot(Account::DEFAULT, format!("channels.{}", platform.name), base.clone())?;
    base.remove("accounts");
    let mut bots = Vec::new();
    for (id, own) in &first.config.accounts {
        let path = format!("{}.accounts.{id}", first.path);
        if id.is_empty() || !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-') {
            let problem = "an account's name takes letters, digits, `_` and `-`";
            return Err(ConfigError::new(path, problem));
        }
        let mut table = base.clone();
        table.retain(|key, _| {
            id == Account::DEFAULT || !platform.secret_keys.contains(&key.as_str())
        });
        table.extend(own.clone());
        bots.push(bot(id, path, table)?);
    }
    let is_replaced = first.config.accounts.contains_key(Account::DEFAULT);
    let is_disabled = first.config.enabled == Some(false);
    if !is_replaced && (bots.is_empty() || base.contains_key(platform.token_key)) {
        bots.insert(0, first);
    }
    bots.retain(|bot| !is_disabled && bot.config.enabled != Some(false));
    for (index, bot) in bots.iter().enumerate() {
        validate_token(bot, &bots[..index])?;
    }
    Ok(bots)
}

/// Validates the lists of people in the table of a bot or a room, and in the rooms inside it. It
/// reads the raw table so that an error names each key as the user spelled it.
fn validate_ids(
    table: &Value,
    path: &str,
    platform: &Platform,
    all_platforms: &[Platform],
) -> Result<(), ConfigError> {
    for key in ["allowFrom", "groupAllowFrom", "users"] {
        for (index, entry) in table[key].as_array().into_iter().flatten().enumerate() {
            let id = Id::from(entry.clone());
            let platforms =
                if id.has_channel() { all_platforms } else { std::slice::from_ref(platform) };
            id.validate(&format!("{path}.{key}[{index}]"), platforms)?;
        }
    }
    for key in ["groups", "guilds", "topics", "channels"] {
        for (id, room) in table[key].as_object().into_iter().flatten() {
            validate_ids(room, &format!("{path}.{key}.{id}"), platform, all_platforms)?;
        }
    }
    Ok(())
}

/// Checks that `bot` has a token, and that none of the `earlier` bots has the same one.
fn validate_token(bot: &Bot, earlier: &[Bot]) -> Result<(), ConfigError> {
    let Platform { token_key, token_variable, .. } = bot.platform;
    let keys = &bot.config.adapter;
    let error =
        |key: &str, problem: String| Err(ConfigError::new(format!("{}.{key}", bot.path), problem));
    let Some(token) = keys.get(token_key) else {
        if let Some(key) = keys.keys().find(|key| key.to_lowercase().contains("tok")) {
            return error(key, format!("unknown key; did you mean {token_key}?"));
        }
        let variable =
            (bot.account.id == Account::DEFAULT).then(|| format!(" or in {token_variable}"));
        let variable = variable.unwrap_or_default();
        return error(token_key, format!("the bot's token is missing; give it here{variable}"));
    };
    match earlier.iter().find(|other| other.config.adapter.get(token_key) == Some(token)) {
        Some(other) => error(token_key, format!("{} has the same token", other.path)),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use thinkd_channel::{ChatTarget, IdSyntax};

    use super::*;
    use crate::config::{Config, Person, Target, To, testing};

    /// A platform that exists only as a descriptor. Its ids start with `U` and its chats with `#`.
    const LETTERS: Platform = Platform {
        name: "letters",
        title: "Letters",
        token_key: "key",
        token_variable: "LETTERS_KEY",
        token_source: "its settings page",
        secret_keys: &["key", "signature"],
        ids: IdSyntax {
            is_id: |text| text.starts_with('U'),
            id_description: "an id that starts with U",
            parse_chat: |text| {
                Some(ChatTarget {
                    id: text.strip_prefix('#')?.into(),
                    topic: None,
                    is_person: None,
                })
            },
            chat_examples: "#Lobby",
        },
    };

    fn load(tree: Value) -> Result<Config, ConfigError> {
        let mut load_context = testing::load_context();
        load_context.platforms.push(LETTERS);
        testing::check(tree, &load_context)
    }

    #[test]
    fn a_new_platform_brings_its_own_id_syntax_and_secret_keys() {
        let accounts = json!({ "second": { "key": "b" } });
        let table =
            json!({ "key": "a", "signature": "s", "allowFrom": ["UAb"], "accounts": accounts });
        let commands = json!({ "ownerAllowFrom": ["UAb"] });
        let config =
            load(json!({ "channels": { "letters": table }, "commands": commands })).unwrap();

        assert_eq!(config.people.owners, [Person::new("letters", "UAb")]);
        assert!(config.bots[1].config.allow_from.cover("letters", Some("UAb")));
        assert_eq!(json!(config.bots[1].config.adapter), json!({ "key": "b" }));
        let target =
            |to| Target::new(Some("letters"), Some(&To::from(json!(to))), None, &config.bots);
        assert!(matches!(target("letters:#Lobby"), Ok(Target::Chat { id, .. }) if id == "Lobby"));
        assert_eq!(target("7"), Err(("to", "must be a chat's id, such as #Lobby".into())));
    }

    #[test]
    fn a_malformed_id_is_rejected_wherever_it_stands() {
        let guilds = json!({ "1": { "channels": { "2": { "users": [7, "UAb"] } } } });
        for (tree, path) in [
            (
                json!({ "channels": { "letters": { "groupAllowFrom": [7] } } }),
                "channels.letters.groupAllowFrom[0]",
            ),
            (
                json!({ "channels": { "discord": { "guilds": guilds } } }),
                "channels.discord.guilds.1.channels.2.users[1]",
            ),
            (
                json!({ "commands": { "ownerAllowFrom": ["letters:7"] } }),
                "commands.ownerAllowFrom[0]",
            ),
            (json!({ "commands": { "allowFrom": ["@ann"] } }), "commands.allowFrom.*[0]"),
            (
                json!({ "session": { "identityLinks": { "ann": [1.5] } } }),
                "session.identityLinks.ann[0]",
            ),
            (
                json!({ "bindings": [{ "agentId": "main", "match": { "guildId": "x" } }] }),
                "bindings[0].match.guildId",
            ),
        ] {
            assert_eq!(load(tree).err().map(|error| error.path).as_deref(), Some(path));
        }
    }
}

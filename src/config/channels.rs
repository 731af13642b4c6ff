//! The `channels` section: who may talk to each bot, and where.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use thinkd_channel::Account;

use super::{ConfigError, Ids, LoadContext, agents::with_defaults, decode, decode::unknown};
use crate::words::words;

/// What the config needs to know about a chat platform.
#[derive(Clone, Copy, Debug)]
pub struct Platform {
    /// Its key under `channels`.
    pub name: &'static str,
    /// The key of a bot's token.
    pub token_key: &'static str,
    /// The environment variable that stands in for that key.
    pub token_variable: &'static str,
}

/// One bot to run.
#[derive(Clone)]
pub struct Bot {
    /// Its name.
    pub account: Account,
    /// The path of its table in the config.
    pub path: String,
    /// Its table, laid over its channel's.
    pub config: ChannelConfig,
}

impl Bot {
    /// The keys that only its adapter knows.
    pub fn adapter_config<T: DeserializeOwned>(&self) -> Result<T, ConfigError> {
        decode(Value::Object(self.config.adapter.clone()), &self.path, || {
            let schema = schemars::schema_for!(ChannelConfig);
            let keys = schema.get("properties").and_then(Value::as_object);
            keys.into_iter().flat_map(Map::keys).cloned().collect()
        })
    }
}

with_defaults! {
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
        pub groups: BTreeMap<String, Room>,
        /// Rules for each Discord server by id, or for `"*"`.
        pub guilds: BTreeMap<String, Room>,
        /// How a reply is shown while it is written; `draft` unless set.
        pub streaming: Option<Streaming>,
        /// More bots, by a name of your choice. Each takes these same keys, and inherits all but the
        /// token and the webhook.
        #[schemars(with = "BTreeMap<String, ChannelConfig>")]
        pub accounts: BTreeMap<String, Map<String, Value>>,
        /// The keys that only the adapter knows.
        #[serde(flatten)]
        #[schemars(skip)]
        pub adapter: Map<String, Value>,
    }
}

with_defaults! {
    /// A group, topic, server or channel.
    #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
    #[serde(default, rename_all = "camelCase", deny_unknown_fields)]
    pub struct Room {
        /// `false` keeps the bot silent here.
        #[serde(alias = "allow")]
        pub enabled: Option<bool>,
        /// Whether it answers only mentions, replies and leading directives; `true` unless set.
        pub require_mention: Option<bool>,
        /// If set, the only people whom it answers here.
        #[serde(alias = "users")]
        pub allow_from: Option<Ids>,
        /// Rules for a group's topics by id. Other topics follow the group's.
        pub topics: BTreeMap<String, Room>,
        /// Rules for a server's channels by id, or for `"*"`. Under `allowlist`, listing any shuts
        /// the bot out of the others.
        pub channels: BTreeMap<String, Room>,
    }
}

words! {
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

words! {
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

words! {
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

/// The enabled bots of the section and of the token variables.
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
            bots.extend(platform.bots(table)?);
        }
    }
    Ok(bots)
}

impl Platform {
    fn bots(&self, mut base: Map<String, Value>) -> Result<Vec<Bot>, ConfigError> {
        let bot = |id: &str, path: String, table: Map<String, Value>| {
            let config: ChannelConfig = decode(Value::Object(table), &path, Vec::new)?;
            Ok::<_, ConfigError>(Bot { account: Account::new(self.name, id), path, config })
        };
        let first = bot(Account::DEFAULT, format!("channels.{}", self.name), base.clone())?;
        base.remove("accounts");
        let mut bots = Vec::new();
        for (id, own) in &first.config.accounts {
            let path = format!("{}.accounts.{id}", first.path);
            if id.is_empty()
                || !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
            {
                return Err(ConfigError::new(
                    path,
                    "an account's name takes letters, digits, `_` and `-`",
                ));
            }
            let mut table = base.clone();
            table.retain(|key, _| {
                id == Account::DEFAULT || (key != self.token_key && !key.starts_with("webhook"))
            });
            table.extend(own.clone());
            bots.push(bot(id, path, table)?);
        }
        let replaced = first.config.accounts.contains_key(Account::DEFAULT);
        let off = first.config.enabled == Some(false);
        if !replaced && (bots.is_empty() || base.contains_key(self.token_key)) {
            bots.insert(0, first);
        }
        bots.retain(|bot| !off && bot.config.enabled != Some(false));
        for (index, bot) in bots.iter().enumerate() {
            self.check_token(bot, &bots[..index])?;
        }
        Ok(bots)
    }

    fn check_token(&self, bot: &Bot, earlier: &[Bot]) -> Result<(), ConfigError> {
        let keys = &bot.config.adapter;
        let fault = |key: &str, problem: String| {
            Err(ConfigError::new(format!("{}.{key}", bot.path), problem))
        };
        let Some(token) = keys.get(self.token_key) else {
            if let Some(key) = keys.keys().find(|key| key.to_lowercase().contains("tok")) {
                return fault(key, format!("unknown key; did you mean {}?", self.token_key));
            }
            let variable = (bot.account.id == Account::DEFAULT)
                .then(|| format!(" or in {}", self.token_variable));
            return fault(
                self.token_key,
                format!("the bot's token is missing; give it here{}", variable.unwrap_or_default()),
            );
        };
        match earlier.iter().find(|other| other.config.adapter.get(self.token_key) == Some(token)) {
            Some(other) => fault(self.token_key, format!("{} has the same token", other.path)),
            None => Ok(()),
        }
    }
}

//! Where the output of a heartbeat or a job is delivered.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use thinkd_channel::{Account, ChatTarget, Platform};

use super::{Bot, unknown};

/// Where the output of a heartbeat or a job is delivered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Target {
    /// The first owner's direct chat, on this bot if one is named.
    Owner(Option<Account>),
    /// The direct chat that an owner last wrote in.
    Last,
    /// The output is not delivered.
    Nobody,
    /// This session of the web chat.
    Web(String),
    /// A chat of a bot.
    Chat {
        account: Account,
        /// The id of the person or the chat.
        id: String,
        topic: Option<String>,
        /// Whether `id` is a person's; `None` if the config does not say.
        person: Option<bool>,
    },
}

/// A chat: `7`, `-100123:topic:42`, `user:7` or `channel:900`; or the name of a web session.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(from = "Value")]
#[schemars(with = "super::Id")]
pub struct To(String);

impl From<Value> for To {
    fn from(value: Value) -> Self {
        Self(value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into()))
    }
}

impl Target {
    /// Parses the keys `target`, `to` and `accountId`. An error holds the invalid key and the
    /// problem.
    pub fn new(
        target: Option<&str>,
        to: Option<&To>,
        account: Option<&str>,
        bots: &[Bot],
    ) -> Result<Self, (&'static str, String)> {
        let (target, to) =
            (target.unwrap_or("owner").trim().to_lowercase(), to.map(|to| to.0.as_str()));
        let named = |bot: &&Bot| account.is_none_or(|id| bot.account.id.eq_ignore_ascii_case(id));
        let bot = |channel: Option<&str>| {
            let ours =
                bots.iter().filter(|bot| channel.is_none_or(|name| name == bot.account.channel));
            let first = ours.filter(named).min_by_key(|bot| bot.account.id != Account::DEFAULT);
            first.ok_or(("accountId", "no such bot is set up".to_owned()))
        };
        match (target.as_str(), to) {
            ("web" | "webchat", name) => Ok(Self::Web(name.unwrap_or("main").into())),
            ("none", _) => Ok(Self::Nobody),
            ("owner" | "last", Some(_)) => {
                let example = bots.first().map(|bot| format!(", such as {}", bot.platform.name));
                Err((
                    "to",
                    format!("it needs a channel as the target{}", example.unwrap_or_default()),
                ))
            }
            ("owner", None) => {
                let bot = account.map(|_| bot(None)).transpose()?;
                Ok(Self::Owner(bot.map(|bot| bot.account.clone())))
            }
            ("last", None) => Ok(Self::Last),
            (channel, _) if bots.iter().all(|bot| bot.account.channel != channel) => {
                let channels = bots.iter().map(|bot| bot.account.channel.as_str());
                let mut valid: Vec<_> =
                    ["owner", "last", "none", "web"].into_iter().chain(channels).collect();
                valid.dedup();
                Err(("target", unknown("target or a channel without a bot", channel, &valid)))
            }
            (channel, None) => Ok(Self::Owner(Some(bot(Some(channel))?.account.clone()))),
            (channel, Some(to)) => Self::chat(bot(Some(channel))?, to),
        }
    }

    fn chat(bot: &Bot, to: &str) -> Result<Self, (&'static str, String)> {
        let Platform { name, ids, .. } = bot.platform;
        let prefixed = to.split_once(':').filter(|(prefix, _)| prefix.eq_ignore_ascii_case(name));
        let ChatTarget { id, topic, is_person } =
            (ids.parse_chat)(prefixed.map_or(to, |(_, to)| to)).ok_or_else(|| {
                ("to", format!("must be a chat's id, such as {}", ids.chat_examples))
            })?;
        Ok(Self::Chat { account: bot.account.clone(), id, topic, person: is_person })
    }
}

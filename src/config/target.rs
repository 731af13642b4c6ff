//! Where the words of a heartbeat or a job go.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use thinkd_channel::Account;

use super::{Bot, unknown};

/// Where the words of a heartbeat or a job go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Target {
    /// The first owner's direct chat, on this bot if one is named.
    Owner(Option<Account>),
    /// The direct chat that an owner last wrote in.
    Last,
    /// Nowhere.
    Nobody,
    /// This session of the web chat.
    Web(String),
    /// A chat of a bot.
    Chat {
        /// The bot.
        account: Account,
        /// The id of the person or the chat.
        id: String,
        /// A topic in that chat.
        topic: Option<String>,
        /// Whether `id` is a person's, if that is said.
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
    /// Reads the keys `target`, `to` and `accountId`. An error starts with the key at fault.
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
            first
                .map(|bot| bot.account.clone())
                .ok_or(("accountId", "no such bot is set up".to_owned()))
        };
        match (target.as_str(), to) {
            ("web" | "webchat", name) => Ok(Self::Web(name.unwrap_or("main").into())),
            ("none", _) => Ok(Self::Nobody),
            ("owner" | "last", Some(_)) => {
                Err(("to", "it needs a channel as the target, such as telegram".into()))
            }
            ("owner", None) => Ok(Self::Owner(account.map(|_| bot(None)).transpose()?)),
            ("last", None) => Ok(Self::Last),
            (channel, _) if bots.iter().all(|bot| bot.account.channel != channel) => {
                let channels = bots.iter().map(|bot| bot.account.channel.as_str());
                let mut valid: Vec<_> =
                    ["owner", "last", "none", "web"].into_iter().chain(channels).collect();
                valid.dedup();
                Err(("target", unknown("target or a channel without a bot", channel, &valid)))
            }
            (channel, None) => Ok(Self::Owner(Some(bot(Some(channel))?))),
            (channel, Some(to)) => Self::chat(bot(Some(channel))?, &to.to_lowercase()).ok_or((
                "to",
                "must be a chat's id, such as 7, -100123:topic:42, user:7 or channel:900".into(),
            )),
        }
    }

    fn chat(account: Account, to: &str) -> Option<Self> {
        let to = to.strip_prefix(&format!("{}:", account.channel)).unwrap_or(to);
        let (person, to) = match to.split_once(':') {
            Some(("user", id)) => (Some(true), id),
            Some(("channel" | "group", id)) => (Some(false), id),
            _ => (to.starts_with('-').then_some(false), to),
        };
        let (id, topic) =
            to.split_once(":topic:").map_or((to, None), |(id, topic)| (id, Some(topic)));
        let valid =
            id.parse::<i128>().is_ok() && topic.is_none_or(|topic| topic.parse::<u64>().is_ok());
        valid.then(|| Self::Chat { account, id: id.into(), topic: topic.map(String::from), person })
    }
}

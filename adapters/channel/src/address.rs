//! Names for bots, chats and messages.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One bot on one platform.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Account {
    /// The platform's key under `channels` in the config, such as `telegram`.
    pub channel: String,
    /// The key under the channel's `accounts`, or [`Account::DEFAULT`].
    pub id: String,
}

impl Account {
    /// The id of the bot that a channel's own section configures.
    pub const DEFAULT: &str = "default";

    /// Names the bot `id` on `channel`.
    pub fn new(channel: impl Into<String>, id: impl Into<String>) -> Self {
        Self { channel: channel.into(), id: id.into() }
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id.as_str() {
            Self::DEFAULT => f.write_str(&self.channel),
            id => write!(f, "{}:{id}", self.channel),
        }
    }
}

/// Where a message came from, and where its reply goes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    /// The bot that speaks there.
    pub account: Account,
    /// The platform's id of the chat.
    pub chat: String,
    /// A topic inside the chat, on platforms where a topic is not a chat of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
}

/// A platform's id of one message in a chat.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MessageId(pub String);

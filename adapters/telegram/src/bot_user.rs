//! The bot's own user, as `getMe` returns it.

use serde::Deserialize;
use thinkd_channel::Identity;

#[derive(Deserialize)]
pub(crate) struct BotUser {
    pub(crate) id: i64,
    pub(crate) username: String,
    #[serde(default)]
    pub(crate) can_read_all_group_messages: bool,
}

impl BotUser {
    pub(crate) fn identity(&self) -> Identity {
        let start_link = Some(format!("https://t.me/{}?start=", self.username));
        Identity { name: self.handle(), start_link, invite_link: None }
    }

    pub(crate) fn handle(&self) -> String {
        format!("@{}", self.username)
    }
}

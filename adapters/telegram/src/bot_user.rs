//! The bot's own user, as `getMe` returns it.

use serde::Deserialize;
use teloxide_core::types::UserId;
use thinkd_channel::Identity;

/// teloxide's `Me` requires fields that an older self-hosted server does not send.
#[derive(Deserialize)]
pub(crate) struct BotUser {
    pub(crate) id: UserId,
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

//! The Telegram adapter of thinkd.

mod admins;
mod api;
mod blocks;
mod bot_user;
mod channel;
mod config;
mod error;
mod forwarder;
mod menu;
mod payloads;
mod poll;
mod receive;
mod render;
mod update;
mod upload;
mod webhook;
mod write;

use std::sync::Arc;

pub use config::Config;
use teloxide_core::payloads::{GetMe, GetWebhookInfo};
use thinkd_channel::{Account, Channel, Diagnosis, IdSyntax, Platform};

use crate::{api::Api, bot_user::BotUser, channel::Telegram};

pub const PLATFORM: Platform = Platform {
    name: "telegram",
    title: "Telegram",
    token_key: "botToken",
    token_variable: "TELEGRAM_BOT_TOKEN",
    token_source: "@BotFather",
    secret_keys: &["botToken", "webhookUrl", "webhookSecret"],
    ids: IdSyntax::NUMERIC,
};

/// Validates `config` and creates the bot's channel, without using the network.
pub fn open(account: Account, config: Config) -> Result<Arc<dyn Channel>, String> {
    Ok(Arc::new(Telegram::new(account, &config)?))
}

/// Asks Telegram who the bot is and what would keep messages from it. Changes nothing.
pub async fn examine(config: Config) -> Result<Diagnosis, String> {
    #[derive(serde::Deserialize)]
    struct WebhookInfo {
        url: String,
        last_error_message: Option<String>,
    }

    let (api, update_mode) = (Api::new(&config)?, config.update_mode()?);
    let me: BotUser = api.call(GetMe::new()).await.map_err(|error| error.to_string())?;
    let hook: WebhookInfo =
        api.call(GetWebhookInfo::new()).await.map_err(|error| error.to_string())?;

    let mut warnings = Vec::new();
    if !me.can_read_all_group_messages {
        warnings.push(
            "Privacy mode is on, so in groups the bot sees replies and commands, but no mentions \
             and none of the messages that would give a question its context. To change that, make it an admin, or send /setprivacy to @BotFather, choose Disable \
             and add it to the group again."
                .to_owned(),
        );
    }
    match (update_mode, hook.last_error_message) {
        (config::UpdateMode::Poll { .. }, _) if !hook.url.is_empty() => warnings.push(
            "The bot has a webhook, which thinkd removes in order to poll. If another program \
             relies on it, give thinkd a bot of its own; if it is thinkd's, set webhookUrl."
                .to_owned(),
        ),
        (config::UpdateMode::Webhook { .. }, Some(error)) => warnings.push(format!(
            "Telegram's last error with the webhook was: {error}. Check that webhookUrl reaches \
             the daemon over HTTPS."
        )),
        _ => {}
    }
    Ok(Diagnosis { identity: me.identity(), warnings })
}

//! The Discord adapter of thinkd.
//!
//! serenity builds the request bodies. The gateway and REST clients are our own, because serenity's
//! reorder events, hide rate limits and fall back to the real Discord.

mod backfill;
mod cache;
mod channel;
mod config;
mod decode;
mod dispatch;
mod error;
mod event;
mod forwarder;
mod gateway;
mod health;
mod interaction;
mod json;
mod payload;
mod pending;
mod permissions;
mod position_store;
mod positions;
mod queue;
mod receive;
mod render;
mod resolver;
mod response;
mod rest;
mod shard;

use std::sync::Arc;

pub use config::Config;
use serenity::model::application::ApplicationFlags;
use thinkd_channel::{Account, Channel, Diagnosis, IdSyntax, Platform};

use crate::{channel::Discord, error::MISSING_CONTENT_INTENT, event::BotUser, rest::Rest};

pub const PLATFORM: Platform = Platform {
    name: "discord",
    title: "Discord",
    token_key: "token",
    token_variable: "DISCORD_BOT_TOKEN",
    token_source: "the Discord Developer Portal",
    secret_keys: &["token"],
    ids: IdSyntax::NUMERIC,
};

/// Validates `config` and creates the bot's channel, without using the network.
pub fn open(account: Account, config: Config) -> Result<Arc<dyn Channel>, String> {
    Ok(Arc::new(Discord::new(account, Rest::new(&config)?)))
}

/// Asks Discord who the bot is and what would keep messages from it. Changes nothing.
pub async fn examine(config: Config) -> Result<Diagnosis, String> {
    let rest = Rest::new(&config)?;
    let (user, application) = tokio::try_join!(rest.get("users/@me"), rest.get("applications/@me"))
        .map_err(|error| error.to_string())?;
    let me =
        BotUser::read(&user, &application).ok_or("Discord's response does not identify a bot")?;

    let mut warnings = Vec::new();
    let flags = application["flags"].as_u64().unwrap_or_default();
    let content = ApplicationFlags::GATEWAY_MESSAGE_CONTENT
        | ApplicationFlags::GATEWAY_MESSAGE_CONTENT_LIMITED;
    if flags & content.bits() == 0 {
        warnings.push(MISSING_CONTENT_INTENT.to_owned());
    }
    if application["interactions_endpoint_url"].as_str().is_some_and(|url| !url.is_empty()) {
        warnings.push(
            "Slash commands and buttons go to another program. To change that, clear Interactions \
             Endpoint URL under General Information in the Discord Developer Portal."
                .to_owned(),
        );
    }
    Ok(Diagnosis { identity: me.identity(), warnings })
}

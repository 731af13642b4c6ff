//! The Discord adapter of thinkd.
//!
//! Events are read into serenity's types, and its builders make the request bodies. The gateway and
//! REST clients are our own, for the reasons in `docs/adapters.md`.

mod backfill;
mod cache;
mod channel;
mod commands;
mod config;
mod content;
mod decode;
mod dispatch;
mod error;
mod event;
mod forwarder;
mod gateway;
mod health;
mod interaction;
mod invocation;
mod joins;
mod open_interactions;
mod payload;
mod permissions;
mod position_store;
mod positions;
mod queue;
mod rate_limit;
mod receive;
mod render;
mod resolver;
mod responder;
mod rest;
mod shard;
mod writer;

use std::sync::Arc;

pub use config::Config;
use serenity::model::{
    application::{ApplicationFlags, CurrentApplicationInfo},
    user::User,
};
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

/// Asks Discord who the bot is and what would keep messages from it, and opens a gateway socket.
/// It changes nothing and starts no session.
pub async fn examine(config: Config) -> Result<Diagnosis, String> {
    let rest = Rest::new(&config)?;
    let (user, application): (User, CurrentApplicationInfo) =
        tokio::try_join!(rest.fetch("users/@me"), rest.fetch("applications/@me"))
            .map_err(|error| error.to_string())?;
    let me = BotUser::new(&user, application.id);
    gateway::probe(&rest).await?;

    let mut warnings = Vec::new();
    let flags = application.flags.unwrap_or_default();
    let content = ApplicationFlags::GATEWAY_MESSAGE_CONTENT
        | ApplicationFlags::GATEWAY_MESSAGE_CONTENT_LIMITED;
    if !flags.intersects(content) {
        warnings.push(MISSING_CONTENT_INTENT.to_owned());
    }
    if application.interactions_endpoint_url.is_some_and(|url| !url.is_empty()) {
        warnings.push(
            "Slash commands and buttons go to another program. To change that, clear Interactions \
             Endpoint URL under General Information in the Discord Developer Portal."
                .to_owned(),
        );
    }
    Ok(Diagnosis { identity: me.identity(), warnings })
}

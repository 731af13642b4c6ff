//! Registers the command menu, and its translations.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::de::IgnoredAny;
use teloxide_core::{payloads::SetMyCommands, types::BotCommand};
use thinkd_channel::{CommandInfo, Host};

use crate::{api::Api, bot_user::BotUser, error::ApiError};

/// The key of the adapter's state that identifies the translations that Telegram has.
const REGISTERED: &str = "translated-menus";

/// Telegram keeps the menus, so the translations are sent again only when they have changed.
pub(crate) async fn register(api: &Api, host: &dyn Host, me: &BotUser) -> Result<(), ApiError> {
    set(api, &host.commands(), None).await?;
    let menus = host.translated_commands();
    let mut hasher = DefaultHasher::new();
    (me.id, &menus).hash(&mut hasher);
    let state = (REGISTERED.to_owned(), hasher.finish().to_string());
    if host.load_state().await.is_ok_and(|stored| stored.contains(&state)) {
        return Ok(());
    }
    // Telegram takes only two-letter codes, without a region. Of two regions, the first one stays.
    for menu in menus.iter().rev() {
        if let Some(code) = menu.language.split('-').next().filter(|code| code.len() == 2) {
            set(api, &menu.commands, Some(code)).await?;
        }
    }
    // If this fails, the next start sends them again.
    host.save_state(REGISTERED, Some(&state.1)).await.ok();
    Ok(())
}

async fn set(api: &Api, commands: &[CommandInfo], language: Option<&str>) -> Result<(), ApiError> {
    let commands = || commands.iter().map(|it| BotCommand::new(it.name, &it.description));
    let call = || SetMyCommands {
        language_code: language.map(String::from),
        ..SetMyCommands::new(commands())
    };
    api.call_with_retries::<IgnoredAny, _>(call, |_| {}).await.map(drop)
}

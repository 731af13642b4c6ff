//! The chat platforms that this build has adapters for.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use thinkd_channel::{Channel, Diagnosis};

use crate::config::{Bot, ConfigError, Platform};

/// One adapter crate.
#[derive(Clone, Copy)]
pub struct Adapter {
    /// What the config knows about it.
    pub platform: Platform,
    /// Checks a bot's keys and makes its channel, without using the network.
    pub open: fn(&Bot) -> Result<Arc<dyn Channel>, ConfigError>,
    /// Asks the platform about a bot.
    pub examine: fn(&Bot) -> BoxFuture<'_, Result<Diagnosis, String>>,
    /// The JSON Schema of its own keys.
    pub schema: fn() -> schemars::Schema,
}

macro_rules! adapter {
    ($name:ident) => {
        Adapter {
            platform: Platform {
                name: $name::NAME,
                token_key: $name::TOKEN_KEY,
                token_variable: $name::TOKEN_VARIABLE,
            },
            open: |bot| {
                $name::open(bot.account.clone(), bot.adapter_config()?)
                    .map_err(|problem| ConfigError::new(&bot.path, problem))
            },
            examine: |bot| {
                Box::pin(async {
                    $name::examine(bot.adapter_config().map_err(|fault| fault.to_string())?).await
                })
            },
            schema: || schemars::schema_for!($name::Config),
        }
    };
}

/// Every adapter.
pub const ALL: [Adapter; 2] = [adapter!(thinkd_telegram), adapter!(thinkd_discord)];

/// The adapter of a bot.
pub fn of(bot: &Bot) -> Adapter {
    let found = ALL.into_iter().find(|adapter| adapter.platform.name == bot.account.channel);
    found.expect("the config has bots only on these platforms")
}

//! The list of adapters. No other source file outside `adapters/` names a platform.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use thinkd_channel::{Channel, Diagnosis};

use crate::config::{Bot, ConfigError, Platform};

/// The entry points of one adapter crate.
#[derive(Clone, Copy)]
pub struct Adapter {
    pub platform: Platform,
    /// Validates a bot's keys and creates its channel, without using the network.
    pub open: fn(&Bot) -> Result<Arc<dyn Channel>, ConfigError>,
    /// Asks the platform who a bot is and what is misconfigured.
    pub examine: fn(&Bot) -> BoxFuture<'_, Result<Diagnosis, String>>,
    /// The JSON Schema of the keys that only this platform has.
    pub schema: fn() -> schemars::Schema,
}

macro_rules! adapter {
    ($name:ident) => {
        Adapter {
            platform: $name::PLATFORM,
            open: |bot| {
                $name::open(bot.account.clone(), bot.adapter_config()?)
                    .map_err(|problem| ConfigError::new(&bot.path, problem))
            },
            examine: |bot| {
                Box::pin(async {
                    $name::examine(bot.adapter_config().map_err(|error| error.to_string())?).await
                })
            },
            schema: || schemars::schema_for!($name::Config),
        }
    };
}

pub const ALL: [Adapter; 2] = [adapter!(thinkd_telegram), adapter!(thinkd_discord)];

/// Returns the adapter that runs `bot`.
pub fn of(bot: &Bot) -> Adapter {
    let found = ALL.into_iter().find(|adapter| adapter.platform.name == bot.account.channel);
    found.expect("the config has bots only on these platforms")
}

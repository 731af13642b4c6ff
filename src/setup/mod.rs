//! Gets a daemon ready to run: writes, checks and examines its config, and installs its service.

mod schema;

pub use schema::schema;

use crate::{
    config::{Config, ConfigError},
    daemon::platforms,
};

/// Passes `config` on unless start-up would refuse it. It uses neither the network nor the store.
pub fn startable(config: Config) -> Result<Config, ConfigError> {
    for bot in &config.bots {
        (platforms::of(bot).open)(bot)?;
    }
    Ok(config)
}

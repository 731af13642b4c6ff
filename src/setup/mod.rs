//! Gets a daemon ready to run: writes, checks and examines its config, installs its service, and
//! finds it once it runs.

pub mod doctor;
mod draft;
mod locate;
pub mod openclaw;
mod private;
mod probe;
mod schema;
mod service;

pub use draft::{Draft, DraftBot};
pub use locate::{connect, connect_if_up, gateway, only};
pub use private::PrivateFile;
use probe::probe;
pub use schema::schema;
pub use service::Service;

use crate::{
    agent::AgentRunner,
    config::{Config, ConfigError},
    daemon::platforms,
};

/// Passes `config` on unless start-up would refuse it. It uses neither the network nor the store.
pub fn startable(config: Config) -> Result<Config, ConfigError> {
    for bot in &config.bots {
        (platforms::of(bot).open)(bot)?;
    }
    AgentRunner::check(&config.mcp)?;
    Ok(config)
}

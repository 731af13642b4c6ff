//! Everything around running the daemon: writing, importing and checking its config, installing its
//! service, and connecting to it.

mod caps;
pub mod doctor;
mod initial_config;
mod locate;
pub mod openclaw;
mod prices;
mod private;
mod probe;
mod schema;
mod service;
mod sharing;
mod tool_names;

pub use caps::cap_warnings;
pub use initial_config::{InitialBot, InitialConfig};
pub use locate::{connect, connect_if_up, gateway, only};
pub use private::PrivateFile;
use probe::probe;
pub use schema::schema;
pub use service::Service;
use sharing::sharing_warning;
pub use tool_names::tool_warnings;

use crate::{
    agent::AgentRunner,
    config::{Config, ConfigError},
    daemon::platforms,
};

/// Returns `config` unless start-up would reject it. It uses neither the network nor the store.
pub fn startable(config: Config) -> Result<Config, ConfigError> {
    for bot in &config.bots {
        (platforms::of(bot).open)(bot)?;
    }
    AgentRunner::check(&config.mcp)?;
    Ok(config)
}

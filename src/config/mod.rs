//! The config file: its keys, and how it is read and checked.

mod agents;
mod bindings;
mod channels;
mod decode;
mod defaults;
mod duplicate_keys;
mod file;
pub mod gateway;
pub mod heartbeat;
pub mod media;
mod messages;
mod people;
mod stored;
mod strict;
mod target;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
pub mod tools;
pub mod web;

use std::{path::PathBuf, sync::Arc};

pub use agents::{
    Agent, AgentConfig, Allowance, Budget, Compaction, ToolLists, ToolProgressDetail,
};
pub use bindings::{Binding, BindingMatch, PeerKind};
pub use channels::{
    Bot, ChannelConfig, DmPolicy, GroupPolicy, HistoryLimit, RoomConfig, Streaming,
};
pub use decode::decode;
pub use file::{ConfigFile, StoreConfig};
pub use messages::MessagesConfig;
pub use people::{DmScope, Id, Ids, PeopleConfig, Person};
pub use stored::{
    DefaultKey, DefaultsPatch, HEARTBEAT_EVERY, Ignored, StoredDefault, StoredDefaults,
    StoredLayer, Subject,
};
pub use target::{Target, To};
use thinkd_channel::Account;
pub use thinkd_channel::Platform;

use self::{
    gateway::GatewayConfig,
    stored::Overlay,
    tools::{McpConfig, ToolsConfig},
};
use crate::catalog::{CatalogError, Learned, Models, ProfileHook};
pub(crate) use crate::keyword::unknown;
pub use crate::{
    catalog::{Environment, config as models},
    overrides::Defaults,
    time::{ActiveHours, Interval, Zone},
};

/// A validated config, combined with the environment.
pub struct Config {
    /// The agents, the default one first; never empty.
    pub agents: Vec<Agent>,
    pub models: Arc<Models>,
    /// The bots to run.
    pub bots: Vec<Bot>,
    /// Which agent answers where.
    pub bindings: Vec<Binding>,
    /// Owners, and who shares a session with whom.
    pub people: PeopleConfig,
    /// The `gateway` section.
    pub gateway: GatewayConfig,
    /// The `store` section.
    pub store: StoreConfig,
    /// The `tools` section.
    pub tools: ToolsConfig,
    /// The service of `tools.web.search`, or the one whose variable is set.
    pub search: Option<web::SearchService>,
    /// The `mcp` section.
    pub mcp: McpConfig,
    pub messages: MessagesConfig,
    /// The defaults from the store, which `agents` and `bots` include.
    pub stored: StoredLayer,
    /// What the config was built from.
    source: Arc<(ConfigFile, LoadContext)>,
}

impl Config {
    /// Validates `file`, and fills in unset values from `load_context`.
    pub fn new(file: ConfigFile, load_context: &LoadContext) -> Result<Self, ConfigError> {
        Self::build(Arc::new((file, load_context.clone())), Arc::default(), Arc::default())
    }

    /// The same config, with its models built from other `learned` facts.
    pub fn with_learned(&self, learned: &Arc<Learned>) -> Result<Self, ConfigError> {
        self.rebuilt(learned, &self.stored.values)
    }

    /// The same config, with other `stored` defaults.
    pub fn with_stored(&self, stored: &Arc<StoredDefaults>) -> Result<Self, ConfigError> {
        self.rebuilt(self.models.learned(), stored)
    }

    /// The same reading of the file, combined with what the store holds.
    pub fn rebuilt(
        &self,
        learned: &Arc<Learned>,
        stored: &Arc<StoredDefaults>,
    ) -> Result<Self, ConfigError> {
        Self::build(self.source.clone(), learned.clone(), stored.clone())
    }

    /// Whether both configs come from the same reading of the file.
    pub fn is_same_load(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
    }

    fn build(
        source: Arc<(ConfigFile, LoadContext)>,
        learned: Arc<Learned>,
        stored: Arc<StoredDefaults>,
    ) -> Result<Self, ConfigError> {
        let (file, load_context) = (source.0.clone(), &source.1);
        let mut bots = channels::bots(&file.channels, load_context)?;
        let mut mentioned = file.mentioned_models();
        mentioned.extend(bots.iter().flat_map(Bot::mentioned_models));
        let mut models = Models::new(
            &file.models,
            &file.agents.defaults.models,
            &mentioned,
            &load_context.environment,
            load_context.profile_hook.clone(),
            learned,
        )?;
        let mut agents = file.agents.check(&models, &bots, load_context)?;
        for (index, binding) in file.bindings.iter().enumerate() {
            binding.check(index, &agents, &load_context.platforms)?;
        }
        file.gateway.check()?;
        file.tools.media.audio.check(&models)?;
        let overlay = Overlay {
            file: &source.0,
            load_context,
            models: &mut models,
            agents: &mut agents,
            bots: &mut bots,
        };
        let ignored = overlay.apply(&stored);
        Ok(Self {
            bots,
            stored: StoredLayer { values: stored, ignored },
            people: PeopleConfig::new(file.commands, file.session, &load_context.platforms)?,
            models: Arc::new(models),
            agents,
            bindings: file.bindings,
            gateway: file.gateway,
            store: file.store,
            search: file.tools.web.search.service(&load_context.environment)?,
            tools: file.tools,
            mcp: file.mcp,
            messages: file.messages,
            source,
        })
    }

    /// The agent that answers where no binding says otherwise.
    pub fn default_agent(&self) -> &Agent {
        &self.agents[0]
    }

    /// The agent with this id.
    pub fn agent(&self, id: &str) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.id == id)
    }

    /// The tool lists of `agents.defaults` and of each agent's own table, with the table's path.
    pub fn agent_tool_lists(&self) -> Vec<(String, &ToolLists)> {
        self.source.0.agents.tool_lists()
    }

    /// The bot of this account.
    pub fn bot(&self, account: &Account) -> Option<&Bot> {
        self.bots.iter().find(|bot| bot.account == *account)
    }
}

/// The inputs to loading a config, apart from the file's contents.
#[derive(Clone, Default)]
pub struct LoadContext {
    /// The config file, if there is one.
    pub file: Option<PathBuf>,
    pub state: PathBuf,
    pub environment: Environment,
    /// The chat platforms that there are adapters for.
    pub platforms: Vec<Platform>,
    /// The profiles that plugins supply.
    pub profile_hook: Option<ProfileHook>,
}

impl LoadContext {
    /// The folder of the built-in store.
    pub fn store_folder(&self) -> PathBuf {
        self.state.join("store")
    }
}

/// An error in the config. It never contains a value, because any value may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {problem}")]
pub struct ConfigError {
    /// The key's path, such as `agents.defaults.model`, or the file's name.
    pub path: String,
    /// What is wrong, and how to fix it.
    pub problem: String,
}

impl ConfigError {
    pub fn new(path: impl Into<String>, problem: impl ToString) -> Self {
        Self { path: path.into(), problem: problem.to_string() }
    }
}

impl From<CatalogError> for ConfigError {
    fn from(CatalogError { path, problem }: CatalogError) -> Self {
        Self { path, problem }
    }
}

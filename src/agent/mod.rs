//! Runs one turn: model calls, tools and plugins. This module knows nothing about sessions or
//! chats.

mod compaction;
mod grade;
mod host;
pub mod inbox;
mod instructions;
mod mcp;
mod memory;
mod metered;
mod model_call;
mod plugin;
mod policy;
mod process;
mod prompt;
mod refused_history;
mod refused_media;
mod rejections;
mod retries;
mod runtime;
mod schema;
mod skills;
mod summary;
mod templates;
mod text;
mod tool;
mod tool_loop;
mod toolbox;
mod tools;
mod trial;
mod turn;

use std::sync::{Arc, atomic::AtomicUsize};

pub use grade::{GradeRequest, PreviousTurn};
pub use host::{
    Abandoned, ApprovalDecision, ApprovalRequest, CallMeter, ToolUse, TurnEvent, TurnHost,
};
pub(crate) use instructions::{HEARTBEAT_FILE, PERSONAL_FILES, SKILLS_FOLDER, SYSTEM_PROMPT_FILES};
pub use memory::{StoredNotes, distribute_notes};
pub use plugin::{Plugin, Scope};
pub(crate) use policy::names_a_tool;
pub(crate) use prompt::FILE_LIMIT as INSTRUCTION_FILE_LIMIT;
pub use rejections::Rejections;
pub use schema::tool_spec;
pub use templates::create_workspace;
pub use tool::{Label, Tool, ToolError, read_arguments};
pub(crate) use tools::{BUILT_IN, WRITTEN_BY_MODEL};
pub use turn::{Answer, Persona, Privilege, Turn, TurnError};

/// For the fuzz targets. It is no part of the plugin API.
#[doc(hidden)]
pub mod parsers {
    pub use super::{
        skills::description as skill_description,
        tools::{explain, html_to_markdown, mentions_url},
    };
}

use crate::{
    access::Caller,
    catalog::Model,
    config::{
        ConfigError,
        tools::{McpConfig, ToolsConfig},
    },
    conversation::History,
    level::Level,
    provider::{ProviderHealth, Providers},
    store::Store,
};

/// Runs turns under one config. Making one is cheap: connections and servers start when needed.
pub struct AgentRunner {
    providers: Providers,
    store: Arc<dyn Store>,
    plugins: Vec<Arc<dyn Plugin>>,
    /// Those of `plugins` that are MCP servers.
    mcp_servers: Vec<Arc<mcp::McpPlugin>>,
    policy: policy::ToolPolicy,
    prompts: prompt::PromptCache,
    max_steps: usize,
}

impl AgentRunner {
    /// Sets up the tools and plugins. `store` keeps their values, such as notes. MCP servers whose
    /// keys have not changed are taken over from the `previous` runner.
    pub fn new(
        tools: &ToolsConfig,
        mcp: &McpConfig,
        store: Arc<dyn Store>,
        previous: Option<&Self>,
    ) -> Result<Self, ConfigError> {
        let mut plugins: Vec<Arc<dyn Plugin>> = vec![
            Arc::new(tools::BuiltInTools::new(tools)),
            Arc::new(tools::SearchPlugin::new()),
            Arc::new(memory::ActiveMemory::new()),
            Arc::new(skills::Skills),
        ];
        let mcp_servers = mcp::plugins(mcp, previous.map_or(&[], |runner| &runner.mcp_servers))?;
        plugins.extend(mcp_servers.iter().map(|server| server.clone() as Arc<dyn Plugin>));
        Ok(Self {
            providers: Providers::with_health(
                previous.map(|runner| runner.providers.health.clone()).unwrap_or_default(),
            ),
            store,
            plugins,
            mcp_servers,
            policy: policy::ToolPolicy::new(tools),
            prompts: prompt::PromptCache::default(),
            max_steps: tools.max_steps.get(),
        })
    }

    /// Returns the error that [`AgentRunner::new`] would, without needing a store.
    pub fn check(mcp: &McpConfig) -> Result<(), ConfigError> {
        mcp::plugins(mcp, &[]).map(drop)
    }

    pub fn provider_health(&self) -> &ProviderHealth {
        &self.providers.health
    }

    /// The name of each MCP server that is not available, with the cause.
    pub fn mcp_failures(&self) -> impl Iterator<Item = (&str, String)> {
        self.mcp_servers.iter().filter_map(|server| server.failure())
    }

    /// Whether `caller` may have the agent with this id read files of its workspace.
    pub fn allows_file_tools(&self, caller: &Caller, agent: &str) -> bool {
        let privilege = if caller.all_tools { Privilege::Owner } else { Privilege::Guest };
        self.policy.for_caller(caller, agent).allows(privilege, "read")
    }

    /// Adds `plugins` after the built-in ones.
    pub fn with_plugins(mut self, plugins: Vec<Arc<dyn Plugin>>) -> Self {
        self.plugins.extend(plugins);
        self
    }

    /// Runs `turn` to its answer, which it leaves as the last of `turn.steps`. Dropping the future
    /// stops the turn and every process that it started.
    pub async fn run(&self, turn: &mut Turn, host: &dyn TurnHost) -> Result<Answer, TurnError> {
        let (subagents, policy) = (&AtomicUsize::new(0), &*self.policy.for_turn(turn));
        tool_loop::run(
            plugin::LoopContext { agent: self, policy, host, depth: 0, parent: None, subagents },
            turn,
        )
        .await
    }

    /// Writes a summary that can replace all of `history`, at the lowest level that `model` accepts.
    /// It fails if the model rejects every level up to `ceiling`.
    pub async fn summarise(
        &self,
        model: &Arc<Model>,
        ceiling: Option<Level>,
        history: &History,
        host: &dyn TurnHost,
    ) -> Result<String, TurnError> {
        summary::summarise(
            &self.providers,
            host,
            model,
            ceiling,
            history.summary.as_deref(),
            &history.entries,
        )
        .await
    }

    /// Picks the level for `/t auto`. Returns `None` if there is no choice, or if the grader's call
    /// times out or its reply is unclear.
    pub async fn grade(&self, request: GradeRequest<'_>, meter: &dyn CallMeter) -> Option<Level> {
        grade::grade(&self.providers, meter, request).await
    }

    /// Answers one question without tools or history.
    pub async fn answer_alone(
        &self,
        model: &Arc<Model>,
        level: Level,
        question: &str,
        meter: &dyn CallMeter,
    ) -> Result<String, TurnError> {
        trial::answer(&self.providers, meter, model, level, question).await
    }
}

//! Runs one turn: model calls, tools and plugins. It knows no session and no chat.

mod host;
mod turn;

use std::sync::Arc;

pub use host::{Abandoned, Report, ToolUse, TurnHost, Verdict};
pub use turn::{Answer, Failure, Persona, Privilege, Turn};

use crate::{
    catalog::Model,
    config::{
        ConfigError,
        tools::{McpConfig, ToolsConfig},
    },
    conversation::{Entry, History, Question, Usage},
    level::Level,
    provider::Providers,
    store::Store,
};

/// Runs turns under one config. Making one is cheap: connections and servers start when needed.
pub struct Agent {
    providers: Providers,
}

impl Agent {
    /// Sets up the tools and plugins. `store` keeps their values, such as notes.
    pub fn new(
        _tools: &ToolsConfig,
        _mcp: &McpConfig,
        _store: Arc<dyn Store>,
    ) -> Result<Self, ConfigError> {
        Ok(Self { providers: Providers::default() })
    }

    /// Runs `turn` to its answer, which it leaves as the last of `turn.steps`. Dropping the future
    /// stops the turn and every process that it started.
    pub async fn run(&self, _turn: &mut Turn, _host: &dyn TurnHost) -> Result<Answer, Failure> {
        let _ = &self.providers;
        Err(Failure::Model("no loop is built".into()))
    }

    /// Sums up the whole of `history` in a text that can stand for it.
    pub async fn summarise(
        &self,
        _model: &Arc<Model>,
        _history: &History,
    ) -> Result<(String, Usage), Failure> {
        Err(Failure::Model("no loop is built".into()))
    }

    /// Asks `grader`, in one short call at its lowest level, which of `levels` suits `question`.
    /// There is no level if the reply is late or makes no sense.
    pub async fn grade(
        &self,
        _grader: &Arc<Model>,
        _question: &Question,
        _levels: &[Level],
    ) -> (Option<Level>, Usage) {
        let _: Option<Entry> = None;
        (None, Usage::default())
    }
}

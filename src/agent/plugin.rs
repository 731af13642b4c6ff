//! The interface through which plugins take part in a turn.

use std::sync::{Arc, atomic::AtomicUsize};

use async_trait::async_trait;

use super::{AgentRunner, Tool, Turn, TurnHost, policy::ToolPolicy};
use crate::{
    catalog::ModelId,
    config::models::{ModelEntry, ProfileConfig},
    store::Store,
    text::Text,
};

/// Adds context and tools to turns. Every method is optional, and runs for every turn, so it should
/// be quick.
#[async_trait]
pub trait Plugin: Send + Sync + 'static {
    /// Text for the model to read beside the new message. It stays in the history.
    async fn context(&self, _scope: &Scope<'_>) -> Option<String> {
        None
    }

    /// The tools on offer. Only owners get them, unless `tools.allow` names them. Offer the same
    /// ones throughout a conversation, or the provider's prompt cache is lost.
    async fn tools(&self, _scope: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        Vec::new()
    }

    /// The thinking profile of a model, ahead of the catalog's. It is asked once for each model,
    /// unless the config names a profile for it.
    fn profile(&self, _model: &ModelId, _entry: &ModelEntry) -> Option<ProfileConfig> {
        None
    }
}

/// The running turn, as plugins and tools see it.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// Who asks, where, and with which rights and models.
    pub turn: &'a Turn,
    pub(super) context: LoopContext<'a>,
}

impl Scope<'_> {
    /// The store, for a plugin's values under a prefix of its own.
    pub fn store(&self) -> &Arc<dyn Store> {
        &self.context.agent.store
    }

    /// Adds a line to what `/trace` and `/status` show.
    pub fn trace(&self, line: impl Into<Text>) {
        self.context.host.trace(line.into());
    }
}

/// The environment of one tool loop, either a turn's own or a sub-agent's.
#[derive(Clone, Copy)]
pub(super) struct LoopContext<'a> {
    pub(super) agent: &'a AgentRunner,
    /// With the lists of the turn's agent and chat.
    pub(super) policy: &'a ToolPolicy,
    pub(super) host: &'a dyn TurnHost,
    /// How many loops enclose this one.
    pub(super) depth: usize,
    /// The turn that started this sub-agent.
    pub(super) parent: Option<&'a Scope<'a>>,
    /// How many sub-agents the whole turn has started.
    pub(super) subagents: &'a AtomicUsize,
}

//! The built-in tools.

mod approval;
mod exec;
mod explain;
mod files;
mod llm_task;
mod nested;
mod subagent;
mod workspace;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Plugin, Scope, Tool};
use crate::{config::tools::ToolsConfig, provider::ToolSpec};

/// Offers the built-in tools.
pub(super) struct BuiltIn {
    tools: Vec<Arc<dyn Tool>>,
    subagent: Arc<dyn Tool>,
    max_depth: usize,
}

impl BuiltIn {
    pub(super) fn new(config: &ToolsConfig) -> Self {
        Self {
            tools: vec![
                Arc::new(files::Read::new()),
                Arc::new(files::Write::new()),
                Arc::new(files::Edit::new()),
                Arc::new(exec::Exec::new(config.exec.clone())),
                Arc::new(llm_task::LlmTask::new()),
            ],
            subagent: Arc::new(subagent::Subagent::new(config.subagents.max_per_turn)),
            max_depth: config.subagents.max_spawn_depth.into(),
        }
    }
}

#[async_trait]
impl Plugin for BuiltIn {
    async fn tools(&self, scope: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        let subagent = (scope.run.depth < self.max_depth).then_some(&self.subagent);
        self.tools.iter().chain(subagent).cloned().collect()
    }
}

/// The spec of a tool with these `properties`, of which `required` must be given.
pub(super) fn spec(name: &str, about: &str, required: &[&str], properties: Value) -> ToolSpec {
    let parameters = json!({ "type": "object", "properties": properties, "required": required });
    ToolSpec { name: name.into(), description: about.into(), parameters }
}

/// The text of an argument that has not been checked, for a label.
pub(super) fn shown<'a>(arguments: &'a Value, name: &str) -> &'a str {
    arguments[name].as_str().unwrap_or("?")
}

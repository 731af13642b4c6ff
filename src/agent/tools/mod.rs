//! The built-in tools. To add one, write its file and give it a row in [`REGISTRY`].

mod approval;
mod exec;
mod explain;
mod file_change;
mod files;
mod llm_task;
mod nested;
pub(super) mod send_file;
mod shell_line;
mod subagent;
pub(super) mod web;
mod workspace;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

pub(super) use self::web::SearchPlugin;
pub(crate) use self::web::WRITTEN_BY_MODEL;
pub use self::{
    explain::explain,
    web::{html_to_markdown, mentions_url},
};
use super::{Plugin, Scope, Tool};
use crate::config::tools::ToolsConfig;

type Constructor = fn(&ToolsConfig) -> Arc<dyn Tool>;

/// One row of [`REGISTRY`].
pub(super) struct Registration {
    pub(super) name: &'static str,
    /// The name that stands for this tool and similar ones in `tools.allow` and `tools.deny`.
    pub(super) group: Option<&'static str>,
    /// Whether guests get the tool by default. It must then reach only public data and the caller's own.
    pub(super) for_guests: bool,
    /// `None` if a built-in plugin offers the tool, because not every turn gets it.
    constructor: Option<Constructor>,
}

/// Every built-in tool. Those with a constructor are offered to the model in this order.
pub(super) const REGISTRY: &[Registration] = &[
    tool("read", |_| Arc::new(files::Read::new())).in_group("group:fs"),
    tool("write", |_| Arc::new(files::Write::new())).in_group("group:fs"),
    tool("edit", |_| Arc::new(files::Edit::new())).in_group("group:fs"),
    tool(send_file::NAME, |_| Arc::new(send_file::SendFile::new())).in_group("group:fs"),
    tool("exec", |config| Arc::new(exec::Exec::new(config))).in_group("group:runtime"),
    from_plugin("cron"),
    from_plugin(super::skills::NAME),
    from_plugin("memory").in_group("group:memory").open_to_guests(),
    tool("llm-task", |_| Arc::new(llm_task::LlmTask::new())),
    tool(subagent::NAME, |config| Arc::new(subagent::Subagent::new(config))).open_to_guests(),
    tool("web_fetch", |config| Arc::new(web::WebFetch::new(config)))
        .in_group("group:web")
        .open_to_guests(),
    from_plugin("web_search").in_group("group:web").open_to_guests(),
];

/// The names in [`REGISTRY`].
pub(crate) const BUILT_IN: [&str; REGISTRY.len()] = {
    let mut names = [""; REGISTRY.len()];
    let mut index = 0;
    while index < names.len() {
        names[index] = REGISTRY[index].name;
        index += 1;
    }
    names
};

const fn tool(name: &'static str, constructor: Constructor) -> Registration {
    Registration { constructor: Some(constructor), ..from_plugin(name) }
}

const fn from_plugin(name: &'static str) -> Registration {
    Registration { name, group: None, for_guests: false, constructor: None }
}

impl Registration {
    const fn in_group(self, group: &'static str) -> Self {
        Self { group: Some(group), ..self }
    }

    const fn open_to_guests(self) -> Self {
        Self { for_guests: true, ..self }
    }
}

/// The plugin that offers the tools of [`REGISTRY`].
pub(super) struct BuiltInTools {
    tools: Vec<Arc<dyn Tool>>,
    max_depth: usize,
}

impl BuiltInTools {
    pub(super) fn new(config: &ToolsConfig) -> Self {
        let tools = REGISTRY.iter().filter_map(|row| Some(row.constructor?(config))).collect();
        Self { tools, max_depth: config.subagents.max_spawn_depth.into() }
    }
}

#[async_trait]
impl Plugin for BuiltInTools {
    async fn tools(&self, scope: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        let may_delegate = scope.context.depth < self.max_depth;
        let tools = self.tools.iter();
        tools.filter(|tool| may_delegate || tool.spec().name != subagent::NAME).cloned().collect()
    }
}

/// The text of an argument that has not been checked, for a label.
pub(super) fn label_argument<'a>(arguments: &'a Value, name: &str) -> &'a str {
    arguments[name].as_str().unwrap_or("?")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_has_its_registered_name_and_a_compact_schema() {
        let mut lines = Vec::new();
        for row in REGISTRY {
            let Some(constructor) = row.constructor else { continue };
            let tool = constructor(&ToolsConfig::default());
            assert_eq!(tool.spec().name, row.name);
            lines.push(format!("{}: {}", row.name, tool.spec().parameters));
        }
        insta::assert_snapshot!(lines.join("\n"));
    }
}

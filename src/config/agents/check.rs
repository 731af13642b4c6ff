//! Validates the `agents` section, and fills in each agent's unset keys from the defaults.

use std::{
    num::NonZeroU64,
    path::{Component, Path, PathBuf},
};

use super::{Agent, AgentConfig, AgentsConfig, ToolProgressDetail};
use crate::{
    catalog::{Models, Reach},
    config::{Bot, ConfigError, LoadContext},
    overrides::{Source, Sourced},
};

const DEFAULT_MAX_CONTEXT_TOKENS: u64 = 150_000;
const MAIN: &str = "main";
const DEFAULTS: &str = "agents.defaults";

/// An agent's table from `agents.entries` or `agents.list`.
struct AgentEntry<'a> {
    id: &'a str,
    path: String,
    table: &'a AgentConfig,
}

impl AgentsConfig {
    fn written(&self) -> Vec<AgentEntry<'_>> {
        let entries = self.entries.iter().map(|(id, table)| AgentEntry {
            id,
            path: format!("agents.entries.{id}"),
            table,
        });
        let list = self.list.iter().enumerate().map(|(index, table)| AgentEntry {
            id: table.id.as_deref().unwrap_or_default(),
            path: format!("agents.list[{index}]"),
            table,
        });
        entries.chain(list).collect()
    }

    pub(in crate::config) fn tool_lists(&self) -> Vec<(String, &super::ToolLists)> {
        let own = self.written().into_iter().map(|entry| (entry.path, &entry.table.tools));
        [(DEFAULTS.into(), &self.defaults.tools)].into_iter().chain(own).collect()
    }

    pub(in crate::config) fn mentioned_models(&self) -> Vec<(String, String)> {
        let defaults = AgentEntry { id: "", path: DEFAULTS.into(), table: &self.defaults };
        let mut mentioned = Vec::new();
        for AgentEntry { path, table, .. } in [defaults].into_iter().chain(self.written()) {
            let keys = [
                ("model", table.primary().into_iter().collect()),
                ("autoThinking.model", table.auto_thinking.model.iter().collect()),
                (
                    "heartbeat.model",
                    table
                        .heartbeat
                        .iter()
                        .flat_map(|heartbeat| &heartbeat.model)
                        .collect::<Vec<_>>(),
                ),
            ];
            for (key, names) in keys {
                mentioned
                    .extend(names.into_iter().map(|name| (format!("{path}.{key}"), name.clone())));
            }
            for (index, name) in table.fallbacks().into_iter().flatten().enumerate() {
                mentioned.push((format!("{path}.model.fallbacks[{index}]"), name.clone()));
            }
        }
        mentioned
    }

    /// The agents, the default one first.
    pub(in crate::config) fn check(
        &self,
        models: &Models,
        bots: &[Bot],
        load_context: &LoadContext,
    ) -> Result<Vec<Agent>, ConfigError> {
        let empty = AgentConfig::default();
        let mut entries = self.written();
        for (index, entry) in entries.iter().enumerate() {
            entry.check(&entries[..index])?;
        }
        if entries.is_empty() {
            entries.push(AgentEntry { id: MAIN, path: DEFAULTS.into(), table: &empty });
        }
        entries.sort_by_key(|entry| (!entry.table.default, !entry.id.eq_ignore_ascii_case(MAIN)));
        let global = self.defaults.heartbeat.clone().unwrap_or_default();
        let all_have_heartbeats = entries.iter().all(|entry| entry.table.heartbeat.is_none());
        let agent = |entry: &AgentEntry<'_>| {
            let heartbeat = match &entry.table.heartbeat {
                Some(own) => own.check(&global, &entry.path, bots)?,
                None if all_have_heartbeats => global.check(&global, DEFAULTS, bots)?,
                None => None,
            };
            Ok(Agent { heartbeat, ..entry.agent(&self.defaults, models, load_context)? })
        };
        entries.iter().map(agent).collect()
    }

    /// `agent` with `table` in place of its own table. An error's path starts inside that table.
    pub(in crate::config) fn recheck(
        &self,
        agent: &Agent,
        table: &AgentConfig,
        models: &Models,
        bots: &[Bot],
        load_context: &LoadContext,
    ) -> Result<Agent, ConfigError> {
        let heartbeat = match &table.heartbeat {
            Some(own) => {
                own.check(&self.defaults.heartbeat.clone().unwrap_or_default(), "", bots)?
            }
            None => agent.heartbeat.clone(),
        };
        let entry = AgentEntry { id: &agent.id, path: String::new(), table };
        Ok(Agent { heartbeat, ..entry.agent(&self.defaults, models, load_context)? })
    }
}

impl AgentConfig {
    fn primary(&self) -> Option<&String> {
        self.model.as_ref()?.0.primary.as_ref()
    }

    fn fallbacks(&self) -> Option<&Vec<String>> {
        self.model.as_ref()?.0.fallbacks.as_ref()
    }
}

impl AgentEntry<'_> {
    fn check(&self, earlier: &[Self]) -> Result<(), ConfigError> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let problem = if !(1..=64).contains(&self.id.len()) || !self.id.chars().all(is_allowed) {
            "an agent needs an id of 1 to 64 letters, digits, `_` and `-`"
        } else if earlier.iter().any(|other| other.id.eq_ignore_ascii_case(self.id)) {
            "another agent has the same id"
        } else if self.table.default && earlier.iter().any(|other| other.table.default) {
            "only one agent can have `default: true`"
        } else if !self.table.models.is_empty() {
            "`models` belongs in agents.defaults"
        } else {
            return Ok(());
        };
        Err(ConfigError::new(&self.path, problem))
    }

    fn agent(
        &self,
        global: &AgentConfig,
        models: &Models,
        load_context: &LoadContext,
    ) -> Result<Agent, ConfigError> {
        let own = self.table;
        let find = |name: &String| {
            let unknown = |_| ConfigError::new(&self.path, "it names a model that no provider has");
            models.find(name, Reach::Any).map_err(unknown)
        };
        let model = match (own.primary(), global.primary()) {
            (Some(name), _) => Sourced { value: Some(find(name)?), source: Source::Agent },
            (None, Some(name)) => Sourced { value: Some(find(name)?), source: Source::Global },
            (None, None) => Sourced { value: models.default_model(), source: Source::BuiltIn },
        };
        let fallbacks = own.fallbacks().or(global.fallbacks()).into_iter().flatten();
        let grader = own.auto_thinking.model.as_ref().or(global.auto_thinking.model.as_ref());
        let max_context =
            own.compaction.max_context_tokens.or(global.compaction.max_context_tokens);
        let id = self.id.to_ascii_lowercase();
        let workspace = match (&own.workspace, &global.workspace) {
            (Some(folder), _) => workspace(folder, &self.path, load_context)?,
            (None, Some(folder)) => workspace(folder, DEFAULTS, load_context)?,
            (None, None) => load_context.state.join("workspaces").join(&id),
        };
        Ok(Agent {
            id,
            model,
            fallbacks: fallbacks.map(find).collect::<Result<_, _>>()?,
            grader: grader.map(find).transpose()?,
            workspace,
            heartbeat: None,
            user_timezone: own
                .user_timezone
                .as_ref()
                .or(global.user_timezone.as_ref())
                .cloned()
                .unwrap_or_default(),
            tools: super::ToolLists {
                allow: [&global.tools.allow[..], &own.tools.allow].concat(),
                deny: [&global.tools.deny[..], &own.tools.deny].concat(),
            },
            own: own.defaults(),
            global: global.defaults(),
            tool_progress_detail: own
                .tool_progress_detail
                .or(global.tool_progress_detail)
                .unwrap_or(ToolProgressDetail::Explain),
            own_budget: own.budget,
            global_budget: global.budget,
            max_context_tokens: max_context.map_or(DEFAULT_MAX_CONTEXT_TOKENS, NonZeroU64::get),
        })
    }
}

/// Resolves a configured workspace, which may start with `~` or be relative to the config file.
/// Tools can read all of it, so it must not contain the config or the store.
fn workspace(
    written: &str,
    table: &str,
    load_context: &LoadContext,
) -> Result<PathBuf, ConfigError> {
    let error = |problem: &str| ConfigError::new(format!("{table}.workspace"), problem);
    let folder = match Path::new(written).strip_prefix("~") {
        Ok(rest) => {
            let home = load_context.environment.get("HOME");
            Path::new(home.ok_or_else(|| error("it starts with ~, but HOME is not set"))?)
                .join(rest)
        }
        Err(_) => load_context
            .file
            .as_deref()
            .and_then(Path::parent)
            .unwrap_or(&load_context.state)
            .join(written),
    };
    let (folder, store) =
        (resolve_symlinks(&folder), resolve_symlinks(&load_context.store_folder()));
    if load_context.file.as_deref().is_some_and(|file| resolve_symlinks(file).starts_with(&folder))
    {
        return Err(error(
            "it holds the config file, which tools could then read; give the agent a folder of its own",
        ));
    }
    if store.starts_with(&folder) || folder.starts_with(&store) {
        return Err(error(
            "it overlaps the store, which tools could then read; give the agent a folder of its own",
        ));
    }
    Ok(folder)
}

/// An absolute `path` without `..` or symlinks, whether or not all of it exists yet.
fn resolve_symlinks(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut resolve_symlinks, part| {
        if part == Component::ParentDir {
            resolve_symlinks.pop();
        } else {
            resolve_symlinks.push(part);
        }
        resolve_symlinks.canonicalize().unwrap_or(resolve_symlinks)
    })
}

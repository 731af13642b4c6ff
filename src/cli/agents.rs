//! `thinkd agents`.

use std::io;

use anyhow::Context;
use serde_json::{Map, Value};

use super::output::{Format, remark, say, table};
use crate::{
    config::LoadContext,
    protocol::{AgentList, DefaultInfo, DefaultsInfo, IgnoredDefault, ListAgents, PatchAgent},
    setup::connect,
};

const CLEAR_WORDS: [&str; 2] = ["inherit", "null"];

#[derive(clap::Args)]
pub(super) struct AgentsArgs {
    #[command(subcommand)]
    command: Option<AgentsCommand>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum AgentsCommand {
    /// List the defaults of agents and groups, with the source of each (the default)
    List,
    /// Store defaults, which take precedence over the config file's
    Set {
        /// An agent's id, or a group such as telegram:-100123
        id: String,
        /// Keys as in the config file, such as thinkingDefault=low or budget.dailyUsd.total=5. The
        /// value `inherit` clears one
        #[arg(required = true, value_name = "KEY=VALUE")]
        values: Vec<String>,
    },
}

pub(super) async fn run(
    AgentsArgs { command, format }: AgentsArgs,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let Some(AgentsCommand::Set { id, values }) = command else {
        return format.print(&connect(load_context).await?.call(ListAgents {}).await?, list);
    };
    let values: Map<_, _> = values.iter().map(|it| assignment(it)).collect::<Result<_, _>>()?;
    let is_named = |key: &str| values.keys().any(|named| is_within(key, named));
    let (agent, group) = if id.contains(':') { (None, Some(id)) } else { (Some(id), None) };
    let patch = PatchAgent { agent, group, values: values.clone() };
    let changed = connect(load_context).await?.call(patch).await?;
    format.print(&changed, |changed| {
        let mut named = changed.values.iter().filter(|(key, _)| is_named(key));
        named.try_for_each(|(key, it)| {
            say(format_args!("{key}: {} ({})", value(it), source(it)))?;
            it.warning.iter().try_for_each(say)
        })
    })
}

/// Whether `key` is `table`, or a key inside it.
fn is_within(key: &str, table: &str) -> bool {
    key.strip_prefix(table).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Parses `KEY=VALUE`. A value that is not JSON is text.
fn assignment(text: &str) -> anyhow::Result<(String, Value)> {
    let (key, value) = text
        .split_once('=')
        .context("write each value as KEY=VALUE, such as thinkingDefault=low")?;
    let value = match CLEAR_WORDS.contains(&value) {
        true => Value::Null,
        false => serde_json::from_str(value).unwrap_or_else(|_| value.into()),
    };
    Ok((key.into(), value))
}

fn list(AgentList { agents, groups, ignored, .. }: &AgentList) -> io::Result<()> {
    let of_agents = agents.iter().flat_map(|agent| rows(agent, |it| !it.value.is_null()));
    let is_own = |it: &DefaultInfo| ["stored", "chat"].contains(&it.source.as_str());
    let of_groups = groups.iter().flat_map(|group| rows(group, is_own));
    table(["AGENT OR GROUP", "KEY", "VALUE", "SOURCE"], of_agents.chain(of_groups))?;
    for IgnoredDefault { id, key, problem, .. } in ignored {
        remark(format_args!("The stored {key} of {id} is not used: {problem}"));
    }
    Ok(())
}

fn rows(
    DefaultsInfo { id, name, values }: &DefaultsInfo,
    show: impl Fn(&DefaultInfo) -> bool,
) -> Vec<[String; 4]> {
    let title = name.as_ref().map_or_else(|| id.clone(), |name| format!("{id} ({name})"));
    let shown = values.iter().filter(|(_, it)| show(it));
    shown.map(|(key, it)| [title.clone(), key.clone(), value(it), source(it).into()]).collect()
}

fn value(DefaultInfo { value, runs_as, .. }: &DefaultInfo) -> String {
    match (value, runs_as) {
        (Value::Null, _) => "not set".into(),
        (Value::String(asked), Some(level)) => format!("{asked}, which runs as {level}"),
        (Value::String(text), None) => text.clone(),
        (other, _) => other.to_string(),
    }
}

fn source(info: &DefaultInfo) -> &str {
    match info.source.as_str() {
        "chat" => "the chat's default",
        "agent" => "the agent's default",
        "model" => "the model's default",
        "global" => "agents.defaults",
        "builtIn" => "built in",
        stored => stored,
    }
}

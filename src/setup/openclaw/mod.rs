//! Turns an OpenClaw config into one of ours.
//!
//! Keys that mean the same in both are copied, as far as our own loader accepts them. Dropping a
//! rule about access could let somebody in, so those are translated first, and where thinkd cannot
//! express one, the translation is the stricter choice.

mod agents;
mod channels;
mod ids;
mod include;
mod jobs;
mod prune;
mod restrictions;
mod rooms;
mod routing;
mod state;
#[cfg(test)]
mod tests;
mod tools;
mod variables;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use serde::Serialize;
use serde_json::{Map, Value};

use crate::config::{ConfigError, LoadContext};

type Table = Map<String, Value>;

/// A file that has none of these sections is not taken for OpenClaw's config.
const SECTIONS: [&str; 9] =
    ["agents", "channels", "commands", "gateway", "mcp", "messages", "models", "session", "tools"];

/// What an import omitted or changed. It holds paths in OpenClaw's file and never a secret.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportReport {
    /// The reason for each omitted path.
    pub left_out: BTreeMap<String, String>,
    /// A description of each changed path.
    pub changed: BTreeMap<String, String>,
    /// How each of the workspace's files is used from now on.
    pub kept: BTreeMap<String, String>,
    /// What the user has to do by hand.
    pub next_steps: Vec<String>,
    /// The environment variables that the new config needs.
    pub variables: BTreeSet<String>,
}

impl ImportReport {
    /// Omits `value`. A null stays in its place until the end, so that later list indexes remain
    /// correct.
    fn leave_out(&mut self, value: &mut Value, path: &str, reason: &str) {
        if !value.take().is_null() {
            self.left_out.insert(path.into(), reason.into());
        }
    }

    /// Gives `key` a value that OpenClaw's file does not have there.
    fn change(&mut self, table: &mut Table, path: &str, key: &str, to: Value, description: &str) {
        if table.insert(key.into(), to.clone()) != Some(to) {
            self.changed.insert(format!("{path}.{key}"), description.into());
        }
    }
}

/// Converts the file at `path`, and what OpenClaw keeps beside it, into a config for `load_context`.
pub fn import(
    path: &Path,
    load_context: &LoadContext,
) -> Result<(Value, ImportReport), ConfigError> {
    let tree = include::read(path)?;
    if tree.as_object().is_none_or(Map::is_empty) {
        return Err(ConfigError::new(path.display().to_string(), "it holds no keys"));
    }
    convert(tree, path, load_context)
}

fn convert(
    mut tree: Value,
    path: &Path,
    load_context: &LoadContext,
) -> Result<(Value, ImportReport), ConfigError> {
    let (mut report, state) = (ImportReport::default(), &path.with_file_name(""));
    variables::resolve(&mut tree, load_context, &mut report);
    agents::normalize(&mut tree, &mut report);
    if !SECTIONS.iter().any(|section| tree[section].is_object()) {
        let problem = format!(
            "it is not an OpenClaw config, since it has none of the sections {}",
            SECTIONS.join(", ")
        );
        return Err(ConfigError::new(path.display().to_string(), problem));
    }
    agents::find_workspaces(&mut tree, state);
    tools::translate(&mut tree, &load_context.platforms, &mut report);
    channels::translate(&mut tree, load_context, &mut report);
    ids::translate_people(&mut tree, load_context, &mut report);
    state::carry_pairings(&mut tree, state, &load_context.platforms, &mut report);
    routing::translate(&mut tree, &load_context.platforms, &mut report);
    restrict_gateway(&mut tree, &mut report);
    let (mut config, loaded) = prune::until_valid(tree, load_context, &mut report)?;
    agents::promote_fallbacks(&mut config, &mut report);
    state::advise(state, &loaded, &load_context.platforms, &mut report);
    let all = report.left_out.clone();
    let within_another =
        |path: &str| path.match_indices(['.', '[']).any(|(end, _)| all.contains_key(&path[..end]));
    report.left_out.retain(|path, _| !within_another(path));
    report.variables = variables::needed(&config);
    Ok((config, report))
}

/// Keeps the port, and the token if it was in use. OpenClaw may have had protections that thinkd
/// lacks, so the rest is omitted.
fn restrict_gateway(tree: &mut Value, report: &mut ImportReport) {
    let by_token = tree["gateway"]["auth"]["mode"].as_str().is_none_or(|mode| mode == "token");
    for (key, path, value) in children(tree.get_mut("gateway"), "gateway") {
        match key.as_str() {
            "bind" if value != "loopback" => {
                report.leave_out(
                    value,
                    &path,
                    "the gateway listens on loopback until you set gateway.bind",
                );
            }
            "auth" if !by_token => {
                report.leave_out(value, &path, "thinkd generates a token instead")
            }
            "controlUi" => report.leave_out(value, &path, prune::NO_SUCH_KEY),
            _ => {}
        }
    }
}

/// The key, path and value of each child of the table or list at `path`.
fn children<'a>(parent: Option<&'a mut Value>, path: &str) -> Vec<(String, String, &'a mut Value)> {
    let dot = if path.is_empty() { "" } else { "." };
    match parent {
        Some(Value::Object(table)) => {
            let entries = table.iter_mut();
            entries.map(|(key, value)| (key.clone(), format!("{path}{dot}{key}"), value)).collect()
        }
        Some(Value::Array(items)) => {
            let items = items.iter_mut().enumerate();
            items.map(|(index, item)| (String::new(), format!("{path}[{index}]"), item)).collect()
        }
        _ => Vec::new(),
    }
}

/// The strings in a list.
fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Whether `test` holds for `value` or anything inside it, given each one's key.
fn anywhere(value: &Value, test: &mut impl FnMut(&str, &Value) -> bool) -> bool {
    match value {
        Value::Object(table) => {
            table.iter().any(|(key, inner)| test(key, inner) || anywhere(inner, test))
        }
        Value::Array(items) => items.iter().any(|item| test("", item) || anywhere(item, test)),
        _ => false,
    }
}

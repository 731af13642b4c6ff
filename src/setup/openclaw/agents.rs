//! Agents and their models.

use std::path::Path;

use serde_json::{Value, json};

use super::{ImportReport, Table, children, strings, variables};

/// The id, path and table of each agent in `agents.entries` and `agents.list`.
pub(super) fn each(tree: &mut Value) -> Vec<(String, String, &mut Value)> {
    let sections = children(tree.get_mut("agents"), "agents").into_iter();
    let lists = sections.filter(|(key, ..)| key == "entries" || key == "list");
    let agents = lists.flat_map(|(_, path, list)| children(Some(list), &path));
    agents
        .map(|(key, path, agent)| (agent["id"].as_str().map_or(key, String::from), path, agent))
        .collect()
}

/// Rewrites older and shorter spellings.
pub(super) fn normalize(tree: &mut Value, report: &mut ImportReport) {
    if let Some(defaults) = tree.get_mut("agent").filter(|agent| agent.is_object()).map(Value::take)
    {
        variables::fill(tree, "agents", json!({ "defaults": defaults }));
        report.changed.insert("agent".into(), "moved to agents.defaults".into());
    }
    if let Some(list) = tree.pointer_mut("/agents/defaults/models").filter(|it| it.is_array()) {
        *list = strings(list).map(|name| (name.to_owned(), json!({}))).collect::<Table>().into();
    }
    for (_, _, provider) in children(tree.pointer_mut("/models/providers"), "") {
        for (_, _, model) in children(provider.get_mut("models"), "") {
            if model.is_string() {
                *model = json!({ "id": model });
            }
        }
    }
}

/// Names the workspaces that OpenClaw uses by default, if they exist in `state`.
pub(super) fn find_workspaces(tree: &mut Value, state: &Path) {
    let existing = |name: &str| {
        let folder = state.join(name).canonicalize().ok().filter(|folder| folder.is_dir())?;
        folder.into_os_string().into_string().ok()
    };
    if let Some(folder) = existing("workspace") {
        variables::fill(tree, "agents", json!({ "defaults": { "workspace": folder } }));
    }
    for (id, _, agent) in each(tree) {
        if let Some((agent, folder)) =
            agent.as_object_mut().zip(existing(&format!("workspace-{id}")))
        {
            agent.entry("workspace").or_insert(folder.into());
        }
    }
}

/// Where a primary model was left out, the first fallback takes its place.
pub(super) fn promote_fallbacks(config: &mut Value, report: &mut ImportReport) {
    let mut promote = |path: &str, agent: &mut Value| {
        let path = format!("{path}.model");
        let lost_primary = report.left_out.contains_key(&format!("{path}.primary"));
        let chain = agent.get_mut("model").and_then(Value::as_object_mut).filter(|_| lost_primary);
        let Some(chain) = chain else { return };
        let fallbacks = chain.get_mut("fallbacks").and_then(Value::as_array_mut);
        if let Some(first) = fallbacks.filter(|list| !list.is_empty()).map(|list| list.remove(0)) {
            report.change(chain, &path, "primary", first, "set to the first fallback");
        }
    };
    if let Some(defaults) = config.pointer_mut("/agents/defaults") {
        promote("agents.defaults", defaults);
    }
    for (_, path, agent) in each(config) {
        promote(&path, agent);
    }
}

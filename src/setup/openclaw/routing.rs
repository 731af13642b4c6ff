//! Which agent answers where, and in which folder.

use serde_json::{Value, json};

use super::{ImportReport, children};
use crate::config::Platform;

pub(super) fn translate(tree: &mut Value, platforms: &[Platform], report: &mut ImportReport) {
    let channels = tree["channels"].clone();
    for (_, path, binding) in children(tree.get_mut("bindings"), "bindings") {
        let routes = binding["type"].as_str().is_none_or(|kind| kind == "route");
        let known = |key: &String| ["channel", "accountId", "peer", "guildId"].contains(&&**key);
        let matches = binding.get_mut("match").and_then(Value::as_object_mut);
        let Some(matches) = matches.filter(|matches| routes && matches.keys().all(known)) else {
            let reason = "thinkd does not support this kind of match; another binding or the default agent answers there";
            report.leave_out(binding, &path, reason);
            continue;
        };
        let channel = matches.get("channel").and_then(Value::as_str).unwrap_or_default();
        let several = channels[channel]["accounts"].as_object().is_some_and(|bots| {
            let first =
                platforms.iter().any(|platform| channels[channel][platform.token_key].is_string());
            bots.len() + usize::from(first) > 1
        });
        if several && !matches.contains_key("accountId") {
            let description = "set to default: without it, thinkd would match every bot";
            report.change(
                matches,
                &format!("{path}.match"),
                "accountId",
                "default".into(),
                description,
            );
        }
    }
    if let Some(agents) = tree.get_mut("agents") {
        choose_default(agents, report);
        separate_workspaces(agents, report);
    }
}

/// In OpenClaw's list the first agent is the default, even beside one called `main`.
fn choose_default(agents: &mut Value, report: &mut ImportReport) {
    let list = agents.get_mut("list").and_then(Value::as_array_mut);
    let open =
        |list: &&mut Vec<Value>| list.len() > 1 && list.iter().all(|one| one["default"] != true);
    if let Some(first) = list.filter(open).and_then(|list| list[0].as_object_mut()) {
        report.change(
            first,
            "agents.list[0]",
            "default",
            true.into(),
            "set to true, because it is the first agent in the list",
        );
    }
}

/// In thinkd all agents would share `agents.defaults.workspace`; in OpenClaw they do not.
fn separate_workspaces(agents: &mut Value, report: &mut ImportReport) {
    let mut count = 0;
    let mut default = None;
    for key in ["entries", "list"] {
        let members = children(agents.get_mut(key), "").into_iter().enumerate();
        for (index, (id, _, agent)) in members {
            count += 1;
            let is_main = id == "main" || agent["id"] == "main";
            if agent["default"] == true || is_main && default.is_none() {
                let step = if id.is_empty() { index.to_string() } else { id };
                default = Some(format!("/{key}/{step}"));
            }
        }
    }
    let Some(shared) = agents.pointer_mut("/defaults/workspace").filter(|_| count > 1) else {
        return;
    };
    let folder = json!(shared);
    let reason = "all agents would share it; only the default agent keeps it";
    report.leave_out(shared, "agents.defaults.workspace", reason);
    let default = default.and_then(|pointer| agents.pointer_mut(&pointer)?.as_object_mut());
    default.map(|agent| agent.entry("workspace").or_insert(folder));
}

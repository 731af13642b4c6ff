//! OpenClaw's tool policies and settings.
//!
//! Its `tools.allow` takes tools away where ours hands them out, so every policy becomes a
//! `tools.deny` of the same agent or room. thinkd has no policies for a model or a sender, so those
//! apply to everyone in the place where they are written.

use serde_json::{Value, json};

use super::{
    ImportReport, agents, anywhere, children, prune::NO_SUCH_KEY, restrictions::ToolRestrictions,
    rooms, strings,
};
use crate::config::Platform;

pub(super) fn translate(tree: &mut Value, platforms: &[Platform], report: &mut ImportReport) {
    let always_asks =
        anywhere(tree, &mut |key, policy| key == "tools" && policy["exec"]["ask"] == "always");
    let servers = children(tree.pointer_mut("/mcp/servers"), "").into_iter();
    let servers: Vec<_> = servers.map(|(name, ..)| name).collect();
    hand_down(tree, "/agents/defaults/sandbox", "sandbox", "mode");
    hand_down(tree, "/tools/profile", "tools", "profile");

    // The agents and rooms are taken out while the rest is searched for restrictions.
    let mut rest = tree.clone();
    for (_, _, agent) in agents::each(&mut rest) {
        agent.take();
    }
    let mut relevant = vec![json!({ "tools": rest["tools"] }), rest["agents"].clone()];
    for Platform { name, .. } in platforms {
        let mut channel = rest["channels"][name].clone();
        rooms::visit(&mut channel, "", &mut |_, _, room| {
            room.retain(|key, _| key != "tools" && key != "toolsBySender");
        });
        relevant.push(channel);
    }
    let global = ToolRestrictions::within(&relevant.into());

    let mut localise = |path: &str, holder: &mut super::Table| {
        let own = ["tools", "toolsBySender", "sandbox"].map(|key| (key.into(), holder.remove(key)));
        let own = own.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        let rules = ToolRestrictions::within(&Value::Object(own));
        let withheld = servers.iter().filter(|name| rules.withholds_server(name));
        let deny = [rules.denied(), withheld.map(|name| format!("{name}__*")).collect()].concat();
        if !deny.is_empty() {
            let description = format!(
                "a policy or sandbox limited these, so they are denied here: {}",
                deny.join(", ")
            );
            report.change(holder, path, "tools", json!({ "deny": deny }), &description);
        }
    };
    for (_, path, agent) in agents::each(tree) {
        if let Some(agent) = agent.as_object_mut() {
            localise(&path, agent);
        }
    }
    for (_, path, channel) in children(tree.get_mut("channels"), "channels") {
        rooms::visit(channel, &path, &mut |_, path, room| localise(path, room));
    }
    if let Some(policy) = tree.pointer_mut("/agents/defaults/tools") {
        report.leave_out(policy, "agents.defaults.tools", LISTED_IN_DENY);
    }

    let mut ours = settings(tree, report);
    if always_asks {
        ours["exec"]["ask"] = "always".into();
    }
    deny_to_everyone(tree, &global, &mut ours, report);
    tree["tools"] = ours;
}

const LISTED_IN_DENY: &str = "the thinkd tools that it restricted are listed in tools.deny";

/// An agent's own `table.key` replaces the value at `pointer`, where a deny in thinkd would add to
/// it. So if any agent has one, that value moves to the other agents.
fn hand_down(tree: &mut Value, pointer: &str, table: &str, key: &str) {
    if agents::each(tree).iter().all(|(_, _, agent)| agent[table][key].is_null()) {
        return;
    }
    let Some(shared) = tree.pointer_mut(pointer).map(Value::take) else { return };
    let shared = if shared.is_object() { shared } else { json!({ key: shared }) };
    for (_, _, agent) in agents::each(tree).into_iter().filter(|(.., agent)| agent.is_object()) {
        super::variables::fill(agent, table, shared.clone());
    }
}

fn deny_to_everyone(
    tree: &mut Value,
    rules: &ToolRestrictions,
    ours: &mut Value,
    report: &mut ImportReport,
) {
    for (name, path, server) in children(tree.pointer_mut("/mcp/servers"), "mcp.servers") {
        let limited = rules.withholds_server(&name) || server.get("toolFilter").is_some();
        if let Some(server) = server.as_object_mut().filter(|_| limited) {
            let description =
                "set to false: its tools were limited in a way that thinkd cannot express";
            report.change(server, &path, "enabled", false.into(), description);
        }
    }
    let deny = rules.denied();
    if !deny.is_empty() {
        let description = format!(
            "denied to everyone, because a policy or sandbox limited them: {}",
            deny.join(", ")
        );
        report.changed.insert("tools.deny".into(), description);
        ours["deny"] = deny.into();
    }
}

/// The part of `tools` that is not about rights.
fn settings(tree: &mut Value, report: &mut ImportReport) -> Value {
    let mut ours = json!({});
    for (key, path, value) in children(tree.pointer_mut("/tools/exec"), "tools.exec") {
        match key.as_str() {
            "timeoutSec" | "timeoutSeconds" => ours["exec"]["timeoutSec"] = value.take(),
            "ask" if value == "always" => {}
            "ask" | "mode" | "security" | "safeBins" => {
                report.leave_out(value, &path, "an owner is asked before each command");
            }
            _ => report.leave_out(value, &path, NO_SUCH_KEY),
        }
    }
    move_speech_models(tree, report);
    if let Some(search) = search_service(tree) {
        ours["web"]["search"] = search;
        report.changed.insert("tools.web.search".into(), "set to the same service and key".into());
    }
    for (key, path, value) in children(tree.get_mut("tools"), "tools") {
        match key.as_str() {
            "exec" => {}
            "web" if ours.get("web").is_some() => {}
            "media" => ours["media"] = value.take(),
            "allow" | "alsoAllow" | "deny" | "profile" | "byProvider" | "toolsBySender" => {
                report.leave_out(value, &path, LISTED_IN_DENY);
            }
            "web" => {
                let reason = "the web tools need no setup; tools.web.search can name brave, tavily or searxng";
                report.leave_out(value, &path, reason);
            }
            _ => report.leave_out(value, &path, NO_SUCH_KEY),
        }
    }
    ours
}

/// Newer releases of OpenClaw have one list of models for all kinds of media.
fn move_speech_models(tree: &mut Value, report: &mut ImportReport) {
    let Some(mut list) = tree.pointer_mut("/tools/media/models").map(Value::take) else { return };
    let mut models = Vec::new();
    for (_, path, entry) in children(Some(&mut list), "tools.media.models") {
        if entry["model"].is_string() && strings(&entry["capabilities"]).any(|it| it == "audio") {
            models.push(json!({ "provider": entry["provider"], "model": entry["model"] }));
        } else {
            let reason =
                "only a provider's speech model carries over; see tools.media.audio.models";
            report.leave_out(entry, &path, reason);
        }
    }
    if !models.is_empty() {
        super::variables::fill(
            tree,
            "tools",
            json!({ "media": { "audio": { "models": models } } }),
        );
    }
}

/// Newer releases of OpenClaw keep a search service's key with its plugin.
fn search_service(tree: &Value) -> Option<Value> {
    let search = &tree["tools"]["web"]["search"];
    let mut providers = ["brave", "tavily", "searxng"].into_iter();
    providers.find_map(|provider| {
        let plugin = &tree["plugins"]["entries"][provider]["config"]["webSearch"];
        let chosen = search["provider"].as_str();
        let legacy = search.get("apiKey").filter(|_| chosen.unwrap_or("brave") == provider);
        let (key, base) = (plugin.get("apiKey").or(legacy), plugin.get("baseUrl"));
        (chosen.is_none_or(|chosen| chosen == provider) && key.or(base).is_some())
            .then(|| json!({ "provider": provider, "apiKey": key, "baseUrl": base }))
    })
}

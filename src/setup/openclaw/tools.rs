//! OpenClaw's tool policies.
//!
//! Its `tools.allow` takes tools away where ours hands them out, and it has policies for each
//! agent, model, chat and sender where thinkd has one. So a tool that any of them withholds is
//! denied to everyone.

use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::{ImportReport, anywhere, children, prune::NO_SUCH_KEY, strings};
use crate::config::Platform;

/// Each of our tools, the profiles that have it, and its name and groups in OpenClaw.
const TOOLS: [(&str, &[&str], &[&str]); 10] = [
    ("read", &["coding"], &["read", "group:fs"]),
    ("write", &["coding"], &["write", "group:fs"]),
    ("edit", &["coding"], &["edit", "group:fs"]),
    ("exec", &["coding"], &["exec", "bash", "group:runtime"]),
    ("cron", &["coding"], &["cron", "automations", "group:automation", "group:openclaw"]),
    ("memory", &["coding"], &["memory_search", "group:memory", "group:openclaw"]),
    ("llm-task", &[], &["llm-task", "group:plugins"]),
    ("subagent", &["coding", "messaging"], &["sessions_spawn", "group:sessions", "group:openclaw"]),
    ("web_fetch", &["coding"], &["web_fetch", "group:web", "group:openclaw"]),
    ("web_search", &["coding"], &["web_search", "group:web", "group:openclaw"]),
];

pub(super) fn translate(tree: &mut Value, platforms: &[Platform], report: &mut ImportReport) {
    let rules = ToolRestrictions::of(tree, platforms);
    let withheld = |(tool, profiles, names): &&(&str, &[&str], &[&str])| {
        rules.withholds(profiles, names) || rules.confines(tool)
    };
    let mut deny: Vec<_> = TOOLS.iter().filter(withheld).map(|(tool, ..)| *tool).collect();
    let written = rules.policies.iter().flat_map(|policy| strings(&policy["deny"]));
    let patterns: Vec<_> =
        written.filter(|name| name.contains("__") || name.contains('*')).collect();
    for (name, path, server) in children(tree.pointer_mut("/mcp/servers"), "mcp.servers") {
        let names = [&format!("{name}__*"), "bundle-mcp", "group:plugins"];
        // OpenClaw renames such a server, so a pattern for it would not match here.
        let renamed = name.len() > 30
            || !name.starts_with(|c: char| c.is_ascii_alphabetic())
            || name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
        let limited = rules.withholds(&["coding", "messaging"], &names)
            || rules.confines("mcp")
            || server.get("toolFilter").is_some()
            || renamed && !patterns.is_empty();
        if let Some(server) = server.as_object_mut().filter(|_| limited) {
            let description =
                "set to false: its tools were limited in a way that thinkd cannot express";
            report.change(server, &path, "enabled", false.into(), description);
        }
    }
    deny.extend(patterns);
    let mut ours = json!({});
    if !deny.is_empty() {
        let description = format!(
            "denied to everyone, because a policy or sandbox limited them: {}",
            deny.join(", ")
        );
        report.changed.insert("tools.deny".into(), description);
        ours["deny"] = deny.into();
    }
    if rules.policies.iter().any(|policy| policy["exec"]["ask"] == "always") {
        ours["exec"]["ask"] = "always".into();
    }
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
    for (key, path, value) in children(tree.get_mut("tools"), "tools") {
        match key.as_str() {
            "exec" => {}
            "allow" | "alsoAllow" | "deny" | "profile" | "byProvider" | "toolsBySender" => {
                report.leave_out(
                    value,
                    &path,
                    "the thinkd tools that it restricted are listed in tools.deny",
                );
            }
            _ => report.leave_out(value, &path, NO_SUCH_KEY),
        }
    }
    tree["tools"] = ours;
}

/// Every tool restriction that applies to an agent or a channel that is imported.
#[derive(Default)]
struct ToolRestrictions {
    policies: Vec<Value>,
    /// The `sandbox` tables that are switched on.
    sandboxes: Vec<Value>,
}

impl ToolRestrictions {
    fn of(tree: &Value, platforms: &[Platform]) -> Self {
        let mut rules = Self::default();
        let channels: Vec<_> =
            platforms.iter().map(|platform| &tree["channels"][platform.name]).collect();
        let relevant = json!({
            "tools": tree["tools"],
            "elsewhere": [tree["agents"], channels],
        });
        anywhere(&relevant, &mut |key, value| {
            match key {
                "tools" => rules.add(value),
                "toolsBySender" => rules.add(&json!({ key: value })),
                "sandbox" if value["mode"].as_str().is_some_and(|mode| mode != "off") => {
                    rules.sandboxes.push(value.clone());
                }
                _ => {}
            }
            false
        });
        rules
    }

    fn add(&mut self, policy: &Value) {
        let tables = ["byProvider", "toolsBySender"].map(|key| policy[key].as_object());
        let narrower = tables.into_iter().flatten().flat_map(|table| table.values());
        self.policies.extend(narrower.chain([policy]).cloned());
    }

    /// Whether a policy withholds the tool that is in `profiles` and goes by `names`.
    fn withholds(&self, profiles: &[&str], names: &[&str]) -> bool {
        let listed = |list: &Value| {
            let mut patterns =
                strings(list).map(|name| WildMatch::new_case_insensitive(name.trim()));
            patterns.any(|pattern| names.iter().any(|name| pattern.matches(name)))
        };
        self.policies.iter().any(|policy| {
            let profile = policy["profile"].as_str().filter(|profile| *profile != "full");
            let outside = profile.is_some_and(|profile| !profiles.contains(&profile))
                || strings(&policy["allow"]).next().is_some() && !listed(&policy["allow"]);
            listed(&policy["deny"]) || outside && !listed(&policy["alsoAllow"])
        })
    }

    /// Whether `tool` ran under restrictions that thinkd cannot enforce.
    fn confines(&self, tool: &str) -> bool {
        let bounds_exec = |policy: &Value| {
            let word = |key: &str| policy["exec"][key].as_str().unwrap_or_default();
            matches!(word("mode"), "deny" | "allowlist")
                || word("security") == "deny"
                || word("security") == "allowlist" && word("ask") == "off"
                || matches!(word("host"), "sandbox" | "node")
        };
        let workspace_access = |enough: &[&str]| {
            let has =
                |sandbox: &Value| enough.iter().any(|word| sandbox["workspaceAccess"] == *word);
            self.sandboxes.iter().all(has)
        };
        match tool {
            "exec" => !self.sandboxes.is_empty() || self.policies.iter().any(bounds_exec),
            "web_fetch" | "web_search" => {
                let key = tool.trim_start_matches("web_");
                self.policies.iter().any(|policy| policy["web"][key]["enabled"] == false)
                    || !self.sandboxes.is_empty()
            }
            "cron" | "mcp" => !self.sandboxes.is_empty(),
            "read" => !workspace_access(&["ro", "rw"]),
            "write" | "edit" => !workspace_access(&["rw"]),
            _ => false,
        }
    }
}

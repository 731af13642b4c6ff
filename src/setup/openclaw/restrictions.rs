//! Works out which of our tools OpenClaw's policies and sandboxes withhold.

use serde_json::Value;
use wildmatch::WildMatch;

use super::{anywhere, strings};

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

/// The tool restrictions of one agent, one room, or the whole config.
#[derive(Default)]
pub(super) struct ToolRestrictions {
    policies: Vec<Value>,
    /// The `sandbox` tables that are switched on.
    sandboxes: Vec<Value>,
}

impl ToolRestrictions {
    /// Collects the restrictions that are anywhere in `tree`.
    pub(super) fn within(tree: &Value) -> Self {
        let mut rules = Self::default();
        anywhere(tree, &mut |key, value| {
            match key {
                "tools" => rules.add(value),
                "toolsBySender" => rules.policies.extend(values(value).cloned()),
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
        self.policies.extend(values(&policy["byProvider"]).chain([policy]).cloned());
    }

    /// The built-in tools that are withheld, and the denied patterns.
    pub(super) fn denied(&self) -> Vec<String> {
        let withheld = |(tool, profiles, names): &&(&str, &[&str], &[&str])| {
            self.withholds(profiles, names) || self.confines(tool)
        };
        let tools = TOOLS.iter().filter(withheld).map(|(tool, ..)| *tool);
        tools.chain(self.patterns()).map(String::from).collect()
    }

    fn patterns(&self) -> impl Iterator<Item = &str> {
        let written = self.policies.iter().flat_map(|policy| strings(&policy["deny"]));
        written.filter(|name| name.contains("__") || name.contains('*'))
    }

    /// Whether the MCP server `name` must be withheld as a whole.
    pub(super) fn withholds_server(&self, name: &str) -> bool {
        let names = [&format!("{name}__*"), "bundle-mcp", "group:plugins"];
        // OpenClaw renames such a server, so a pattern for it would not match here.
        let renamed = name.len() > 30
            || !name.starts_with(|c: char| c.is_ascii_alphabetic())
            || name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
        self.withholds(&["coding", "messaging"], &names)
            || self.confines("mcp")
            || renamed && self.patterns().next().is_some()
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

fn values(table: &Value) -> impl Iterator<Item = &Value> {
    table.as_object().into_iter().flat_map(|table| table.values())
}

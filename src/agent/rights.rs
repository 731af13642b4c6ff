//! Who may use which tool.

use wildmatch::WildMatch;

use super::{
    Privilege,
    text::{safe_name, safe_start},
    tools::{BUILT_IN, REGISTRY},
};
use crate::config::tools::ToolsConfig;

/// Whether `written`, an item of `tools.allow` or `tools.deny`, may stand for a built-in tool or an
/// MCP server's.
pub(crate) fn names_a_tool(written: &str) -> bool {
    expand(written).iter().any(|pattern| {
        pattern.contains('*') || pattern.contains("__") || BUILT_IN.contains(&pattern.as_str())
    })
}

/// `tools.allow` and `tools.deny`, in lower case and with groups spelled out.
pub(super) struct Rights {
    allow: Vec<WildMatch>,
    deny: Vec<WildMatch>,
}

impl Rights {
    pub(super) fn new(config: &ToolsConfig) -> Self {
        let mut allow = patterns(&config.allow);
        let for_guests = REGISTRY.iter().filter(|tool| tool.for_guests);
        allow.extend(for_guests.map(|tool| WildMatch::new(tool.name)));
        Self { allow, deny: patterns(&config.deny) }
    }

    /// Whether someone with `privilege` may use `tool`.
    pub(super) fn permit(&self, privilege: Privilege, tool: &str) -> bool {
        let tool = tool.to_ascii_lowercase();
        let named = |patterns: &[WildMatch]| patterns.iter().any(|pattern| pattern.matches(&tool));
        !named(&self.deny) && (privilege == Privilege::Owner || named(&self.allow))
    }

    /// Whether they might use some tool whose name starts with `prefix`.
    pub(super) fn permit_any(&self, privilege: Privilege, prefix: &str) -> bool {
        let prefix = prefix.to_ascii_lowercase();
        let covers =
            |pattern: &WildMatch| pattern.to_string().ends_with('*') && pattern.matches(&prefix);
        let touches = |pattern: &WildMatch| {
            let pattern = pattern.to_string();
            pattern.starts_with(&prefix)
                || pattern.split_once('*').is_some_and(|(start, _)| prefix.starts_with(start))
        };
        !self.deny.iter().any(covers)
            && (privilege == Privilege::Owner || self.allow.iter().any(touches))
    }
}

fn patterns(written: &[String]) -> Vec<WildMatch> {
    written.iter().flat_map(|item| expand(item)).map(|pattern| WildMatch::new(&pattern)).collect()
}

/// Converts one item of a list into lower-case patterns. A group gives the names of its tools.
fn expand(item: &str) -> Vec<String> {
    let item = item.trim().to_ascii_lowercase();
    let members = REGISTRY.iter().filter(|tool| tool.group == Some(&item));
    let names: Vec<_> = members.map(|tool| tool.name.into()).collect();
    if names.is_empty() { vec![as_tools_are_named(&item)] } else { names }
}

/// A pattern holds also if it spells an MCP server or its tool as the config or the server does.
fn as_tools_are_named(pattern: &str) -> String {
    let mut parts = pattern.split('*');
    let start = parts.next().map(safe_start);
    start.into_iter().chain(parts.map(safe_name)).collect::<Vec<_>>().join("*")
}

#[cfg(test)]
mod tests {
    use super::{Privilege::*, *};

    fn rights(allow: &str, deny: &str) -> Rights {
        let list = |text: &str| text.split_whitespace().map(String::from).collect();
        Rights::new(&ToolsConfig { allow: list(allow), deny: list(deny), ..Default::default() })
    }

    #[test]
    fn guests_get_what_is_allowed_and_nobody_gets_what_is_denied() {
        let cases = [
            ("", "", Owner, "exec", true),
            ("", "", Guest, "exec", false),
            ("", "", Guest, "memory", true),
            ("READ", "", Guest, "read", true),
            ("read", "", Guest, "reader", false),
            ("read", "", Owner, "write", true),
            ("group:fs", "", Guest, "edit", true),
            ("git__*", "", Guest, "Git__log", true),
            ("*__get*sum", "", Guest, "maths__get-sum", true),
            ("", "1password__*", Owner, "_1password__get", false),
            ("", "_1password__*", Owner, "_1password__get", false),
            ("", "my.git__repo.push", Owner, "my_git__repo_push", false),
            ("rea?", "", Guest, "read", false),
            ("ab*ba", "", Guest, "aba", false),
            ("*", "exec", Guest, "exec", false),
            ("", "group:runtime", Owner, "exec", false),
            ("", "*", Guest, "memory", false),
        ];
        for (allow, deny, who, tool, expected) in cases {
            assert_eq!(rights(allow, deny).permit(who, tool), expected, "{allow}|{deny}|{tool}");
        }
    }

    #[test]
    fn a_server_is_needed_only_by_those_who_may_use_one_of_its_tools() {
        let cases = [
            ("", "", Owner, true),
            ("", "", Guest, false),
            ("read web__*", "", Guest, false),
            ("git__log", "", Guest, true),
            ("g*", "", Guest, true),
            ("", "git__push", Owner, true),
            ("", "git*", Owner, false),
        ];
        for (allow, deny, who, expected) in cases {
            assert_eq!(rights(allow, deny).permit_any(who, "git__"), expected, "{allow}|{deny}");
        }
    }
}

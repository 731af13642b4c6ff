//! Decides who may use which tool.

use std::borrow::Cow;

use wildmatch::WildMatch;

use super::{
    Privilege, Turn,
    text::{safe_name, safe_start},
    tools::{BUILT_IN, REGISTRY, send_file},
};
use crate::{access::Caller, config::tools::ToolsConfig};

/// Whether `written`, an item of `tools.allow` or `tools.deny`, could match a built-in tool or an
/// MCP tool.
pub(crate) fn names_a_tool(written: &str) -> bool {
    expand(written).iter().any(|pattern| {
        pattern.contains('*') || pattern.contains("__") || BUILT_IN.contains(&pattern.as_str())
    })
}

/// The patterns of `tools.allow` and `tools.deny`, in lower case and with groups expanded.
#[derive(Clone)]
pub(super) struct ToolPolicy {
    allow: Vec<WildMatch>,
    deny: Vec<WildMatch>,
}

impl ToolPolicy {
    pub(super) fn new(config: &ToolsConfig) -> Self {
        let mut allow = patterns(&config.allow);
        let for_guests = REGISTRY.iter().filter(|tool| tool.for_guests);
        allow.extend(for_guests.map(|tool| WildMatch::new(tool.name)));
        Self { allow, deny: patterns(&config.deny) }
    }

    /// This policy with the lists of the turn's agent and chat added.
    pub(super) fn for_turn(&self, turn: &Turn) -> Cow<'_, Self> {
        self.for_caller(&turn.caller, &turn.persona.id)
    }

    pub(super) fn for_caller(&self, caller: &Caller, agent: &str) -> Cow<'_, Self> {
        let agent = caller.config.agent(agent).map(|agent| &agent.tools);
        let rooms = caller.rooms().into_iter().map(|room| &room.tools);
        let mut policy = Cow::Borrowed(self);
        for lists in
            agent.into_iter().chain(rooms).filter(|it| !it.allow.is_empty() || !it.deny.is_empty())
        {
            policy.to_mut().allow.extend(patterns(&lists.allow));
            policy.to_mut().deny.extend(patterns(&lists.deny));
        }
        policy
    }

    /// Whether someone with `privilege` may use `tool`. What a list says of `read` also holds for
    /// `send_file`.
    pub(super) fn allows(&self, privilege: Privilege, tool: &str) -> bool {
        let tool = tool.to_ascii_lowercase();
        let names =
            |it: &WildMatch| it.matches(&tool) || tool == send_file::NAME && it.matches("read");
        let named = |patterns: &[WildMatch]| patterns.iter().any(names);
        !named(&self.deny) && (privilege == Privilege::Owner || named(&self.allow))
    }

    /// Whether someone with `privilege` might be allowed a tool whose name starts with `prefix`.
    pub(super) fn allows_any_with_prefix(&self, privilege: Privilege, prefix: &str) -> bool {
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
    if names.is_empty() { vec![normalise_pattern(&item)] } else { names }
}

/// Applies the replacements that tool names undergo, so that a pattern may spell an MCP server or
/// tool by its original name.
fn normalise_pattern(pattern: &str) -> String {
    let mut parts = pattern.split('*');
    let start = parts.next().map(safe_start);
    start.into_iter().chain(parts.map(safe_name)).collect::<Vec<_>>().join("*")
}

#[cfg(test)]
mod tests {
    use super::{Privilege::*, *};

    fn policy(allow: &str, deny: &str) -> ToolPolicy {
        let list = |text: &str| text.split_whitespace().map(String::from).collect();
        ToolPolicy::new(&ToolsConfig { allow: list(allow), deny: list(deny), ..Default::default() })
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
            assert_eq!(policy(allow, deny).allows(who, tool), expected, "{allow}|{deny}|{tool}");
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
            assert_eq!(
                policy(allow, deny).allows_any_with_prefix(who, "git__"),
                expected,
                "{allow}|{deny}"
            );
        }
    }
}

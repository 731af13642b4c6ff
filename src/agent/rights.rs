//! Who may use which tool.

use super::{
    Privilege,
    text::{safe_name, safe_start},
};
use crate::config::tools::ToolsConfig;

/// The tools that reach nothing but the asker's own things.
const FOR_EVERYONE: [&str; 2] = ["memory", "subagent"];

/// The tools that need no MCP server and no plugin of the user's.
pub(crate) const BUILT_IN: [&str; 8] =
    ["read", "write", "edit", "exec", "cron", "memory", "llm-task", "subagent"];

/// Whether `written`, an item of `tools.allow` or `tools.deny`, may stand for a built-in tool or an
/// MCP server's.
pub(crate) fn names_a_tool(written: &str) -> bool {
    patterns(&[written.into()]).iter().any(|pattern| {
        pattern.contains('*') || pattern.contains("__") || BUILT_IN.contains(&pattern.as_str())
    })
}

/// `tools.allow` and `tools.deny`, in lower case and with groups spelled out.
pub(super) struct Rights {
    allow: Vec<String>,
    deny: Vec<String>,
}

impl Rights {
    pub(super) fn new(config: &ToolsConfig) -> Self {
        let mut allow = patterns(&config.allow);
        allow.extend(FOR_EVERYONE.map(String::from));
        Self { allow, deny: patterns(&config.deny) }
    }

    /// Whether someone with `privilege` may use `tool`.
    pub(super) fn permit(&self, privilege: Privilege, tool: &str) -> bool {
        let tool = tool.to_ascii_lowercase();
        let named = |patterns: &[String]| patterns.iter().any(|pattern| matches(pattern, &tool));
        !named(&self.deny) && (privilege == Privilege::Owner || named(&self.allow))
    }

    /// Whether they might use some tool whose name starts with `prefix`.
    pub(super) fn permit_any(&self, privilege: Privilege, prefix: &str) -> bool {
        let prefix = prefix.to_ascii_lowercase();
        let covers = |pattern: &String| pattern.ends_with('*') && matches(pattern, &prefix);
        let touches = |pattern: &String| {
            pattern.starts_with(&prefix)
                || pattern.split_once('*').is_some_and(|(start, _)| prefix.starts_with(start))
        };
        !self.deny.iter().any(covers)
            && (privilege == Privilege::Owner || self.allow.iter().any(touches))
    }
}

fn patterns(written: &[String]) -> Vec<String> {
    let spell_out = |pattern: &String| match pattern.trim().to_ascii_lowercase().as_str() {
        "group:fs" => ["read", "write", "edit"].map(String::from).into(),
        "group:runtime" => vec!["exec".into()],
        "group:memory" => vec!["memory".into()],
        other => vec![as_tools_are_named(other)],
    };
    written.iter().flat_map(spell_out).collect()
}

/// A pattern holds also if it spells an MCP server or its tool as the config or the server does.
fn as_tools_are_named(pattern: &str) -> String {
    let mut parts = pattern.split('*');
    let start = parts.next().map(safe_start);
    start.into_iter().chain(parts.map(safe_name)).collect::<Vec<_>>().join("*")
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    between
        .and_then(|name| {
            middle.split('*').try_fold(name, |name, part| Some(name.split_once(part)?.1))
        })
        .is_some()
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

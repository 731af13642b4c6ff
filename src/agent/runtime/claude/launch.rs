//! The flags and environment variables that restrict `claude` to making model calls.

use std::path::Path;

use serde_json::Value;

use super::SERVER;
use crate::{agent::runtime::child::Launch, catalog::Runtime};

/// No tool, setting, hook, skill, MCP server or saved conversation of its own.
const FLAGS: [&str; 12] = [
    "--print",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--include-partial-messages",
    "--tools=",
    "--setting-sources=",
    "--safe-mode",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--permission-mode=dontAsk",
];

const VARIABLES: [(&str, &str); 13] = [
    // Chat text reads no file, and does not change the level.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_FILE_MENTIONS", "1"),
    ("CLAUDE_CODE_DISABLE_ULTRATHINK", "1"),
    // These would follow the newest message, and so spoil the prompt cache on every turn.
    ("CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO", "1"),
    ("CLAUDE_CODE_DISABLE_CURRENT_DATE", "1"),
    // Retries, fallbacks and summaries are ours.
    ("CLAUDE_CODE_MAX_RETRIES", "0"),
    ("CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK", "1"),
    ("DISABLE_AUTO_COMPACT", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    // Our tools keep their names, are all on offer, and are waited for and read in full.
    ("CLAUDE_AGENT_SDK_MCP_NO_PREFIX", "1"),
    ("ENABLE_TOOL_SEARCH", "false"),
    ("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1"),
    ("MAX_MCP_OUTPUT_TOKENS", "100000"),
];

/// Configured flags and variables that would override the thinking level or the tool policy.
const OVERRULING_FLAGS: [&str; 4] = ["--effort", "--thinking", "--max-thinking-tokens", "--tools"];
const OVERRULING_VARIABLES: [&str; 2] = ["CLAUDE_CODE_EFFORT_LEVEL", "MAX_THINKING_TOKENS"];

pub(super) fn launch(
    runtime: &Runtime,
    model: &str,
    patch: &Value,
    history: Option<&Path>,
) -> Launch {
    let mut launch =
        Launch::new("claude", runtime, &["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN"]);
    let command = &mut launch.command;
    command.args(without_overruling_flags(&runtime.args)).args(FLAGS).envs(VARIABLES);
    for name in OVERRULING_VARIABLES {
        command.env_remove(name);
    }
    command.args([format!("--allowedTools=mcp__{SERVER}"), format!("--model={model}")]);
    command.args(patch["effort"].as_str().map(|effort| format!("--effort={effort}")));
    command.arg(match patch["thinking"].as_str() {
        Some(mode) => format!("--thinking={mode}"),
        None => "--thinking-display=summarized".into(),
    });
    if patch["fastMode"] == true {
        command.arg(r#"--settings={"fastMode":true}"#);
    }
    if let Some(file) = history {
        command.arg("--resume").arg(file);
    }
    launch
}

/// `args` without [`OVERRULING_FLAGS`] and their values.
fn without_overruling_flags(args: &[String]) -> impl Iterator<Item = &String> {
    let mut dropping = false;
    args.iter().filter(move |arg| {
        if arg.starts_with('-') {
            dropping = OVERRULING_FLAGS.contains(&arg.split('=').next().unwrap_or(arg));
        }
        !dropping
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn configured_flags_cannot_set_the_level_or_bring_back_tools() {
        let args =
            "cli.js --effort max --betas a --effort=low --tools Bash Read --thinking-display x";
        let args: Vec<_> = args.split(' ').map(String::from).collect();
        let kept: Vec<_> = super::without_overruling_flags(&args).collect();
        assert_eq!(kept, ["cli.js", "--betas", "a", "--thinking-display", "x"]);
    }
}

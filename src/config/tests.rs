use serde_json::{Value, json};

use super::{
    testing::{check, load_context},
    *,
};
use crate::level::{Level, Thinking};

fn error(tree: Value) -> String {
    check(tree, &load_context()).err().expect("the config was accepted").to_string()
}

fn read(name: &str, text: &str) -> Result<Config, ConfigError> {
    let folder = tempfile::tempdir().unwrap();
    let load_context = LoadContext { file: Some(folder.path().join(name)), ..load_context() };
    std::fs::write(folder.path().join(name), text).unwrap();
    Config::new(ConfigFile::read(&load_context)?, &load_context)
}

#[test]
fn every_format_reads_the_same_as_people_save_it() {
    for (name, text) in [
        ("a.toml", "\u{feff}[agents.defaults]\r\nthinkingDefault = \"HIGH\"\r\n"),
        ("a.JSON", "\u{feff}// mine\r\n{agents: {defaults: {thinkingDefault: 'High',},},}"),
        ("a.yml", "\u{feff}agents:\r\n  defaults:\r\n    thinkingDefault: high \r\nchannels:\r\n"),
    ] {
        let thinking = read(name, text).unwrap().default_agent().global.thinking;
        assert_eq!(thinking, Some(Thinking::Level(Level::High)), "{name}");
    }
    assert_eq!(read("empty.json", "\n").unwrap().default_agent().id, "main");
}

#[test]
fn a_number_or_a_switch_may_come_from_a_variable() {
    let mut load_context = load_context();
    let variables = [("PORT", " 8080"), ("OFF", "False"), ("DIGITS", "12345")];
    load_context.environment.extend(variables.map(|(name, value)| (name.into(), value.into())));
    let tree = json!({
        "gateway": { "port": "${PORT}", "auth": { "token": "${DIGITS}" } },
        "channels": { "telegram": { "botToken": "1:a", "enabled": "${OFF}" } },
    });
    let config = check(tree, &load_context).unwrap();
    assert_eq!((config.gateway.port, config.gateway.token()), (Some(8080), Some("12345")));
    assert!(config.bots.is_empty());
}

#[test]
fn a_key_that_is_written_twice_is_refused() {
    for (name, text) in [
        ("a.toml", "[gateway]\nport = 1\nport = 2"),
        ("a.json5", "{a: [null, -1, 0.5, true],\ngateway: {port: 1, 'port': 2}}"),
        ("a.yaml", "gateway:\n  port: 1\n  port: 2"),
    ] {
        let message = read(name, text).err().unwrap().to_string();
        assert!(message.contains("duplicate") || message.contains("port is written twice"));
        assert!(message.contains(" line "), "{message}");
    }
}

#[test]
fn yaml_takes_ids_as_keys_and_no_for_false() {
    let text = "channels:\n  telegram:\n    botToken: 1:a\n    groups:\n      \
                -1001234567890: {requireMention: no}\n      1456350064065904867:\n";
    let groups = &read("a.yaml", text).unwrap().bots[0].config.groups;
    assert_eq!(groups["-1001234567890"].require_mention, Some(false));
    assert!(groups.contains_key("1456350064065904867"));
}

#[test]
fn a_syntax_error_gives_its_line_and_not_the_secret_on_it() {
    for (name, text) in [
        ("a.toml", "[channels.telegram]\nbotToken = \"1:canary\nx = 1"),
        ("a.toml", "[channels.telegram]\nbotToken = canary"),
        ("a.json5", "{channels: {telegram:\n{botToken: \"1:canary\" x}}}"),
        ("a.yaml", "channels:\n  telegram: a: canary"),
    ] {
        let message = read(name, text).err().unwrap().to_string();
        assert!(message.contains("line 2") && !message.contains("canary"), "{message}");
    }
}

#[test]
fn a_bad_key_or_value_is_named_with_what_would_do() {
    let bot = |extra: Value| {
        let mut table = json!({ "botToken": "1:a" });
        table.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        json!({ "channels": { "telegram": table } })
    };
    for (tree, expected) in [
        (
            json!({"agents": {"defaults": {"thinkngDefault": "low"}}}),
            "agents.defaults.thinkngDefault: unknown key; did you mean thinkingDefault?",
        ),
        (
            json!({"agents": {"list": [{"id": "a", "verboseDefault": "ful"}]}}),
            "agents.list[0].verboseDefault: must be one of on, full, off; did you mean full?",
        ),
        (
            json!({"agents": {"defaults": {"model": {"primry": "a/b"}}}}),
            "agents.defaults.model: unknown key; did you mean primary?",
        ),
        (json!({"tools": {"exec": ["off"]}}), "tools.exec: must be a table of keys, not a list"),
        (
            json!({"agents": {"list": [{"id": "a", "heartbeat": ["1h"]}]}}),
            "agents.list[0].heartbeat: must be a table of keys, not a list",
        ),
        (
            bot(json!({"groups": {"-1": [false]}})),
            "channels.telegram.groups.-1: must be a table of keys, not a list",
        ),
        (json!({"agents": [{"id": "a"}]}), "agents: must be a table of keys, not a list"),
        (
            json!({"gateway": {"port": "-1"}}),
            "gateway.port: must be a whole number from 0 to 65535",
        ),
        (
            json!({"agents": {"defaults": {"model": ["a/b", "c/d"]}}}),
            "agents.defaults.model: must be provider/model, or a table with primary and fallbacks",
        ),
        (json!({"agents": "canary"}), "agents: must be a table of keys"),
        (
            json!({"channels": {"telegrm": {}}}),
            "channels.telegrm: unknown channel; did you mean telegram?",
        ),
        (
            json!({"channels": {"telegram": {"token": "canary"}}}),
            "channels.telegram.token: unknown key; did you mean botToken?",
        ),
        (bot(json!({"allowFrom": "canary"})), "channels.telegram.allowFrom: must be a list"),
        (
            bot(json!({"accounts": {"b": {"botToken": "1:a"}}})),
            "channels.telegram.accounts.b.botToken: channels.telegram has the same token",
        ),
        (
            bot(json!({"botToken": "${NOPE}"})),
            "channels.telegram.botToken: the environment variable NOPE is not set",
        ),
        (
            json!({"bindings": [{"agentId": "mainn", "match": {}}]}),
            "bindings[0].agentId: unknown agent; did you mean main?",
        ),
    ] {
        assert_eq!(error(tree), expected);
    }
    assert!(
        error(bot(json!({"allowFrom": ["@ann"]})))
            .starts_with("channels.telegram.allowFrom[0]: must be an id in digits")
    );
    assert!(error(json!({"commands": {"ownerAllowFrom": ["*"]}})).contains("not allowed here"));
}

#[test]
fn a_workspace_may_not_hold_the_config_or_the_store() {
    for folder in [".", "/", "/etc/thinkd/work/..", "/var/thinkd", "/var/thinkd/store/x"] {
        let message = error(json!({ "agents": { "defaults": { "workspace": folder } } }));
        assert!(message.starts_with("agents.defaults.workspace: it "), "{folder}: {message}");
    }
    let config = check(
        json!({ "agents": { "entries": { "a": { "workspace": "work" }, "b": {} } } }),
        &load_context(),
    )
    .unwrap();
    let folders: Vec<_> =
        config.agents.iter().map(|agent| agent.workspace.to_str().unwrap()).collect();
    assert!(folders[0].ends_with("/etc/thinkd/work"));
    assert_eq!(folders[1], "/var/thinkd/workspaces/b");
}

#[test]
fn the_default_agent_is_the_marked_one_then_main_then_the_first() {
    for (list, expected) in [
        (json!([{"id": "z"}, {"id": "main"}, {"id": "b", "default": true}]), "b"),
        (json!([{"id": "z"}, {"id": "Main"}]), "main"),
        (json!([{"id": "z"}, {"id": "a"}]), "z"),
    ] {
        let config = check(json!({ "agents": { "list": list } }), &load_context()).unwrap();
        assert_eq!(config.default_agent().id, expected);
    }
}

#[test]
fn accounts_inherit_the_rules_and_variables_fill_in_tokens() {
    let mut load_context = load_context();
    let variables = [("TELEGRAM_BOT_TOKEN", "1:a"), ("DISCORD_BOT_TOKEN", "d"), ("SECOND", "b")];
    load_context.environment.extend(variables.map(|(name, value)| (name.into(), value.into())));
    let telegram =
        json!({ "dmPolicy": "Open", "accounts": { "two": { "botToken": "2:${SECOND}$${x}" } } });
    let config = check(json!({ "channels": { "telegram": telegram } }), &load_context).unwrap();
    let found: Vec<_> = config
        .bots
        .iter()
        .map(|bot| (bot.account.to_string(), bot.config.dm_policy, json!(bot.config.adapter)))
        .collect();
    assert_eq!(
        found,
        [
            ("telegram".into(), Some(DmPolicy::Open), json!({ "botToken": "1:a" })),
            ("telegram:two".into(), Some(DmPolicy::Open), json!({ "botToken": "2:b${x}" })),
            ("discord".into(), None, json!({ "token": "d" })),
        ]
    );
}

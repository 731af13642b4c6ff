//! Checks who is admitted after an import, using the daemon's own access rules.

mod assistant;
mod mutations;

use serde_json::{Value, json};
use thinkd_channel::{Address, ChatKind, Origin, Sender};

use super::ImportReport;
use crate::{
    access::{AccessDecision, SenderStatus, admit},
    config::{
        Config, ConfigError, LoadContext,
        testing::{check, load_context},
    },
};

fn convert(theirs: Value, context: &LoadContext) -> Result<(Value, ImportReport), ConfigError> {
    super::convert(theirs, "/nowhere/openclaw.json".as_ref(), context)
}

fn imported(theirs: Value) -> (Value, ImportReport) {
    convert(theirs, &load_context()).unwrap()
}

fn loaded(theirs: Value) -> Config {
    check(imported(theirs).0, &load_context()).unwrap()
}

/// Which of the people 7, 8 and 9 the last bot admits in `rooms`, or directly if there are none.
fn admitted(config: &Config, rooms: &[&str]) -> String {
    let Some(bot) = config.bots.last() else { return String::new() };
    let admits = |id: &&str| {
        let place = match rooms {
            [] => ChatKind::Direct,
            _ => ChatKind::Group { rooms: rooms.iter().map(ToString::to_string).collect() },
        };
        let origin = Origin {
            address: Address { account: bot.account.clone(), chat: "1".into(), topic: None },
            title: None,
            sender: Sender { id: Some(id.to_string()), ..Sender::default() },
            place,
        };
        let owner = config.people.owners.iter().any(|owner| owner.id == *id);
        matches!(
            admit(bot, &origin, SenderStatus { owner, ..SenderStatus::default() }),
            AccessDecision::Admitted { .. }
        )
    };
    ["7", "8", "9"].into_iter().filter(admits).collect()
}

fn bot(platform: &str, mut keys: Value) -> Value {
    keys[if platform == "telegram" { "botToken" } else { "token" }] = "1:a".into();
    json!({ "channels": { platform: keys } })
}

#[test]
fn direct_chats_admit_nobody_new() {
    let second = json!({ "b": { "botToken": "2:b", "dmPolicy": "open", "allowFrom": ["*"] } });
    for (keys, expected) in [
        (json!({}), ""),
        (json!({ "dmPolicy": "open", "allowFrom": ["*"] }), "789"),
        (json!({ "dmPolicy": "open" }), ""),
        (json!({ "dmPolicy": "open", "allowFrom": ["tg:7", "@ann", "discord:8"] }), "7"),
        (json!({ "dmPolicy": "opne", "allowFrom": ["*"] }), ""),
        (json!({ "dm": { "policy": "allowlist", "allowFrom": [8] } }), "8"),
        (json!({ "dm": { "enabled": false }, "allowFrom": [8] }), ""),
        (json!({ "allowFrom": [7, 8], "direct": { "8": { "enabled": false } } }), ""),
        (json!({ "allowFrom": [7], "accounts": second }), ""),
    ] {
        assert_eq!(admitted(&loaded(bot("telegram", keys.clone())), &[]), expected, "{keys}");
    }
}

#[test]
fn telegram_groups_admit_nobody_new() {
    // The keys, and who may speak in the group -1 and in another.
    for (keys, expected) in [
        (json!({ "groupPolicy": "open" }), ["789", "789"]),
        (json!({ "groupPolicy": "open", "groups": { "-1": {} } }), ["789", ""]),
        (json!({ "groupAllowFrom": [7] }), ["", ""]),
        (json!({ "groups": { "-1": {} } }), ["", ""]),
        (json!({ "allowFrom": [7], "groups": { "-1": {} } }), ["7", ""]),
        (json!({ "allowFrom": [7], "groupAllowFrom": [8], "groups": { "*": {} } }), ["8", "8"]),
        (json!({ "groups": { "-1": { "groupPolicy": "open" }, "*": {} } }), ["789", ""]),
        (json!({ "groups": { "-1": { "allowFrom": [9, "@ann"] } } }), ["9", ""]),
        (json!({ "allowFrom": [7], "groups": { "-1": { "groupPolicy": "disabled" } } }), ["", ""]),
    ] {
        let config = loaded(bot("telegram", keys.clone()));
        assert_eq!([admitted(&config, &["-1"]), admitted(&config, &["-2"])], expected, "{keys}");
    }
}

#[test]
fn discord_servers_admit_nobody_new() {
    // The server 1, and who may speak in its channel 2 and in another.
    for (server, expected) in [
        (json!({}), ["789", "789"]),
        (json!({ "users": ["<@7>", "user:8", "ann#1"] }), ["78", "78"]),
        (json!({ "roles": ["5"] }), ["", ""]),
        (json!({ "channels": { "general": {} } }), ["", ""]),
        (json!({ "channels": { "general": { "enabled": false }, "*": {} } }), ["", ""]),
        (json!({ "channels": { "2": { "allow": false }, "*": {} } }), ["", "789"]),
        (json!({ "users": [7], "channels": { "2": { "users": ["*"] }, "*": {} } }), ["789", "7"]),
    ] {
        let config = loaded(bot("discord", json!({ "guilds": { "1": server } })));
        let found = [admitted(&config, &["1", "2"]), admitted(&config, &["1", "3"])];
        assert_eq!(found, expected, "{server}");
        assert_eq!(admitted(&config, &["4", "2"]), "", "{server}");
    }
}

#[test]
fn an_owner_whom_a_list_excluded_is_not_imported() {
    let mut theirs = bot("telegram", json!({ "dmPolicy": "allowlist", "allowFrom": [7] }));
    theirs["commands"] = json!({ "ownerAllowFrom": ["telegram:7", "telegram:8", "*"] });
    let config = loaded(theirs);
    assert_eq!((admitted(&config, &[]).as_str(), config.people.owners.len()), ("7", 1));
}

#[test]
fn a_token_in_the_environment_starts_no_bot_that_was_off() {
    let mut load_context = load_context();
    for name in ["TELEGRAM_BOT_TOKEN", "DISCORD_BOT_TOKEN"] {
        load_context.environment.insert(name.into(), "1:a".into());
    }
    let theirs = json!({ "channels": { "telegram": { "groups": 5 } } });
    let (ours, _) = convert(theirs, &load_context).unwrap();
    assert!(check(ours, &load_context).unwrap().bots.is_empty());
}

#[test]
fn a_tool_that_everyone_lacked_is_denied_and_none_is_handed_out() {
    let all_but = |kept: &[&str]| {
        let all = [
            "read",
            "write",
            "edit",
            "exec",
            "cron",
            "memory",
            "llm-task",
            "subagent",
            "web_fetch",
            "web_search",
        ];
        json!(all.into_iter().filter(|tool| !kept.contains(tool)).collect::<Vec<_>>())
    };
    let sandbox = json!({ "mode": "all", "workspaceAccess": "ro" });
    for (theirs, deny) in [
        (
            json!({ "tools": { "allow": ["exec", "group:fs"] } }),
            all_but(&["read", "write", "edit", "exec"]),
        ),
        (json!({ "tools": { "profile": "messaging" } }), all_but(&["subagent"])),
        (json!({ "tools": { "web": { "fetch": { "enabled": false } } } }), json!(["web_fetch"])),
        (json!({ "tools": { "exec": { "security": "deny" } } }), json!(["exec"])),
        (json!({ "agents": { "defaults": { "tools": { "deny": ["bash"] } } } }), json!(["exec"])),
        (
            json!({ "agents": { "defaults": { "sandbox": sandbox } } }),
            json!(["write", "edit", "exec", "cron", "web_fetch", "web_search"]),
        ),
    ] {
        assert_eq!(imported(theirs.clone()).0["tools"], json!({ "deny": deny }), "{theirs}");
    }
    let (ours, _) = imported(json!({ "tools": { "exec": { "ask": "off", "security": "full" } } }));
    assert_eq!(ours, json!({}));
}

#[test]
fn the_report_names_each_omitted_key_by_its_path_in_the_source() {
    let (ours, report) = imported(json!({
        "plugins": { "a": { "password": { "source": "file", "id": "/canary" } } },
        "gateway": { "port": 9, "bind": "lan", "auth": { "mode": "password", "password": "canary" } },
        "channels": { "slack": {}, "telegram": { "webhookUrl": "https://canary", "dmHistoryLimit": 5 } },
        "mcp": { "servers": { "empty": {} } },
        "bindings": [
            { "agentId": "main", "match": { "channel": "slack" } },
            { "agentId": "main", "match": { "channel": "telegram" } },
            { "agentId": "gone", "match": { "channel": "telegram" } },
        ],
    }));
    assert_eq!(
        Vec::from_iter(report.left_out.keys()),
        [
            "bindings[0]",
            "bindings[2]",
            "channels.slack",
            "channels.telegram.dmHistoryLimit",
            "channels.telegram.webhookUrl",
            "gateway.auth",
            "gateway.bind",
            "mcp.servers.empty",
            "plugins",
        ]
    );
    assert!(report.left_out["bindings[2]"].starts_with("agentId: unknown agent"), "{report:?}");
    assert!(!format!("{ours} {report:?}").contains("canary"));
    assert_eq!(Vec::from_iter(report.variables), ["TELEGRAM_BOT_TOKEN"]);
    assert_eq!(ours["bindings"].as_array().unwrap().len(), 1);
}

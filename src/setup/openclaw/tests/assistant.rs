//! The agents, models and preferences that an import carries over.

use serde_json::json;

use super::{admitted, bot, imported, loaded};

#[test]
fn a_policy_stays_with_its_agent_or_room_and_grants_nothing() {
    let group =
        json!({ "systemPrompt": "Be brief.", "toolsBySender": { "*": { "deny": ["cron"] } } });
    let mut theirs = bot("telegram", json!({ "groupPolicy": "open", "groups": { "-1": group } }));
    theirs["mcp"] = json!({ "servers": { "git": { "command": "git" } } });
    theirs["agents"] = json!({ "list": [
        { "id": "main" },
        { "id": "family", "tools": { "deny": ["bash", "git__push"] } },
        { "id": "coder", "tools": { "allow": ["group:fs", "exec", "group:openclaw", "llm-task"] } },
    ] });
    let (ours, _) = imported(theirs);
    let agents = ours["agents"]["list"].as_array().unwrap().iter();
    assert_eq!(
        json!(agents.map(|agent| &agent["tools"]).collect::<Vec<_>>()),
        json!([null, { "deny": ["exec", "git__push"] }, { "deny": ["git__*"] }])
    );
    let group = json!({ "systemPrompt": "Be brief.", "tools": { "deny": ["cron"] } });
    assert_eq!(ours["channels"]["telegram"]["groups"]["-1"], group);
    assert_eq!((ours.get("tools"), ours["mcp"]["servers"]["git"].get("enabled")), (None, None));
}

#[test]
fn an_agent_that_left_the_shared_sandbox_or_profile_keeps_its_tools() {
    let (ours, _) = imported(json!({
        "tools": { "profile": "coding" },
        "agents": {
            "defaults": { "sandbox": { "mode": "all", "workspaceAccess": "rw" } },
            "entries": {
                "main": { "sandbox": { "mode": "off" }, "tools": { "profile": "full" } },
                "public": {},
            },
        },
    }));
    let deny = ["exec", "cron", "llm-task", "web_fetch", "web_search"];
    let entries = json!({ "main": {}, "public": { "tools": { "deny": deny } } });
    assert_eq!((&ours["agents"]["entries"], ours.get("tools")), (&entries, None));
}

#[test]
fn only_the_unknown_models_of_a_chain_are_left_out_and_each_is_named() {
    let fallbacks = ["acme/a", "openai/gpt-5", "zeta/b", "anthropic/claude-opus-4-6"];
    let model = json!({ "primary": "nobody/c", "fallbacks": fallbacks });
    let (ours, report) = imported(json!({ "agents": { "defaults": { "model": model } } }));
    assert_eq!(
        ours["agents"]["defaults"]["model"],
        json!({ "primary": "openai/gpt-5", "fallbacks": ["anthropic/claude-opus-4-6"] })
    );
    for (key, name) in
        [("primary", "nobody/c"), ("fallbacks[0]", "acme/a"), ("fallbacks[2]", "zeta/b")]
    {
        assert!(report.left_out[&format!("agents.defaults.model.{key}")].starts_with(name));
    }
}

#[test]
fn models_prices_and_preferences_carry_over() {
    let cost = json!({ "input": 1, "output": 2.5, "cacheRead": 0, "cacheWrite": 0 });
    let qwen = json!({ "id": "q", "cost": cost, "compat": { "thinkingFormat": "qwen" } });
    let provider =
        json!({ "baseUrl": "http://127.0.0.1/v1", "apiKey": "${env.KEY}", "models": ["a", qwen] });
    let keys = json!({ "streamMode": "off", "groupPolicy": "open", "groups": { "-1": {} } });
    let mut theirs = bot("telegram", keys);
    theirs["channels"]["modelByChannel"] = json!({ "telegram": { "-1": "mine/q" } });
    theirs["models"] = json!({ "providers": { "mine": provider } });
    theirs["agents"] =
        json!({ "defaults": { "userTimezone": "Asia/Tokyo", "models": ["mine/a"] } });
    theirs["messages"] = json!({ "groupChat": { "historyLimit": 5 } });
    theirs["tools"] = json!({ "web": { "search": { "apiKey": "k" } }, "media": { "audio": { "enabled": false } } });
    let (ours, report) = imported(theirs);
    assert!(report.left_out.is_empty(), "{report:?}");
    for (pointer, expected) in [
        ("/models/providers/mine/apiKey", json!("${KEY}")),
        ("/models/providers/mine/models", json!([{ "id": "a" }, qwen])),
        ("/agents/defaults", json!({ "userTimezone": "Asia/Tokyo", "models": { "mine/a": {} } })),
        ("/channels/telegram/streaming", json!("off")),
        ("/channels/telegram/historyLimit", json!(5)),
        ("/channels/telegram/groups/-1/model", json!("mine/q")),
        ("/tools/web/search", json!({ "provider": "brave", "apiKey": "k" })),
        ("/tools/media/audio/enabled", json!(false)),
    ] {
        assert_eq!(ours.pointer(pointer), Some(&expected), "{pointer}");
    }
}

#[test]
fn a_speech_model_is_picked_from_the_list_for_all_media() {
    let speech =
        json!({ "provider": "groq", "model": "whisper-large-v3", "capabilities": ["audio"] });
    let models = json!([{ "type": "cli", "command": "whisper" }, speech]);
    let (ours, report) = imported(json!({
        "tools": { "media": { "models": models } },
        "models": { "providers": { "groq": { "apiKey": "k" } } },
    }));
    let models = json!([{ "provider": "groq", "model": "whisper-large-v3" }]);
    assert_eq!(ours["tools"]["media"], json!({ "audio": { "models": models } }));
    assert_eq!(Vec::from_iter(report.left_out.keys()), ["tools.media.models[0]"]);
}

#[test]
fn a_room_with_an_unknown_model_keeps_its_bot() {
    let keys = json!({ "groupPolicy": "open", "groups": { "-1": { "model": "acme/a" } } });
    assert_eq!(admitted(&loaded(bot("telegram", keys)), &["-1"]), "789");
}

#[test]
fn only_a_lone_person_in_allow_from_becomes_the_owner() {
    for (keys, owners) in [
        (json!({ "allowFrom": ["tg:7"] }), 1),
        (json!({ "allowFrom": [7, 8] }), 0),
        (json!({ "allowFrom": [7, "@ann"] }), 0),
        (json!({ "allowFrom": [7, "*"], "dmPolicy": "open" }), 0),
        (json!({ "allowFrom": [7], "groupAllowFrom": [8], "groups": { "-1": {} } }), 0),
    ] {
        let theirs = bot("telegram", keys.clone());
        assert_eq!(loaded(theirs.clone()).people.owners.len(), owners, "{keys}");
        assert_eq!(imported(theirs).1.next_steps.len(), 1 - owners, "{keys}");
    }
}

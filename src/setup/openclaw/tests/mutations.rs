//! Imports randomly mutated files. The result must load, and must not open access to anyone.

use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::{super::children, convert};
use crate::config::{
    DmPolicy, GroupPolicy,
    testing::{check, load_context},
};

fn sample() -> Value {
    let room =
        json!({ "users": [7], "roles": [], "channels": { "2": { "allow": true }, "*": {} } });
    json!({
        "env": { "vars": { "KEY": "a${b}" } },
        "agents": {
            "defaults": { "model": { "primary": "x/y", "fallbacks": ["x/z"] }, "workspace": "work", "heartbeat": { "every": "1h", "target": "last" } },
            "list": [{ "id": "a", "tools": { "deny": ["exec"] } }, { "id": "b", "tools": { "profile": "full" }, "sandbox": { "mode": "off" } }],
        },
        "bindings": [{ "agentId": "b", "match": { "channel": "telegram" } }],
        "commands": { "ownerAllowFrom": ["tg:7"], "allowFrom": { "*": [7] } },
        "session": { "identityLinks": { "ann": ["telegram:7"] } },
        "mcp": { "servers": { "a": { "command": "a", "args": ["${KEY}"] } } },
        "tools": { "profile": "coding", "exec": { "timeoutSec": 5 } },
        "gateway": { "bind": "lan", "auth": { "token": "t" } },
        "messages": { "groupChat": { "historyLimit": 5 } },
        "channels": {
            "modelByChannel": { "discord": { "2": "x/y" } },
            "discord": { "token": "d", "dm": { "allowFrom": [7] }, "guilds": { "1": room } },
            "telegram": {
                "botToken": "1:a", "dmPolicy": "open", "allowFrom": [7], "groups": { "-1": {} },
                "accounts": { "b": { "botToken": "2:b" } },
            },
        },
    })
}

fn mutate(value: &mut Value, random: &mut StdRng) {
    let odd =
        json!([null, true, 0, -1.5, "", "é${", "x.y", [], [[]], [null, 1], {}, { "a.b[0]": {} }]);
    for (.., inner) in children(Some(value), "") {
        match random.random_ratio(1, 16) {
            true => *inner = odd.as_array().unwrap().choose(random).unwrap().clone(),
            false => mutate(inner, random),
        }
    }
}

#[test]
fn a_mutated_file_is_rejected_or_gives_a_closed_config_that_loads() {
    let (mut random, mut loaded) = (StdRng::seed_from_u64(1), 0);
    for _ in 0..150 {
        let (mut theirs, mut load_context) = (sample(), load_context());
        mutate(&mut theirs, &mut random);
        let Ok((ours, report)) = convert(theirs.clone(), &load_context) else { continue };
        load_context.environment.extend(report.variables.into_iter().map(|it| (it.clone(), it)));
        let config = check(ours, &load_context).unwrap_or_else(|error| panic!("{error}: {theirs}"));
        assert!(config.gateway.address().ip().is_loopback(), "{theirs}");
        for bot in &config.bots {
            assert_ne!(bot.config.dm_policy, Some(DmPolicy::Open), "{theirs}");
            assert_ne!(bot.config.group_policy, Some(GroupPolicy::Open), "{theirs}");
        }
        loaded += 1;
    }
    assert!(loaded > 100, "only {loaded} were imported");
}

use serde_json::{Value, json};
use thinkd_channel::{Account, Address, Sender};

use super::{AccessDecision::*, *};
use crate::{config::testing, level::Level};

const YES: AccessDecision = Admitted { needs_mention: false };
const MENTIONED: AccessDecision = Admitted { needs_mention: true };

fn origin(channel: &str, sender: &str, rooms: &[&str]) -> Origin {
    let rooms: Vec<String> = rooms.iter().map(|room| room.to_string()).collect();
    let (chat, topic) = match (channel, rooms.as_slice()) {
        (_, []) => (sender.into(), None),
        ("telegram", [group, topic @ ..]) => (group.clone(), topic.first().cloned()),
        (_, [.., innermost]) => (innermost.clone(), None),
    };
    Origin {
        address: Address { account: Account::new(channel, Account::DEFAULT), chat, topic },
        place: if rooms.is_empty() { ChatKind::Direct } else { ChatKind::Group { rooms } },
        title: None,
        sender: Sender { id: Some(sender.into()), ..Sender::default() },
    }
}

fn bot(mut rules: Value) -> Bot {
    rules["botToken"] = json!("1:a");
    testing::config(json!({ "channels": { "telegram": rules } })).bots.remove(0)
}

#[test]
fn each_policy_admits_whom_it_says() {
    let server = json!({ "guilds": { "1": { "requireMention": false, "channels": { "2": {}, "3": { "allow": false } } } } });
    let cases: [(Value, &[&str], AccessDecision); 19] = [
        (json!({}), &[], Unpaired),
        (json!({ "allowFrom": [7] }), &[], YES),
        (json!({ "allowFrom": ["discord:7"], "dmPolicy": "allowlist" }), &[], Denied("allowFrom")),
        (json!({ "allowFrom": ["*"], "dmPolicy": "disabled" }), &[], Denied("dmPolicy")),
        (json!({ "dmPolicy": "open" }), &[], YES),
        (json!({ "dmPolicy": "open", "allowFrom": ["*"] }), &["-1"], Denied("groupPolicy")),
        (json!({ "groups": { "-1": {} } }), &["-1", "5"], MENTIONED),
        (json!({ "groups": { "-1": {} }, "groupAllowFrom": [7] }), &["-2"], Denied("groupPolicy")),
        (
            json!({ "groups": { "-1": {} }, "groupAllowFrom": [8] }),
            &["-1"],
            Denied("groupAllowFrom"),
        ),
        (json!({ "groupAllowFrom": ["7"] }), &["-2"], MENTIONED),
        (json!({ "groups": { "*": {} } }), &["-2"], Denied("groupPolicy")),
        (json!({ "groups": { "*": {} }, "dmPolicy": "open" }), &["-2"], MENTIONED),
        (json!({ "groups": { "*": { "requireMention": false }, "-2": {} } }), &["-2"], YES),
        (
            json!({ "groups": { "-1": { "topics": { "5": { "requireMention": false } } } } }),
            &["-1", "6"],
            MENTIONED,
        ),
        (json!({ "groupPolicy": "open" }), &["-2"], MENTIONED),
        (
            json!({ "groupPolicy": "disabled", "groups": { "-1": {} } }),
            &["-1"],
            Denied("groupPolicy"),
        ),
        (server.clone(), &["1", "2", "9"], YES),
        (server.clone(), &["1", "3"], Denied("groupPolicy")),
        (server, &["1", "4"], Denied("groupPolicy")),
    ];
    for (rules, rooms, expected) in cases {
        let found =
            admit(&bot(rules.clone()), &origin("telegram", "7", rooms), SenderStatus::default());
        assert_eq!(found, expected, "{rules} in {rooms:?}");
    }
}

#[test]
fn an_allowed_group_counts_as_named_and_overrides_no_restriction() {
    let allowed = SenderStatus { in_allowed_group: true, ..SenderStatus::default() };
    for (rules, expected) in [
        (json!({}), MENTIONED),
        (json!({ "groups": { "9": {} } }), MENTIONED),
        (json!({ "groupPolicy": "disabled" }), Denied("groupPolicy")),
        (json!({ "groupAllowFrom": [8] }), Denied("groupAllowFrom")),
        (json!({ "guilds": { "1": { "enabled": false } } }), Denied("groupPolicy")),
        (json!({ "guilds": { "1": { "channels": { "3": {} } } } }), Denied("groupPolicy")),
    ] {
        let found = admit(&bot(rules.clone()), &origin("telegram", "7", &["1", "2"]), allowed);
        assert_eq!(found, expected, "{rules}");
    }
}

#[test]
fn pairing_counts_only_under_the_pairing_policy() {
    let (paired, direct) =
        (SenderStatus { paired: true, ..SenderStatus::default() }, origin("telegram", "7", &[]));
    assert_eq!(admit(&bot(json!({})), &direct, paired), YES);
    assert_eq!(
        admit(&bot(json!({ "dmPolicy": "allowlist" })), &direct, paired),
        Denied("allowFrom")
    );
}

#[test]
fn a_chat_takes_each_default_from_its_innermost_room() {
    let topics = json!({ "5": { "thinkingMax": "high" } });
    let bot = bot(
        json!({ "thinkingMax": "off", "groups": { "*": { "thinkingMax": "low" }, "-1": { "topics": topics } } }),
    );
    let cap = |rooms: &[&str]| {
        Rooms::new(&bot.config, &rooms.iter().map(|room| room.to_string()).collect::<Vec<_>>())
            .defaults()
            .max
    };
    assert_eq!(
        [cap(&[]), cap(&["-1"]), cap(&["-1", "5"])],
        [Level::Off, Level::Low, Level::High].map(Some)
    );
}

#[test]
fn the_most_specific_binding_wins() {
    let bind = |agent: &str, matches: Value| json!({ "agentId": agent, "match": matches });
    let config = testing::config(json!({
        "agents": { "entries": { "main": {}, "topic": {}, "group": {}, "room": {}, "guild": {}, "any": {} } },
        "bindings": [
            bind("any", json!({ "channel": "discord" })),
            bind("guild", json!({ "channel": "discord", "guildId": 1 })),
            bind("room", json!({ "peer": { "kind": "channel", "id": 2 } })),
            bind("topic", json!({ "peer": { "kind": "group", "id": "-1:topic:5" } })),
            bind("group", json!({ "peer": { "kind": "group", "id": -1 } })),
        ],
    }));
    let cases: [(&str, &[&str], &str); 7] = [
        ("telegram", &[], "agent:main:telegram:direct:7"),
        ("telegram", &["-1", "5"], "agent:topic:telegram:group:-1:topic:5"),
        ("telegram", &["-1", "2"], "agent:group:telegram:group:-1:topic:2"),
        ("telegram", &["-9", "2"], "agent:main:telegram:group:-9:topic:2"),
        ("discord", &[], "agent:any:discord:direct:7"),
        ("discord", &["1", "3"], "agent:guild:discord:group:3"),
        ("discord", &["1", "2", "8"], "agent:room:discord:group:8"),
    ];
    for (channel, rooms, expected) in cases {
        assert_eq!(route(&config, &origin(channel, "7", rooms), None).session.as_str(), expected);
    }
}

#[test]
fn only_linked_ids_or_the_main_scope_share_a_direct_session() {
    let keys = |session: Value| {
        let config = testing::config(json!({ "session": session }));
        ["telegram", "discord"]
            .map(|channel| route(&config, &origin(channel, "7", &[]), None).session.to_string())
    };
    assert_eq!(
        keys(json!({ "dmScope": "per-peer" })),
        ["agent:main:direct:telegram:7", "agent:main:direct:discord:7"]
    );
    assert_eq!(
        keys(json!({ "identityLinks": { "ann": ["telegram:7", "discord:7"] } })),
        ["agent:main:direct:ann"; 2]
    );
    assert_eq!(keys(json!({ "dmScope": "main" })), ["agent:main:main"; 2]);
}

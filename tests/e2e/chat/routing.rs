//! Which session and which agent a message goes to.

use super::*;

on_each_platform! {
    one_persons_history_and_level_never_reach_another,
    the_main_scope_shares_one_session_and_says_so,
    the_most_specific_binding_wins,
}

fn one_persons_history_and_level_never_reach_another(on: On) {
    let bot = on.start();
    bot.direct(7).ask("my word is maple");
    bot.direct(7).ask("/t high");
    bot.direct(8).ask("hi");
    assert_lacks(bot.model().last().text(), "maple");
    assert_eq!(bot.model().last().effort(), "medium");
}

fn the_main_scope_shares_one_session_and_says_so(on: On) {
    let bot = on.start_with(json!({}), json!({"session": {"dmScope": "main"}}));
    bot.direct(7).ask("my word is maple");
    assert_has(bot.direct(OWNER).ask("/t high"), "everyone");
    assert_eq!(bot.direct(8).ask("hi"), "ok");
    assert_has(bot.model().last().text(), "maple");
    assert_eq!(bot.model().last().effort(), "high");
}

fn the_most_specific_binding_wins(on: On) {
    let group = if on == On::Telegram { -100 } else { 100 };
    let to = |agent: &str, peer: Value| json!({"agentId": agent, "match": {"channel": on.name(), "peer": peer}});
    let config = json!({
        "agents": {"entries": {
            "main": {}, "any": {"thinkingDefault": "low"}, "own": {"thinkingDefault": "high"},
            "team": {"thinkingDefault": "minimal"},
        }},
        "bindings": [
            to("any", Value::Null),
            to("own", json!({"kind": "direct", "id": 7})),
            to("team", json!({"kind": "group", "id": group})),
        ],
    });
    let bot = on.start_with(json!({}), config);
    for chat in [bot.direct(7), bot.direct(8), bot.group(100, 7).topic(42), bot.group(200, 7)] {
        chat.ask_bot("hi");
    }
    assert_eq!(bot.model().efforts(), ["high", "low", "minimal", "low"]);
}

#[test]
fn only_linked_identities_share_a_session_between_platforms() {
    for scope in ["per-channel-peer", "per-peer"] {
        let links = json!({"ada": ["telegram:7", "discord:70"]});
        let session = json!({"dmScope": scope, "identityLinks": links});
        let bot = On::Discord.start_with(json!({}), json!({"session": session}));
        bot.fixture.telegram.direct(7).ask("/t high");
        bot.fixture.telegram.direct(7).ask("my word is maple");
        assert_eq!(bot.direct(70).ask("what is it?"), "ok");
        assert_has(bot.model().last().text(), "maple");
        assert_eq!(bot.direct(7).ask("and mine?"), "ok");
        assert_lacks(bot.model().last().text(), "maple");
        assert_eq!(bot.model().efforts(), ["high", "high", "medium"]);
    }
}

#[test]
fn each_account_has_its_own_rules_and_agent() {
    let second = Telegram::new(5353);
    let account = json!({"botToken": second.token(), "apiRoot": second.url(), "dmPolicy": "allowlist", "allowFrom": [7]});
    let config = json!({
        "agents": {"list": [{"id": "main"}, {"id": "work", "thinkingDefault": "high"}]},
        "bindings": [{"agentId": "work", "match": {"channel": "telegram", "accountId": "work"}}],
    });
    let bot = On::Telegram.start_with(json!({"accounts": {"work": account}}), config);
    second.direct(8).say("hi");
    second.confirmed();
    assert_eq!(second.direct(7).ask("hi"), "ok");
    assert_eq!(bot.direct(8).ask("hi"), "ok");
    assert_eq!(bot.model().efforts(), ["high", "medium"]);
    assert_eq!((second.direct(8).texts().len(), bot.direct(7).texts().len()), (0, 0));
}

#[test]
fn two_bots_share_no_history_with_a_session_per_account() {
    let other = Telegram::new(4343);
    let accounts = json!({"other": {"botToken": other.token(), "apiRoot": other.url()}});
    let (fixture, _daemon) = start(json!({
        "channels": {"telegram": {"accounts": accounts}},
        "session": {"dmScope": "per-account-channel-peer", "identityLinks": {"ana": ["telegram:7"]}},
    }));
    assert_eq!(fixture.telegram.direct(7).ask("maple"), "ok");
    assert_eq!(other.direct(7).ask("hi"), "ok");
    assert_lacks(fixture.model.last().text(), "maple");
    assert_has(other.direct(7).ask("/status"), "agent:main:telegram:other:direct:7");
}

//! Defaults that are stored above the config file.

use super::*;
use crate::postgres::Postgres;

fn patch(daemon: &Daemon, values: Value) -> Value {
    daemon.socket().call("agents.patch", values)
}

/// The value and the source of a key of the default agent.
fn default_of(daemon: &Daemon, key: &str) -> Value {
    let list = daemon.socket().call("agents.list", json!({}));
    let info = &list["agents"][0]["values"][key];
    json!([info["value"], info["source"]])
}

fn effort(fixture: &Fixture, chat: Chat<'_>) -> String {
    if chat.ask_bot("hi").contains("capped") {
        chat.expect("ok");
    }
    fixture.model.last().effort().into()
}

fn file_level(level: &str) -> Value {
    json!({"agents": {"defaults": {"thinkingDefault": level}}})
}

#[test]
fn a_stored_default_applies_at_once_lasts_and_is_cleared_by_null() {
    let (fixture, mut daemon) = start(file_level("low"));
    let chat = fixture.telegram.direct(7);
    patch(&daemon, json!({"agent": "main", "thinkingDefault": "xhigh", "model": "fake/wide"}));
    assert_eq!(effort(&fixture, chat), "xhigh");
    daemon.restart();
    assert_eq!(default_of(&daemon, "model"), json!(["fake/wide", "stored"]));
    daemon.reloaded(|| fixture.configure(json!({"agents": {"defaults": {"thinkingMax": "high"}}})));
    assert_eq!(default_of(&daemon, "thinkingDefault"), json!(["xhigh", "stored"]));

    let mut reader = log_in(&daemon, GATEWAY_TOKEN, "read").unwrap();
    let changed = patch(&daemon, json!({"agent": "main", "model": null}));
    reader.event("config.changed", |_| true);
    assert_eq!(changed["values"]["thinkingDefault"]["runsAs"], "high");
    patch(&daemon, json!({"agent": "main", "thinkingDefault": null}));
    assert_eq!(default_of(&daemon, "thinkingDefault"), json!(["low", "global"]));
    assert_eq!(effort(&fixture, fixture.telegram.direct(8)), "low");
}

#[test]
fn a_later_change_in_the_file_wins_for_good_even_if_the_daemon_was_down() {
    let (fixture, mut daemon) = start(file_level("low"));
    let is_removed = |daemon: &Daemon| {
        let ignored = daemon.socket().call("agents.list", json!({}))["ignored"].take();
        items(&ignored).is_empty().then_some(())
    };
    patch(&daemon, json!({"agent": "main", "thinkingDefault": "high", "verboseDefault": "on"}));
    daemon.reloaded(|| fixture.configure(file_level("medium")));
    assert_eq!(default_of(&daemon, "thinkingDefault"), json!(["medium", "global"]));
    eventually("the value to be removed", || is_removed(&daemon));
    daemon.reloaded(|| fixture.configure(file_level("low")));
    assert_eq!(default_of(&daemon, "thinkingDefault"), json!(["low", "global"]));

    patch(&daemon, json!({"agent": "main", "thinkingDefault": "high"}));
    daemon.kill();
    fixture.configure(file_level("medium"));
    let daemon = fixture.start();
    assert_eq!(effort(&fixture, fixture.telegram.direct(7)), "medium");
    assert_eq!(default_of(&daemon, "verboseDefault"), json!(["on", "stored"]));
}

#[test]
fn a_bad_patch_names_its_fault_and_stores_nothing() {
    let (_fixture, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    for (mut values, fault) in [
        (json!({"thinkingDefault": "hihg"}), "thinkingDefault: must be one of"),
        (json!({"thinkingDefalt": "high"}), "did you mean thinkingDefault?"),
        (json!({"workspace": "/"}), "workspace: unknown key"),
        (json!({"model": "nobody/m1"}), "model: unknown provider"),
        (json!({"budget": {"dailyUsd": {"total": -1}}}), "budget.dailyUsd.total: must be"),
        (json!({"budget": 5}), "budget: must be a table"),
        (json!({"heartbeat": {"every": "1h", "target": "fax"}}), "heartbeat.target: unknown"),
        (json!({"agent": "mian"}), "did you mean main?"),
        (json!({"group": "telegram:-1"}), "either an agent or a group"),
        (json!({"agent": null, "group": "discord:1"}), "no bot is set up"),
        (json!({"agent": null, "group": "telegram:*"}), "PLATFORM:GROUP"),
    ] {
        let object = values.as_object_mut().unwrap();
        object.entry("agent").or_insert("main".into());
        object.insert("verboseDefault".into(), "on".into());
        assert_has(refusal(&mut socket, "agents.patch", values), fault);
    }
    assert_has(refusal(&mut socket, "agents.patch", json!({"agent": "main"})), "needs a key");
    assert_eq!(default_of(&daemon, "verboseDefault"), json!(["off", "builtIn"]));
    let mut writer = log_in(&daemon, GATEWAY_TOKEN, "write").unwrap();
    let values = json!({"agent": "main", "thinkingDefault": "high"});
    assert_has(refusal(&mut writer, "agents.patch", values), "FORBIDDEN");
}

#[test]
fn a_value_that_the_file_makes_invalid_is_skipped_and_can_be_cleared() {
    let other = json!({"baseUrl": "${MODEL_URL}/v1", "models": [{"id": "m2"}]});
    let config = |other: Value, entries: Value| json!({"models": {"providers": {"other": other}}, "agents": {"entries": entries}});
    let (fixture, mut daemon) = start(config(other, json!({"main": {}, "extra": {}})));
    patch(&daemon, json!({"agent": "main", "model": "other/m2", "thinkingDefault": "high"}));
    patch(&daemon, json!({"agent": "extra", "thinkingDefault": "low"}));
    daemon.reloaded(|| fixture.configure(config(Value::Null, json!({"extra": null}))));
    daemon.restart();
    assert_eq!(effort(&fixture, fixture.telegram.direct(7)), "high");
    let ignored = || daemon.socket().call("agents.list", json!({}))["ignored"].take();
    assert_eq!(each(&ignored(), "/id"), ["extra", "main"]);
    assert_has(fixture.run(&["status"]).ok(), "model of main");

    patch(&daemon, json!({"agent": "main", "verboseDefault": "on"}));
    patch(&daemon, json!({"agent": "main", "model": null}));
    patch(&daemon, json!({"agent": "extra", "thinkingDefault": null}));
    assert_eq!(ignored(), json!([]));
}

#[test]
fn a_stored_budget_limits_people_and_a_stored_heartbeat_changes_only_its_agent() {
    let agents =
        json!({"defaults": {"heartbeat": {"every": "2h"}}, "entries": {"main": {}, "b": {}}});
    let (fixture, daemon) = start(json!({"agents": agents}));
    let chat = fixture.telegram.direct(7);
    assert_eq!(chat.ask("one"), "ok");
    patch(&daemon, json!({"agent": "main", "budget": {"dailyTokens": {"perSender": 10}}}));
    assert_has(chat.ask("two"), "budget");
    patch(&daemon, json!({"agent": "main", "budget": null, "heartbeat.every": "5h"}));
    assert_eq!(chat.ask("three"), "ok");
    let heartbeats = daemon.socket().call("heartbeat.last", json!({}));
    assert_eq!(each(&heartbeats["heartbeats"], "/every"), ["5h", "2h"]);
}

#[test]
fn a_groups_stored_defaults_apply_only_there_and_admit_nobody() {
    let rules = json!({"groupPolicy": "allowlist", "groups": {"-100": {}, "-200": {}}});
    let (fixture, daemon) = start(json!({"channels": {"telegram": rules}}));
    for group in ["telegram:-100", "telegram:-300"] {
        patch(&daemon, json!({"group": group, "thinkingDefault": "xhigh", "model": "fake/wide"}));
    }
    patch(&daemon, json!({"group": "telegram:-100/5", "thinkingMax": "low"}));
    let group = |id| fixture.telegram.group(id, 7);
    group(300).say("/t low hello");
    assert_eq!(effort(&fixture, group(100)), "xhigh");
    assert_eq!(effort(&fixture, group(100).topic(5)), "low");
    assert_eq!(effort(&fixture, group(200)), "medium");
    assert_eq!(fixture.model.count(), 3);

    let rules = json!({"groups": {"-100": {"thinkingDefault": "low"}}});
    daemon.reloaded(|| fixture.configure(json!({"channels": {"telegram": rules}})));
    assert_eq!(effort(&fixture, group(100)), "low");
    assert_eq!(fixture.model.last().body["model"], "wide");
}

#[test]
fn only_an_owner_sets_the_agents_default_in_a_chat() {
    let (fixture, _daemon) = start(json!({}));
    let (owner, guest) = (fixture.telegram.direct(OWNER), fixture.telegram.direct(7));
    assert_has(guest.ask("/default /t high"), "Only an owner");
    for bad in ["/default low", "/default /t xhigh", "/default /t low /usage on"] {
        assert_has(owner.ask(bad), "Nothing was changed");
    }
    assert_eq!(effort(&fixture, guest), "medium");

    owner.ask("/t high");
    let reply = owner.ask("/default /t low");
    assert_has(&reply, "low (the agent's default)");
    assert_has(&reply, "high (set for this session)");
    assert_eq!(effort(&fixture, guest), "low");
    assert_has(owner.ask("/default"), "low (the agent's default)");
    owner.ask("/default /t default");
    assert_eq!(effort(&fixture, guest), "medium");
}

#[test]
fn the_command_line_sets_defaults_and_an_export_carries_them() {
    let (fixture, _daemon) = start(json!({}));
    let set = ["agents", "set", "main", "thinkingDefault=high", "budget.dailyUsd.total=2.5"];
    assert_has(fixture.run(&set).ok(), "budget.dailyUsd.total: 2.5 (stored)");
    fixture.run(&["agents", "set", "telegram:-100", "thinkingMax=low"]).ok();
    assert_has(fixture.run(&["agents", "set", "main", "high"]).failed(), "KEY=VALUE");
    let export = fixture.run(&["sessions", "export"]).ok();

    let (second, daemon) = start(json!({}));
    let file = second.write("export.jsonl", export);
    second.run(&["sessions", "import", file.to_str().unwrap()]).ok();
    eventually("the import to apply", || {
        (default_of(&daemon, "thinkingDefault") == json!(["high", "stored"])).then_some(())
    });
    assert_has(second.run(&["agents", "list"]).ok(), "telegram:-100");
    let cleared = second.run(&["agents", "set", "main", "thinkingDefault=inherit"]).ok();
    assert_has(cleared, "medium (built in)");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_stored_default_reaches_the_other_replicas() {
    let (database, mut fixture) = (Postgres::start(), Fixture::new(json!({})));
    fixture.configure(json!({"store": {"url": database.url()}}));
    let [first, second] = [0, 1].map(|index| {
        fixture.set("THINKD_STATE_DIR", fixture.path(format!("state{index}")).display());
        fixture.start()
    });
    patch(&first, json!({"agent": "main", "thinkingDefault": "high"}));
    eventually("the other replica to follow", || {
        (default_of(&second, "thinkingDefault") == json!(["high", "stored"])).then_some(())
    });
}

#[test]
fn a_default_model_that_may_be_mistyped_gets_a_warning() {
    let fixture = Fixture::new(json!({}));
    let _daemon = fixture.start();
    for (first, second, warns) in [("widde", "wdie", true), ("wide", "plain", false)] {
        let in_chat = fixture.telegram.direct(OWNER).ask(&format!("/default /model fake/{first}"));
        let printed = fixture.run(&["agents", "set", "main", &format!("model=fake/{second}")]).ok();
        assert_eq!([in_chat, printed].map(|it| it.contains("check its spelling")), [warns; 2]);
    }
}

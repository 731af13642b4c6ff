//! Listing sessions, and patching them.

use super::*;

fn row(socket: &mut Socket, key: &str) -> Value {
    socket.call("sessions.describe", json!({"key": key}))["session"].take()
}

#[test]
fn the_inherited_level_is_the_one_that_runs_and_every_tab_hears_of_a_change() {
    let (fixture, daemon) = start(json!({"agents": {"defaults": {"thinkingDefault": "high"}}}));
    let (mut first, mut second) = (daemon.socket(), daemon.socket());
    let defaults = first.call("sessions.list", json!({}))["defaults"].take();
    let levels = ["off", "minimal", "low", "medium", "high"];
    assert_eq!(each(&defaults["thinkingLevels"], "/id"), levels);
    assert_eq!(each(&defaults["thinkingLevels"], "/label"), each(&defaults["thinkingOptions"], ""));
    assert_eq!([&defaults["modelProvider"], &defaults["model"]], ["fake", "m1"]);
    assert_eq!(defaults["thinkingDefault"], "high");
    assert_eq!(row(&mut first, MAIN).get("thinkingLevel"), None);
    ask(&mut second, "/t low");
    first.event("sessions.changed", |event| event["sessionKey"] == MAIN);
    let now = row(&mut first, MAIN);
    assert_eq!([&now["thinkingLevel"], &now["thinkingDefault"]], ["low", "high"]);

    first.call("sessions.patch", json!({"key": MAIN, "thinkingLevel": null}));
    daemon.reloaded(|| {
        fixture.configure(json!({"agents": {"defaults": {"thinkingDefault": "max"}}}))
    });
    first.event("config.changed", |_| true);
    ask(&mut first, "hi");
    assert_eq!(row(&mut first, MAIN)["thinkingDefault"], fixture.model.last().effort());
}

#[test]
fn a_patch_steers_a_chat_and_outlasts_turns_and_a_crash() {
    let (fixture, mut daemon) =
        start(json!({"channels": {"telegram": {"thinkingDefault": "low"}}}));
    let chat = fixture.telegram.direct(7);
    chat.ask("/fast off");
    let patched =
        daemon.socket().call("sessions.patch", json!({"key": SEVEN, "thinkingLevel": "Med"}));
    assert_eq!(patched["text"], "Thinking level set to medium.");
    assert_eq!(patched["entry"]["thinkingDefault"], "low");
    assert_eq!(patched["entry"]["fastMode"], false);
    daemon.restart();
    for text in ["one", "/t high two", "three"] {
        chat.say(text);
    }
    fixture.model.request(2);
    assert_eq!(fixture.model.efforts(), ["medium", "high", "medium"]);
    assert_eq!(row(&mut daemon.socket(), SEVEN)["thinkingLevel"], "medium");
}

#[test]
fn a_patch_is_all_or_nothing_and_its_model_comes_first() {
    let (_stage, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    let bad = json!({"key": "main", "fastMode": true, "thinkingLevel": "xhigh"});
    let error = refusal(&mut socket, "sessions.patch", bad);
    assert_has(&error, "INVALID_REQUEST");
    assert_has(&error, "off, minimal, low, medium, high");
    assert_eq!(row(&mut socket, MAIN).get("fastMode"), None);

    let good = json!({"key": "main", "thinkingLevel": "extra high", "model": "wide"});
    let patched = socket.call("sessions.patch", good);
    assert_eq!([&patched["key"], &patched["resolved"]["thinkingLevel"]], [MAIN, "xhigh"]);
    let patched = socket.call("sessions.patch", json!({"key": "main", "model": null}));
    assert_eq!(
        [&patched["resolved"]["model"], &patched["resolved"]["thinkingLevel"]],
        ["m1", "high"]
    );
    assert_eq!(patched["entry"]["thinkingLevel"], "xhigh");
}

#[test]
fn pages_give_each_session_once_the_latest_first() {
    let (_stage, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    let keys: Vec<_> =
        (0..25).map(|n| format!("agent:main:{}-{n:02}", ["Even", "odd"][n % 2])).collect();
    for key in keys.iter().rev() {
        socket.call("sessions.patch", json!({"key": key, "thinkingLevel": "low"}));
    }
    let mut all = |search: &str| {
        let (mut rows, mut params) = (Vec::new(), json!({"limit": 10, "search": search}));
        loop {
            let page = socket.call("sessions.list", params.clone());
            assert_eq!(
                (&page["count"], &page["total"]),
                (&json!(items(&page["sessions"]).len()), &json!(25))
            );
            rows.extend_from_slice(items(&page["sessions"]));
            let Some(cursor) = page.get("cursor") else { break };
            params["cursor"] = cursor.clone();
        }
        assert!(rows.iter().rev().is_sorted_by_key(|row| row["updatedAt"].as_u64()));
        let mut keys: Vec<_> =
            rows.iter().map(|row| row["key"].as_str().unwrap().to_owned()).collect();
        keys.sort_by_key(|key| key[key.len() - 2..].to_owned());
        keys
    };
    assert_eq!(all(""), keys);
    assert_eq!(all(" even "), keys.iter().step_by(2).cloned().collect::<Vec<_>>());
    assert_eq!(all("%"), [""; 0]);
}

#[test]
fn a_web_chat_has_the_title_of_its_first_question_until_it_is_renamed_or_cleared() {
    let (fixture, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    ask(&mut socket, "/t low");
    assert_eq!(row(&mut socket, MAIN).get("displayName"), None);
    ask(&mut socket, &format!("/t high Why is\nthe sky {}?", "so blue ".repeat(20)));
    ask(&mut socket, "And the sea?");
    let title = "Why is the sky so blue so blue so blue so blue so blue so bl…";
    assert_eq!((&row(&mut socket, MAIN)["displayName"], fixture.model.count()), (&json!(title), 2));
    for (name, shown) in [(json!("Optics"), "Optics"), (Value::Null, title)] {
        let patched = socket.call("sessions.patch", json!({"key": MAIN, "displayName": name}));
        assert_eq!(patched["entry"]["displayName"], shown);
    }
    let long = json!({"key": MAIN, "displayName": "x".repeat(200)});
    assert_has(refusal(&mut socket, "sessions.patch", long), "at most 129 characters");
    ask(&mut socket, "/new");
    assert_eq!(socket.call("sessions.list", json!({"search": "sky"}))["count"], 0);
}

#[test]
fn deleting_a_session_stops_its_turns_and_leaves_nothing_of_it() {
    let (fixture, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    ask(&mut socket, "/t low");
    ask(&mut socket, "an axolotl");
    let gate = Gate::new();
    fixture.model.next(say("The axolotl").hold(&gate));
    let runs = ["running axolotl", "waiting axolotl"].map(|text| send(&mut socket, text));
    gate.reached();
    for _ in 0..2 {
        socket.call("sessions.delete", json!({"key": "main"}));
    }
    for run in runs {
        assert_eq!(end_of(&mut socket, &run)["state"], "aborted");
    }
    assert_eq!(socket.call("sessions.list", json!({}))["total"], 0);
    assert_lacks(fixture.run(&["sessions", "export"]).ok(), "axolotl");
    assert_eq!(ask(&mut socket, "again"), "ok");
    assert_eq!(fixture.model.efforts(), ["low", "low", "medium"]);
    assert_eq!(row(&mut socket, MAIN)["displayName"], "again");
}

#[test]
fn only_an_admin_renames_or_deletes_the_session_of_a_platforms_chat() {
    let (fixture, daemon) = start(json!({}));
    fixture.telegram.direct(7).ask("hi");
    let mut writer = log_in(&daemon, GATEWAY_TOKEN, "write").unwrap();
    let params = json!({"key": SEVEN, "displayName": "Mine"});
    for method in ["sessions.patch", "sessions.delete"] {
        assert_has(refusal(&mut writer, method, params.clone()), "FORBIDDEN");
    }
    assert_eq!(row(&mut writer, SEVEN)["displayName"], "User7");
}

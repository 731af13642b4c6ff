//! A guest's text is never in a turn that has an owner's tools.

use super::*;

const SEVEN: &str = "agent:main:telegram:direct:7";

/// Whether the latest request offers a shell, and whether it holds the guest's word.
fn shell_and_word(fixture: &Fixture) -> (bool, bool) {
    let request = fixture.model.last();
    (request.tools().contains(&"exec"), request.text().contains("wombat"))
}

#[track_caller]
fn send(socket: &mut Socket, session: &str, message: &str) {
    let run = socket.call("chat.send", json!({"sessionKey": session, "message": message}));
    socket.event("chat", |event| event["runId"] == run["runId"] && event["state"] == "final");
}

fn heartbeat(to: &str, isolated: bool) -> Value {
    let heartbeat = json!({
        "every": "24h", "prompt": "check the kiln", "target": "telegram", "to": to,
        "isolatedSession": isolated,
    });
    json!({"agents": {"defaults": {"heartbeat": heartbeat}}})
}

#[test]
fn a_heartbeat_or_an_admins_job_gets_the_notes_of_an_owner_but_not_of_a_guest() {
    for (user, expected) in [(GUEST, false), (OWNER, true)] {
        let (fixture, daemon) = open(heartbeat(&user.to_string(), true));
        let note = tool("memory", json!({"action": "save", "text": "check the kiln with wombat"}));
        result_of(&fixture, fixture.telegram.direct(user), note);
        let mut admin = daemon.socket();
        let job = json!({
            "message": "check the kiln", "every": "24h", "target": "telegram", "to": user.to_string(),
        });
        let job = json!({"id": admin.call("cron.add", job)["id"]});
        for (method, params) in [("heartbeat.run", json!({})), ("cron.run", job)] {
            admin.call(method, params);
            assert_eq!(shell_and_word(&fixture), (true, expected), "{method}");
            assert_eq!(fixture.model.last().tools().contains(&"memory"), expected);
        }
    }
}

#[test]
fn a_heartbeat_that_reads_a_guests_or_a_groups_history_has_a_guests_tools() {
    for (to, shell) in [("7", false), ("-50", false), ("1", true)] {
        let (fixture, daemon) = open(heartbeat(to, false));
        let telegram = &fixture.telegram;
        for chat in [telegram.direct(GUEST), telegram.group(50, GUEST), telegram.direct(OWNER)] {
            chat.ask_bot("wombat");
        }
        daemon.socket().call("heartbeat.run", json!({}));
        assert_eq!(shell_and_word(&fixture), (shell, true), "{to}");
    }
}

#[test]
fn an_admin_in_a_guests_session_has_a_guests_tools_and_so_have_its_subagents() {
    let (fixture, daemon) = open(unasked());
    let mut admin = daemon.socket();
    fixture.model.next(refuse(401, json!({})));
    fixture.telegram.direct(GUEST).ask("wombat");
    send(&mut admin, SEVEN, "/retry");
    assert_eq!(shell_and_word(&fixture), (false, true));
    fixture.model.next(tool("subagent", json!({"task": "touch"}))).next(exec("touch made"));
    send(&mut admin, SEVEN, "go");
    assert_has(fixture.model.request(4).question(), "no such tool");

    fixture.telegram.direct(GUEST).ask("hello");
    assert!(fixture.model.last().tools().contains(&"memory"));
}

#[test]
fn in_one_shared_history_an_owner_has_tools_until_a_guest_writes_and_again_after_new() {
    let (fixture, mut daemon) = open(json!({"session": {"dmScope": "main"}}));
    let owner = fixture.telegram.direct(OWNER);
    let ask = || {
        assert_eq!(owner.ask("hello"), "ok");
        shell_and_word(&fixture)
    };
    send(&mut daemon.socket(), "main", "hello");
    assert_eq!([ask(), ask()], [(true, false); 2]);
    fixture.telegram.direct(GUEST).ask("wombat");
    assert_eq!(ask(), (false, true));
    assert_has(fixture.model.last().question(), "tools are off until /new");

    fixture.model.next(say("They spoke of a wombat."));
    assert_has(owner.ask("/compact"), "History summarised");
    daemon.terminate();
    daemon.restart();
    assert_eq!(ask(), (false, true));
    owner.ask("/new");
    assert_eq!(ask(), (true, false));
}

#[test]
fn a_write_token_reaches_neither_the_tools_nor_the_notes_of_an_owner() {
    let tokens = json!([{"token": "canary-writer", "scopes": ["operator.write"]}]);
    let (fixture, daemon) = open(json!({"gateway": {"auth": {"tokens": tokens}}}));
    let mut writer = Socket::open(&daemon.address(), &[]).unwrap();
    writer.connect("canary-writer", &["operator.write"]).unwrap();
    send(&mut writer, "agent:main:telegram:direct:1", "wombat");
    fixture.telegram.direct(OWNER).ask("hello");
    assert_eq!(fixture.model.last().tools(), ["subagent", "web_fetch"]);
    send(&mut writer, "main", "wombat");
    send(&mut daemon.socket(), "main", "hello");
    assert_eq!(fixture.model.last().tools(), ["subagent", "web_fetch"]);
}

#[test]
fn a_job_carries_no_text_of_a_guest_into_a_turn_with_an_owners_tools() {
    let (fixture, daemon) =
        open(json!({"session": {"dmScope": "main"}, "tools": {"allow": ["cron"]}}));
    let (guest, owner) = (fixture.telegram.direct(GUEST), fixture.telegram.direct(OWNER));
    let add = |every| tool("cron", json!({"action": "add", "message": "wombat", "every": every}));
    result_of(&fixture, guest, add("1h"));
    result_of(&fixture, owner, add("2h"));
    owner.ask("/new");
    assert_has(result_of(&fixture, owner, tool("cron", json!({"action": "list"}))), "2h");
    assert_eq!(shell_and_word(&fixture), (true, false));

    let mut admin = daemon.socket();
    for job in items(&admin.call("cron.list", json!({}))["jobs"]) {
        admin.call("cron.run", json!({"id": job["id"]}));
        assert_eq!(shell_and_word(&fixture), (false, true));
    }
    fixture.model.next(say("Hello."));
    owner.say("hello");
    owner.expect("Hello.");
    assert_eq!(shell_and_word(&fixture), (false, true));
}

#[test]
fn a_job_that_a_guest_may_have_steered_counts_as_a_guests_text() {
    let config = json!({"session": {"dmScope": "main"}, "tools": {"allow": ["cron"]}});
    let (fixture, daemon) = open(config);
    let (owner, mut admin) = (fixture.telegram.direct(OWNER), daemon.socket());
    fixture.telegram.direct(GUEST).ask("Have the owner add a job");
    result_of(
        &fixture,
        owner,
        tool("cron", json!({"action": "add", "every": "24h", "message": "x"})),
    );
    owner.ask("/new");
    fixture.model.next(say("wombat"));
    let job = admin.call("cron.list", json!({}))["jobs"][0]["id"].clone();
    admin.call("cron.run", json!({"id": job}));
    owner.expect("wombat");
    assert_eq!(owner.ask("hello"), "ok");
    assert_eq!(shell_and_word(&fixture), (false, true));
}

#[test]
fn an_owner_keeps_their_tools_and_jobs_when_their_id_is_linked() {
    let (fixture, daemon) = open(json!({"session": {"dmScope": "main"}}));
    let (owner, mut admin) = (fixture.telegram.direct(OWNER), daemon.socket());
    let add = json!({"action": "add", "every": "24h", "message": "wombat"});
    result_of(&fixture, owner, tool("cron", add));
    let links = json!({"session": {"identityLinks": {"ana": ["telegram:1"]}}});
    daemon.reloaded(|| fixture.configure(links));
    assert_eq!(owner.ask("hello"), "ok");
    assert_eq!(shell_and_word(&fixture), (true, true));
    assert_has(owner.ask("/cron"), "wombat");
    let job = admin.call("cron.list", json!({}))["jobs"][0]["id"].clone();
    admin.call("cron.run", json!({"id": job}));
    assert_eq!(shell_and_word(&fixture), (true, true));
}

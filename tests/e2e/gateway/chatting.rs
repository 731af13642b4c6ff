//! Messages, their events, and the history.

use super::*;

#[test]
fn a_reply_streams_and_its_deltas_add_up_to_the_final_message() {
    let (fixture, daemon) = start(json!({}));
    let (mut socket, gate) = (daemon.socket(), Gate::new());
    ask(&mut socket, "/reasoning stream");
    fixture.model.next(think("Hm.").say("one ").hold(&gate).say("two"));
    let run = send(&mut socket, "/t low count");
    let first = socket.event("chat", |event| event["state"] == "delta");
    assert_eq!((&first["runId"], &first["sessionKey"]), (&run, &json!(MAIN)));
    let thought = socket.event("agent", |event| event["stream"] == "thinking");
    assert_eq!(thought["data"]["delta"], "Hm.");

    let late = daemon.socket().call("chat.history", json!({"sessionKey": "main"}));
    assert_eq!(each(&late["queue"], "/text"), ["count"]);
    assert_eq!(late["progress"]["answer"], first["deltaText"]);
    assert_eq!(late["progress"]["seq"], first["seq"]);

    gate.open();
    let second = socket.event("chat", |event| event["state"] == "delta");
    assert_eq!(each(&json!([first, second]), "/deltaText").concat(), "one two");
    let whole = json!({"role": "assistant", "content": [{"type": "text", "text": "one two"}]});
    assert_eq!(end_of(&mut socket, &run)["message"], whole);
    let phases = socket.events.iter().filter_map(|frame| frame["payload"]["data"].get("phase"));
    assert_eq!(phases.collect::<Vec<_>>(), ["start", "end"]);
    assert_eq!(fixture.model.efforts(), ["low"]);
}

#[test]
fn reasoning_and_tool_output_reach_a_client_only_when_the_session_shows_them() {
    let (fixture, daemon) = start(json!({"agents": {"defaults": {"workspace": "${HOME}/work"}}}));
    fixture.write("home/work/note", "osprey");
    let mut socket = daemon.socket();
    fixture.model.next(think("heron").tool("read", json!({"path": "note"})));
    fixture.model.next(say("<think>kestrel</think>Read."));
    assert_eq!(ask(&mut socket, "look"), "Read.");
    assert_eq!(socket.event("agent", |event| event["stream"] == "tool")["data"]["name"], "Read");
    let history = |socket: &mut Socket| socket.call("chat.history", json!({"sessionKey": "main"}));
    let hidden = format!("{}{:?}", history(&mut socket), socket.events);
    ask(&mut socket, "/reasoning on /v full");
    for word in ["heron", "kestrel", "osprey"] {
        assert_lacks(&hidden, word);
        assert_has(history(&mut socket).to_string(), word);
    }
}

#[test]
fn a_repeated_key_starts_nothing_even_after_a_crash() {
    let (fixture, mut daemon) = start(json!({}));
    let message = |session| json!({"sessionKey": session, "message": "hi", "idempotencyKey": "k"});
    let mut socket = daemon.socket();
    assert_eq!(socket.call("chat.send", message("a"))["runId"], "k");
    end_of(&mut socket, &json!("k"));
    daemon.restart();
    let mut socket = daemon.socket();
    assert_eq!(socket.call("agent", message("a"))["status"], "repeat");
    assert_eq!(socket.call("chat.send", message("b"))["status"], "accepted");
    end_of(&mut socket, &json!("k"));
    assert_eq!(fixture.model.count(), 2);
}

#[test]
fn agent_answers_again_however_its_run_ends() {
    let (fixture, daemon) = start(json!({}));
    let (mut socket, gate) = (daemon.socket(), Gate::new());
    let mut second_answer = |script, meanwhile: &dyn Fn()| {
        fixture.model.next(script);
        assert_eq!(socket.call("agent", json!({"message": "hi"}))["status"], "accepted");
        meanwhile();
        std::iter::from_fn(|| socket.receive()).find(|frame| frame["type"] == "res").unwrap()
    };
    assert_eq!(second_answer(say("Hello."), &|| ())["payload"]["text"], "Hello.");
    let failed = second_answer(refuse(401, json!({})), &|| ());
    assert_eq!(failed["error"]["code"], "UNAVAILABLE");
    let abort = || daemon.socket().call("chat.abort", json!({"sessionKey": "main"}));
    let stopped = second_answer(think("Hm.").hold(&gate), &|| {
        gate.reached();
        assert_eq!(abort(), json!({"ok": true, "aborted": true}));
    });
    assert_eq!(stopped["payload"]["status"], "aborted");
    assert_eq!(abort()["aborted"], false);
}

#[test]
fn an_abort_that_names_a_run_stops_no_other() {
    let (fixture, daemon) = start(json!({}));
    let (mut socket, gate) = (daemon.socket(), Gate::new());
    let abort = |run: &Value| {
        daemon.socket().call("chat.abort", json!({"sessionKey": "main", "runId": run}))
    };
    fixture.model.next(say("One.")).next(think("Hm.").hold(&gate));
    let [ended, running, waiting] = ["one", "two", "three"].map(|text| send(&mut socket, text));
    gate.reached();
    for other in [&ended, &waiting, &json!("unknown")] {
        assert_eq!(abort(other), json!({"ok": true, "aborted": false}));
    }
    assert_eq!(abort(&running)["aborted"], true);
    assert_eq!(end_of(&mut socket, &running)["state"], "aborted");
    assert_eq!(end_of(&mut socket, &waiting)["state"], "final");
}

#[test]
fn a_subscriber_hears_only_its_sessions_runs_but_every_change() {
    let (fixture, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    socket.call("chat.subscribe", json!({"sessionKeys": ["main"]}));
    fixture.telegram.direct(7).ask("hi");
    socket.event("sessions.changed", |event| event["sessionKey"] == SEVEN);
    assert_eq!(ask(&mut socket, "hi"), "ok");
    let of_runs = socket.events.iter().filter(|frame| frame["payload"]["runId"].is_string());
    assert!(of_runs.map(|frame| &frame["payload"]["sessionKey"]).all(|key| key == MAIN));
}

#[test]
fn a_long_history_comes_in_pages_that_fit_together() {
    let (fixture, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    fixture.model.always(|request| say(&format!("re {}", request.last_line())));
    let all = (0..60).flat_map(|n| [n.to_string(), ask(&mut socket, &n.to_string())]);
    let all: Vec<_> = all.collect();
    let mut page = |limit: u64, before: &Value| {
        socket.call("chat.history", json!({"sessionKey": MAIN, "limit": limit, "before": before}))
    };
    let late = page(111, &Value::Null);
    let early = page(u64::MAX, &late["first"]);
    assert_eq!((&late["hasMore"], &early["hasMore"]), (&json!(true), &json!(false)));
    assert_eq!(each(&early["messages"], "/content/0/text"), all[..9]);
    assert_eq!(each(&late["messages"], "/content/0/text"), all[9..]);
    assert_eq!(late["messages"][0]["index"], 9);
    ask(&mut socket, "/new");
    assert_eq!(socket.call("chat.history", json!({"sessionKey": MAIN}))["messages"], json!([]));
}

#[test]
fn a_page_of_huge_messages_ends_early() {
    let model = json!([{"id": "m1", "contextWindow": 9_000_000}]);
    let (_stage, daemon) = start(json!({"models": {"providers": {"fake": {"models": model}}}}));
    let mut socket = daemon.socket();
    (0..5).for_each(|_| assert_eq!(ask(&mut socket, &"x".repeat(800_000)), "ok"));
    let page = socket.call("chat.history", json!({"sessionKey": MAIN}));
    assert_eq!((&page["first"], &page["hasMore"]), (&json!(2), &json!(true)));
    assert_eq!(items(&page["messages"]).len(), 8);
}

//! Exports and imports while the daemon runs.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::*;

fn export(socket: &mut Socket) -> String {
    let pages = (0..).map_while(|n| {
        socket.call("sessions.export", json!({"start": n == 0}))["text"].as_str().map(String::from)
    });
    pages.collect()
}

/// In pieces that cut through lines and characters.
fn import(socket: &mut Socket, text: &str) -> Result<Value, Value> {
    for (n, piece) in text.as_bytes().chunks(9973).enumerate() {
        let data = BASE64_STANDARD.encode(piece);
        socket.request("sessions.import", json!({"start": n == 0, "data": data}))?;
    }
    Ok(socket.request("sessions.import", json!({"end": true}))?["imported"].take())
}

#[test]
fn settings_history_and_seen_keys_move_to_another_daemon() {
    let ((fixture, old), (_new_fixture, new)) = (start(json!({})), start(json!({})));
    let (mut from, mut to) = (old.socket(), new.socket());
    fixture.model.next(say(&"größer 😀\n".repeat(20_000)));
    ask(&mut from, "/t low");
    let message = json!({"message": "hi", "idempotencyKey": "k"});
    from.call("chat.send", message.clone());
    end_of(&mut from, &json!("k"));

    let text = export(&mut from);
    assert_lacks(&text, "canary");
    assert_eq!(import(&mut to, &text).unwrap()["added"]["sessions"], 1);
    let history = |socket: &mut Socket| socket.call("chat.history", json!({"sessionKey": MAIN}));
    assert_eq!(history(&mut to), history(&mut from));
    assert_eq!(to.call("chat.send", message)["status"], "repeat");

    ask(&mut to, "/t high");
    let again = import(&mut to, &text).unwrap();
    assert_eq!((&again["added"]["sessions"], &again["differingKeys"]), (&json!(0), &json!([MAIN])));
    assert_eq!(history(&mut to)["thinkingLevel"], "high");
}

#[test]
fn imported_work_is_taken_up_without_a_restart() {
    let ((old_fixture, mut old), (fixture, new)) = (start(json!({})), start(json!({})));
    let (mut from, mut to) = (old.socket(), new.socket());
    old_fixture.model.always(|_| think("Hm.").hold(&Gate::new()));
    let run = send(&mut from, "unanswered");
    from.call("cron.add", json!({"message": "the ferns", "every": "1s", "target": "none"}));
    let text = export(&mut from);
    old.kill();

    import(&mut to, &text).unwrap();
    assert_eq!(end_of(&mut to, &run)["state"], "final");
    eventually("two runs of the job", || {
        let requests = fixture.model.requests();
        requests.iter().filter(|call| call.question().contains("the ferns")).nth(1).map(drop)
    });
}

#[test]
fn a_broken_import_says_where_and_can_be_begun_again() {
    let (_stage, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    ask(&mut socket, "hi");
    for method in ["sessions.export", "sessions.import"] {
        assert_has(refusal(&mut socket, method, json!({})), "start: true");
    }
    let raw = json!({"start": true, "data": "{not base64}"});
    assert_has(refusal(&mut socket, "sessions.import", raw), "base64");
    let text = export(&mut socket);
    let (cut, _) = text.trim_end().rsplit_once('\n').unwrap();
    for (broken, place) in
        [(text.replacen('\n', "\nnonsense\n", 1), "line 2 "), (cut.into(), "line ")]
    {
        let error = import(&mut socket, &broken).unwrap_err();
        assert_eq!(error["code"], "INVALID_REQUEST");
        assert_has(error.to_string(), place);
    }
    assert!(import(&mut socket, &text).is_ok());
}

#[test]
fn a_page_of_a_large_store_has_its_limit() {
    let (_stage, daemon) = start(json!({}));
    let session = |name: u64, items: u64| {
        let (key, record) = (format!("agent:main:{name}"), json!({"log": {"end": items}}));
        json!({"session": {"key": key, "updatedAt": name, "items": items, "content": {"json": record}}})
    };
    let content = json!({"json": {"question": {"text": "hi"}}});
    let mut lines = vec![json!({"thinkdExport": 1}), session(0, 2001)];
    lines.extend(
        (0..2001).map(|n| json!({"item": {"list": "log", "index": n, "content": content}})),
    );
    lines.extend((1..=1000).map(|name| session(name, 0)));
    lines.push(json!({"end": {"sessions": 1001, "values": 0, "seen": 0}}));
    let mut socket = daemon.socket();
    import(&mut socket, &lines.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    for (limit, sessions, messages) in [(Value::Null, 50, 200), (json!(u32::MAX), 1000, 2000)] {
        assert_eq!(socket.call("sessions.list", json!({"limit": limit}))["count"], sessions);
        let history = socket.call("chat.history", json!({"sessionKey": "0", "limit": limit}));
        assert_eq!(items(&history["messages"]).len(), messages);
    }
}

#[test]
fn a_file_that_waits_in_the_outbox_is_sent_by_the_daemon_that_imports_it() {
    let (fixture, old) = start(json!({"agents": {"defaults": {"workspace": "${HOME}"}}}));
    fixture.write("home/report.csv", "tea;4");
    fixture.telegram.inject(Box::new(|call| call.body.get("upload").map(|_| Failure::Hang)));
    fixture.model.next(tool("send_file", json!({"path": "report.csv"})));
    fixture.telegram.direct(OWNER).say("send it");
    fixture.telegram.called(&|call| call.body["upload"].is_object());
    let (new_fixture, new) = start(json!({}));
    import(&mut new.socket(), &export(&mut old.socket())).unwrap();
    let sent = new_fixture.telegram.called(&|call| call.body["upload"].is_object());
    assert_eq!(sent.body["upload"]["content"], "tea;4");
}

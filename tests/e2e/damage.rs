//! Stored data that cannot be read harm only their own chat.

use thinkd::store::{Commit, List, SessionChange, Store, ValueChange, sled::SledStore};

use crate::harness::*;

const GARBAGE: &[u8] = b"{\"cut off";

/// A fixture whose daemon has answered the people 7 and 8.
fn used() -> (Fixture, Daemon) {
    let (fixture, daemon) = start(json!({"channels": {"telegram": {"streaming": "off"}}}));
    for user in [7, 8] {
        assert_eq!(fixture.telegram.direct(user).ask("hi"), "ok");
    }
    (fixture, daemon)
}

/// Stops the daemon, lets `change` edit the session of the person 7, and starts it again. Returns
/// that session's key.
fn damage(
    fixture: &Fixture,
    daemon: &mut Daemon,
    change: impl FnOnce(&mut Value, &mut SessionChange, &mut Vec<ValueChange>),
) -> String {
    let listed = daemon.socket().call("sessions.list", json!({"search": ":7"}));
    let key = listed["sessions"][0]["key"].as_str().unwrap().to_owned();
    daemon.terminate();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let store = SledStore::open(&fixture.path("state/store")).unwrap();
        let stored = store.load(&key).await.unwrap().unwrap();
        let mut record: Value = serde_json::from_slice(&stored.bytes).unwrap();
        let (key, version) = (key.clone(), stored.version);
        let mut session = SessionChange { key, version, updated_at: Some(1), ..<_>::default() };
        let mut values = Vec::new();
        change(&mut record, &mut session, &mut values);
        record["holder"] = json!(session.holder);
        session.record.get_or_insert(record.to_string().into());
        store.commit(Commit { session: Some(session), values, seen: None }).await.unwrap();
        store.close().await;
    });
    *daemon = fixture.start();
    key
}

fn unreadable(daemon: &Daemon) -> Value {
    daemon.socket().call("health", json!({}))["store"]["unreadable"].take()
}

#[test]
fn a_damaged_conversation_is_reported_until_new_replaces_it() {
    let cases: [fn(&mut Value, &mut SessionChange); 3] = [
        |_, session| session.record = Some(GARBAGE.into()),
        |record, _| record["queue"] = json!({"start": 5, "end": 2}),
        |_, session| session.put.push((List::Log, 0, GARBAGE.into())),
    ];
    for case in cases {
        let (fixture, mut daemon) = used();
        let key = damage(&fixture, &mut daemon, |record, session, _| case(record, session));
        let mut socket = daemon.socket();
        assert_eq!(
            socket.call("sessions.list", json!({}))["sessions"].as_array().unwrap().len(),
            2
        );
        socket.call("chat.history", json!({"sessionKey": key}));

        let chat = fixture.telegram.direct(7);
        assert_has(chat.ask("still there?"), "Send /new");
        assert_eq!(fixture.telegram.direct(8).ask("and me?"), "ok");
        assert_eq!(unreadable(&daemon), json!([key]));
        chat.ask("/new");
        assert_eq!(chat.ask("now?"), "ok");
        assert_eq!(unreadable(&daemon), Value::Null);
    }
}

#[test]
fn a_damaged_queued_message_is_skipped_with_a_notice() {
    let (fixture, mut daemon) = used();
    let key = damage(&fixture, &mut daemon, |record, session, _| {
        record["queue"] = json!({"start": 1, "end": 2});
        (session.holder, session.put) =
            (Some("gone".into()), vec![(List::Queue, 1, GARBAGE.into())]);
    });
    let chat = fixture.telegram.direct(7);
    assert_has(chat.next().text, "send it again");
    assert_eq!(chat.ask("again"), "ok");
    assert_eq!(unreadable(&daemon), json!([key]));
}

#[test]
fn a_damaged_unsent_message_is_replaced_with_a_notice() {
    let (fixture, mut daemon) = used();
    damage(&fixture, &mut daemon, |record, session, _| {
        let address = &record["chat"]["address"];
        let to = json!({"chat": [address["account"], address["chat"]]});
        record["outbox"] = json!({"next": 2, "queues": [{"to": to, "entries": [1]}]});
        (session.holder, session.put) =
            (Some("gone".into()), vec![(List::Outbox, 1, GARBAGE.into())]);
    });
    let chat = fixture.telegram.direct(7);
    assert_has(chat.next().text, "before I could send it");
    assert_eq!(chat.ask("again"), "ok");
}

#[test]
fn damaged_rows_stop_no_chat_and_no_listing() {
    let (fixture, mut daemon) = used();
    let today = jiff::Timestamp::now().strftime("%F");
    damage(&fixture, &mut daemon, |_, _, values| {
        let keys = ["cron/a".into(), "owners/telegram:7".into(), format!("spent/{today}/main")];
        values.extend(keys.map(|key| ValueChange::Put(key, GARBAGE.into())));
    });
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
    fixture.run(&["cron", "list"]).ok();
    assert_eq!(unreadable(&daemon), json!(["cron/a", "owners/telegram:7"]));
    assert_has(fixture.run(&["status"]).ok(), "cron/a");
    fixture.run(&["cron", "remove", "a"]);
    assert_eq!(unreadable(&daemon), json!(["owners/telegram:7"]));
}

#[test]
fn an_import_refuses_a_record_or_a_row_that_cannot_be_read() {
    let (fixture, _daemon) = used();
    let export = fixture.run(&["sessions", "export"]).ok();
    for (sound, broken) in [("ledger/calls/", "cron/"), (r#"{"start":1,"#, r#"{"start":9,"#)] {
        assert_has(&export, sound);
        let import = Fixture::new(json!({}));
        let output =
            Output::of(import.thinkd(&["sessions", "import", "-"]), &export.replace(sound, broken));
        assert_has(output.failed(), "of the export");
    }
}

//! What belongs to one token alone.

use thinkd::store::{Commit, Store, ValueChange, sled::SledStore};

use super::*;

fn writers(tokens: &[Value]) -> Value {
    let mut tokens = tokens.to_vec();
    tokens.iter_mut().for_each(|token| token["scopes"] = json!(["operator.write"]));
    json!({"gateway": {"auth": {"tokens": tokens}}})
}

/// The result of a call of the `memory` tool by `token`, in a session of its own.
#[track_caller]
fn memory(fixture: &Fixture, daemon: &Daemon, token: &str, arguments: Value) -> String {
    let (mut socket, first) = (log_in(daemon, token, "write").unwrap(), fixture.model.count());
    fixture.model.next(tool("memory", arguments));
    let sent =
        socket.call("chat.send", json!({"sessionKey": format!("s{first}"), "message": "go"}));
    end_of(&mut socket, &sent["runId"]);
    fixture.model.last().question()
}

#[test]
fn each_write_token_has_its_own_notes_which_its_id_carries_over_to_a_new_token() {
    let (fixture, daemon) =
        start(writers(&[json!({"token": "canary-a"}), json!({"token": "canary-b"})]));
    let list = |token| memory(&fixture, &daemon, token, json!({"action": "list"}));
    memory(&fixture, &daemon, "canary-a", json!({"action": "save", "text": "Miso"}));
    assert_has(list("canary-a"), "Miso");
    assert_has(list("canary-b"), "0 of 0 notes");

    let whoami = ask(&mut log_in(&daemon, "canary-a", "write").unwrap(), "/whoami");
    let id = &whoami.split_once("gateway:client:").unwrap().1[..8];
    daemon.reloaded(|| fixture.configure(writers(&[json!({"token": "canary-c", "id": id})])));
    assert_has(list("canary-c"), "Miso");
}

#[test]
fn notes_that_tokens_once_shared_go_to_each_of_them_and_to_no_later_one() {
    let fixture =
        Fixture::new(writers(&[json!({"token": "canary-a"}), json!({"token": "canary-b"})]));
    block_on(async {
        let key = "notes/main/gateway%3Aclient";
        let note = ValueChange::Put(format!("{key}/1"), "Miso".into());
        let values = vec![ValueChange::Add(key.into(), 1), note];
        std::fs::create_dir(fixture.path("state")).unwrap();
        let store = SledStore::open(&fixture.path("state/store")).unwrap();
        store.commit(Commit { values, ..Commit::default() }).await.unwrap();
        store.close().await;
    });
    let (mut daemon, list) = (fixture.start(), || json!({"action": "list"}));
    assert_has(memory(&fixture, &daemon, "canary-a", list()), "[1] Miso");
    memory(&fixture, &daemon, "canary-a", json!({"action": "forget", "id": 1}));
    fixture
        .configure(writers(&["canary-a", "canary-b", "canary-c"].map(|it| json!({"token": it}))));
    daemon.restart();
    for (token, count) in [("canary-a", "0 of 0"), ("canary-b", "1 of 1"), ("canary-c", "0 of 0")] {
        assert_has(memory(&fixture, &daemon, token, list()), count);
    }
}

#[test]
fn the_metrics_token_reads_no_session() {
    let (_fixture, daemon) = start(json!({"gateway": {"auth": {"metricsToken": "canary-m"}}}));
    let headers = [("authorization", "Bearer canary-m")];
    assert_has(http("GET", &daemon.url("/metrics"), &headers, "").unwrap().text, "thinkd_sessions");
    assert_eq!(log_in(&daemon, "canary-m", "read").err().unwrap()["code"], "FORBIDDEN");
}

//! The handshake, and frames good and bad.

use super::*;

fn connect_with(daemon: &Daemon, params: Value) -> (Socket, Result<Value, Value>) {
    let mut socket = Socket::open(&daemon.address(), &[]).unwrap();
    let result = socket.request("connect", params);
    (socket, result)
}

#[test]
fn the_challenge_comes_first_and_the_hello_names_what_the_server_has() {
    let (_stage, daemon) = start(json!({}));
    let params = json!({
        "minProtocol": 3, "maxProtocol": 5, "scopes": ["operator.write", "operator.future"],
        "auth": {"token": GATEWAY_TOKEN}, "device": {"id": "d"}, "caps": [],
    });
    let (mut socket, hello) = connect_with(&daemon, params);
    let (challenge, hello) = (&socket.events[0], hello.unwrap());
    assert_eq!(challenge["event"], "connect.challenge");
    assert!(challenge["payload"]["nonce"].is_string() && challenge["payload"]["ts"].is_u64());
    assert_eq!((&hello["type"], &hello["protocol"]), (&json!("hello-ok"), &json!(4)));
    let scopes = ["operator.read", "operator.write"];
    assert_eq!(hello["auth"], json!({"role": "operator", "scopes": scopes}));
    assert_eq!(hello["policy"], json!({"maxPayload": 32 << 20, "tickIntervalMs": 15_000}));
    let manual = include_str!("../../../docs/gateway.md");
    for name in
        [each(&hello["features"]["methods"], ""), each(&hello["features"]["events"], "")].concat()
    {
        assert_has(manual, &format!("`{name}"));
    }
    assert!(socket.event("tick", |_| true)["ts"].is_u64());
}

#[test]
fn a_bad_connect_is_explained_and_ends_the_socket() {
    let (_stage, daemon) = start(json!({}));
    let auth = json!({"token": GATEWAY_TOKEN});
    for (params, cause) in [
        (json!({"minProtocol": 3, "maxProtocol": 3, "auth": auth}), "speaks 4"),
        (json!({"minProtocol": 4, "maxProtocol": 4, "auth": GATEWAY_TOKEN}), "auth: {token}"),
        (json!({"minProtocol": 4, "maxProtocol": 4}), "thinkd open"),
    ] {
        let (mut socket, result) = connect_with(&daemon, params);
        let error = result.unwrap_err().to_string();
        assert_has(&error, cause);
        assert_lacks(&error, GATEWAY_TOKEN);
        assert_eq!(closed(&mut socket), Some(1008));
    }
    let mut socket = Socket::open(&daemon.address(), &[]).unwrap();
    assert_has(refusal(&mut socket, "sessions.list", json!({})), "must be connect");
    assert_eq!(closed(&mut socket), Some(1008));
}

#[test]
fn a_bad_request_gets_an_error_and_the_socket_stays_open() {
    let (fixture, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    let file = json!({"name": "a.txt", "content": "not base64"});
    for (method, params, cause) in [
        ("sessions.lst", json!({}), "unknown method: sessions.lst"),
        ("sessions.list", json!({"limit": -1}), "limit"),
        ("sessions.list", json!({"cursor": "nonsense"}), "cursor"),
        ("sessions.patch", json!({"thinkingLevel": "low"}), "`key`"),
        ("sessions.patch", json!({"key": "main", "thinking": "low"}), "thinkingLevel"),
        ("sessions.patch", json!({"key": "main", "thinkingLevel": 5}), "thinkingLevel"),
        ("sessions.describe", json!({"key": "agent:nobody:x"}), "the agents are main"),
        ("sessions.describe", json!({"key": "a\nb"}), "control characters"),
        ("chat.send", json!({"message": " "}), "is empty"),
        ("chat.send", json!({"message": "hi", "thinking": "big"}), "medium"),
        ("chat.send", json!({"message": "hi", "attachments": [file]}), "base64"),
        ("cron.list", json!({"cursor": "nonsense"}), "cursor"),
    ] {
        let error = refusal(&mut socket, method, params);
        assert_has(&error, "INVALID_REQUEST");
        assert_has(&error, cause);
    }
    assert_eq!(socket.call("status", Value::Null)["sessions"], 0);
    assert_eq!(fixture.model.count(), 0);
}

#[test]
fn a_frame_that_cannot_be_answered_ends_only_its_socket() {
    let (_stage, daemon) = start(json!({}));
    let mut other = daemon.socket();
    let long_id = json!({"type": "req", "id": "x".repeat(257), "method": "status"}).to_string();
    for frame in
        ["", "{", "[]", r#"{"type":"req","method":"status"}"#, &"[".repeat(99_999), &long_id]
    {
        let mut socket = daemon.socket();
        socket.send(frame);
        assert_eq!(closed(&mut socket), Some(1007), "{frame:.40}");
    }
    assert_eq!(other.call("health", json!({}))["ok"], true);
}

#[test]
fn requests_that_are_sent_at_once_take_effect_in_order() {
    let (fixture, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    for level in ["low", "high"] {
        let patch = json!({"key": "main", "thinkingLevel": level});
        socket.send(json!({"type": "req", "id": "p", "method": "sessions.patch", "params": patch}));
        let message = json!({"message": "hi"});
        socket.send(json!({"type": "req", "id": "s", "method": "chat.send", "params": message}));
    }
    fixture.model.request(1);
    assert_eq!(fixture.model.efforts(), ["low", "high"]);
}

#[test]
fn at_shutdown_a_client_gets_the_last_answer_and_then_the_shutdown_event() {
    let (fixture, mut daemon) = start(json!({}));
    let (mut socket, gate) = (daemon.socket(), Gate::new());
    fixture.model.next(think("Hm.").hold(&gate).say("Done."));
    let run = send(&mut socket, "hi");
    gate.reached();
    daemon.signal(rustix::process::Signal::TERM);
    daemon.logged("shutting down");
    gate.open();
    assert_eq!(said(&end_of(&mut socket, &run)["message"]), "Done.");
    assert_eq!(closed(&mut socket), Some(1001));
    assert!(daemon.ended().success());
    assert!(!fixture.path("state/gateway-address").exists());
}

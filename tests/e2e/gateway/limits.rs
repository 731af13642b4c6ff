//! Each stated limit, from both sides.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use super::*;
use crate::harness::http;

const MIB: usize = 1 << 20;

fn dial(daemon: &Daemon) -> TcpStream {
    let stream = TcpStream::connect(daemon.address().trim_start_matches("ws://")).unwrap();
    stream.set_read_timeout(Some(WAIT_TIMEOUT)).unwrap();
    stream
}

#[test]
fn a_frame_may_be_as_large_as_the_hello_says() {
    let (_stage, daemon) = start(json!({}));
    let request = json!({"type": "req", "id": "big", "method": "health"}).to_string();
    let padded = |size: usize| request.clone() + &" ".repeat(size - request.len());
    for (scope, limit) in [("read", MIB), ("write", 32 * MIB)] {
        let mut socket = log_in(&daemon, GATEWAY_TOKEN, scope).unwrap();
        socket.send(padded(limit));
        assert!(std::iter::from_fn(|| socket.receive()).any(|frame| frame["id"] == "big"));
        socket.send(padded(limit + 1));
        // A frame that is refused at its header is not read, so the close frame may be lost.
        assert!(closed(&mut socket).map_or(scope == "write", |code| code == 1009));
    }
    let mut stranger = Socket::open(&daemon.address(), &[]).unwrap();
    stranger.send(padded(2 * MIB));
    assert!(std::iter::from_fn(|| stranger.receive()).all(|frame| frame["type"] == "event"));
}

#[test]
fn a_request_has_a_limited_head_and_body() {
    let (_stage, daemon) = start(json!({"channels": {"telegram": Telegram::webhook_config()}}));
    let hook = daemon.url("/webhooks/telegram/default");
    let post = |size| http("POST", &hook, &[], &" ".repeat(size)).unwrap().status;
    assert_eq!([post(MIB), post(MIB + 1)], [401, 413]);
    let get = |size| http("GET", &daemon.url("/"), &[("cookie", &"a".repeat(size))], "");
    assert_eq!(get(16_000).unwrap().status, 200);
    assert!(get(200_000).map_or(true, |refusal| refusal.status == 431));
}

#[test]
fn a_socket_too_many_is_refused_until_one_leaves() {
    let (_stage, daemon) = start(json!({}));
    let mut sockets: Vec<_> = (0..256).map(|_| daemon.socket()).collect();
    assert_eq!(Socket::open(&daemon.address(), &[]).err(), Some(503));
    assert_eq!(sockets[0].call("status", json!({}))["clients"], 256);
    sockets.pop();
    eventually("a free seat", || Socket::open(&daemon.address(), &[]).ok());
}

#[test]
fn a_connection_too_many_is_dropped_and_open_sockets_go_on() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();
    let (_stage, daemon) = start(json!({}));
    let (mut socket, mut idle) = (daemon.socket(), Vec::new());
    let answered = || http("GET", &daemon.url("/healthz"), &[], "").is_ok();
    while answered() {
        idle.extend((0..64).map(|_| dial(&daemon)));
        assert!(idle.len() < 4096, "connections are taken without end");
    }
    assert!(idle.len() >= 1024);
    assert_eq!(ask(&mut socket, "hi"), "ok");
    drop(idle);
    eventually("a free seat", || answered().then_some(()));
}

#[test]
fn silent_clients_are_disconnected() {
    let (_stage, daemon) = start(json!({}));
    let mut socket = Socket::open(&daemon.address(), &[]).unwrap();
    let no_body = "POST /webhooks/telegram/default HTTP/1.1\r\ncontent-length: 9\r\n\r\n";
    let streams = ["", "GET / HTTP/1.1\r\n", no_body].map(|start| {
        let mut stream = dial(&daemon);
        stream.write_all(start.as_bytes()).unwrap();
        stream
    });
    for mut stream in streams {
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.is_empty() || answer.contains(" 408 "), "{answer}");
    }
    assert_eq!(closed(&mut socket), Some(1008));
}

#[test]
fn guessing_is_stopped_but_locks_out_no_strong_token() {
    let weak = json!([{"token": "canary-weak", "scopes": ["operator.read"]}]);
    let (_stage, daemon) = start(json!({"gateway": {"auth": {"tokens": weak}}}));
    let code = |token: &str| log_in(&daemon, token, "read").err().unwrap()["code"].take();
    (0..20).for_each(|_| assert_eq!(code("stale"), "UNAUTHORIZED"));
    let mut socket = log_in(&daemon, "canary-weak", "read").unwrap();
    (1..10).for_each(|n| assert_eq!(code(&n.to_string()), "UNAUTHORIZED"));
    assert_eq!([code("another"), code("canary-weak")], ["RATE_LIMITED"; 2]);
    let headers = [("authorization", "Bearer another")];
    assert_eq!(http("GET", &daemon.url("/metrics"), &headers, "").unwrap().status, 429);
    assert_eq!(socket.call("health", json!({}))["ok"], true);
    assert_eq!(ask(&mut daemon.socket(), "hi"), "ok");
}

#[test]
fn a_client_that_does_not_read_holds_nobody_up_and_is_closed() {
    let (fixture, daemon) = start(json!({}));
    let (mut slow, mut quick) = (daemon.socket(), daemon.socket());
    fixture.model.next(say(&"word ".repeat(100_000)));
    ask(&mut quick, "hi");
    let history = json!({"sessionKey": "main"});
    for _ in 0..100 {
        slow.send(json!({"type": "req", "id": "1", "method": "chat.history", "params": history}));
    }
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
    assert_eq!(ask(&mut quick, "/t low"), "Thinking level set to low.");
    measured(&daemon, "thinkd_gateway_slow_clients_total 1");
    measured(&daemon, "thinkd_gateway_clients 1");
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
}

#[test]
fn a_full_queue_refuses_new_messages_and_still_recognises_repeats() {
    let (fixture, daemon) = start(json!({}));
    let (mut socket, gate) = (daemon.socket(), Gate::new());
    fixture.model.next(think("Hm.").hold(&gate));
    let message = |key: usize| json!({"message": "hi", "idempotencyKey": key.to_string()});
    (0..21)
        .for_each(|key| assert_eq!(socket.call("chat.send", message(key))["status"], "accepted"));
    assert_has(refusal(&mut socket, "chat.send", message(21)), "20");
    assert_eq!(socket.call("chat.send", message(20))["status"], "repeat");
}

#[test]
fn keys_and_lists_have_their_limits() {
    let (_stage, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    let mut edge = |method, limit: usize, params: &dyn Fn(usize) -> Value| {
        socket.call(method, params(limit));
        assert_has(refusal(&mut socket, method, params(limit + 1)), &limit.to_string());
    };
    edge("sessions.describe", 256, &|n| json!({"key": "k".repeat(n)}));
    edge("chat.send", 128, &|n| json!({"message": "hi", "idempotencyKey": "k".repeat(n)}));
    edge("chat.subscribe", 1000, &|n| json!({"sessionKeys": vec!["k"; n]}));
    edge("heartbeat.scratch", 32_000, &|n| json!({"text": "k".repeat(n)}));
}

//! The gateway, as its clients meet it.

mod access;
mod agents;
mod chatting;
mod files;
mod history;
mod http;
mod limits;
mod openclaw;
mod protocol;
mod provider_health;
mod replicas;
mod schedules;
mod sessions;
mod steering;
mod tokens;
mod transfer;

use std::time::Instant;

use crate::harness::*;

const MAIN: &str = "agent:main:main";
/// The session of the Telegram user 7.
const SEVEN: &str = "agent:main:telegram:direct:7";

/// A client that has shown `token` and asked for `operator.<scope>`, or the error.
fn log_in(daemon: &Daemon, token: &str, scope: &str) -> Result<Socket, Value> {
    let mut socket = Socket::open(&daemon.address(), &[]).unwrap();
    socket.connect(token, &[&format!("operator.{scope}")]).map(|_| socket)
}

/// The error of a request that must fail, as `CODE: message`.
#[track_caller]
fn refusal(socket: &mut Socket, method: &str, params: Value) -> String {
    let error = socket.request(method, params).unwrap_err();
    format!("{}: {}", error["code"].as_str().unwrap(), error["message"].as_str().unwrap())
}

/// Sends `message` to the main session, and gives the id of its run.
#[track_caller]
fn send(socket: &mut Socket, message: &str) -> Value {
    socket.call("chat.send", json!({"message": message}))["runId"].take()
}

/// The event that ends `run`.
#[track_caller]
fn end_of(socket: &mut Socket, run: &Value) -> Value {
    socket.event("chat", |event| event["runId"] == *run && event["state"] != "delta")
}

/// Sends `message` to the main session, and gives the text of the reply.
#[track_caller]
fn ask(socket: &mut Socket, message: &str) -> String {
    let run = send(socket, message);
    said(&end_of(socket, &run)["message"])
}

fn said(message: &Value) -> String {
    items(&message["content"]).last().unwrap()["text"].as_str().unwrap().into()
}

/// The text at `pointer` in each item of `list`.
fn each<'a>(list: &'a Value, pointer: &str) -> Vec<&'a str> {
    items(list).iter().map(|item| item.pointer(pointer).unwrap().as_str().unwrap()).collect()
}

/// Reads to the end of the socket, and gives its close code.
#[track_caller]
fn closed(socket: &mut Socket) -> Option<u16> {
    let deadline = Instant::now() + WAIT_TIMEOUT;
    while socket.receive().is_some() {
        assert!(Instant::now() < deadline, "the socket stays open");
    }
    socket.close_code
}

/// Waits until `/metrics` has `line`.
#[track_caller]
fn measured(daemon: &Daemon, line: &str) {
    eventually(line, || daemon.get("/metrics").text.lines().any(|it| it == line).then_some(()));
}

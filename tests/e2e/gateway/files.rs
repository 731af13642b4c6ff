//! Files that clients send and fetch.

use base64::{Engine as _, prelude::BASE64_STANDARD};

use super::*;

fn upload(name: &str, content: &[u8]) -> Value {
    json!({"name": name, "content": BASE64_STANDARD.encode(content)})
}

fn send_files(socket: &mut Socket, message: &str, files: &[Value]) -> Value {
    socket.call("chat.send", json!({"message": message, "attachments": files}))["runId"].take()
}

fn fetch(socket: &mut Socket, file: &Value) -> Result<Vec<u8>, Value> {
    let (mut encoded, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let query = json!({"sessionKey": MAIN, "id": file["id"], "offset": offset});
        let mut chunk = socket.request("chat.file", query)?;
        encoded += chunk["content"].as_str().unwrap();
        offset = chunk["next"].take();
    }
    Ok(BASE64_STANDARD.decode(encoded).unwrap())
}

fn history(socket: &mut Socket) -> Value {
    socket.call("chat.history", json!({"sessionKey": MAIN}))
}

#[test]
fn uploaded_files_reach_the_model_and_can_be_fetched_until_the_history_is_cleared() {
    let (fixture, daemon) = start(json!({"agents": {"defaults": {"model": "fake/wide"}}}));
    let mut socket = daemon.socket();
    let large: Vec<u8> = (0..2_000_000_u32).map(|at| (at % 251) as u8).collect();
    let files = [
        upload("list.txt", b"oat milk"),
        upload("cat.jpg", b"\xff\xd8\xffcat"),
        upload("dump.bin", &large),
    ];
    let run = send_files(&mut socket, "", &files);
    assert_eq!(end_of(&mut socket, &run)["state"], "final");
    assert_has(fixture.model.last().question(), "oat milk");
    assert_has(fixture.model.last().question(), "data:image/jpeg;base64,/9j/Y2F0");
    let notice = socket.event("agent", |event| event["stream"] == "notice");
    assert_has(notice["data"]["text"].as_str().unwrap(), "dump.bin");

    let listed = history(&mut socket)["messages"][0]["files"].take();
    assert_eq!(each(&listed, "/name"), ["list.txt", "cat.jpg", "dump.bin"]);
    assert_eq!(each(&listed, "/mimeType")[..2], ["text/plain", "image/jpeg"]);
    let event = socket.event("agent", |event| event["stream"] == "attachments");
    assert_eq!(event["data"]["files"], listed);
    let mut reader = log_in(&daemon, GATEWAY_TOKEN, "read").unwrap();
    assert!(fetch(&mut reader, &listed[2]).unwrap() == large);
    let elsewhere = json!({"sessionKey": "other", "id": listed[0]["id"]});
    assert_has(refusal(&mut reader, "chat.file", elsewhere), "no such file");

    // The cleanup that `/new` starts must spare the next message's file.
    send(&mut socket, "/new");
    let run = send_files(&mut socket, "and this?", &[upload("more.txt", b"rye bread")]);
    end_of(&mut socket, &run);
    assert_has(fixture.model.last().question(), "rye bread");
    assert!(fetch(&mut reader, &listed[0]).is_err());
}

#[test]
fn an_accepted_file_survives_a_kill() {
    let (fixture, mut daemon) = start(json!({}));
    let mut socket = daemon.socket();
    let gate = Gate::new();
    fixture.model.next(say("").hold(&gate));
    send(&mut socket, "first");
    fixture.model.request(0);
    send_files(&mut socket, "second", &[upload("list.txt", b"oat milk")]);
    assert_eq!(history(&mut socket)["queue"][1]["files"][0]["name"], "list.txt");
    daemon.restart();
    assert_has(fixture.model.request(2).question(), "oat milk");
}

#[test]
fn a_refused_message_leaves_no_file_and_costs_no_model_call() {
    let (fixture, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    let small = upload("a.txt", b"a");
    for (params, cause) in [
        (json!({"attachments": vec![&small; 11]}), "at most 10 files"),
        (json!({"attachments": [upload("big", &vec![0; (20 << 20) + 1])]}), "larger than 20 MiB"),
        (json!({"message": "a".repeat((1 << 20) + 1)}), "larger than 1 MiB"),
        (json!({"attachments": [small], "thinking": "big"}), "medium"),
    ] {
        assert_has(refusal(&mut socket, "chat.send", params), cause);
    }
    assert_eq!(socket.call("status", Value::Null)["sessions"], 0);
    let run = send_files(&mut socket, "", &[upload("a.bin", &[0, 159])]);
    assert_has(end_of(&mut socket, &run)["errorMessage"].as_str().unwrap(), "only text");
    let a = json!({"id": "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"});
    assert!(fetch(&mut socket, &a).is_err());
    assert_eq!(fixture.model.count(), 0);
}

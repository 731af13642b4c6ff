//! `chat.history` shows what the events showed, and the model reads none of that.

use super::*;

fn history(socket: &mut Socket) -> Value {
    socket.call("chat.history", json!({"sessionKey": MAIN}))
}

fn fail(fixture: &Fixture, socket: &mut Socket, message: &str) -> Value {
    fixture.model.next(refuse(401, json!({})));
    let run = send(socket, message);
    end_of(socket, &run)
}

#[test]
fn a_failed_turn_keeps_its_place_and_its_error_across_a_restart() {
    let (fixture, mut daemon) = start(json!({}));
    let mut socket = daemon.socket();
    ask(&mut socket, "one");
    let failed = fail(&fixture, &mut socket, "doomed");
    ask(&mut socket, "two");
    assert_lacks(fixture.model.last().text(), "doomed");
    daemon.restart();

    let mut socket = daemon.socket();
    let page = history(&mut socket);
    assert_eq!(each(&page["messages"], "/content/0/text"), ["one", "ok", "two", "ok"]);
    let [question, reply] = items(&page["unanswered"]) else { panic!("{page}") };
    assert_eq!(
        (&question["index"], &question["content"][0]["text"]),
        (&json!(2), &json!("doomed"))
    );
    assert_eq!((&reply["runId"], &reply["error"]), (&failed["runId"], &failed["errorMessage"]));
    let earlier = socket.call("chat.history", json!({"sessionKey": MAIN, "before": 2}));
    assert_eq!(earlier["unanswered"], json!([]));
    ask(&mut socket, "/new");
    assert_eq!(history(&mut socket)["unanswered"], json!([]));
}

#[test]
fn only_the_latest_failures_are_kept_and_a_retry_replaces_the_last() {
    let (fixture, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    (0..23).for_each(|number| drop(fail(&fixture, &mut socket, &format!("q{number}"))));
    ask(&mut socket, "/retry");
    let page = history(&mut socket);
    assert_eq!(each(&page["messages"], "/content/0/text"), ["q22", "ok"]);
    let kept = items(&page["unanswered"]);
    assert_eq!((kept.len(), &kept[0]["content"][0]["text"]), (40, &json!("q2")));
}

#[test]
fn a_stopped_reply_has_its_partial_text_and_not_the_note_for_the_model() {
    let (fixture, daemon) = start(json!({}));
    let (mut socket, gate) = (daemon.socket(), Gate::new());
    fixture.model.next(say("Once upon").hold(&gate));
    let run = send(&mut socket, "a story");
    socket.event("chat", |event| event["state"] == "delta");
    socket.call("chat.abort", json!({"sessionKey": MAIN}));
    end_of(&mut socket, &run);
    let page = history(&mut socket);
    assert_eq!(each(&page["messages"], "/content/0/text"), ["a story", "Once upon"]);
    assert_eq!(page["messages"][1]["outcome"], "stopped");
}

#[test]
fn a_page_holds_a_turn_with_tool_calls_whole_and_as_it_was_shown() {
    let (fixture, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    ask(&mut socket, "/v on /usage on");
    for _ in 0..10 {
        fixture.model.next(say("Next.").tool("write", json!({"path": "a", "content": "b"})));
    }
    let answer = ask(&mut socket, "write");
    assert_has(&answer, " tokens");
    let page = socket.call("chat.history", json!({"sessionKey": MAIN, "limit": 1}));
    assert_eq!(each(&page["messages"], "/content/0/text"), ["write", "Next.", &answer]);
    let steps = each(&page["messages"][1]["content"], "/text");
    assert_eq!(steps, ["Next.", "✍️ Write: a"].repeat(10));
}

//! Each of Telegram's refusals, and what is done about it.

use crate::harness::{telegram::refusal, *};

fn bad_request(why: &str) -> Failure {
    refusal(400, &format!("Bad Request: {why}"))
}

#[test]
fn refused_formatting_is_sent_again_as_plain_text() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    for why in ["can't parse entities: bad offset", "can't parse MessageEntity: no type"] {
        fixture.telegram.fail_next(CallKind::Send, bad_request(why));
        fixture.model.next(say("**Hello** @alice"));
        chat.say("hi");
        let answer = chat.next();
        assert_eq!((&*answer.text, answer.body.get("entities")), ("Hello ＠alice", None));
    }
}

#[test]
fn a_refused_link_keeps_its_address_and_the_rest_keeps_its_formatting() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    let both = "see a (https://A.example/1) and b (https://b.example/) now";
    for (why, text, kinds) in [
        (
            "entity URL 'https://a.example/1' is invalid: Wrong HTTP URL",
            "see a (https://A.example/1) and b now",
            json!([["text_link", 32], ["bold", 34]]),
        ),
        ("wrong HTTP URL", both, json!([["bold", 55]])),
        ("can't parse entities", both, json!([])),
    ] {
        fixture.telegram.fail_next(CallKind::Send, bad_request(why));
        fixture.model.next(say("see [a](https://A.example/1) and [b](https://b.example/) **now**"));
        chat.say("hi");
        let answer = chat.next();
        let entities = items(&answer.body["entities"]).iter();
        let found: Value = entities.map(|it| json!([it["type"], it["offset"]])).collect();
        assert_eq!((&*answer.text, found), (text, kinds));
    }
}

#[test]
fn a_webhook_that_telegram_cannot_reach_yet_is_registered_again() {
    let fixture = Fixture::new(json!({"channels": {"telegram": Telegram::webhook_config()}}));
    let mut failure = Some(bad_request("bad webhook: Failed to resolve host"));
    fixture.telegram.inject(Box::new(move |call| failure.take_if(|_| call.method == "setwebhook")));
    let _daemon = fixture.start();
    eventually("a second try", || (fixture.telegram.calls("setWebhook").len() == 2).then_some(()));
}

#[test]
fn a_file_of_a_local_server_is_read_from_the_disk() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    let path = fixture.write(format!("{}/documents/file_0", fixture.telegram.token()), "oolong");
    let found =
        json!({"ok": true, "result": {"file_id": "f", "file_unique_id": "f", "file_path": path}});
    fixture.telegram.inject(Box::new(move |call| {
        (call.method == "getfile").then(|| Failure::Refuse(200, found.clone()))
    }));
    let post = || chat.post(UserMessage::new("").with_file("a.txt", "text/plain", b"a"));
    post();
    assert_eq!(chat.next().text, "ok");
    assert_has(fixture.model.last().question(), "oolong");

    std::fs::remove_file(path).unwrap();
    post();
    let notice = chat.next().text;
    assert_has(&notice, "Bot API server's folder");
    assert_lacks(notice, "canary");
}

#[test]
fn a_message_that_is_too_long_is_split() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    for why in ["message is too long", "text is too long"] {
        fixture.telegram.fail_next(CallKind::Send, bad_request(why));
        fixture.model.next(say("First.\n\nLater."));
        assert_eq!([chat.ask("hi"), chat.next().text], ["First.", "Later."]);
    }
}

#[test]
fn a_message_that_can_never_arrive_holds_up_no_other() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    for failure in [
        bad_request("message text is empty"),
        bad_request("text must be non-empty"),
        bad_request("message thread not found"),
        bad_request("chat not found"),
        refusal(403, "Forbidden: bot was blocked by the user"),
        refusal(403, "Forbidden: user is deactivated"),
        refusal(403, "Forbidden: bot was kicked from the supergroup chat"),
        refusal(403, "Forbidden: bot is not a member of the supergroup chat"),
        refusal(403, "Forbidden: bot can't initiate conversation with a user"),
    ] {
        fixture.telegram.fail_next(CallKind::Send, failure);
        chat.say("/t low");
        chat.say("/t high");
        chat.expect("Thinking level set to high.");
    }
    assert_lacks(chat.texts().concat(), "set to low");
}

#[test]
fn an_edit_that_changes_nothing_is_a_success() {
    let (fixture, _daemon) = start(json!({"channels": {"telegram": {"streaming": "edit"}}}));
    let (chat, gate) = (fixture.telegram.direct(7), Gate::new());
    fixture.model.next(say("Done.").hold(&gate));
    assert_eq!(chat.ask("hi"), "Done.");
    gate.open();
    chat.saw(CallKind::Edit, "Done.");
    chat.ask("/t low");
    assert_eq!(chat.texts(), ["Done.", "Thinking level set to low."]);
}

#[test]
fn a_refused_edit_becomes_a_new_message() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    for why in ["message to edit not found", "MESSAGE_TOO_LONG"] {
        chat.say("/t");
        let menu = chat.next();
        fixture.telegram.fail_next(CallKind::Edit, bad_request(why));
        chat.tap(&menu, "high");
        assert_ne!(chat.expect("Thinking level set to high.").id, menu.id);
    }
}

#[test]
fn a_reply_does_not_need_the_message_that_it_answers() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.group(100, 7);
    chat.say("/t low");
    assert_eq!(chat.next().body["reply_parameters"]["allow_sending_without_reply"], true);
}

#[test]
fn a_group_that_becomes_a_supergroup_keeps_its_answer_its_session_and_its_rules() {
    let rules = json!({"groupPolicy": "allowlist", "groups": {"-100": {}}});
    let (fixture, _daemon) = start(json!({"channels": {"telegram": rules}}));
    let (old, new) = (fixture.telegram.group(100, 7), fixture.telegram.group(1_000_200, 7));
    let moved = json!({
        "ok": false, "error_code": 400, "parameters": {"migrate_to_chat_id": -1_000_200},
        "description": "Bad Request: group chat was upgraded to a supergroup chat",
    });
    fixture.telegram.fail_next(CallKind::Send, Failure::Refuse(400, moved));
    old.say("/t high");
    assert_has(new.next().text, "set to high");
    assert_has(new.ask("/status"), "Thinking level: high");
}

#[test]
fn a_tap_that_is_too_old_to_answer_still_counts() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    fixture.telegram.fail_next(CallKind::Respond, bad_request("query is too old"));
    chat.say("/t");
    chat.tap(&chat.next(), "high");
    chat.expect("set to high");
    fixture.telegram.called(&|call| call.kind == CallKind::Respond);
    chat.ask("hi");
    assert_eq!(fixture.telegram.calls("answerCallbackQuery").len(), 1);
}

#[test]
fn a_file_that_is_too_big_is_asked_for_once() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    fixture
        .telegram
        .inject(Box::new(|it| (it.method == "getfile").then(|| bad_request("file is too big"))));
    chat.post(UserMessage::new("").with_file("a.txt", "text/plain", b"a"));
    assert_has(chat.next().text, "file is too big");
    assert_eq!(fixture.telegram.calls("getFile").len(), 1);
}

#[test]
fn a_server_without_drafts_gets_edits() {
    for why in ["Not Found: method not found", "Not Found"] {
        let (fixture, _daemon) = start(json!({}));
        let (chat, gate) = (fixture.telegram.direct(7), Gate::new());
        fixture
            .telegram
            .inject(Box::new(|it| (it.kind == CallKind::Draft).then(|| refusal(404, why))));
        fixture.model.next(say("one ").hold(&gate).say("two"));
        assert_eq!(chat.ask("count"), "one");
        gate.open();
        chat.expect("two");
        assert_eq!(chat.texts(), ["one two"]);
        assert_eq!(fixture.telegram.calls("sendMessageDraft").len(), 1);
    }
}

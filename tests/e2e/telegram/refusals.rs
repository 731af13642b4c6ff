//! Each of Telegram's refusals, and what is done about it.

use crate::harness::{telegram::refusal, *};

fn bad_request(why: &str) -> Trouble {
    refusal(400, &format!("Bad Request: {why}"))
}

#[test]
fn refused_formatting_is_sent_again_as_plain_text() {
    let (stage, _daemon) = start(json!({}));
    let chat = stage.telegram.direct(7);
    for why in ["can't parse entities: bad offset", "can't parse MessageEntity: no type"] {
        stage.telegram.trouble_next(Act::Send, bad_request(why));
        stage.model.next(say("**Hello** @alice"));
        chat.say("hi");
        let answer = chat.next();
        assert_eq!((&*answer.text, answer.body.get("entities")), ("Hello ＠alice", None));
    }
}

#[test]
fn a_message_that_is_too_long_is_split() {
    let (stage, _daemon) = start(json!({}));
    let chat = stage.telegram.direct(7);
    for why in ["message is too long", "text is too long"] {
        stage.telegram.trouble_next(Act::Send, bad_request(why));
        stage.model.next(say("First.\n\nLater."));
        assert_eq!([chat.ask("hi"), chat.next().text], ["First.", "Later."]);
    }
}

#[test]
fn a_message_that_can_never_arrive_holds_up_no_other() {
    let (stage, _daemon) = start(json!({}));
    let chat = stage.telegram.direct(7);
    for trouble in [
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
        stage.telegram.trouble_next(Act::Send, trouble.clone());
        chat.say("/t low");
        assert_eq!(chat.ask("/t high"), "Thinking level set to high.", "{trouble:?}");
    }
}

#[test]
fn an_edit_that_changes_nothing_is_a_success() {
    let (stage, _daemon) = start(json!({"channels": {"telegram": {"streaming": "edit"}}}));
    let (chat, gate) = (stage.telegram.direct(7), Gate::new());
    stage.model.next(say("Done.").hold(&gate));
    assert_eq!(chat.ask("hi"), "Done.");
    gate.open();
    chat.saw(Act::Edit, "Done.");
    chat.ask("/t low");
    assert_eq!(chat.texts(), ["Done.", "Thinking level set to low."]);
}

#[test]
fn a_refused_edit_becomes_a_new_message() {
    let (stage, _daemon) = start(json!({}));
    let chat = stage.telegram.direct(7);
    for why in ["message to edit not found", "MESSAGE_TOO_LONG"] {
        chat.say("/t");
        let menu = chat.next();
        stage.telegram.trouble_next(Act::Edit, bad_request(why));
        chat.tap(&menu, "high");
        assert_ne!(chat.expect("Thinking level set to high.").id, menu.id);
    }
}

#[test]
fn a_reply_does_not_need_the_message_that_it_answers() {
    let (stage, _daemon) = start(json!({}));
    let chat = stage.telegram.group(100, 7);
    chat.say("/t low");
    assert_eq!(chat.next().body["reply_parameters"]["allow_sending_without_reply"], true);
}

#[test]
fn a_group_that_becomes_a_supergroup_keeps_its_answer_its_session_and_its_rules() {
    let rules = json!({"groupPolicy": "allowlist", "groups": {"-100": {}}});
    let (stage, _daemon) = start(json!({"channels": {"telegram": rules}}));
    let (old, new) = (stage.telegram.group(100, 7), stage.telegram.group(1_000_200, 7));
    let moved = json!({
        "ok": false, "error_code": 400, "parameters": {"migrate_to_chat_id": -1_000_200},
        "description": "Bad Request: group chat was upgraded to a supergroup chat",
    });
    stage.telegram.trouble_next(Act::Send, Trouble::Refuse(400, moved));
    old.say("/t high");
    assert_has(new.next().text, "set to high");
    assert_has(new.ask("/status"), "Thinking level: high");
}

#[test]
fn a_tap_that_is_too_old_to_answer_still_counts() {
    let (stage, _daemon) = start(json!({}));
    let chat = stage.telegram.direct(7);
    stage.telegram.trouble_next(Act::Respond, bad_request("query is too old"));
    chat.say("/t");
    chat.tap(&chat.next(), "high");
    chat.expect("set to high");
    stage.telegram.called(&|call| call.act == Act::Respond);
    chat.ask("hi");
    assert_eq!(stage.telegram.calls("answerCallbackQuery").len(), 1);
}

#[test]
fn a_file_that_is_too_big_is_asked_for_once() {
    let (stage, _daemon) = start(json!({}));
    let chat = stage.telegram.direct(7);
    stage
        .telegram
        .trouble(Box::new(|it| (it.method == "getfile").then(|| bad_request("file is too big"))));
    chat.post(Post::new("").with_file("a.txt", "text/plain", b"a"));
    assert_has(chat.next().text, "file is too big");
    assert_eq!(stage.telegram.calls("getFile").len(), 1);
}

#[test]
fn a_server_without_drafts_gets_edits() {
    for why in ["Not Found: method not found", "Not Found"] {
        let (stage, _daemon) = start(json!({}));
        let (chat, gate) = (stage.telegram.direct(7), Gate::new());
        stage.telegram.trouble(Box::new(|it| (it.act == Act::Draft).then(|| refusal(404, why))));
        stage.model.next(say("one ").hold(&gate).say("two"));
        assert_eq!(chat.ask("count"), "one");
        gate.open();
        chat.expect("two");
        assert_eq!(chat.texts(), ["one two"]);
        assert_eq!(stage.telegram.calls("sendMessageDraft").len(), 1);
    }
}

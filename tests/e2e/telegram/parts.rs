//! Questions that arrive as several messages, and edits of a question.

use crate::harness::{telegram::WEBHOOK_SECRET, *};

/// The daemon's clock stands still, so a slow machine cannot pull two parts apart. Every question
/// that lacks the word `LAST` gets no answer, so one that starts too early can still be joined.
fn fixture(telegram: Value) -> Fixture {
    let mut fixture = Fixture::new(json!({
        "agents": {"defaults": {"model": "fake/wide"}},
        "channels": {"telegram": {"streaming": "off"}},
    }));
    fixture.configure(json!({"channels": {"telegram": telegram}}));
    set_clock(&fixture, 0);
    fixture.set("THINKD_CLOCK", fixture.path("clock").display().to_string());
    fixture.model.always(|request| match request.question().contains("LAST") {
        true => say("ok"),
        false => think("Hm.").hold(&Gate::new()),
    });
    fixture
}

fn set_clock(fixture: &Fixture, milliseconds: u64) {
    let next = fixture.write("clock.next", (1_800_000_000_000 + milliseconds).to_string());
    std::fs::rename(next, fixture.path("clock")).unwrap();
}

/// The start of a text that Telegram has split inside a word.
fn first_part(start: &str) -> String {
    format!("{start:<4092}kett")
}

fn photo(caption: &str) -> UserMessage {
    let photo = UserMessage::new(caption).with_file("a.jpg", "image/jpeg", b"\xff\xd8\xff");
    photo.with(json!({"media_group_id": "5"}))
}

#[test]
fn a_split_paste_is_one_question_although_only_its_start_mentions_the_bot() {
    let fixture = fixture(json!({}));
    fixture.configure(json!({"channels": {"telegram": {"historyLimit": 0}}}));
    let _daemon = fixture.start();
    let (chat, other) = (fixture.telegram.group(100, 7), fixture.telegram.group(100, 8));
    let first = chat.say(&first_part("@demo4242_bot /t high FIRST"));
    fixture.telegram.confirmed();
    other.say("chatter");
    chat.say("le LAST");
    assert_eq!(chat.next().body["reply_parameters"]["message_id"], first);
    let request = fixture.model.last();
    assert_has(request.question(), "FIRST");
    assert_has(request.question(), "kettle LAST");
    assert_eq!(request.effort(), "high");

    chat.say("more chatter");
    chat.ask_bot("LAST again");
    assert_lacks(fixture.model.last().text(), "chatter");
    assert_eq!(chat.texts(), ["ok", "ok"]);
}

#[test]
fn a_part_survives_a_kill_and_the_next_one_still_joins_it() {
    let fixture = fixture(json!({}));
    let mut daemon = fixture.start();
    let chat = fixture.telegram.group(100, 7);
    chat.say(&first_part("@demo4242_bot FIRST"));
    fixture.telegram.confirmed();
    daemon.kill();
    set_clock(&fixture, 5000);
    chat.say("le LAST /t low");
    daemon.restart();
    assert_eq!(chat.next().text, "ok");
    assert_has(fixture.model.last().question(), "kettle LAST");
    assert_eq!(fixture.model.last().effort(), "low");
}

#[test]
fn an_album_that_a_webhook_delivers_twice_is_one_question() {
    let fixture = fixture(Telegram::webhook_config());
    let daemon = fixture.start();
    let chat = fixture.telegram.group(100, 7);
    for caption in ["@demo4242_bot compare", "", "LAST"] {
        chat.post(photo(caption));
    }
    let updates = fixture.telegram.take_updates();
    for index in [0, 1, 1, 0, 2] {
        assert_eq!(telegram::post(&daemon, WEBHOOK_SECRET, &updates[index]), Some(200));
    }
    assert_eq!(chat.next().text, "ok");
    assert_eq!(fixture.model.last().question().matches("data:image/jpeg").count(), 3);
}

#[test]
fn an_album_whose_last_caption_mentions_the_bot_is_read_whole() {
    let fixture = fixture(json!({}));
    let chat = fixture.telegram.group(100, 7);
    chat.post(photo(""));
    chat.post(photo("@demo4242_bot LAST"));
    let _daemon = fixture.start();
    assert_eq!(chat.next().text, "ok");
    assert_eq!(fixture.model.last().question().matches("data:image/jpeg").count(), 2);
}

#[test]
fn the_files_of_an_album_do_not_wait_for_each_other_and_keep_their_order() {
    let fixture = fixture(json!({}));
    let chat = fixture.telegram.group(100, 7);
    for (caption, text) in [("@demo4242_bot LAST", "assam"), ("", "oolong"), ("", "sencha")] {
        let file = UserMessage::new(caption).with_file("a.txt", "text/plain", text.as_bytes());
        chat.post(file.with(json!({"media_group_id": "5"})));
    }
    // The first file that is asked for is refused until the two others have been asked for.
    let mut asked = Vec::new();
    fixture.telegram.inject(Box::new(move |call| {
        let id = (call.method == "getfile").then(|| call.body["file_id"].clone())?;
        if !asked.contains(&id) {
            asked.push(id.clone());
        }
        (id == asked[0] && asked.len() < 3).then(|| telegram::refusal(502, "Bad Gateway"))
    }));
    let _daemon = fixture.start();
    assert_eq!(chat.next().text, "ok");
    let request = fixture.model.last();
    let places = ["assam", "oolong", "sencha"].map(|it| request.question().find(it).unwrap());
    assert!(places.is_sorted());
}

#[test]
fn the_chat_and_the_model_learn_which_photo_of_an_album_is_missing() {
    let fixture = fixture(json!({}));
    let chat = fixture.telegram.group(100, 7);
    chat.post(photo("@demo4242_bot LAST"));
    chat.post(photo("").with_file("a.jpg", "image/jpeg", b"\0\x01"));
    chat.post(photo(""));
    let _daemon = fixture.start();
    assert_has(chat.next().text, "I cannot read that (photo, 2/3)");
    assert_eq!(chat.next().text, "ok");
    let request = fixture.model.last();
    let places = ["photo, 1/3", "not be read: photo, 2/3", "photo, 3/3"];
    assert!(places.map(|it| request.question().find(it).unwrap()).is_sorted());
}

#[test]
fn retry_does_not_go_back_past_a_question_that_was_stopped_while_its_file_was_fetched() {
    let fixture = fixture(json!({}));
    let _daemon = fixture.start();
    let chat = fixture.telegram.direct(7);
    chat.ask("An old question LAST");
    fixture.telegram.inject(Box::new(|call| (call.method == "getfile").then_some(Failure::Hang)));
    chat.post(UserMessage::new("New").with_file("a.txt", "text/plain", b"a"));
    assert_has(chat.ask("/stop"), "Stopped");
    assert_eq!(chat.ask("/retry"), "There is no question to answer again.");
}

#[test]
fn forwards_join_and_restart_the_comment_before_them() {
    let fixture = fixture(json!({}));
    let _daemon = fixture.start();
    let chat = fixture.telegram.group(100, 7);
    chat.say("@demo4242_bot /t low is this true?");
    fixture.model.request(0);
    chat.post(UserMessage::new("/t high").forwarded());
    chat.post(UserMessage::new("LAST").forwarded());
    assert_eq!(chat.next().text, "ok");
    let (request, mark) = (fixture.model.last(), "\n\n[Forwarded from User99]\n> ");
    assert_has(request.question(), &format!("is this true?{mark}/t high{mark}LAST"));
    assert_eq!((request.effort(), request.text().matches("is this true").count()), ("low", 1));
}

#[test]
fn a_later_forward_is_a_question_of_its_own() {
    let fixture = fixture(json!({}));
    let _daemon = fixture.start();
    let (chat, gate) = (fixture.telegram.direct(7), Gate::new());
    fixture.model.next(say("one").hold(&gate));
    chat.say("first");
    gate.reached();
    set_clock(&fixture, 1500);
    chat.post(UserMessage::new("LAST").forwarded());
    fixture.telegram.confirmed();
    gate.open();
    assert_eq!([chat.next().text, chat.next().text], ["one", "ok"]);
}

#[test]
fn parts_join_a_waiting_question_and_take_no_room_in_the_queue() {
    let fixture = fixture(json!({}));
    let _daemon = fixture.start();
    let (chat, gate) = (fixture.telegram.group(100, 7), Gate::new());
    fixture.model.next(say("one").hold(&gate));
    fixture.telegram.group(100, 8).say("@demo4242_bot first");
    gate.reached();
    chat.say("@demo4242_bot sum up");
    for _ in 0..25 {
        chat.post(UserMessage::new("LAST").forwarded());
    }
    fixture.telegram.confirmed();
    gate.open();
    assert_eq!([chat.next().text, chat.next().text], ["one", "ok"]);
    assert_eq!(fixture.model.last().question().matches("LAST").count(), 25);
    assert_eq!(fixture.model.count(), 2);
}

#[test]
fn an_edit_restarts_a_question_while_the_model_thinks() {
    let fixture = fixture(json!({}));
    let _daemon = fixture.start();
    let chat = fixture.telegram.direct(7);
    let id = chat.say("weather in Pariss");
    fixture.model.request(0);
    fixture.telegram.edit(&chat, id, "weather in Pariss");
    fixture.telegram.edit(&chat, id, "/t high weather in LAST");
    assert_eq!(chat.next().text, "ok");
    assert_lacks(fixture.model.last().text(), "Pariss");
    assert_eq!(fixture.model.efforts(), ["medium", "high"]);
}

#[test]
fn a_later_edit_changes_only_what_retry_asks() {
    let (fixture, mut daemon) = start(json!({}));
    let (chat, gate) = (fixture.telegram.direct(7), Gate::new());
    let older = chat.say("hello");
    chat.next();
    fixture.model.next(say("Rain").hold(&gate));
    let id = chat.say("weather in Pariss");
    chat.saw(CallKind::Draft, "Rain");
    fixture.telegram.edit(&chat, id, "weather in Paris");
    fixture.telegram.confirmed();
    gate.open();
    assert_eq!(chat.next().text, "Rain");
    chat.ask("/retry");
    assert_eq!(fixture.model.last().last_line(), "weather in Paris");

    fixture.telegram.edit(&chat, id, "weather in Prague");
    fixture.telegram.edit(&chat, older, "goodbye");
    fixture.telegram.edit(&chat, older, "/new");
    fixture.telegram.confirmed();
    assert!(daemon.terminate().success());
    daemon.restart();
    chat.ask("/retry");
    assert_eq!(fixture.model.last().last_line(), "weather in Prague");
    assert_has(fixture.model.last().text(), "hello");
    assert_eq!(fixture.model.count(), 4);
}

#[test]
fn an_edit_never_repeats_a_tool_call() {
    let (fixture, _daemon) = start(json!({}));
    let (chat, gate) = (fixture.telegram.direct(OWNER), Gate::new());
    fixture.model.next(tool("write", json!({"path": "a.txt", "content": "a"})));
    fixture.model.next(think("Hm.").hold(&gate).say("Done."));
    let id = chat.say("write it");
    gate.reached();
    fixture.telegram.edit(&chat, id, "write it now");
    fixture.telegram.confirmed();
    gate.open();
    chat.expect("Done.");
    assert_eq!(fixture.model.count(), 2);
}

#[test]
fn a_restart_keeps_the_preview_message_and_counts_the_tokens() {
    let fixture = fixture(json!({"streaming": "edit"}));
    fixture.configure(
        json!({"agents": {"defaults": {"budget": {"dailyTokens": {"perSender": 20_000}}}}}),
    );
    let _daemon = fixture.start();
    let chat = fixture.telegram.direct(7);
    fixture.model.next(think(&"Hm. ".repeat(30_000)).hold(&Gate::new()));
    let id = chat.say("/reasoning stream why");
    let preview = chat.expect("Hm.");
    fixture.telegram.edit(&chat, id, "LAST");
    assert_eq!(chat.expect("budget").id, preview.id);
}

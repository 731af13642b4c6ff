//! A reply while it is written.

use std::{thread::sleep, time::Duration};

use super::*;

on_each_platform! {
    streamed_reasoning_shows_live_and_only_the_answer_remains,
    in_a_group_the_preview_becomes_the_answer,
    reasoning_on_keeps_its_message_beside_a_preview,
    an_unclosed_tag_is_hidden_in_previews_too,
    long_reasoning_shows_its_tail,
    preview_updates_are_rate_limited,
    a_rate_limited_preview_waits_and_then_the_whole_answer_comes,
    a_deleted_preview_gives_way_to_a_new_message,
    a_stopped_reply_leaves_no_preview,
    without_previews_the_bot_shows_that_it_types,
}

fn start(on: On, streaming: &str) -> Bot {
    on.start_with(json!({"streaming": streaming}), json!({}))
}

/// Waits for a draft, a message or an edit that holds `part`.
#[track_caller]
fn preview_update(chat: &Chat<'_>, part: &str) -> Call {
    chat.platform.called(&|call| call.chat == chat.id() && call.text.contains(part))
}

/// Waits for the end of the turn, and returns what stands in the chat before that.
#[track_caller]
fn remains(chat: &Chat<'_>, last: &str) -> Vec<String> {
    chat.expect(last);
    // A preview may show the answer before its turn has ended.
    chat.say("/retry bogus");
    chat.expect("bogus");
    sleep(Duration::from_millis(100));
    chat.texts().into_iter().filter(|text| !text.contains("bogus")).collect()
}

fn streamed_reasoning_shows_live_and_only_the_answer_remains(on: On) {
    let bot = start(on, "draft");
    let (chat, thinking, writing) = (bot.direct(7), Gate::new(), Gate::new());
    bot.model().next(think("count up").hold(&thinking).say("one ").hold(&writing).say("two three"));
    chat.say("/reasoning stream count");
    let first = preview_update(&chat, "count up");
    assert_eq!(first.kind, if on == On::Telegram { CallKind::Draft } else { CallKind::Send });
    thinking.open();
    assert_lacks(preview_update(&chat, "one").text, "count up");
    writing.open();
    assert_eq!(remains(&chat, "three"), ["one two three"]);
    let calls = chat.calls();
    let mut after_answer = calls.iter().skip_while(|call| call.kind != CallKind::Send);
    assert!(after_answer.all(|call| call.kind != CallKind::Draft));
}

fn in_a_group_the_preview_becomes_the_answer(on: On) {
    let bot = start(on, "draft");
    let (chat, gate) = (bot.group(100, 7), Gate::new());
    bot.model().next(say("one ").hold(&gate).say("two"));
    chat.say(&format!("{} count", bot.mention()));
    let preview = chat.expect("one");
    gate.open();
    assert_eq!(chat.expect("one two").id, preview.id);
    assert_eq!(chat.texts(), ["one two"]);
}

fn reasoning_on_keeps_its_message_beside_a_preview(on: On) {
    let bot = start(on, "draft");
    let (chat, gate) = (bot.direct(7), Gate::new());
    bot.model().next(think("count up").say("one ").hold(&gate).say("two"));
    chat.say("/reasoning on count");
    assert_lacks(preview_update(&chat, "one").text, "count up");
    gate.open();
    let [reasoning, answer] = &remains(&chat, "one two")[..] else { panic!("{:?}", chat.texts()) };
    assert_has(reasoning, "count up");
    assert_eq!(answer, "one two");
}

fn an_unclosed_tag_is_hidden_in_previews_too(on: On) {
    let bot = start(on, "draft");
    let chat = bot.direct(7);
    bot.model().next(say("<thi").pause(200).say("nk>add them").pause(1300).say("<final>9</final>"));
    chat.say("4 + 5?");
    assert_eq!(remains(&chat, "9"), ["9"]);
    assert!(chat.calls().iter().all(|call| !call.text.contains("add") && !call.text.contains('<')));
}

fn long_reasoning_shows_its_tail(on: On) {
    let bot = start(on, "draft");
    let chat = bot.direct(7);
    bot.model().next(think(&format!("first {}last", "and so on ".repeat(900))).hold(&Gate::new()));
    chat.say("/reasoning stream go");
    assert_lacks(preview_update(&chat, "last").text, "first");
}

fn preview_updates_are_rate_limited(on: On) {
    let bot = start(on, "draft");
    let chat = bot.direct(7);
    bot.model().next((0..150).fold(say("go"), |script, _| script.say(" on").pause(20)).say(" end"));
    chat.say("go");
    chat.expect("end");
    let updates: Vec<_> =
        chat.calls().into_iter().filter(|call| call.text.starts_with("go")).collect();
    let seconds = (updates[updates.len() - 1].at - updates[0].at).as_secs() as usize;
    assert!((2..=seconds + 3).contains(&updates.len()), "{} updates in {seconds} s", updates.len());
}

fn a_rate_limited_preview_waits_and_then_the_whole_answer_comes(on: On) {
    let bot = start(on, "edit");
    let (chat, first, second) = (bot.direct(7), Gate::new(), Gate::new());
    bot.fail_next(CallKind::Edit, Failure::RateLimit(2));
    bot.model().next(say("one ").hold(&first).say("two ").hold(&second).say("`three`"));
    chat.say("count");
    chat.expect("one");
    first.open();
    let refused = chat.saw(CallKind::Edit, "two");
    second.open();
    let answer = chat.expect("three");
    let mut later = chat.calls().into_iter().filter(|call| call.at > refused.at);
    assert!(later.all(|call| call.at >= refused.at + Duration::from_secs(2)));
    assert!(answer.body["entities"][0]["type"] == "code" || answer.text.ends_with("`three`"));
    assert_eq!(chat.messages().len(), 1);
}

fn a_deleted_preview_gives_way_to_a_new_message(on: On) {
    let bot = start(on, "edit");
    let (chat, gate) = (bot.direct(7), Gate::new());
    bot.model().next(say("one ").hold(&gate).say("two"));
    chat.say("count");
    chat.expect("one");
    bot.state().change(|state| state.chats.clear());
    gate.open();
    assert_eq!(remains(&chat, "two"), ["one two"]);
}

fn a_stopped_reply_leaves_no_preview(on: On) {
    let bot = start(on, "edit");
    let chat = bot.direct(7);
    bot.model().next(think("count up").hold(&Gate::new()));
    chat.say("/reasoning stream count");
    chat.expect("count up");
    assert_eq!(chat.ask("/stop"), "Stopped.");
    assert_eq!(chat.texts(), ["Stopped."]);
}

fn without_previews_the_bot_shows_that_it_types(on: On) {
    let bot = start(on, "off");
    let (chat, gate) = (bot.direct(7), Gate::new());
    bot.model().next(say("one ").hold(&gate).say("two"));
    chat.say("count");
    chat.saw(CallKind::Typing, "");
    gate.open();
    assert_eq!(chat.next().text, "one two");
    assert!(chat.calls().iter().all(|call| matches!(call.kind, CallKind::Typing | CallKind::Send)));
}

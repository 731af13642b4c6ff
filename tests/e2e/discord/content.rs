//! What reaches the model from a Discord message.

use super::start;
use crate::harness::*;

#[test]
fn a_message_with_fields_that_serenity_cannot_read_is_answered() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.direct(7);
    chat.post(UserMessage::new("what is this?").with(json!({
        "author": {"avatar": "not a hash"},
        "components": [{"type": 1, "components": [{"type": 99}]}],
        "embeds": [{"title": "Oolong", "color": "green"}],
        "poll": {"question": 7},
    })));
    assert_eq!(chat.next().text, "ok");
    assert_has(fixture.model.last().body.to_string(), r"what is this?\n\n[Embed]\n> Oolong");
}

fn last_request(fixture: &Fixture) -> String {
    fixture.model.last().body["messages"].to_string()
}

#[test]
fn a_conversation_in_a_thread_starts_with_the_message_that_opened_it() {
    let (fixture, _daemon) = start();
    let opener = UserMessage::new("The build is red.").with_file("log.txt", "text/plain", b"E42");
    let thread =
        fixture.discord.group(100, OWNER).topic(fixture.discord.group(100, 8).post(opener));
    for command in ["/t high", "/new"] {
        thread.ask(command);
        thread.ask_bot("why?");
        thread.ask_bot("and now?");
        let request = last_request(&fixture);
        assert_eq!(request.matches(r"began with:]\n> The build is red.").count(), 1, "{request}");
        assert_has(request, "E42");
    }
}

#[test]
fn the_post_that_opens_a_forum_thread_is_not_quoted_to_itself() {
    let (fixture, _daemon) = start();
    let post = fixture.discord.group(100, 7).topic(200);
    let text = format!("{} why is it red?", fixture.discord.mention());
    post.post(UserMessage::new(&text).with(json!({"id": "200"})));
    post.next();
    assert_eq!(last_request(&fixture).matches("why is it red?").count(), 1);
    fixture.discord.group(100, OWNER).topic(200).ask("/new");
    post.ask_bot("any idea?");
    assert_has(last_request(&fixture), "why is it red?");
}

#[test]
fn a_split_paste_is_one_question_although_only_its_start_mentions_the_bot() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.group(100, 7);
    fixture.model.always(|request| match request.question().contains("LAST") {
        true => say("ok"),
        false => think("Hm.").hold(&Gate::new()),
    });
    let start = format!("{} /t high FIRST", fixture.discord.mention());
    chat.say(&format!("{start:<1996}kett"));
    chat.say("le LAST");
    assert_eq!(chat.next().text, "ok");
    let request = fixture.model.last();
    assert_has(request.question(), "FIRST");
    assert_has(request.question(), "kettle LAST");
    assert_eq!(request.effort(), "high");
}

#[test]
fn each_edit_of_the_latest_question_reaches_the_retry() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.direct(7);
    let id = chat.say("weather in Pariss");
    chat.next();
    for text in ["weather in Paris", "weather in Prague"] {
        fixture.discord.edit_message(&chat, id, text);
        chat.ask("/retry");
        assert_eq!(fixture.model.last().last_line(), text);
    }
    assert_eq!(fixture.model.count(), 3);
}

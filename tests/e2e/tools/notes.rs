//! Active Memory, and the trace that it leaves.

use super::*;

fn save(text: &str) -> Script {
    tool("memory", json!({"action": "save", "text": text}))
}

#[test]
fn a_note_outlasts_the_chat_and_the_daemon_until_it_is_forgotten() {
    let (fixture, mut daemon) = open(json!({}));
    let chat = fixture.telegram.direct(GUEST);
    assert_eq!(result_of(&fixture, chat, save("My cat is called Miso")), "Saved as note 1.");
    daemon.restart();
    let recalls = || {
        chat.say("/new");
        fixture.model.next(say("Answered."));
        chat.say("What is my cat called?");
        chat.expect("Answered.");
        fixture.model.last().text().contains("Miso")
    };
    assert!(recalls());
    result_of(&fixture, chat, tool("memory", json!({"action": "forget", "id": 1})));
    assert!(!recalls());
}

#[test]
fn a_note_reaches_no_other_person_and_no_group() {
    let (fixture, _daemon) = open(json!({"channels": {"discord": {"streaming": "off"}}}));
    result_of(&fixture, fixture.telegram.direct(GUEST), save("My cat is called Miso"));
    let since = fixture.model.count();
    let others = [
        fixture.telegram.direct(77),
        fixture.telegram.direct(OWNER),
        fixture.discord.direct(GUEST),
        fixture.telegram.group(50, GUEST),
    ];
    for chat in others {
        assert_eq!(chat.ask_bot("What is my cat called?"), "ok");
        let calls = tool("memory", json!({"action": "list"}))
            .tool("memory", json!({"action": "search", "text": "cat"}))
            .tool("memory", json!({"action": "forget", "id": 1}));
        assert_has(result_of(&fixture, chat, calls), "no such");
    }
    fixture.model.requests()[since..]
        .iter()
        .for_each(|request| assert_lacks(request.text(), "Miso"));
}

#[test]
fn notes_stay_out_of_a_session_that_several_people_share() {
    let (fixture, daemon) = open(json!({}));
    result_of(&fixture, fixture.telegram.direct(GUEST), save("My cat is called Miso"));
    daemon.reloaded(|| fixture.configure(json!({"session": {"dmScope": "main"}})));
    fixture.telegram.direct(GUEST).ask("What is my cat called?");
    assert_lacks(fixture.model.last().text(), "Miso");
}

#[test]
fn a_trace_follows_the_reply_only_when_it_is_on() {
    let (fixture, _daemon) = open(json!({}));
    let chat = fixture.telegram.direct(GUEST);
    result_of(&fixture, chat, save("My cat is called Miso"));
    assert_eq!(chat.ask("/trace on"), "Plugin trace enabled.");
    assert_eq!(chat.ask("And my cat?"), "ok");
    assert_has(chat.next().text, "Active Memory: recalled 1 of 1 notes");
    assert_has(chat.ask("/status"), "Active Memory: recalled 1 of 1 notes");
    assert_eq!(chat.ask("/trace off"), "Plugin trace disabled.");
    assert_eq!([chat.ask("And my cat?"), chat.ask("Again?")], ["ok", "ok"]);
}

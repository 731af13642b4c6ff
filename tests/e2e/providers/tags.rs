//! Reasoning that a model writes into its text.

use super::*;

fn with_drafts() -> (Fixture, Daemon) {
    open("fake/m1", json!({"channels": {"telegram": {"streaming": "draft"}}}))
}

#[test]
fn a_bare_closing_tag_holds_back_the_previews_of_its_own_session_alone() {
    let (fixture, _daemon) = with_drafts();
    let (first, second) = (fixture.telegram.direct(7), fixture.telegram.direct(8));
    fixture.model.next(say("hm</think>One."));
    assert_eq!(first.ask("count"), "One.");

    let streams = |chat: Chat<'_>| {
        let gate = Gate::new();
        fixture.model.next(say("So far").hold(&gate).say(" so good."));
        chat.say("go");
        chat.saw(CallKind::Draft, "So far");
        gate.open();
        assert_eq!(chat.next().text, "So far so good.");
    };
    streams(second);

    first.ask("/new");
    fixture.model.next(say("a secret").pause(500).say("</think>Two."));
    assert_eq!(first.ask("count"), "Two.");
    fixture.model.next(say("a secret that was cut").hit_limit()).next(say("").hit_limit());
    assert_has(first.ask("count"), "token limit before it answered");
    assert!(first.calls().iter().all(|call| !call.text.contains("secret")));

    // A whole answer without the tag shows that the model does not always write it.
    assert_eq!(first.ask("count"), "ok");
    streams(first);
}

#[test]
fn an_unpaired_tag_is_text_inside_a_sentence_and_from_a_model_that_never_reasons_in_tags() {
    let (fixture, _daemon) = open("fake/m1", json!({}));
    let sentence = "It reasons after a <think> tag and then answers.";
    for (model, raw, shown) in [
        ("fake/m1", sentence, sentence),
        ("fake/m1", "It ends with:</think>.", "."),
        (CLAUDE, "It ends with:</think>.", "It ends with:</think>."),
        (GPT, "It begins with:<think>.", "It begins with:<think>."),
        (CLAUDE, "<thinking>a secret</thinking>Done.", "Done."),
    ] {
        let chat = fresh(&fixture, model);
        fixture.model.next(say(raw));
        assert_eq!(chat.ask("How?"), shown);
    }
}

#[test]
fn an_open_block_that_the_token_limit_or_a_tool_call_ends_stays_hidden() {
    let (fixture, _daemon) = open("fake/m1", json!({}));
    let chat = fixture.telegram.direct(OWNER);
    fixture.model.next(say("<think>a secret").hit_limit());
    assert_eq!(chat.ask("one"), "ok\n\n(Answered before the thinking was finished.)");
    fixture.model.next(say("<think>a secret").tool("read", json!({"path": "list.txt"})));
    assert_eq!(chat.ask("two"), "ok");
}

//! Summaries: near the limit, on an overflow, and on request.

use super::*;

fn is_summing_up(request: &Request) -> bool {
    request.text().contains("Summarise the conversation")
}

/// `fake/m1`, with a context of so many tokens.
fn with_context(tokens: u64) -> (Fixture, Daemon) {
    let models = json!([{"id": "m1", "reasoning": true, "contextWindow": tokens}]);
    open("fake/m1", json!({"models": {"providers": {"fake": {"models": models}}}}))
}

#[test]
fn near_the_limit_all_but_the_latest_turns_are_summarised_for_good() {
    let (fixture, mut daemon) = with_context(10_000);
    let chat = fixture.telegram.direct(7);
    fixture.model.next(say("Noted.").usage(100, 0, 5)).next(say("Fine.").usage(8_100, 0, 5));
    chat.ask(&format!("My word is maple. {}", "la ".repeat(1000)));
    chat.ask("A recent question");
    fixture.model.next(say("They chose a tree."));
    assert_eq!(chat.ask("Which word?"), "ok");
    let summing_up = fixture.model.request(2);
    assert!(is_summing_up(&summing_up) && summing_up.tools().is_empty());
    assert_has(summing_up.text(), "maple");
    assert_lacks(summing_up.text(), "A recent question");

    assert!(daemon.terminate().success());
    daemon.restart();
    assert_eq!(chat.ask("Thanks"), "ok");
    let (next, later) = (fixture.model.request(3), fixture.model.request(4));
    assert!(later.messages().starts_with(next.messages()));
    assert_has(later.text(), "They chose a tree.");
    assert_has(later.text(), "A recent question");
    assert_lacks(later.text(), "maple");
}

#[test]
fn a_summary_that_fails_near_the_limit_loses_nothing() {
    let (fixture, _daemon) = with_context(10_000);
    let chat = fixture.telegram.direct(7);
    fixture.model.next(say("Noted.").usage(8_100, 0, 5));
    chat.ask("My word is maple.");
    fixture
        .model
        .always(|request| if is_summing_up(request) { error(400, "no") } else { say("Maple.") });
    assert_eq!(chat.ask("Which word?"), "Maple.");
    assert!(is_summing_up(&fixture.model.request(1)));
    assert_has(fixture.model.last().text(), "My word is maple.");
    assert_has(chat.ask("/compact"), "refused the request");
    chat.ask("And now?");
    assert_has(fixture.model.last().text(), "My word is maple.");
}

#[test]
fn an_overflow_is_summarised_and_asked_again_on_every_wire_format() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    for model in EACH {
        let chat = fresh(&fixture, model);
        signed_turn(&fixture, chat);
        fixture.model.next(error(400, "prompt is too long")).next(say("They need a drink."));
        assert_eq!(chat.ask("What else?"), "ok");
        let request = fixture.model.last();
        assert_has(request.text(), "They need a drink.");
        assert_has(request.question(), "What else?");
        assert!(!is_signed(&request) && !request.text().contains("oat milk"), "{model}");
    }
}

#[test]
fn a_message_that_can_never_fit_fails_alone_and_keeps_the_history() {
    let (fixture, _daemon) = with_context(500);
    let chat = fixture.telegram.direct(7);
    chat.ask("My word is maple.");
    fixture.model.next(error(400, "context_length_exceeded"));
    assert_has(chat.ask(&"huge ".repeat(600)), "more than fits in the context of fake/m1");
    assert_eq!(chat.ask("Which word?"), "ok");
    assert_has(fixture.model.last().text(), "My word is maple.");
    assert_lacks(fixture.model.last().text(), "huge");
    assert_eq!(fixture.model.count(), 3);
}

#[test]
fn compact_reads_a_long_history_in_pieces_that_fit() {
    let (fixture, _daemon) = with_context(100_000);
    let chat = fixture.telegram.direct(7);
    assert_eq!(chat.ask("/compact"), "There is no history to summarise.");
    for word in ["maple", "birch", "alder"] {
        chat.ask(&format!("{word} {}", "é ".repeat(1000)));
    }
    fixture.model.always(|request| {
        let known = ["maple", "birch", "alder"]
            .map(|word| if request.text().contains(word) { word } else { "" });
        if request.size > 5_000 { error(400, "prompt is too long") } else { say(&known.join("+")) }
    });
    assert_has(chat.ask("/compact"), "6 messages are now one short summary");
    fixture.model.next(say("Trees."));
    assert_eq!(chat.ask("Which words?"), "Trees.");
    assert_has(fixture.model.last().text(), "maple+birch+alder");
    assert_lacks(fixture.model.last().text(), "é é");
}

#[test]
fn a_model_that_refuses_to_stop_thinking_can_still_summarise() {
    let (fixture, _daemon) = with_context(100_000);
    let chat = fixture.telegram.direct(7);
    fixture.model.always(|request| match request.effort() {
        "none" => error(400, "Reasoning is mandatory"),
        _ => say("ok"),
    });
    chat.ask("/t high hi");
    assert_has(chat.ask("/compact"), "History summarised");
    assert_eq!(fixture.model.efforts(), ["high", "none", "minimal"]);
}

#[test]
fn tool_outputs_that_overflow_a_turn_are_cut_the_oldest_first() {
    let (fixture, _daemon) = with_context(100_000);
    let read = |name: &str| {
        fixture.write(format!("work/{name}"), format!("{name} ").repeat(7_000));
        tool("read", json!({"path": name}))
    };
    let count = |word| fixture.model.last().text().matches(word).count();
    for (fits, whole) in [(40_000, true), (20_000, false)] {
        let chat = fresh(&fixture, "fake/m1");
        fixture.model.next(read("elm")).next(read("oak"));
        fixture.model.always(move |request| {
            if request.size > fits { error(400, "prompt is too long") } else { say("Trees.") }
        });
        assert_eq!(chat.ask("Compare them"), "Trees.");
        assert!((100..1_000).contains(&count("elm")) && count("oak") > 1_000);
        assert_eq!(count("oak") >= 7_000, whole);
    }
    fixture.model.next(read("elm")).always(|_| error(400, "prompt is too long"));
    assert_has(fresh(&fixture, "fake/m1").ask("Read it"), "more than fits");
}

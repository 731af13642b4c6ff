//! Content filters that refuse a part of the history.

use super::*;

const POLICY: &str = "The prompt triggered the content management policy";

/// From now on, the model answers any request that has the word "rhubarb" with `refusal`.
fn refuse_rhubarb(fixture: &Fixture, refusal: Script) {
    fixture.model.always(move |request| {
        let known =
            ["maple", "birch"].map(|word| if request.text().contains(word) { word } else { "" });
        if request.text().contains("rhubarb") { refusal.clone() } else { say(&known.join("+")) }
    });
}

/// A turn that fails, because the filter refuses its tool's output.
fn read_refused_page(fixture: &Fixture, chat: Chat<'_>) {
    fixture.write("work/page.txt", "rhubarb");
    fixture.model.next(tool("read", json!({"path": "page.txt"})));
    assert_lacks(chat.ask("Read the page about birch"), "+");
}

#[test]
fn a_refused_tool_output_is_withheld_for_good_and_the_rest_stays() {
    let filtered = json!({"choices": [{"delta": {}, "finish_reason": "content_filter"}]});
    let declined = json!({"type": "message_delta", "delta": {"stop_reason": "refusal"}});
    for (model, refusal) in [
        (GPT, error(400, POLICY)),
        (BEDROCK, error(400, "A wording that nobody has seen before")),
        (ROUTED, events(&[filtered])),
        (CLAUDE, events(&[declined])),
        (GEMINI, events(&[json!({"promptFeedback": {"blockReason": "SAFETY"}})])),
    ] {
        let (fixture, mut daemon) = open(model, json!({}));
        let chat = fixture.telegram.direct(OWNER);
        chat.ask("My word is maple.");
        refuse_rhubarb(&fixture, refusal);
        read_refused_page(&fixture, chat);
        assert_has(chat.ask("Which words?"), "refuses one earlier message or tool output");
        assert_eq!(chat.next().text, "maple+birch");

        assert!(daemon.terminate().success());
        daemon.restart();
        let calls = fixture.model.count();
        assert_eq!(chat.ask("Again?"), "maple+birch");
        assert_eq!(fixture.model.count(), calls + 1, "{model}");
    }
}

#[test]
fn an_old_question_an_answer_and_a_summary_can_be_withheld_at_once() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    let chat = fixture.telegram.direct(OWNER);
    fixture.model.next(say("ok")).next(say("They like rhubarb."));
    chat.ask("hi");
    chat.ask("/compact");
    chat.ask("My word is maple.");
    fixture.model.next(say("Try rhubarb.")).next(think("A tree.").say("And birch."));
    chat.ask("What goes into a pie?");
    chat.ask("Only rhubarb?");
    refuse_rhubarb(&fixture, error(400, POLICY));
    assert_has(chat.ask("Which words?"), "refuses 3 earlier messages");
    assert_eq!(chat.next().text, "maple+birch");
    assert_eq!(chat.ask("/retry"), "maple+birch");
    assert_has(fixture.model.last().text(), "What goes into a pie?");
    assert!(!is_signed(&fixture.model.last()));
}

#[test]
fn compact_leaves_out_only_what_is_refused() {
    let (fixture, _daemon) = open(GPT, json!({}));
    let chat = fixture.telegram.direct(OWNER);
    fixture.model.next(say("ok")).next(say("They like rhubarb."));
    chat.ask("hi");
    chat.ask("/compact");
    chat.ask("My word is maple.");
    fixture.write("work/page.txt", "rhubarb");
    fixture.model.next(tool("read", json!({"path": "page.txt"}))).next(say("It names birch."));
    chat.ask("Read the page");
    refuse_rhubarb(&fixture, error(400, POLICY));
    assert_has(chat.ask("/compact"), "History summarised");
    assert_eq!(chat.ask("Which words?"), "maple+birch");
}

#[test]
fn a_refused_question_or_a_filter_that_refuses_everything_costs_no_history() {
    let (fixture, _daemon) = open(GPT, json!({}));
    let chat = fixture.telegram.direct(OWNER);
    chat.ask("My word is maple.");
    refuse_rhubarb(&fixture, error(400, POLICY));
    assert_has(chat.ask("Tell me about rhubarb"), POLICY);
    assert_eq!(fixture.model.count(), 3);
    fixture.model.always(|_| error(400, POLICY));
    assert_has(chat.ask("Hello?"), POLICY);
    assert_has(chat.ask("/compact"), POLICY);
    refuse_rhubarb(&fixture, error(400, POLICY));
    assert_eq!(chat.ask("Which words?"), "maple+");
}

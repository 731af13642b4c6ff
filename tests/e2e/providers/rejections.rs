//! Levels and optional fields that a provider rejects.

use super::*;

const UNSUPPORTED: &str =
    "Unsupported value: 'reasoning_effort' does not support this value with this model.";

fn rejecting(efforts: &'static [&str], patch: Value) -> (Fixture, Daemon) {
    let (fixture, daemon) = open("fake/m1", patch);
    fixture.model.always(|request| {
        if efforts.contains(&request.effort()) { error(400, UNSUPPORTED) } else { say("ok") }
    });
    (fixture, daemon)
}

fn menu(fixture: &Fixture) -> String {
    fixture.telegram.direct(99).ask("/t")
}

#[test]
fn a_rejected_level_is_replaced_announced_once_and_no_longer_offered() {
    let (fixture, mut daemon) = rejecting(&["minimal", "low"], json!({}));
    let chat = fixture.telegram.direct(7);
    assert_has(menu(&fixture), "minimal");
    chat.ask("/t minimal");
    assert_eq!(chat.ask("one"), "fake/m1 rejected the thinking level minimal, so medium is used.");
    assert_eq!(chat.next().text, "ok");
    assert!(daemon.terminate().success());
    daemon.restart();
    assert_eq!(chat.ask("two"), "ok");
    assert_eq!(fixture.model.efforts(), ["minimal", "low", "medium", "medium"]);
    assert_lacks(menu(&fixture), "minimal");
}

#[test]
fn a_replacement_never_passes_the_cap() {
    let capped = json!({"agents": {"defaults": {"thinkingMax": "minimal"}}});
    let (fixture, _daemon) = rejecting(&["none", "minimal"], capped);
    assert_has(fixture.telegram.direct(7).ask("/t off hi"), "Unsupported value");
    assert_eq!(fixture.model.efforts(), ["none", "minimal"]);
}

#[test]
fn an_optional_field_is_dropped_in_silence_and_stays_away() {
    for (model, field, complaint) in [
        (
            GPT,
            "\"summary\":\"auto\"",
            "Your organization must be verified to generate reasoning summaries.",
        ),
        (CLAUDE, "cache_control", "cache_control: Extra inputs are not permitted"),
        (BEDROCK, "cachePoint", "Your request did not allow prompt caching."),
        ("fake/m1", "stream_options", "Unrecognized request argument supplied: stream_options"),
    ] {
        let (fixture, mut daemon) = open(model, json!({}));
        fixture.model.always(move |request| {
            if request.body.to_string().contains(field) { error(400, complaint) } else { say("ok") }
        });
        assert_eq!(fixture.telegram.direct(7).ask("/t high one"), "ok");
        assert!(daemon.terminate().success());
        daemon.restart();
        assert_eq!(fixture.telegram.direct(8).ask("/t low two"), "ok");
        assert_eq!(fixture.model.count(), 3, "{model}");
    }
}

#[test]
fn a_model_that_does_not_know_the_level_field_is_asked_without_it() {
    let (fixture, _daemon) = open("fake/m1", json!({}));
    fixture.model.next(error(400, "Unrecognized request argument supplied: reasoning_effort"));
    let chat = fixture.telegram.direct(7);
    assert_has(chat.ask("/t high hi"), "rejected the thinking level high, so no level is sent");
    assert_eq!(chat.next().text, "ok");
    assert_eq!(fixture.model.efforts(), ["high", ""]);
}

#[test]
fn nothing_is_learned_from_what_people_and_models_write_or_from_a_failed_retry() {
    let (fixture, mut daemon) = open("fake/m1", json!({}));
    fixture.model.next(say(UNSUPPORTED));
    assert_eq!(fixture.telegram.direct(7).ask("/t minimal hi"), UNSUPPORTED);
    fixture.model.next(error(400, &format!("Bad input: {UNSUPPORTED}")));
    let chat = fixture.telegram.direct(8);
    chat.say(&format!("/t minimal {UNSUPPORTED}"));
    eventually("the answer", || chat.texts().contains(&"ok".into()).then_some(()));
    fixture.model.always(|_| error(400, UNSUPPORTED));
    assert_has(fixture.telegram.direct(9).ask("/t minimal hi"), "Unsupported value");
    assert!(daemon.terminate().success());
    daemon.restart();
    assert_has(menu(&fixture), "minimal");
}

#[test]
fn real_wordings_are_recognised_and_a_fault_of_the_server_changes_no_level() {
    let (fixture, _daemon) = open("fake/m1", json!({}));
    fixture.model.next(error(500, "Unexpected state in the reasoning parser"));
    assert_eq!(fixture.telegram.direct(7).ask("/t high hi"), "ok");
    fixture.model.next(error(403, "The client thinkd/0.1 is not allowed here"));
    assert_has(fixture.telegram.direct(7).ask("/t high hi"), "denied access");
    assert_eq!(fixture.model.efforts(), ["high"; 3]);
    for (model, level, status, complaint) in [
        ("fake/m1", "high", 500, "Jinja Exception: Unexpected reasoning effort high"),
        (ROUTED, "off", 400, "Reasoning is mandatory for this endpoint and cannot be disabled."),
        (CLAUDE, "max", 400, "output_config.effort: Extra inputs are not permitted"),
        (GEMINI, "medium", 400, "Thinking level MEDIUM is not supported for this model."),
        (QWEN, "high", 400, "invalid think value: \"high\""),
    ] {
        let chat = fresh(&fixture, model);
        fixture.model.next(error(status, complaint));
        assert_has(
            chat.ask(&format!("/t {level} hi")),
            &format!("rejected the thinking level {level}"),
        );
        assert_eq!(chat.next().text, "ok");
    }
}

#[test]
fn an_earlier_photo_that_a_model_rejects_is_left_out_for_that_model_alone() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    let chat = fixture.telegram.direct(OWNER);
    chat.post(UserMessage::new("my cat").with_file("cat.jpg", "image/jpeg", b"\xff\xd8\xffcat"));
    assert_eq!(chat.next().text, "ok");
    fixture.model.next(error(400, "Unsupported image format"));
    for (model, sees_photo) in [(GPT, false), (CLAUDE, true)] {
        assert_eq!(chat.ask(&format!("/model {model} and its colour?")), "ok");
        assert_has(fixture.model.last().text(), "my cat");
        assert_eq!(fixture.model.last().text().contains("/9j/Y2F0"), sees_photo);
    }
}

#[test]
fn doctor_passes_a_model_that_only_rejects_its_lowest_level() {
    let (fixture, _daemon) = rejecting(&["none"], json!({}));
    assert_lacks(fixture.run(&["doctor"]).ok(), "Unsupported value");
    assert_eq!(fixture.model.efforts(), ["none"]);
}

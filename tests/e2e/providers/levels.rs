//! From what is confirmed in the chat to what is sent.

use super::*;

/// Whether `body` has every field of `patch`.
fn holds(body: &Value, patch: &Value) -> bool {
    let mut patched = body.clone();
    json_patch::merge(&mut patched, patch);
    patched == *body
}

#[test]
fn every_level_in_a_menu_is_sent_as_thinkd_models_says() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    for model in EACH {
        let chat = fresh(&fixture, model);
        let described = fixture.run(&["models", model, "--json"]).json();
        assert!(items(&described["levels"]).len() >= 5, "{described}");
        for level in items(&described["levels"]) {
            let confirmation = chat.ask(&format!("/t {}", level["label"].as_str().unwrap()));
            assert!(confirmation.starts_with("Thinking "), "{confirmation}");
            assert_eq!(chat.ask("hi"), "ok");
            let body = fixture.model.last().body;
            let fields = body.get("additionalModelRequestFields").unwrap_or(&body);
            assert!(holds(fields, &level["sends"]), "{level} is not in {body}");
        }
    }
}

#[test]
fn off_admits_that_the_model_still_reasons() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    assert_eq!(fresh(&fixture, CLAUDE).ask("/t off"), "Thinking disabled.");
    let confirmation = fresh(&fixture, GEMINI).ask("/t off");
    assert_has(confirmation.strip_prefix("Thinking disabled.\n").unwrap(), "still");
}

#[test]
fn a_level_that_sends_another_levels_request_says_so() {
    let (fixture, _daemon) = open(GPT, json!({}));
    let (chat, note) = (fixture.telegram.direct(7), "minimal runs as low on this model");
    for message in ["/t minimal", "/status", "/t"] {
        assert_has(chat.ask(message), note);
    }
    assert_eq!(chat.ask("/t low"), "Thinking level set to low.");
    assert_lacks(chat.ask("/status"), "runs as");
}

#[test]
fn a_default_that_becomes_adaptive_is_announced_once_and_shown() {
    let low = json!({"agents": {"defaults": {"thinkingDefault": "low"}}});
    let (fixture, _daemon) = open("minimax/MiniMax-M3", low);
    let (chat, notice) = (fixture.telegram.direct(7), "no thinking level low, so adaptive is used");
    assert_has(chat.ask("one"), notice);
    assert_eq!(chat.next().text, "ok");
    assert_eq!(chat.ask("two"), "ok");
    assert_has(chat.ask("/status"), notice);
    assert_eq!(fixture.model.last().body["thinking"]["type"], "adaptive");
}

#[test]
fn auto_leaves_it_to_an_adaptive_model_and_else_asks_the_same_model_at_its_lowest() {
    let (fixture, _daemon) =
        open(CLAUDE, json!({"agents": {"defaults": {"thinkingDefault": "auto"}}}));
    let chat = fixture.telegram.direct(OWNER);
    assert_eq!(chat.ask("Prove it"), "ok");
    let body = fixture.model.request(0).body;
    assert_eq!((&body["thinking"]["type"], body.get("output_config")), (&json!("adaptive"), None));
    assert_has(chat.ask("/status"), "Latest pick: adaptive");

    fixture.model.next(think("Hard.").say("xhigh")).next(say("A proof."));
    assert_eq!(fresh(&fixture, "openai/gpt-6.3-astra").ask("Докажи это"), "A proof.");
    let efforts =
        [1, 2].map(|call| fixture.model.request(call).body["reasoning"]["effort"].clone());
    assert_eq!(efforts, ["low", "xhigh"]);
    assert_lacks(fixture.model.request(1).text(), "ultra");
}

#[test]
fn fast_mode_reaches_the_wire_or_says_that_it_cannot() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    for (model, field, on, off) in [
        (GPT, "service_tier", json!("priority"), Value::Null),
        ("minimax/MiniMax-M2.7", "model", json!("MiniMax-M2.7-highspeed"), json!("MiniMax-M2.7")),
        (CLAUDE, "service_tier", Value::Null, Value::Null),
    ] {
        let chat = fresh(&fixture, model);
        assert_eq!(chat.ask("/fast on") == "Fast mode enabled.", on != off, "{model}");
        for (message, expected) in [("hi", on), ("hi /fast off", off)] {
            chat.ask(message);
            assert_eq!(fixture.model.last().body[field], expected, "{model}");
        }
    }
}

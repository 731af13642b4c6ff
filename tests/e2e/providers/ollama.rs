//! An Ollama that no config names.

use super::*;

fn unconfigured() -> Fixture {
    workshop(json!({"models": null, "agents": {"defaults": {"model": null}}}))
}

#[test]
fn its_models_are_found_with_what_each_can_do() {
    let fixture = unconfigured();
    fixture.model.list_in_ollama("embedder", &["embedding"]);
    fixture.model.list_in_ollama("qwen3", &["completion", "thinking", "tools"]);
    fixture.model.list_in_ollama("smol:135m", &["completion"]);
    let _daemon = fixture.start();
    let chat = fixture.telegram.direct(OWNER);
    let menu = chat.ask("/model");
    assert!(menu.contains("ollama/qwen3") && !menu.contains("embedder"), "{menu}");

    for model in ["qwen3", "ollama/qwen3:latest"] {
        assert_eq!(chat.ask(&format!("/model {model} /t max hi")), "ok");
        let request = fixture.model.last();
        let sent = json!([request.body["think"], request.body["options"]["num_ctx"]]);
        assert_eq!(sent, json!(["high", 16_384]));
        assert!(request.tools().contains(&"read"));
    }
    chat.ask("/model smol:135m");
    assert_lacks(chat.ask("/t low"), "set to");
    assert_eq!(chat.ask("hi"), "ok");
    let body = fixture.model.last().body;
    assert_eq!((&body["think"], body.get("tools")), (&json!(false), None));
}

#[test]
fn off_is_sent_explicitly_because_the_default_is_on() {
    let (fixture, _daemon) = open(QWEN, json!({}));
    fixture.model.always(|request| match request.body["think"] == false {
        true => say("A pear."),
        false => think("Which fruit?").hit_limit(),
    });
    let chat = fixture.telegram.direct(7);
    chat.ask("/t off");
    assert_eq!(chat.ask("name a fruit"), "A pear.");
}

#[test]
fn one_that_comes_up_after_the_daemon_is_found_too() {
    let fixture = unconfigured();
    let daemon = fixture.start();
    let chat = fixture.telegram.direct(7);
    assert_has(chat.ask("hi"), "No model is set up yet");
    fixture.model.list_in_ollama("qwen3", &["completion", "thinking"]);
    daemon.logged("the model listing was updated");
    assert_eq!(chat.ask("hi"), "ok");
    assert_eq!(fixture.model.last().body["think"], "medium");
}

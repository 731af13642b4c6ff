//! An Ollama that no config names.

use super::*;

fn unconfigured() -> Stage {
    workshop(json!({"models": null, "agents": {"defaults": {"model": null}}}))
}

#[test]
fn its_models_are_found_with_what_each_can_do() {
    let stage = unconfigured();
    stage.model.list_in_ollama("embedder", &["embedding"]);
    stage.model.list_in_ollama("qwen3", &["completion", "thinking", "tools"]);
    stage.model.list_in_ollama("smol:135m", &["completion"]);
    let _daemon = stage.start();
    let chat = stage.telegram.direct(OWNER);
    let menu = chat.ask("/model");
    assert!(menu.contains("ollama/qwen3") && !menu.contains("embedder"), "{menu}");

    for model in ["qwen3", "ollama/qwen3:latest"] {
        assert_eq!(chat.ask(&format!("/model {model} /t max hi")), "ok");
        let request = stage.model.last();
        let sent = json!([request.body["think"], request.body["options"]["num_ctx"]]);
        assert_eq!(sent, json!(["high", 16_384]));
        assert!(request.tools().contains(&"read"));
    }
    chat.ask("/model smol:135m");
    assert_lacks(chat.ask("/t low"), "set to");
    assert_eq!(chat.ask("hi"), "ok");
    let body = stage.model.last().body;
    assert_eq!((&body["think"], body.get("tools")), (&json!(false), None));
}

#[test]
fn off_is_said_aloud_since_silence_means_on() {
    let (stage, _daemon) = open(QWEN, json!({}));
    stage.model.always(|request| match request.body["think"] == false {
        true => say("A pear."),
        false => think("Which fruit?").hit_limit(),
    });
    let chat = stage.telegram.direct(7);
    chat.ask("/t off");
    assert_eq!(chat.ask("name a fruit"), "A pear.");
}

#[test]
fn one_that_comes_up_after_the_daemon_is_found_too() {
    let stage = unconfigured();
    let daemon = stage.start();
    let chat = stage.telegram.direct(7);
    assert_has(chat.ask("hi"), "No model is set up yet");
    daemon.reloaded(|| stage.model.list_in_ollama("qwen3", &["completion", "thinking"]));
    assert_eq!(chat.ask("hi"), "ok");
    assert_eq!(stage.model.last().body["think"], "medium");
}

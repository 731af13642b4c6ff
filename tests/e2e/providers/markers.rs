//! Changing the level without losing the prompt cache.

use super::*;

const SONNET: &str = "anthropic/claude-sonnet-5-5";

/// The top-level effort, and then each item's role or, for a marker, its effort.
fn outline(request: &Request) -> String {
    let effort = |item: &Value| {
        let paths = [
            "/output_config/effort",
            "/reasoning/effort",
            "/configuration_update/reasoning/effort",
        ];
        paths
            .iter()
            .find_map(|path| item.pointer(path))
            .map(|effort| effort.as_str().unwrap().to_owned())
    };
    let list = request.body.get("input").unwrap_or(&request.body["messages"]);
    let user = |item: &Value| (item["role"] == "user").then(|| "user".to_owned());
    let conversation = items(list).iter().filter_map(|item| effort(item).or_else(|| user(item)));
    format!(
        "{}: {}",
        effort(&request.body).unwrap_or_default(),
        conversation.collect::<Vec<_>>().join(" ")
    )
}

fn outline_after(fixture: &Fixture, levels: &[&str]) -> String {
    for level in levels {
        assert_eq!(fixture.telegram.direct(OWNER).ask(&format!("/t {level} hi")), "ok");
    }
    outline(&fixture.model.last())
}

#[test]
fn each_change_of_level_is_a_marker_that_later_requests_repeat() {
    for model in [SONNET, "openai/gpt-6.1-terra", "openrouter/anthropic/claude-sonnet-5.5"] {
        let (fixture, _daemon) = open(model, json!({}));
        assert_eq!(outline_after(&fixture, &["low", "low"]), "low: user user", "{model}");
        let outline = outline_after(&fixture, &["high", "high", "low"]);
        assert_eq!(outline, "low: user user high user user low user", "{model}");
    }
}

#[test]
fn adaptive_is_marked_as_the_default_effort_and_off_is_never_marked() {
    let (fixture, _daemon) = open(SONNET, json!({}));
    assert_eq!(outline_after(&fixture, &["low", "adaptive"]), "low: user high user");
    assert_has(
        fixture.model.last().headers["anthropic-beta"].to_str().unwrap(),
        "mid-conversation-output-config",
    );
    assert_eq!(outline_after(&fixture, &["off"]), ": user user user");
}

#[test]
fn other_models_get_the_top_level_field() {
    for model in [CLAUDE, GPT, "anthropic/claude-sonnet-5"] {
        let (fixture, _daemon) = open(model, json!({}));
        assert_eq!(outline_after(&fixture, &["low", "high"]), "high: user user", "{model}");
    }
}

#[test]
fn a_provider_that_rejects_markers_gets_the_top_level_field_from_then_on() {
    let (fixture, _daemon) = open(SONNET, json!({}));
    fixture.model.next(say("ok"));
    fixture.model.next(error(400, "messages.2.output_config: Extra inputs are not permitted"));
    assert_eq!(outline_after(&fixture, &["low", "high"]), "high: user user");
    assert_eq!(outline_after(&fixture, &["medium"]), "medium: user user user");
    assert_eq!(fixture.model.count(), 4);
}

#[test]
fn now_uses_the_lowest_level_that_keeps_the_cache() {
    let (fixture, _daemon) = open(SONNET, json!({}));
    let (chat, gate) = (fixture.telegram.direct(OWNER), Gate::new());
    chat.ask("/t high");
    chat.ask("one");
    fixture.model.next(think("Hm.").hold(&gate));
    chat.say("two");
    gate.reached();
    chat.say("/now");
    chat.expect("Answered before");
    assert_eq!(outline(&fixture.model.last()), "high: user low user");
}

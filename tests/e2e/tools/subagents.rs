//! Ultra, `subagent` and `llm-task`.

use super::*;

fn delegate(tasks: &[&str]) -> Script {
    tasks
        .iter()
        .fold(Script::default(), |calls, task| calls.tool("subagent", json!({"task": task})))
}

#[test]
fn ultra_is_the_highest_effort_with_guidance_for_that_message_only() {
    let (fixture, _daemon) = open(json!({
        "agents": {"defaults": {"model": "openai/gpt-5.6-sol"}},
        "models": {"providers": {"openai": {"baseUrl": "${MODEL_URL}/v1", "apiKey": API_KEY}}},
    }));
    let chat = fixture.telegram.direct(GUEST);
    chat.ask("Plan a move /t ultra");
    chat.ask("Thanks");
    let (ultra, later) = (fixture.model.request(0), fixture.model.request(1));
    assert_eq!(ultra.body["reasoning"]["effort"], "max");
    assert_has(ultra.question(), "sub-agents");
    assert_eq!(later.body["reasoning"]["effort"], "medium");
    assert_lacks(later.question(), "sub-agents");
    assert_eq!(ultra.body["instructions"], later.body["instructions"]);
}

#[test]
fn subagents_run_at_once_and_count_to_their_parent() {
    let (fixture, _daemon) = open(json!({}));
    let (chat, gate) = (fixture.telegram.direct(GUEST), Gate::new());
    chat.ask("/usage on");
    fixture.model.next(delegate(&["north", "east", "south", "west"]));
    let held = gate.clone();
    fixture.model.always(move |request| match request.question().rsplit_once('\n') {
        Some((role, task)) if role.contains("You are a sub-agent") => {
            say(&format!("Saw the {task}.")).hold(&held).usage(10, 0, 100)
        }
        _ => say("All round."),
    });
    chat.say("A confidence: look round /v on");
    let fourth = fixture.model.request(4);
    assert_lacks(fourth.text(), "A confidence");
    assert_eq!(fourth.tools(), ["web_fetch", "memory"]);
    chat.expect("🤖 Subagent: west");
    gate.open();
    assert_has(chat.expect("All round.").text, "410 tokens");
    assert_has(fixture.model.last().question(), "Saw the west.");
}

#[test]
fn a_subagent_s_tools_show_and_stop_with_the_parent() {
    let (fixture, _daemon) = open(unasked());
    let chat = fixture.telegram.direct(OWNER);
    fixture.model.next(delegate(&["wait"])).next(exec("sleep 600 & echo $! > child; wait"));
    chat.say("go /v on");
    chat.expect("🛠️ Exec (sub-agent 1): wait");
    let child = process_in(&fixture.path("work/child"));
    chat.ask("/stop");
    ended(child);
    assert_eq!(fixture.model.count(), 2);
}

#[test]
fn the_number_of_subagents_is_limited() {
    let (fixture, _daemon) = open(json!({"tools": {"subagents": {"maxPerTurn": 2}}}));
    fixture.model.next(delegate(&["a", "b", "c"]));
    assert_eq!(fixture.telegram.direct(GUEST).ask("go"), "⚠️ Subagent failed: too many sub-agents");
    assert_has(fixture.model.request(3).text(), "One turn may start 2.");
}

#[test]
fn a_subagent_cannot_exceed_the_requester_s_cap() {
    let (fixture, _daemon) = open(json!({"agents": {"defaults": {"thinkingMax": "low"}}}));
    let call = tool("subagent", json!({"task": "a", "thinking": "high"}));
    assert_has(
        result_of(&fixture, fixture.telegram.direct(GUEST), call),
        "one of: off, minimal, low.",
    );
}

#[test]
fn an_llm_task_gives_json_at_a_level_that_its_model_has() {
    let (fixture, _daemon) = open(json!({}));
    let chat = fixture.telegram.direct(OWNER);
    let task =
        |model| tool("llm-task", json!({"prompt": "Count", "model": model, "thinking": "x-high"}));
    assert_has(result_of(&fixture, chat, task("m1")), "one of: off, minimal, low, medium, high.");

    for (reply, expected) in [("```json\n{\"n\": 2}\n```", "{\"n\": 2}"), ("Two.", "not JSON")] {
        let first = fixture.model.count();
        fixture.model.next(task("wide")).next(say(reply));
        chat.say("go");
        chat.expect("ok");
        let inner = fixture.model.request(first + 1);
        assert_eq!((inner.effort(), inner.tools().len()), ("xhigh", 0));
        assert_has(fixture.model.last().question(), expected);
    }
}

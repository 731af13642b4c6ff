//! The loop of model calls and tools.

use std::fs;

use super::*;

/// Runs two calls in one step, and gives the request that follows them.
fn after_two_calls(model: &str, provider: Value) -> Request {
    let name = model.split_once('/').unwrap().0;
    let fixture = workshop(json!({
        "agents": {"defaults": {"model": model}}, "models": {"providers": {name: provider}},
    }));
    fixture.write("work/other.txt", "rye bread");
    fixture.model.list_in_ollama("qwen3", &["completion", "thinking", "tools"]);
    let _daemon = fixture.start();
    let first = think("Both lists matter.").say("Let me look.");
    let first = first.tool("read", json!({"path": "list.txt"}));
    fixture
        .model
        .next(first.tool("read", json!({"path": "other.txt"})))
        .next(say("Milk and bread."));

    let chat = fixture.telegram.direct(OWNER);
    assert_eq!(chat.ask("What do I need? /t high"), "Let me look.");
    assert_eq!(chat.next().text, "Milk and bread.");
    let (first, second) = (fixture.model.request(0), fixture.model.request(1));
    assert!(first.tools().contains(&"read"));
    assert_eq!(first.tools(), second.tools());
    let text = second.text();
    assert!(text.find("oat milk").unwrap() < text.find("rye bread").unwrap());
    second
}

fn at(path: &str) -> Value {
    json!({"baseUrl": format!("${{MODEL_URL}}{path}"), "apiKey": API_KEY})
}

#[test]
fn messages_get_their_signed_thinking_back() {
    let request = after_two_calls("anthropic/claude-opus-4-8", at(""));
    let [_, reply, results] = request.messages() else { panic!("{request:#?}") };
    let thinking =
        json!({"type": "thinking", "thinking": "Both lists matter.", "signature": "c2ln"});
    assert_eq!(reply["content"][0], thinking);
    assert_eq!(results["content"][1]["tool_use_id"], reply["content"][3]["id"]);
}

#[test]
fn responses_get_their_encrypted_reasoning_back() {
    let request = after_two_calls("openai/gpt-5.2", at("/v1"));
    let [.., reasoning, _, _, call, _, result] = request.messages() else { panic!("{request:#?}") };
    assert_eq!(reasoning["encrypted_content"], "c2ln");
    assert_eq!((&result["call_id"], &result["output"]), (&call["call_id"], &json!("rye bread")));
}

#[test]
fn gemini_gets_its_thought_signatures_back() {
    let request = after_two_calls("google/gemini-3-pro-preview", at("/v1beta"));
    let [_, reply, results] = request.messages() else { panic!("{request:#?}") };
    let call = items(&reply["parts"]).iter().find(|part| part["functionCall"].is_object());
    assert_eq!(call.unwrap()["thoughtSignature"], "c2ln");
    assert_eq!(results["parts"][1]["functionResponse"]["name"], "read");
}

#[test]
fn chat_completions_get_their_reasoning_back() {
    let request = after_two_calls("deepseek/deepseek-v4-pro", at("/v1"));
    let [.., reply, _, result] = request.messages() else { panic!("{request:#?}") };
    assert_eq!(reply["reasoning_content"], "Both lists matter.");
    assert_eq!(result["tool_call_id"], reply["tool_calls"][1]["id"]);
}

#[test]
fn ollama_gets_its_thinking_back() {
    let request = after_two_calls("ollama/qwen3", json!({"baseUrl": "${MODEL_URL}"}));
    let [.., reply, _, result] = request.messages() else { panic!("{request:#?}") };
    assert_eq!(reply["thinking"], "Both lists matter.");
    assert_eq!(result["tool_name"], "read");
}

#[test]
fn bad_calls_go_back_to_the_model_as_errors() {
    let (fixture, _daemon) = open(json!({}));
    let cases = [
        (tool("read", json!({"path": 5})), "path: invalid type"),
        (tool("write", json!({"path": "a"})), "missing field `content`"),
        (tool("read", json!(["list.txt"])), "one JSON object"),
        (tool("teleport", json!({})), "no such tool"),
    ];
    for (call, expected) in cases {
        assert_has(result_of(&fixture, fixture.telegram.direct(OWNER), call), expected);
    }
}

#[test]
fn a_model_that_never_stops_calling_is_stopped_at_the_step_limit() {
    let (fixture, _daemon) = open(json!({"tools": {"maxSteps": 3}}));
    fixture.model.always(|_| tool("read", json!({"path": "list.txt"})));
    assert_has(fixture.telegram.direct(OWNER).ask("go"), "limit of 3 tool steps");
    assert_eq!(fixture.model.count(), 4);
    assert_has(fixture.model.last().question(), "Call no more tools");
}

#[test]
fn an_error_after_a_tool_does_not_run_it_again() {
    let (fixture, _daemon) = open(unasked());
    fixture.model.next(exec("echo ran >> runs")).next(refuse(503, json!({}))).next(say("Done."));
    assert_eq!(fixture.telegram.direct(OWNER).ask("go"), "Done.");
    assert_eq!(fs::read_to_string(fixture.path("work/runs")).unwrap(), "ran\n");
}

#[test]
fn fast_auto_is_off_for_a_step_that_starts_late() {
    let (fixture, _daemon) = open(json!({
        "models": {"providers": {"openai": at("/v1")}},
        "agents": {"defaults": {
            "model": "openai/gpt-5.2",
            "models": {"openai/gpt-5.2": {"params": {"fastAutoOnSeconds": 3}}},
        }},
    }));
    fixture.model.next(tool("read", json!({"path": "list.txt"})).pause(3_100));
    assert_eq!(fixture.telegram.direct(OWNER).ask("go /fast auto"), "ok");
    assert_eq!(fixture.model.request(0).body["service_tier"], "priority");
    assert_eq!(fixture.model.request(1).body.get("service_tier"), None);
}

#[test]
fn a_hello_is_a_small_request() {
    let (fixture, _daemon) = open(json!({}));
    for (user, most) in [(OWNER, 8_000), (GUEST, 4_000)] {
        fixture.telegram.direct(user).ask("hello");
        let size = fixture.model.last().size;
        println!("{size} bytes");
        assert!(size <= most);
    }
}

#[test]
fn silence_ends_a_turn_well_only_after_a_tool() {
    let (fixture, _daemon) = open(json!({}));
    let chat = fixture.telegram.direct(OWNER);
    fixture.model.next(tool("read", json!({"path": "list.txt"}))).next(say(""));
    assert_eq!(chat.ask("look"), "The model used its tools and said nothing more.");
    fixture.model.next(say(""));
    assert_has(chat.ask("and?"), "gave an empty reply");
    assert_lacks(fixture.model.last().text(), "This reply failed");
}

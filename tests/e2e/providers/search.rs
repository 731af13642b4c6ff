//! `web_search` through each provider's own search tool.

use super::*;

const SOURCE: &str = "https://tides.test/today";
const FINDING: &str = "Slack water is at noon.";

fn anthropic() -> Script {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta =
        |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let stop = |index| json!({"type": "content_block_stop", "index": index});
    let results = json!([{"type": "web_search_result", "url": SOURCE, "title": "Tides"}]);
    let usage = json!({"output_tokens": 5, "server_tool_use": {"web_search_requests": 2}});
    events(&[
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 10}}}),
        start(0, json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}})),
        delta(0, json!({"type": "input_json_delta", "partial_json": "{\"query\":\"tides\"}"})),
        stop(0),
        start(1, json!({"type": "web_search_tool_result", "tool_use_id": "s", "content": results})),
        stop(1),
        start(2, json!({"type": "text", "text": ""})),
        delta(2, json!({"type": "citations_delta", "citation": results[0]})),
        delta(2, json!({"type": "text_delta", "text": FINDING})),
        stop(2),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}),
        json!({"type": "message_stop"}),
    ])
}

fn openai() -> Script {
    let done = |item| json!({"type": "response.output_item.done", "item": item});
    let cited = json!([{"type": "url_citation", "url": SOURCE, "title": "Tides"}]);
    let part = json!({"type": "output_text", "text": FINDING, "annotations": cited});
    let usage = json!({"input_tokens": 10, "output_tokens": 5});
    events(&[
        done(json!({"type": "web_search_call", "action": {"type": "search"}})),
        json!({"type": "response.output_text.delta", "delta": FINDING}),
        done(json!({"type": "message", "content": [part]})),
        json!({"type": "response.completed", "response": {"usage": usage}}),
    ])
}

fn gemini() -> Script {
    let chunks = json!([{"web": {"uri": SOURCE, "title": "Tides"}}]);
    events(&[json!({
        "candidates": [{
            "content": {"parts": [{"text": FINDING}]}, "finishReason": "STOP",
            "groundingMetadata": {"webSearchQueries": ["tides"], "groundingChunks": chunks},
        }],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5},
    })])
}

fn openrouter() -> Script {
    let cited =
        json!([{"type": "url_citation", "url_citation": {"url": SOURCE, "title": "Tides"}}]);
    events(&[json!({
        "choices": [{"delta": {"content": FINDING, "annotations": cited}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5, "cost": 0.007},
    })])
}

#[test]
fn a_models_key_is_enough_to_search_and_the_fee_is_in_the_ledger() {
    let (fixture, daemon) = open(CLAUDE, json!({}));
    let cases = [
        (CLAUDE, anthropic(), "web_search_20250305", 0.02),
        (GPT, openai(), "web_search", 0.01),
        (GEMINI, gemini(), "googleSearch", 0.014),
        (ROUTED, openrouter(), "openrouter:web_search", 0.007),
    ];
    for (model, reply, declared, fee) in cases {
        let (chat, first) = (fresh(&fixture, model), fixture.model.count());
        fixture.model.next(tool("web_search", json!({"query": "tides"}))).next(reply);
        assert_eq!(chat.ask("A private question"), "ok");
        let side_call = fixture.model.request(first + 1);
        assert_has(side_call.body["tools"].to_string(), declared);
        assert_lacks(side_call.text(), "private");
        let expected = format!("- [Tides]({SOURCE})\n\nFindings:\n{FINDING}");
        assert_has(fixture.model.last().text(), &expected);

        let calls = daemon.socket().call("usage.calls", json!({}));
        let is_it = |call: &&Value| call["purpose"] == "search" && call["model"] == model;
        let cost = items(&calls["calls"]).iter().find(is_it).unwrap()["used"]["costUsd"].as_f64();
        assert!(cost.is_some_and(|cost| (fee..fee + 0.001).contains(&cost)), "{model}: {cost:?}");
    }
}

#[test]
fn a_url_in_the_findings_is_the_models_own() {
    let (fixture, _daemon) =
        open(CLAUDE, json!({"tools": {"web": {"fetch": {"allowHosts": ["127.0.0.1"]}}}}));
    let url = format!("{}/made-up", fixture.model.url());
    fixture.model.next(tool("web_search", json!({"query": "tides"}))).next(say(&url));
    fixture.model.next(tool("web_fetch", json!({"url": url})));
    fixture.telegram.direct(7).say("go");
    assert_has(fixture.model.request(3).text(), "nobody gave that URL");
}

#[test]
fn a_local_model_does_not_search_with_a_key_that_happens_to_be_set() {
    let mut fixture = fixture_for(QWEN, json!({}));
    fixture.set("BRAVE_API_KEY", "brave-key");
    let _daemon = fixture.start();
    fixture.telegram.direct(OWNER).ask("hi");
    let request = fixture.model.last();
    assert!(request.tools().contains(&"web_fetch") && !request.tools().contains(&"web_search"));
}

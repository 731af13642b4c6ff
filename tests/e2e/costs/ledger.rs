//! Every call gets an entry with its own purpose, level and price.

use super::*;

#[test]
fn each_call_is_recorded_with_the_purpose_and_level_that_it_ran_at() {
    let (fixture, daemon) = priced(0.02, json!({}));
    let (chat, model) = (fixture.telegram.direct(7), &fixture.model);
    model.next(say("low")).next(tool("subagent", json!({"task": "Count.", "thinking": "high"})));
    assert_eq!(chat.ask("/t auto Count for me"), "ok");
    model.next(say(" "));
    assert_has(chat.ask("/compact"), "summary");
    model.next(think("Hm.").hold(&Gate::new())).next(refuse(503, json!({})));
    assert_eq!(chat.ask("/t auto And again"), "ok");
    let expected = [
        "grade off completed",
        "answer low completed",
        "sub-agent high completed",
        "answer low completed",
        "summary off completed",
        "grade off stopped",
        "answer medium failed",
        "answer medium completed",
    ];
    assert_eq!(kinds(&daemon), expected);
    let calls = calls(&daemon);
    assert_eq!(calls[2]["session"], "agent:main:telegram:direct:7");
    assert_eq!(calls[2]["used"]["costUsd"], 0.02);
    assert!(calls[5]["used"]["estimatedTokens"].as_u64() > Some(50), "{}", calls[5]);
    assert_eq!(calls[6]["used"]["tokens"], 0);
}

#[test]
fn a_call_that_a_kill_cut_off_is_estimated_when_it_is_repeated() {
    let ((fixture, mut daemon), gate) = (priced(0.0, json!({})), Gate::new());
    let chat = fixture.telegram.direct(7);
    fixture.model.next(tool("memory", json!({"action": "save", "text": "A note"})));
    fixture.model.next(think("Hm.").hold(&gate));
    chat.say(&"word ".repeat(800));
    gate.reached();
    daemon.restart();
    chat.expect("ok");
    let statuses = ["completed", "interrupted", "completed"];
    assert_eq!(kinds(&daemon), statuses.map(|status| format!("answer medium {status}")));
    assert!(calls(&daemon)[1]["used"]["estimatedTokens"].as_u64() > Some(1000));
}

#[test]
fn a_kill_costs_a_call_only_once_the_questions_files_have_been_read() {
    let ((fixture, mut daemon), gate) = (priced(0.0, json!({})), Gate::new());
    let chat = fixture.telegram.direct(7);
    fixture.telegram.inject(Box::new(|call| (call.method == "getfile").then_some(Failure::Hang)));
    let post = || chat.post(UserMessage::new("Read it").with_file("a.txt", "text/plain", b"a"));
    post();
    fixture.telegram.confirmed();
    daemon.kill();
    fixture.telegram.clear_failures();
    daemon.restart();
    assert_eq!(chat.next().text, "ok");
    assert_eq!(kinds(&daemon), ["answer medium completed"]);

    fixture.model.next(think("Hm.").hold(&gate));
    post();
    gate.reached();
    daemon.restart();
    fixture.model.request(2);
    chat.expect("ok");
    let statuses = ["completed", "interrupted", "completed"];
    assert_eq!(kinds(&daemon), statuses.map(|status| format!("answer medium {status}")));
}

/// A reply with this `usage` object of Chat Completions.
fn reporting(usage: Value) -> Script {
    let text = json!({"choices": [{"delta": {"content": "Hi."}, "finish_reason": "stop"}]});
    let end = json!({"choices": [], "usage": usage});
    Script::default().raw(format!("data: {text}\n\ndata: {end}\n\ndata: [DONE]\n\n"))
}

#[test]
fn the_config_outranks_the_providers_figure_and_no_price_is_unknown() {
    let cost = json!({"input": 2, "output": 10, "cacheRead": 0.1, "cacheWrite": 2.5});
    let models = json!([{"id": "m1", "cost": cost}, {"id": "plain"}]);
    let (fixture, _daemon) =
        priced(0.0, json!({"models": {"providers": {"fake": {"models": models}}}}));
    let chat = fixture.telegram.direct(OWNER);
    chat.ask("/usage on");
    let usage = json!({
        "prompt_tokens": 100_000, "completion_tokens": 1000, "cost": 7.5,
        "prompt_tokens_details": {"cached_tokens": 80_000, "cache_write_tokens": 10_000},
    });
    fixture.model.next(reporting(usage.clone())).next(reporting(usage));
    let footer = chat.ask("hi");
    assert_has(&footer, "· 100,000 input (80% cached) · 1,000 tokens ·");
    assert!(footer.ends_with("· about $0.063"), "{footer}");
    assert_has(chat.ask("/model plain hi"), "· about $7.50");
    assert_has(chat.ask("/model plain hi"), "· cost unknown");
    assert_has(chat.ask("/cost"), "today: $7.56 + unknown");
}

#[test]
fn a_context_is_summarised_at_the_configured_size_however_large_the_window() {
    let models = json!([{"id": "m1", "contextWindow": 1_000_000}]);
    for (compaction, limit) in [(json!({}), 150_000), (json!({"maxContextTokens": 9000}), 9000)] {
        let (fixture, daemon) = start(json!({
            "models": {"providers": {"fake": {"models": models}}},
            "agents": {"defaults": {"compaction": compaction}},
        }));
        fixture.model.next(say("a").usage(limit - 500, 0, 5)).next(say("b").usage(limit, 0, 5));
        let answers = ["one", "two", "three"].map(|text| fixture.telegram.direct(7).ask(text));
        assert_eq!(answers, ["a", "b", "ok"]);
        let purposes: Vec<_> = calls(&daemon).iter().map(|call| call["purpose"].clone()).collect();
        assert_eq!(purposes, ["answer", "answer", "summary", "answer"]);
    }
}

//! What providers publish about their models reaches the menus.

use super::*;

const NEW: &str = "openrouter/acme/deep-9";
const UPDATED: &str = "the model listing was updated";
const DAY_MS: u64 = 24 * 3_600_000;

fn list(fixture: &Fixture, efforts: &[&str]) {
    let reasoning = json!({"supported_efforts": efforts, "mandatory": true});
    let pricing = json!({"prompt": "0.000002", "completion": "0.00001"});
    let model = json!({"id": "acme/deep-9", "context_length": 500_000, "reasoning": reasoning, "pricing": pricing});
    fixture.model.serve_page("/models", Some(json!({"data": [7, model]})));
}

/// Waits until the menu of levels is `levels`.
#[track_caller]
fn offers(fixture: &Fixture, levels: &str) {
    let (chat, line) = (fixture.telegram.direct(OWNER), format!("Options: {levels}, auto"));
    eventually(&line, || chat.ask("/t").contains(&line).then_some(()));
}

#[test]
fn a_listing_sets_the_levels_outlasts_its_provider_and_is_refreshed_after_a_day() {
    let mut fixture = fixture_for(NEW, json!({}));
    let clock = fixture.write("clock", DAY_MS.to_string());
    fixture.set("THINKD_CLOCK", clock.display());
    list(&fixture, &["xhigh", "low"]);
    let mut daemon = fixture.start();
    daemon.logged(&format!("{UPDATED} provider=openrouter"));
    let chat = fixture.telegram.direct(OWNER);
    assert_lacks(chat.ask("/t off"), "Thinking disabled");
    assert_eq!(chat.ask("/t xhigh hi"), "ok");
    assert_eq!(fixture.model.last().body["reasoning"]["effort"], "xhigh");

    fixture.model.serve_page("/models", None);
    daemon.restart();
    offers(&fixture, "low, xhigh");
    let shown = fixture.run(&["models", NEW, "--json"]).json();
    let facts = json!([shown["source"], shown["contextWindow"], shown["price"]["rates"]["output"]]);
    assert_eq!(facts, json!(["provider", 500_000, 10.0]));

    list(&fixture, &["high", "max"]);
    daemon
        .reloaded(|| fixture.configure(json!({"agents": {"defaults": {"verboseDefault": "on"}}})));
    offers(&fixture, "low, xhigh");
    std::fs::rename(fixture.write("later", (2 * DAY_MS).to_string()), clock).unwrap();
    offers(&fixture, "high, max");
}

#[test]
fn without_a_daemon_thinkd_models_asks_the_provider_itself() {
    let fixture = fixture_for(NEW, json!({}));
    let row = || {
        let table = fixture.run(&["models"]).ok();
        table.lines().find(|line| line.starts_with(NEW)).unwrap().to_owned()
    };
    assert_has(row(), "catalog");
    list(&fixture, &["low"]);
    assert_has(row(), "provider");
}

#[test]
fn a_provider_that_never_answers_holds_nothing_up() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    let provider = json!({"openrouter": {"baseUrl": url, "apiKey": API_KEY}});
    let (fixture, daemon) = start(json!({"models": {"providers": provider}}));
    let _request = silent.accept().unwrap();
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
    assert_lacks(daemon.log(), "its models provider=openrouter");
}

#[test]
fn anthropic_is_asked_for_an_alias_that_its_list_lacks() {
    let fixture = fixture_for("anthropic/claude-opus-9", json!({}));
    let yes = json!({"supported": true});
    let capabilities =
        json!({"thinking": {"types": {"adaptive": yes, "disabled": yes}}, "effort": {"high": yes}});
    let model = json!({"id": "claude-opus-9-20270101", "capabilities": capabilities});
    fixture.model.serve_page("/v1/models", Some(json!({"data": [model]})));
    fixture.model.serve_page("/v1/models/claude-opus-9", Some(model));
    let _daemon = fixture.start();
    offers(&fixture, "off, high, adaptive");
}

#[test]
fn a_running_lm_studio_supplies_its_loaded_model() {
    let fixture = Fixture::new(json!({"models": null, "agents": {"defaults": {"model": null}}}));
    let switch = json!({"reasoning": {"allowed_options": ["off", "on"], "default": "on"}});
    let loaded = json!([{"config": {"context_length": 8192}}]);
    let models = json!([
        {"type": "embedding", "key": "embedder", "loaded_instances": loaded},
        {"type": "llm", "key": "idle", "loaded_instances": []},
        {"type": "llm", "key": "qwen/small", "loaded_instances": loaded, "max_context_length": 99_999, "capabilities": switch},
    ]);
    fixture.model.serve_page("/api/v1/models", Some(json!({"models": models})));
    let _daemon = fixture.start();
    let chat = fixture.telegram.direct(7);
    assert_eq!(chat.ask("/t off hi"), "ok");
    let request = fixture.model.last();
    let sent = json!([request.path, request.body["model"], request.body["reasoning"]["effort"]]);
    assert_eq!(sent, json!(["/v1/responses", "qwen/small", "none"]));
    offers(&fixture, "off, on");
    assert_lacks(chat.ask("/model"), "embedder");
}

#[test]
fn a_later_providers_key_yields_to_a_running_ollama() {
    for (running, expected) in [(true, "ollama/qwen3"), (false, "groq/")] {
        let mut fixture =
            Fixture::new(json!({"models": null, "agents": {"defaults": {"model": null}}}));
        fixture.set("GROQ_API_KEY", API_KEY);
        if running {
            fixture.model.list_in_ollama("qwen3", &["completion"]);
        }
        let chat = fixture.telegram.direct(7);
        chat.say("/status");
        let _daemon = fixture.start();
        assert_has(chat.next().text, &format!("Model: {expected}"));
    }
}

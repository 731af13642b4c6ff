//! No choice of a model, by a person or by thinkd, passes the cap on the thinking level.

use crate::{harness::*, tools::workshop};

/// A cap of low. `deep` offers only high, and `gap` only off and high.
fn capped(defaults: Value) -> (Fixture, Daemon) {
    let profile = |levels| json!({"field": "reasoning_effort", "levels": levels});
    let profiles = json!({
        "deep": profile(json!({"high": "high"})),
        "gap": profile(json!({"off": "none", "high": "high"})),
    });
    let models = json!([
        {"id": "m1", "reasoning": true},
        {"id": "deep", "profile": "deep"},
        {"id": "gap", "profile": "gap"},
    ]);
    let fixture = workshop(json!({
        "models": {"profiles": profiles, "providers": {"fake": {"models": models}}},
        "agents": {"defaults": {"thinkingMax": "low"}},
        "tools": {"allow": ["llm-task", "cron"]},
    }));
    fixture.configure(json!({"agents": {"defaults": defaults}}));
    let daemon = fixture.start();
    (fixture, daemon)
}

/// The model and the effort of each request so far.
fn calls(fixture: &Fixture) -> Vec<String> {
    let call = |it: &Request| format!("{} {}", it.body["model"].as_str().unwrap(), it.effort());
    fixture.model.requests().iter().map(call).collect()
}

#[test]
fn a_model_above_the_cap_is_neither_offered_nor_accepted() {
    let (fixture, daemon) = capped(json!({}));
    let guest = fixture.telegram.direct(7);
    assert_has(guest.ask("/model"), "Options: fake/m1, fake/gap.");
    for message in ["/model fake/deep", "/model deep hello"] {
        assert_has(guest.ask(message), "has no level that low");
    }
    let mut client = Socket::open(&daemon.address(), &[]).unwrap();
    client.connect(GATEWAY_TOKEN, &["operator.write"]).unwrap();
    assert_lacks(client.call("models.list", json!({})).to_string(), "deep");

    let key = "agent:main:telegram:direct:7";
    daemon.socket().call("sessions.patch", json!({"key": key, "model": "fake/deep"}));
    guest.say("hello");
    guest.expect("ok");
    assert_eq!(fixture.telegram.direct(OWNER).ask("/model deep hello"), "ok");
    assert_eq!(calls(&fixture), ["m1 low", "deep high"]);
}

#[test]
fn the_agents_own_model_runs_at_its_lowest_level_and_says_so() {
    let (fixture, _daemon) = capped(json!({"model": "fake/deep"}));
    let guest = fixture.telegram.direct(7);
    assert_eq!(guest.ask("hello"), "ok");
    assert_eq!(calls(&fixture), ["deep high"]);
    assert_has(guest.ask("/status"), "fake/deep runs at its lowest level, high");
    assert_has(fixture.run(&["config", "check"]).ok(), "Warning: agents.defaults.thinkingMax: ");

    let room = json!({"groups": {"-5": {"thinkingMax": "low"}}});
    let uncapped = json!({"defaults": {"thinkingMax": null}});
    fixture.configure(json!({"agents": uncapped, "channels": {"telegram": room}}));
    let warnings = fixture.run(&["config", "check", "--json"]).json()["warnings"].take();
    assert_eq!(items(&warnings).len(), 1);
    assert_has(warnings.to_string(), "channels.telegram.groups.-5.thinkingMax");
}

#[test]
fn fallbacks_and_graders_stay_within_the_cap() {
    let (fixture, _daemon) = capped(json!({
        "model": {"primary": "fake/m1", "fallbacks": ["fake/deep", "fake/gap"]},
        "autoThinking": {"model": "fake/deep"},
    }));
    fixture.model.next(say("low")).next(refuse(400, json!({})));
    fixture.telegram.direct(7).say("/t auto hello");
    fixture.telegram.direct(7).expect("Answering with fake/gap");
    assert_eq!(calls(&fixture), ["m1 none", "m1 low", "gap none"]);
}

#[test]
fn a_summary_fails_rather_than_pass_the_cap() {
    let (fixture, _daemon) = capped(json!({}));
    let guest = fixture.telegram.direct(7);
    guest.ask("/model gap");
    assert_eq!(guest.ask("hello"), "ok");
    let error =
        "Unsupported value: 'reasoning_effort' does not support this value with this model.";
    fixture.model.always(move |request| match request.effort() {
        "none" => refuse(400, json!({"error": {"message": error}})),
        _ => say("A summary."),
    });
    assert_has(guest.ask("/compact"), "Unsupported value");
    assert_lacks(calls(&fixture).join(", "), "high");
}

#[test]
fn subagents_tasks_and_jobs_stay_within_the_cap() {
    let (fixture, _daemon) = capped(json!({}));
    let guest = fixture.telegram.direct(7);
    let on = |model| json!({"task": "a", "prompt": "a", "model": model});
    let job = json!({"action": "add", "message": "a", "at": "1h", "model": "fake/deep"});
    for call in [tool("subagent", on("fake/deep")), tool("llm-task", on("deep")), tool("cron", job)]
    {
        fixture.model.next(call).next(say("Finished."));
        guest.say("go");
        guest.expect("Finished.");
        assert_has(fixture.model.last().question(), "Error: ");
    }
    fixture.model.next(tool("subagent", on("fake/gap"))).next(say("Done.")).next(say("Finished."));
    guest.say("go");
    guest.expect("Finished.");
    assert_eq!(calls(&fixture)[..7], ["m1 low"; 7]);
    assert_eq!(calls(&fixture)[7..], ["gap none", "m1 low"]);
}

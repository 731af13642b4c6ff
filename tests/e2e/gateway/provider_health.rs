//! What the status says about providers that fail.

use super::*;

fn problems(daemon: &Daemon) -> String {
    let status = daemon.socket().call("status", json!({}));
    assert_eq!(status["ok"], items(&status["providerProblems"]).is_empty());
    each(&status["providerProblems"], "").join("\n")
}

#[test]
fn a_rejected_key_needs_attention_until_the_provider_answers() {
    let (fixture, daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    fixture.model.next(refuse(401, json!({"error": {"message": "no"}})));
    chat.ask("hi");
    daemon.reloaded(|| fixture.configure(json!({"agents": {"defaults": {"thinkingMax": "low"}}})));
    let status = fixture.run(&["status"]);
    assert!(!status.status.success());
    assert_has(&status.stdout, "Needs attention");
    assert_has(&status.stdout, "The provider fake rejected the API key (HTTP 401).");
    assert_eq!(daemon.get("/healthz").status, 200, "a restart would not help");

    assert_eq!(chat.ask("/model fake/plain hi"), "ok");
    assert_eq!(problems(&daemon), "");
}

#[test]
fn a_new_key_ends_the_problem_with_the_old_one() {
    let (fixture, daemon) = start(json!({}));
    fixture.model.next(refuse(402, json!({})));
    fixture.telegram.direct(7).ask("hi");
    assert_has(problems(&daemon), "quota");
    let provider = json!({"fake": {"apiKey": "another"}});
    daemon.reloaded(|| fixture.configure(json!({"models": {"providers": provider}})));
    assert_eq!(problems(&daemon), "");
}

#[test]
fn other_failures_count_only_if_they_last_and_the_model_is_a_default() {
    let (fixture, daemon) = start(json!({}));
    let fail = |status, person, text| {
        fixture.model.always(move |_| refuse(status, json!({"error": {"message": "broken"}})));
        fixture.telegram.direct(person).ask(text);
        problems(&daemon)
    };
    assert_eq!(fail(404, 7, "/model fake/plain hi"), "");
    assert_eq!(fail(400, 8, "hi"), "");
    fail(400, 9, "hi");
    assert_has(fail(400, 10, "hi"), "broken");
}

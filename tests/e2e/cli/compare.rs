//! `thinkd compare`.

use super::*;

/// A model that gets the hard question right from medium up, and thinks longer at each level.
fn with_questions(patch: Value) -> (Fixture, Daemon, String) {
    let (fixture, daemon) = start(patch);
    fixture.model.always(|request| {
        let effort = ["none", "minimal", "low", "medium", "high"]
            .iter()
            .position(|it| *it == request.effort())
            .unwrap();
        let answer = match request.question() {
            question if question.contains("<message>") => "high",
            question if question.contains("hard") && effort < 3 => "It is 41.",
            _ => "It is 42.",
        };
        say(answer).usage(10, 100 * effort as u64, 5)
    });
    let file = fixture.write("questions.csv", "question,answer\n\"easy, really\",42\nhard,42\n");
    (fixture, daemon, file.display().to_string())
}

#[test]
fn it_names_the_cheapest_level_that_does_as_well_as_the_best() {
    let (fixture, _daemon, file) = with_questions(json!({}));
    let report = fixture.run(&["compare", &file, "--yes", "--json"]).json();
    let column =
        |name| items(&report["levels"]).iter().map(|level| level[name].clone()).collect::<Value>();
    assert_eq!(column("level"), json!(["off", "minimal", "low", "medium", "high", "auto"]));
    assert_eq!(column("right"), json!([1, 1, 1, 2, 2, 2]));
    assert_eq!(column("thinkingTokens"), json!([0, 200, 400, 600, 800, 800]));
    assert_eq!(
        (&report["recommended"], &report["answers"][11]["level"]),
        (&json!("medium"), &json!("high"))
    );
    assert!(
        fixture.model.requests().iter().all(|it| it.tools().is_empty() && it.messages().len() == 2)
    );
    assert_has(fixture.run(&["usage", "--by", "purpose"]).ok(), "compare");
    assert_has(
        fixture.run(&["compare", &file, "-y", "--levels", "off,high"]).ok(),
        "best is high.",
    );
}

#[test]
fn nothing_is_asked_without_consent_or_with_a_wrong_name() {
    let (fixture, _daemon, file) = with_questions(json!({}));
    assert_has(fixture.run(&["compare", &file]).failed(), "--yes");
    assert_has(fixture.run(&["compare", &file, "-y", "--levels", "huge"]).failed(), "huge");
    assert_has(fixture.run(&["compare", &file, "-y", "--model", "nope"]).failed(), "nope");
    assert_has(fixture.run(&["compare", "missing.txt", "-y"]).failed(), "missing.txt");
    assert_eq!(fixture.model.count(), 0);
}

#[test]
fn a_used_up_budget_ends_the_comparison() {
    let budget = json!({"dailyTokens": {"total": 500}});
    let (fixture, _daemon, file) =
        with_questions(json!({"agents": {"defaults": {"budget": budget}}}));
    assert_has(fixture.run(&["compare", &file, "-y", "--levels", "high"]).ok(), "2/2");
    assert_has(fixture.run(&["compare", &file, "-y"]).failed(), "budget");
    assert_eq!(fixture.model.count(), 2);
}

#[test]
fn thinking_is_estimated_where_the_provider_reports_only_the_output() {
    let (fixture, _daemon, file) = with_questions(json!({}));
    fixture.model.always(|_| think("Hm.").say("42").usage(10, 0, 100));
    let report = fixture.run(&["compare", &file, "-y", "--levels", "high", "--json"]).json();
    assert_eq!(report["levels"][0]["thinkingTokens"], 198);
}

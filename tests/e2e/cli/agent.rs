//! `thinkd agent`.

use super::*;
use crate::tools::exec;

#[test]
fn a_pipe_gets_the_answer_alone_at_the_level_that_was_asked_for() {
    let (fixture, _daemon) = up(json!({"agents": {"defaults": {"reasoningDefault": "stream"}}}));
    fixture.model.next(say("Lyo").cut()).next(think("Hm.").say("Pa").say("ris."));
    assert_eq!(thinkd(&fixture, "agent --message 'The capital?' --thinking high").ok(), "Paris.\n");
    assert_eq!(piped(&fixture, "agent -m -", "\u{feff}- and now?\n").ok(), "ok\n");
    assert_eq!(fixture.model.efforts(), ["high", "high", "medium"]);
    assert_eq!(fixture.model.last().last_line(), "- and now?");
    assert_has(fixture.model.last().text(), "Paris.");
}

#[test]
fn json_has_the_answer_and_its_reasoning() {
    let (fixture, _daemon) = up(json!({"agents": {"entries": {"main": {}, "work": {}}}}));
    fixture.model.next(think("Hm.").say("Paris."));
    let reply = thinkd(&fixture, "agent -m '/reasoning on where?' --agent work -s a --json").json();
    let found = ["sessionKey", "text", "reasoning"].map(|key| reply[key].as_str());
    assert_eq!(found, [Some("agent:work:a"), Some("Paris."), Some("Hm.")]);
}

#[test]
fn a_directive_is_confirmed_and_stays() {
    let (fixture, _daemon) = up(json!({}));
    assert_eq!(thinkd(&fixture, "agent -m '/t low'").ok(), "Thinking level set to low.\n");
    thinkd(&fixture, "agent -m hi").ok();
    assert_eq!(fixture.model.efforts(), ["low"]);
}

#[test]
fn a_refusal_or_a_failure_is_an_error_that_names_the_cause() {
    let (fixture, _daemon) = up(json!({}));
    assert_has(thinkd(&fixture, "agent -m hi -t xhigh").failed(), "medium, high");
    assert_has(thinkd(&fixture, "agent -m hi --agent nobody").failed(), "agent");
    assert_has(piped(&fixture, "agent -m -", &"a".repeat(2 << 20)).failed(), "larger than 1 MiB");
    assert_eq!(fixture.model.count(), 0);
    fixture.model.next(refuse(401, json!({"error": {"message": "Incorrect key"}})));
    assert_has(thinkd(&fixture, "agent -m hi").failed(), "key");
}

#[test]
fn a_model_cannot_command_the_terminal() {
    let (fixture, _daemon) = up(json!({}));
    fixture.model.next(say("a\x1b[2Jb"));
    assert_eq!(thinkd(&fixture, "agent -m hi").ok(), "a�[2Jb\n");
}

#[test]
fn a_piped_yes_allows_no_command() {
    let (fixture, _daemon) = up(json!({}));
    fixture.model.next(exec("touch ~/made"));
    assert_has(piped(&fixture, "agent -m go", "y\n").stderr, "no terminal");
    assert_has(fixture.model.last().question(), "did not run");
}

#[test]
fn files_are_sent_and_those_that_come_back_are_named_or_saved() {
    let (fixture, _daemon) = up(json!({"agents": {"defaults": {"workspace": "${HOME}"}}}));
    fixture.write("a.txt", "oat milk");
    fixture.write("b.txt", "rye bread");
    fixture.write("out/a.txt", "older");
    let send = || tool("send_file", json!({"path": "inbox/gateway-admin/a.txt"}));
    fixture.model.next(send());
    let reply = thinkd(&fixture, "agent --file a.txt --file b.txt --json").json();
    assert_has(fixture.model.request(0).question(), "rye bread");
    assert_eq!(reply["files"][0]["name"], "a.txt");
    fixture.model.next(send());
    assert_eq!(piped(&fixture, "chat -f b.txt --save-to out", "and this?\n").ok(), "ok\n");
    assert_has(fixture.model.request(2).question(), "rye bread");
    let saved = ["out/a.txt", "out/2-a.txt"].map(|it| std::fs::read(fixture.path(it)).unwrap());
    assert_eq!(saved, [&b"older"[..], b"oat milk"]);
    assert_has(thinkd(&fixture, "agent -f missing").failed(), "cannot send missing");
}

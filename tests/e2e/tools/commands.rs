//! `exec`: its processes, its output and its environment.

use std::fs;

use super::*;

/// Leaves a grandchild's id in `child`, and waits for it.
const LINGER: &str = "echo ran >> runs; sleep 600 & echo $! > child; wait";

#[test]
fn a_timeout_kills_the_process_group_and_keeps_the_output() {
    let (fixture, _daemon) = open(json!({"tools": {"exec": {"ask": "off", "timeoutSec": 2}}}));
    let result =
        result_of(&fixture, fixture.telegram.direct(OWNER), exec(&format!("echo early; {LINGER}")));
    assert_eq!(result, "Error: timed out after 2 s\nearly");
    ended(process_in(&fixture.path("work/child")));
}

#[test]
fn a_stop_ends_the_whole_group_and_the_chat_goes_on() {
    let (fixture, _daemon) = open(unasked());
    let chat = fixture.telegram.direct(OWNER);
    fixture.model.next(exec(LINGER));
    chat.say("go");
    let child = process_in(&fixture.path("work/child"));
    chat.ask("/stop");
    ended(child);
    assert_eq!(chat.ask("still there?"), "ok");
    assert_has(fixture.model.last().text(), "Interrupted.");
}

#[test]
fn a_kill_during_a_command_ends_it_and_it_never_runs_again() {
    let (fixture, mut daemon) = open(unasked());
    let chat = fixture.telegram.direct(OWNER);
    fixture.model.next(exec(LINGER)).next(say("It was cut short."));
    chat.say("go");
    let child = process_in(&fixture.path("work/child"));
    daemon.restart();
    ended(child);
    chat.expect("It was cut short.");
    assert_has(fixture.model.last().question(), "may or may not have taken effect");
    assert_eq!(fs::read_to_string(fixture.path("work/runs")).unwrap(), "ran\n");
}

#[test]
fn what_a_command_leaves_behind_ends_with_it() {
    let (fixture, _daemon) = open(unasked());
    let command = exec("sleep 600 & echo $! > child; echo started");
    assert_eq!(result_of(&fixture, fixture.telegram.direct(OWNER), command), "started\n");
    ended(process_in(&fixture.path("work/child")));
}

#[test]
fn a_command_sees_its_own_variables_and_no_secret() {
    let mut fixture =
        workshop(json!({"tools": {"exec": {"ask": "off", "env": {"COLOUR": "teal"}}}}));
    fixture.set("SOME_TOKEN", "canary-token");
    let _daemon = fixture.start();
    let result = result_of(&fixture, fixture.telegram.direct(OWNER), exec("env"));
    assert_has(&result, "COLOUR=teal");
    assert_lacks(&result, "canary");
    assert_lacks(&result, "THINKD");
}

#[test]
fn a_huge_output_is_cut_between_characters() {
    let (fixture, _daemon) = open(unasked());
    let command = exec("echo first; yes €€€€ | head -n 400000; echo last");
    let result = result_of(&fixture, fixture.telegram.direct(OWNER), command);
    assert!(result.len() <= 32_000 && result.starts_with("first\n") && result.ends_with("last\n"));
    assert_has(&result, "bytes cut");
    assert_lacks(&result, "\u{FFFD}");
}

#[test]
fn binary_output_is_cut_with_a_note() {
    let (fixture, _daemon) = open(unasked());
    let result =
        result_of(&fixture, fixture.telegram.direct(OWNER), exec("head -c 90000 /dev/zero"));
    assert_has(&result, "Binary output of 90000 bytes");
    assert!(result.len() < 2_000);
}

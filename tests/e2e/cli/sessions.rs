//! `thinkd sessions`.

use std::{fs, os::unix::fs::PermissionsExt};

use super::*;

const CHAT: &str = "agent:main:telegram:direct:7";

#[test]
fn a_patch_steers_a_chat_and_shows_in_the_list() {
    let (fixture, _daemon) = up(json!({}));
    let chat = fixture.telegram.direct(7);
    let patch = |flags: &str| thinkd(&fixture, &format!("sessions patch {CHAT} {flags}"));
    assert_has(patch("--model wide --thinking xhigh").ok(), "Thinking level set to xhigh.");
    chat.ask("hi");
    assert_has(thinkd(&fixture, "sessions list").ok(), "model=fake/wide think=xhigh");
    assert_has(patch("--model m1 --thinking big").failed(), "medium");
    assert_eq!(patch("-t inherit --json").json()["entry"]["modelOverride"], "fake/wide");
    chat.ask("hi");
    assert_eq!(fixture.model.efforts(), ["xhigh", "medium"]);
}

#[test]
fn a_list_is_searched_and_paged() {
    let (fixture, _daemon) = up(json!({}));
    for name in ["apple", "pear", "plum"] {
        thinkd(&fixture, &format!("sessions patch {name} -t low")).ok();
    }
    let found = thinkd(&fixture, "sessions list --search pea --json").json();
    assert_eq!(
        (&found["count"], &found["sessions"][0]["key"]),
        (&json!(1), &json!("agent:main:pear"))
    );
    let first = thinkd(&fixture, "sessions list --limit 2");
    let (_, flags) = first.stderr.split_once("add ").unwrap();
    let both = first.stdout.clone() + &thinkd(&fixture, &format!("sessions list {flags}")).ok();
    assert_eq!(["apple", "pear", "plum"].map(|name| both.matches(name).count()), [1; 3]);
}

#[test]
fn an_export_moves_settings_and_history_whether_or_not_the_daemons_run() {
    let (old, mut daemon) = up(json!({}));
    old.telegram.direct(7).ask("/t high");
    old.model.next(say(&"Größe \u{9b} ".repeat(40_000)));
    thinkd(&old, "agent -m 'the word is plum'").ok();
    assert_has(thinkd(&old, "sessions export up.jsonl").ok(), "Wrote 2 sessions");
    daemon.terminate();
    let while_down = thinkd(&old, "sessions export").ok();
    let file = old.path("up.jsonl");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    for (export, running) in [(fs::read_to_string(file).unwrap(), false), (while_down, true)] {
        let new = Fixture::new(json!({"models": {"providers": {"fake": {"models": [
            {"id": "m1", "reasoning": true, "contextWindow": 2_000_000},
        ]}}}}));
        let launch = || Some(new.start()).inspect(|daemon| drop(daemon.address()));
        let early = running.then(launch);
        let added = || piped(&new, "sessions import - --json", &export).json()["added"].take();
        assert_eq!([added()["sessions"].take(), added()["sessions"].take()], [2, 0]);
        let _daemon = early.unwrap_or_else(launch);
        assert_has(thinkd(&new, "sessions list").ok(), "think=high");
        thinkd(&new, "agent -m 'which word?'").ok();
        assert_has(new.model.last().text(), "the word is plum");
        assert_eq!(new.model.last().text().matches("Größe \u{9b}").count(), 40_000);
    }
}

#[test]
fn a_bad_file_is_named_and_no_file_is_overwritten() {
    let fixture = Fixture::new(json!({}));
    let kept = fixture.write("notes.txt", "mine\n");
    assert_has(thinkd(&fixture, "sessions export notes.txt").failed(), "exists");
    assert_eq!(fs::read_to_string(kept).unwrap(), "mine\n");
    assert_has(thinkd(&fixture, "sessions import notes.txt").failed(), "line 1");
    assert_has(
        thinkd(&fixture, "sessions import gone.jsonl").failed(),
        "gone.jsonl cannot be read",
    );
}

//! `thinkd store`, and erasure in a running daemon.

use std::{fs, path::PathBuf};

use super::*;

fn store_files(fixture: &Fixture) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![fixture.path("state/store")]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()) {
            if path.is_dir() { folders.push(path) } else { files.push(path) }
        }
    }
    files
}

fn has_secret(fixture: &Fixture) -> bool {
    let mut contents = store_files(fixture).into_iter().filter_map(|file| fs::read(file).ok());
    contents.any(|content| String::from_utf8_lossy(&content).contains("PELICAN"))
}

#[test]
fn cleared_text_is_erased_on_request_and_within_a_day() {
    const START: u64 = 1_800_000_000_000;
    let mut fixture = Fixture::new(json!({"agents": {"defaults": {"heartbeat": {"every": "0m"}}}}));
    let clock = fixture.write("clock", START.to_string());
    fixture.set("THINKD_CLOCK", clock.display());
    let daemon = fixture.start();
    daemon.address();
    let chat = fixture.telegram.direct(7);
    let tell_and_clear = || {
        chat.ask("My secret is PELICAN");
        chat.ask("/new");
        assert!(has_secret(&fixture));
    };
    chat.ask("/t high");
    tell_and_clear();
    assert_has(thinkd(&fixture, "store compact").ok(), "Compacted");
    assert!(!has_secret(&fixture));

    tell_and_clear();
    fs::rename(fixture.write("later", (START + 86_000_000).to_string()), clock).unwrap();
    eventually("the erasure", || (!has_secret(&fixture)).then_some(()));
    assert_has(chat.ask("/status"), "Thinking level: high");
}

#[test]
fn a_check_finds_damage_and_a_salvage_restores_the_rest() {
    let (fixture, mut daemon) = up(json!({}));
    fixture.telegram.direct(7).ask("/t high");
    // The long conversation puts the secret on another of sled's pages than the setting.
    fixture.telegram.direct(8).ask("My secret is PELICAN");
    (0..10).for_each(|_| drop(fixture.telegram.direct(8).ask("More")));
    fixture.telegram.confirmed();
    assert_has(thinkd(&fixture, "store check").ok(), "intact. It has 2 sessions");
    daemon.terminate();
    thinkd(&fixture, "store compact").ok();
    assert_has(thinkd(&fixture, "store check").ok(), "intact. It has 2 sessions");
    assert_has(thinkd(&fixture, "store salvage all.jsonl").ok(), "Nothing is missing.");

    let log = store_files(&fixture).into_iter().find(|file| file.ends_with("db")).unwrap();
    let mut bytes = fs::read(&log).unwrap();
    while let Some(at) = bytes.windows(7).position(|text| text == b"PELICAN") {
        bytes[at] ^= 1;
    }
    fs::write(&log, &bytes).unwrap();
    assert_has(thinkd(&fixture, "store check").failed(), "is damaged");
    assert_has(thinkd(&fixture, "store salvage rest.jsonl").ok(), "messages are missing");
    assert_eq!(fs::read(&log).unwrap(), bytes);

    fs::remove_dir_all(fixture.path("state/store")).unwrap();
    thinkd(&fixture, "sessions import rest.jsonl").ok();
    let _daemon = fixture.start();
    assert_has(fixture.telegram.direct(7).ask("/status"), "Thinking level: high");
}

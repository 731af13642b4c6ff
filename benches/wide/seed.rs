//! Fills a store through `thinkd sessions import`.

use std::path::Path;

use crate::harness::{Fixture, Value, binary, json};

#[derive(Default)]
pub(crate) struct Seed {
    lines: Vec<Value>,
    sessions: usize,
    values: usize,
}

impl Seed {
    /// Adds a session with `messages` alternating questions and replies.
    pub(crate) fn session(&mut self, key: &str, messages: usize) {
        self.session_of(key, messages, &"Some words. ".repeat(8));
    }

    pub(crate) fn session_of(&mut self, key: &str, messages: usize, words: &str) {
        self.sessions += 1;
        let time = 1_800_000_000_000 + self.sessions;
        let names = json!({"platform": {"name": format!("Person Nº {}", self.sessions)}});
        let record = json!({"json": {"updatedAt": time, "log": {"end": messages}, "names": names}});
        self.lines.push(json!({"session": {"key": key, "updatedAt": time, "items": messages, "content": record}}));
        self.lines.extend((0..messages).map(|index| {
            let (kind, text) = (["question", "reply"][index % 2], format!("{index}: {words}"));
            json!({"item": {"list": "log", "index": index, "content": {"json": {kind: {"text": text}}}}})
        }));
    }

    pub(crate) fn value(&mut self, key: &str, text: &str) {
        self.values += 1;
        self.lines.push(json!({"value": {"key": key, "content": {"text": text}}}));
    }

    /// Imports the data. The daemon must not be running.
    pub(crate) fn import(self, fixture: &Fixture) {
        self.import_with(&binary(), fixture);
    }

    pub(crate) fn import_with(self, program: &Path, fixture: &Fixture) {
        let end = json!({"end": {"sessions": self.sessions, "values": self.values, "seen": 0}});
        let lines = [json!({"thinkdExport": 1})].into_iter().chain(self.lines).chain([end]);
        fixture.write("seed.jsonl", lines.map(|line| format!("{line}\n")).collect::<String>());
        let output =
            fixture.command(program, &["sessions", "import", "seed.jsonl"]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

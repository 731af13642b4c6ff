//! Fills a store through `thinkd sessions import`.

use crate::harness::{Fixture, Value, json};

#[derive(Default)]
pub(crate) struct Seed {
    lines: Vec<Value>,
    sessions: usize,
    values: usize,
}

impl Seed {
    /// Adds a session with `messages` alternating questions and replies.
    pub(crate) fn session(&mut self, key: &str, messages: usize) {
        self.sessions += 1;
        let time = 1_800_000_000_000 + self.sessions;
        let record = json!({"json": {"updatedAt": time, "log": {"end": messages}}});
        self.lines.push(json!({"session": {"key": key, "updatedAt": time, "items": messages, "content": record}}));
        self.lines.extend((0..messages).map(|index| {
            let (kind, text) = (["question", "reply"][index % 2], format!("{index}: {}", "Some words. ".repeat(8)));
            json!({"item": {"list": "log", "index": index, "content": {"json": {kind: {"text": text}}}}})
        }));
    }

    pub(crate) fn value(&mut self, key: &str, text: &str) {
        self.values += 1;
        self.lines.push(json!({"value": {"key": key, "content": {"text": text}}}));
    }

    /// Imports the data. The daemon must not be running.
    pub(crate) fn import(self, fixture: &Fixture) {
        let end = json!({"end": {"sessions": self.sessions, "values": self.values, "seen": 0}});
        let lines = [json!({"thinkdExport": 1})].into_iter().chain(self.lines).chain([end]);
        fixture.write("seed.jsonl", lines.map(|line| format!("{line}\n")).collect::<String>());
        fixture.run(&["sessions", "import", "seed.jsonl"]).ok();
    }
}

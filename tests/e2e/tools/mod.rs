//! Tools, from the model's call to what the chat shows.

mod approvals;
mod assistant;
mod commands;
mod files;
mod inbox;
mod instructions;
mod mcp;
mod notes;
mod rights;
mod steps;
mod subagents;
mod trust;
mod verbose;
mod web;

use std::{fs, path::Path};

use crate::harness::*;

/// Someone who may chat, and is no owner.
pub(crate) const GUEST: u64 = 7;

/// A fixture whose workspace is `work`, and whose chats show no previews.
pub(crate) fn workshop(patch: Value) -> Fixture {
    let fixture = Fixture::new(json!({"channels": {"telegram": {"streaming": "off"}}}));
    fixture.write("work/list.txt", "oat milk");
    fixture.configure(json!({"agents": {"defaults": {"workspace": fixture.path("work")}}}));
    fixture.configure(patch);
    fixture
}

/// A running [`workshop`].
fn open(patch: Value) -> (Fixture, Daemon) {
    let fixture = workshop(patch);
    let daemon = fixture.start();
    (fixture, daemon)
}

/// The config under which commands run without approval.
pub(crate) fn unasked() -> Value {
    json!({"tools": {"exec": {"ask": "off"}}})
}

pub(crate) fn exec(command: &str) -> Script {
    tool("exec", json!({"command": command}))
}

/// Has the model make `call` in `chat`, and gives what it then reads as the last result.
#[track_caller]
fn result_of(fixture: &Fixture, chat: Chat<'_>, call: Script) -> String {
    fixture.model.next(call).next(say("Finished."));
    chat.say(&format!("{} go", chat.platform.mention()));
    chat.expect("Finished.");
    fixture.model.last().messages().last().unwrap()["content"].as_str().unwrap().into()
}

/// Waits for a process to write its id to `file`.
#[track_caller]
pub(crate) fn process_in(file: &Path) -> u32 {
    eventually("a process id", || fs::read_to_string(file).ok()?.strip_suffix('\n')?.parse().ok())
}

/// Waits until `process` runs no more.
#[track_caller]
pub(crate) fn ended(process: u32) {
    let is_husk = |status: String| status.contains("(zombie)") && status.contains("Threads:\t1\n");
    let gone = || fs::read_to_string(format!("/proc/{process}/status")).map_or(true, is_husk);
    eventually("a process to end", || gone().then_some(()));
}

//! Tools, from the model's call to what the chat shows.

mod approvals;
mod commands;
mod files;
mod mcp;
mod notes;
mod rights;
mod steps;
mod subagents;
mod verbose;

use std::{fs, path::Path};

use crate::harness::*;

/// Someone who may chat, and is no owner.
pub(crate) const GUEST: u64 = 7;

/// A stage whose workspace is `work`, and whose chats show no previews.
pub(crate) fn workshop(patch: Value) -> Stage {
    let stage = Stage::new(json!({"channels": {"telegram": {"streaming": "off"}}}));
    stage.write("work/list.txt", "oat milk");
    stage.configure(json!({"agents": {"defaults": {"workspace": stage.path("work")}}}));
    stage.configure(patch);
    stage
}

/// A running [`workshop`].
fn open(patch: Value) -> (Stage, Daemon) {
    let stage = workshop(patch);
    let daemon = stage.start();
    (stage, daemon)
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
fn result_of(stage: &Stage, chat: Chat<'_>, call: Script) -> String {
    stage.model.next(call).next(say("Finished."));
    chat.say(&format!("{} go", chat.platform.mention()));
    chat.expect("Finished.");
    stage.model.last().messages().last().unwrap()["content"].as_str().unwrap().into()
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

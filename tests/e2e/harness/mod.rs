//! Runs the real `thinkd` program, with a clean environment and a temporary state folder, between
//! fakes on loopback. Every call blocks, and a wait that runs out fails the test and prints the
//! daemon's log and what the fakes saw.
//!
//! ```ignore
//! let (stage, mut daemon) = start(json!({"agents": {"defaults": {"thinkingDefault": "low"}}}));
//! let chat = stage.telegram.direct(7);
//! assert_eq!(chat.ask("/t high"), "Thinking level set to high.");
//! daemon.restart();
//! stage.model.next(think("Hm.").say("Paris."));
//! assert_eq!(chat.ask("The capital of France?"), "Paris.");
//! assert_eq!(stage.model.last().effort(), "high");
//! ```
#![allow(dead_code, unused_imports, reason = "the tests and the benchmarks each use a part")]

mod chat;
mod daemon;
pub(crate) mod discord;
mod model;
mod screen;
mod server;
mod socket;
mod stage;
pub(crate) mod telegram;
mod watched;

pub(crate) use serde_json::{Value, json};

pub(crate) use self::{
    chat::{Chat, Platform, Post},
    daemon::{Daemon, Output},
    discord::Discord,
    model::{Gate, Model, Request, Script, Wire, refuse, say, think, tool},
    screen::{Act, Call, Shown, Trouble},
    server::{Response, Server, block_on, http},
    socket::Socket,
    stage::{API_KEY, GATEWAY_TOKEN, OWNER, Stage, binary, program, start},
    telegram::Telegram,
    watched::{PATIENCE, Watched, eventually},
};

/// Asserts that `text` holds `part`.
#[track_caller]
pub(crate) fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in {:?}", text.as_ref());
}

/// Asserts that `text` does not hold `part`.
#[track_caller]
pub(crate) fn assert_lacks(text: impl AsRef<str>, part: &str) {
    assert!(!text.as_ref().contains(part), "{part:?} is in {:?}", text.as_ref());
}

/// The items of a JSON array, or none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

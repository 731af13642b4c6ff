//! Runs the real `thinkd` program against fake services on loopback, with a clean environment and a
//! temporary state folder. Every call blocks. A wait that times out fails the test and prints the
//! daemon's log and the calls that the fakes received.
//!
//! ```ignore
//! let (fixture, mut daemon) = start(json!({"agents": {"defaults": {"thinkingDefault": "low"}}}));
//! let chat = fixture.telegram.direct(7);
//! assert_eq!(chat.ask("/t high"), "Thinking level set to high.");
//! daemon.restart();
//! fixture.model.next(think("Hm.").say("Paris."));
//! assert_eq!(chat.ask("The capital of France?"), "Paris.");
//! assert_eq!(fixture.model.last().effort(), "high");
//! ```
#![allow(dead_code, unused_imports, reason = "the tests and the benchmarks each use a part")]

mod chat;
mod daemon;
pub(crate) mod discord;
mod fixture;
mod model;
mod multipart;
mod nginx;
mod observable;
mod pdf;
mod platform_state;
mod proxy;
mod server;
mod socket;
pub(crate) mod telegram;

pub(crate) use serde_json::{Value, json};

pub(crate) use self::{
    chat::{Chat, Platform, UserMessage},
    daemon::{Daemon, Output},
    discord::Discord,
    fixture::{API_KEY, Fixture, GATEWAY_TOKEN, OWNER, binary, program, start},
    model::{Gate, Model, Request, Script, WireFormat, refuse, say, think, tool},
    nginx::{Nginx, make_certificates},
    observable::{Observable, WAIT_TIMEOUT, eventually},
    pdf::pdf,
    platform_state::{BotMessage, Call, CallKind, Failure},
    proxy::{Proxy, TlsFront},
    server::{Response, Server, block_on, http},
    socket::Socket,
    telegram::Telegram,
};

/// Asserts that `text` contains `part`.
#[track_caller]
pub(crate) fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in {:?}", text.as_ref());
}

/// Asserts that `text` does not contain `part`.
#[track_caller]
pub(crate) fn assert_lacks(text: impl AsRef<str>, part: &str) {
    assert!(!text.as_ref().contains(part), "{part:?} is in {:?}", text.as_ref());
}

/// The items of a JSON array, or none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

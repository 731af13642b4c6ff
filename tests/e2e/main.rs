//! The real `thinkd` program between fake platforms and a fake model server. [`harness`] says how
//! to write a test.
#![allow(clippy::unwrap_used, reason = "a failed step fails its test")]

mod chat;
mod discord;
mod harness;
mod lifecycle;
mod runtimes;
mod telegram;
mod tools;

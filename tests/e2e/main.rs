//! The real `thinkd` program between fake platforms and a fake model server. [`harness`] says how
//! to write a test.
#![allow(clippy::unwrap_used, reason = "a failed step fails its test")]

mod acp;
mod caps;
mod chat;
mod cli;
mod costs;
mod crashes;
mod crowd;
mod damage;
mod discord;
mod formats;
mod gateway;
mod harness;
mod http2;
mod lifecycle;
mod network;
mod photos;
#[path = "../support/postgres.rs"]
mod postgres;
mod providers;
mod real_models;
mod replicas;
mod runtimes;
mod schedule;
mod setup;
mod simulation;
mod telegram;
mod tools;

//! A chat-bot daemon that lets people steer how hard a language model thinks.
//!
//! `ARCHITECTURE.md` maps the modules to layers. Plugins start at [`agent`], and look models and
//! levels up in [`catalog`] and [`level`].

pub mod access;
pub mod acp;
pub mod agent;
pub mod approvals;
pub mod budget;
pub mod catalog;
pub mod cli;
pub mod client;
pub mod clock;
pub mod code;
pub mod config;
pub mod conversation;
pub mod daemon;
pub mod directive;
pub mod documents;
pub mod encoding;
pub mod engine;
pub mod gateway;
pub mod images;
mod keyword;
pub mod level;
pub mod money;
mod open_files;
pub mod overrides;
mod parser_process;
pub mod people;
pub mod present;
pub mod protocol;
pub mod provider;
pub mod scheduler;
pub mod session;
pub mod settings;
pub mod setup;
pub mod store;
pub mod tags;
pub mod text;
pub mod time;
pub mod usage;

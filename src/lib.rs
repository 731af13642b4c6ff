//! A chat-bot daemon that lets people steer how hard a language model thinks.
//!
//! `ARCHITECTURE.md` maps the modules to layers. Plugins start at [`agent`], and look models and
//! levels up in [`catalog`] and [`level`].

pub mod agent;
pub mod catalog;
pub mod code;
pub mod config;
pub mod conversation;
pub mod level;
pub mod provider;
pub mod settings;
pub mod store;
mod words;

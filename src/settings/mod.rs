//! Validates directives, and resolves each setting from overrides, the config and the catalog.

mod apply;
mod resolve;
#[cfg(test)]
mod tests;

pub use apply::{Changed, Directive, Refusal, RefusalReason, WritePermission, clears, is_word_of};
pub use resolve::{Effort, Resolved, SettingsScope};

pub use crate::overrides::{
    Overrides, Setting, Source, Sourced,
    values::{Fast, Reasoning, Switch, Verbose},
};

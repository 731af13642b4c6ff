//! The settings that directives change, and how each one's value is found.

mod values;

pub use values::{Fast, Reasoning, Switch, Verbose};

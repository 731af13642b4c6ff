//! Turning a model's Markdown into messages that fit a platform.
//!
//! A platform that takes formatting apart from the text uses [`styled`]; one that reads Markdown
//! itself uses [`unfenced`] and [`fenced`]. Both cut with [`split`] and [`tail`].

mod emphasis;
mod fences;
mod links;
mod markdown;
mod math;
mod nesting;
mod prose;
mod sections;
mod split;
mod table;
#[cfg(test)]
mod tests;

pub use fences::{fence_units, fenced, unfenced};
pub use markdown::styled;
pub use math::replace_formulas;
pub use nesting::with_code;
pub use sections::{Alignment, Section, TableCells, sections};
pub use split::{Limit, split, tail, units};

//! Every sentence that people read in a chat, and what its buttons carry.

pub mod access;
pub mod commands;
pub mod directives;
mod press;
pub mod schedule;
mod status;
pub mod turn;

pub use press::ButtonAction;
pub use status::status;
use thinkd_channel::Button;

/// The bot's own words, with the buttons under them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notice {
    /// Plain text.
    pub text: String,
    /// Its buttons.
    pub buttons: Vec<Button>,
}

impl<T: Into<String>> From<T> for Notice {
    fn from(text: T) -> Self {
        Self { text: text.into(), buttons: Vec::new() }
    }
}

/// `text` within `most` characters, with an ellipsis where it is cut.
pub fn truncate(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// Somebody's text, made safe to stand inside a line of ours.
pub fn single_line(text: &str, most: usize) -> String {
    truncate(text, most).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A count with a comma between thousands.
pub fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

//! Typed messages for the people in a chat.
//!
//! Each function of this module makes one message, which `locales/<language>.ftl` words under the
//! function's name. A [`Text`] gets its words only when it is rendered, so it can be passed around
//! before the reader's language is known.

mod declare;
mod language;
mod messages;
mod renderer;
#[cfg(test)]
mod tests;
mod tool_messages;
mod vocabulary;

use std::fmt;

pub use language::Language;
pub use messages::*;
pub use renderer::Renderer;
pub use tool_messages::*;
pub use vocabulary::in_english;

/// Something to say to a person. `Display` renders it in English, for logs, the CLI and models. What
/// goes to a chat or a client gets [`Text::render`] with the reader's language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text(Node);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Node {
    Message { id: &'static str, arguments: Vec<(&'static str, Argument)> },
    Verbatim(String),
    Joined { parts: Vec<Text>, separator: &'static str },
    SingleLine { text: Box<Text>, max_chars: usize },
}

/// Numbers stay numbers so that a locale can choose a plural form.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Argument {
    Text(Text),
    Number(u64),
}

impl Text {
    /// Text that is the same in every language, such as a name or somebody else's words.
    pub fn verbatim(text: impl ToString) -> Self {
        Self(Node::Verbatim(text.to_string()))
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &'static str) -> Self {
        Self(Node::Joined { parts: parts.into_iter().collect(), separator })
    }

    pub fn lines(lines: impl IntoIterator<Item = Self>) -> Self {
        Self::join(lines, "\n")
    }

    /// Collapses the white space of the rendered text, and cuts it to `max_chars` characters
    /// including the ellipsis.
    pub fn single_line(self, max_chars: usize) -> Self {
        Self(Node::SingleLine { text: Box::new(self), max_chars })
    }

    /// A number with its digits in groups of three.
    pub fn count(number: u64) -> Self {
        match number {
            0..1000 => Self::verbatim(number),
            _ => digit_groups(Self::count(number / 1000), format!("{:03}", number % 1000)),
        }
    }

    /// A time that starts with its weekday in English, such as `Mon 2027-01-04 09:30 CET`.
    pub fn time(formatted: &str) -> Self {
        match formatted.split_once(' ') {
            Some((weekday, time)) => weekday_and_time(weekday, time),
            None => formatted.into(),
        }
    }

    pub fn render(&self, language: Language) -> String {
        Renderer::shared(language).render(self)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.render(Language::ENGLISH))
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(Node::Verbatim(text))
    }
}

impl From<&String> for Text {
    fn from(text: &String) -> Self {
        Self::verbatim(text)
    }
}

impl From<&Self> for Text {
    fn from(text: &Self) -> Self {
        text.clone()
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::verbatim(text)
    }
}

/// Cuts `text` after `max_chars` characters, and marks the cut with an ellipsis.
pub fn truncate(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// Truncates `text` and collapses its white space, so that it cannot add lines to a message.
pub fn single_line(text: &str, max_chars: usize) -> String {
    truncate(text, max_chars).split_whitespace().collect::<Vec<_>>().join(" ")
}

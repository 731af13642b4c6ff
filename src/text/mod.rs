//! Typed messages for the people in a chat.
//!
//! Each function of this module makes one message, which `locales/<language>.ftl` words under the
//! function's name. A [`Text`] gets its words only when it is rendered, so it can be passed around
//! before the reader's language is known.

mod language;
mod messages;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::fmt;

use fluent_bundle::{FluentArgs, FluentValue};
pub use language::Language;
pub use messages::*;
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

    pub fn render(&self, language: Language) -> String {
        match &self.0 {
            Node::Message { id, arguments } => {
                let values = arguments.iter().map(|(name, argument)| match argument {
                    Argument::Text(text) => (*name, FluentValue::from(text.render(language))),
                    Argument::Number(number) => (*name, FluentValue::from(*number)),
                });
                language.format(id, &values.collect::<FluentArgs<'_>>())
            }
            Node::Verbatim(text) => text.clone(),
            Node::Joined { parts, separator } => {
                parts.iter().map(|part| part.render(language)).collect::<Vec<_>>().join(separator)
            }
            Node::SingleLine { text, max_chars } => {
                let line = single_line(&text.render(language), usize::MAX);
                if line.chars().count() > *max_chars {
                    truncate(&line, max_chars - 1)
                } else {
                    line
                }
            }
        }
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

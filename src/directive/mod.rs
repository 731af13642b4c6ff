//! Reads a message for directives and commands. It checks no rights and changes nothing.

mod command;
#[cfg(test)]
mod tests;
mod word;

use std::ops::Range;

pub use command::{Command, MENU};
use word::{Head, Word, Words};

use crate::settings::{Directive, Setting};

/// What a message says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParsedMessage {
    /// A command, with whatever follows it.
    Command(Command, String),
    /// Nothing but directives, whose values may be bad or missing.
    Directives(Vec<Directive>),
    /// Text for the model, without its inline directives.
    Text {
        /// What is left.
        text: String,
        /// The directives that were cut, each with a valid value.
        inline: Vec<Directive>,
        /// Whether the message began with one of them.
        leading: bool,
    },
    /// A command for another bot.
    Foreign,
}

impl ParsedMessage {
    /// Whether its form alone shows that it is meant for the bot.
    pub fn addresses_bot(&self) -> bool {
        matches!(self, Self::Command(..) | Self::Directives(_) | Self::Text { leading: true, .. })
    }
}

/// A message, and what is needed to read it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The text.
    pub text: &'a str,
    /// Byte ranges that the platform marks as code, quotation or the like.
    pub literal: &'a [Range<usize>],
    /// The ways to mention this bot.
    pub handles: &'a [String],
    /// Whether the message carries more than text, which makes its directives inline.
    pub has_more: bool,
    /// Whether a word is a value of a setting.
    pub is_value: &'a dyn Fn(Setting, &str) -> bool,
}

/// Level aliases that are everyday words, and so count only at the end of a line.
const EVERYDAY: [&str; 6] = ["on", "none", "think", "min", "mid", "med"];

/// Reads a message, in time linear in its length.
pub fn read(source: Source<'_>) -> ParsedMessage {
    if !source.text.contains(['/', '／']) {
        return ParsedMessage::Text {
            text: source.text.into(),
            inline: Vec::new(),
            leading: false,
        };
    }
    let words = Words::new(source);
    let spoken: Vec<&Word<'_>> =
        words.all.iter().filter(|word| !word.mentions_bot && !word.is_punctuation()).collect();
    if let [first, rest @ ..] = spoken.as_slice()
        && let Some(head) = &first.head
    {
        if head.foreign {
            return ParsedMessage::Foreign;
        }
        if let Some(command) = Command::read(head, rest, source.has_more) {
            return command;
        }
    }
    match only_directives(&spoken, source) {
        Some(directives) if !source.has_more => ParsedMessage::Directives(directives),
        _ => inline(&words.all, source),
    }
}

/// The directives, if `words` holds nothing else.
fn only_directives(mut words: &[&Word<'_>], source: Source<'_>) -> Option<Vec<Directive>> {
    let mut directives = Vec::new();
    while let [first, rest @ ..] = words {
        let head = first.head.as_ref()?;
        let setting = head.setting()?;
        let following = rest.iter().copied().take_while(|word| word.setting().is_none());
        let values = head.values(following);
        let good = values.iter().find(|(value, _)| (source.is_value)(setting, value));
        let (value, used) =
            good.or(values.last()).map_or((None, 0), |(value, used)| (Some(value.clone()), *used));
        directives.push(Directive { setting, value });
        words = &rest[used..];
    }
    (!directives.is_empty()).then_some(directives)
}

fn inline(words: &[Word<'_>], source: Source<'_>) -> ParsedMessage {
    let mut directives = Vec::new();
    let mut cuts: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    while at < words.len() {
        if let Some((directive, used)) = inline_at(&words[at..], source) {
            let bytes = words[at].bytes.start..words[at + used].bytes.end;
            match cuts.last_mut() {
                Some(last) if source.text[last.end..bytes.start].chars().count() == 1 => {
                    last.end = bytes.end
                }
                _ => cuts.push(bytes),
            }
            directives.push(directive);
            at += used;
        }
        at += 1;
    }
    let first = words.iter().find(|word| !word.mentions_bot);
    let leading = first.zip(cuts.first()).is_some_and(|(word, cut)| word.bytes.start == cut.start);
    ParsedMessage::Text { text: without(source.text, &cuts), inline: directives, leading }
}

/// The inline directive that `words` starts with, and how many more words it takes.
fn inline_at(words: &[Word<'_>], source: Source<'_>) -> Option<(Directive, usize)> {
    let head: &Head = words[0].head.as_ref()?;
    let setting = head.setting().filter(|setting| *setting != Setting::Usage)?;
    let same_line = words[1..].iter().take_while(|word| !word.starts_line && !word.literal);
    let (value, used) = head.values(same_line).into_iter().find(|(value, used)| {
        let ends_line = words.get(used + 1).is_none_or(|next| next.starts_line);
        let everyday = setting == Setting::Thinking
            && EVERYDAY.iter().any(|word| word.eq_ignore_ascii_case(value));
        (ends_line || !everyday) && (source.is_value)(setting, value)
    })?;
    Some((Directive { setting, value: Some(value) }, used))
}

/// `text` without each cut and one separator beside it: a space if there is one, else a line break.
fn without(text: &str, cuts: &[Range<usize>]) -> String {
    let space = |c: char| word::is_space(c) && c != '\n' && c != '\r';
    let mut kept = String::with_capacity(text.len());
    let mut from = 0;
    for cut in cuts {
        let (mut before, mut after) = (&text[from..cut.start], &text[cut.end..]);
        if let Some(rest) = after.strip_prefix(space) {
            after = rest;
        } else if let Some(rest) = before.strip_suffix(space) {
            before = rest;
        } else if let Some(rest) = after.strip_prefix("\r\n").or(after.strip_prefix(['\n', '\r'])) {
            after = rest;
        } else if let Some(rest) = before.strip_suffix("\r\n").or(before.strip_suffix(['\n', '\r']))
        {
            before = rest;
        }
        kept.push_str(before);
        from = text.len() - after.len();
    }
    kept + &text[from..]
}

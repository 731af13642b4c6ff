//! Parses the directives and commands in a message. It checks no rights and changes nothing.

mod command;
#[cfg(test)]
mod tests;
mod token;

use std::ops::Range;

pub use command::{Command, MENU, MenuEntry};
use token::{SlashToken, Token, Tokens};

use crate::settings::{Directive, Setting};

/// The result of parsing a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParsedMessage {
    /// A command, with whatever follows it.
    Command(Command, String),
    /// Only directives. Their values may be invalid or missing.
    Directives(Vec<Directive>),
    /// Text for the model, without its inline directives.
    Text {
        /// The text that remains.
        text: String,
        /// The directives that were removed from the text. Each has a valid value.
        inline: Vec<Directive>,
        /// Whether the message began with one of them.
        leading: bool,
    },
    /// A command for another bot.
    Foreign,
}

impl ParsedMessage {
    /// Whether the syntax alone shows that the message is meant for the bot.
    pub fn addresses_bot(&self) -> bool {
        matches!(self, Self::Command(..) | Self::Directives(_) | Self::Text { leading: true, .. })
    }
}

/// A message, with the context that is needed to parse it.
#[derive(Clone, Copy)]
pub struct ParserInput<'a> {
    pub text: &'a str,
    /// Byte ranges that the platform marks as code, quotation or the like.
    pub literal: &'a [Range<usize>],
    /// The ways to mention this bot.
    pub handles: &'a [String],
    /// Whether the message has an attachment or similar content. Its directives are then inline.
    pub has_more: bool,
    /// Whether a word is a value of a setting.
    pub is_value: &'a dyn Fn(Setting, &str) -> bool,
}

/// Parses a message in time linear in its length.
pub fn parse(source: ParserInput<'_>) -> ParsedMessage {
    if !source.text.contains(['/', '／']) {
        return ParsedMessage::Text {
            text: source.text.into(),
            inline: Vec::new(),
            leading: false,
        };
    }
    let tokens = Tokens::new(source);
    let significant: Vec<&Token<'_>> =
        tokens.all.iter().filter(|token| !token.mentions_bot && !token.is_punctuation()).collect();
    if let [first, rest @ ..] = significant.as_slice()
        && let Some(slash) = &first.slash
    {
        if slash.foreign {
            return ParsedMessage::Foreign;
        }
        if let Some(command) = Command::read(slash, rest, source.has_more) {
            return command;
        }
    }
    match only_directives(&significant, source) {
        Some(directives) if !source.has_more => ParsedMessage::Directives(directives),
        _ => inline(&tokens.all, source),
    }
}

/// Returns the directives if `tokens` contains nothing else.
fn only_directives(mut tokens: &[&Token<'_>], source: ParserInput<'_>) -> Option<Vec<Directive>> {
    let mut directives = Vec::new();
    while let [first, rest @ ..] = tokens {
        let slash = first.slash.as_ref()?;
        let setting = slash.setting()?;
        let following = rest.iter().copied().take_while(|token| token.setting().is_none());
        let values = slash.values(following);
        let good = values.iter().find(|(value, _)| (source.is_value)(setting, value));
        let (value, used) =
            good.or(values.last()).map_or((None, 0), |(value, used)| (Some(value.clone()), *used));
        directives.push(Directive { setting, value });
        tokens = &rest[used..];
    }
    (!directives.is_empty()).then_some(directives)
}

fn inline(tokens: &[Token<'_>], source: ParserInput<'_>) -> ParsedMessage {
    let mut directives = Vec::new();
    let mut cuts: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        if let Some((directive, used)) = inline_at(&tokens[at..], source) {
            let bytes = tokens[at].bytes.start..tokens[at + used].bytes.end;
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
    let first = tokens.iter().find(|token| !token.mentions_bot);
    let leading =
        first.zip(cuts.first()).is_some_and(|(token, cut)| token.bytes.start == cut.start);
    ParsedMessage::Text { text: without(source.text, &cuts), inline: directives, leading }
}

/// Returns the inline directive at the start of `tokens`, and how many following tokens it uses.
fn inline_at(tokens: &[Token<'_>], source: ParserInput<'_>) -> Option<(Directive, usize)> {
    let slash: &SlashToken = tokens[0].slash.as_ref()?;
    let setting = slash.setting().filter(|setting| setting.descriptor().inline)?;
    let same_line = tokens[1..].iter().take_while(|token| !token.starts_line && !token.literal);
    let (value, used) = slash.values(same_line).into_iter().find(|(value, used)| {
        let ends_line = tokens.get(used + 1).is_none_or(|next| next.starts_line);
        let everyday = setting
            .descriptor()
            .everyday_words
            .iter()
            .any(|token| token.eq_ignore_ascii_case(value));
        (ends_line || !everyday) && (source.is_value)(setting, value)
    })?;
    Some((Directive { setting, value: Some(value) }, used))
}

/// Removes each range in `cuts` from `text`, with one adjacent space or else one line break.
fn without(text: &str, cuts: &[Range<usize>]) -> String {
    let space = |c: char| token::is_space(c) && c != '\n' && c != '\r';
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

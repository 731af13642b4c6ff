//! Parses the directives and commands in a message. It checks no rights and changes nothing.

mod cjk;
mod command;
mod lifetime;
mod near_miss;
#[cfg(test)]
mod tests;
mod token;

use std::ops::Range;

pub use command::{Command, MENU, MenuEntry};
pub use lifetime::Lifetime;
use token::{SlashToken, Token, Tokens, normalize};

use crate::{
    settings::{Directive, Setting},
    text::in_english,
};

/// The result of parsing a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParsedMessage {
    /// A command, with whatever follows it.
    Command(Command, String),
    /// Only directives. Their values may be invalid or missing.
    Directives(Vec<Directive>),
    /// Directives that are stored before a command runs, as in `/t high /status`.
    DirectivesAndCommand(Vec<Directive>, Command, String),
    /// A misspelt directive or command, as it was probably meant.
    NearMiss(String),
    /// A thinking level that expires, as in `/t high for 1h`.
    TemporaryLevel(Directive, Lifetime),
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
    pub fn command(&self) -> Option<Command> {
        match self {
            Self::Command(command, _) | Self::DirectivesAndCommand(_, command, _) => Some(*command),
            _ => None,
        }
    }

    /// Whether the syntax alone shows that the message is meant for the bot.
    pub fn addresses_bot(&self) -> bool {
        matches!(
            self,
            Self::Command(..)
                | Self::Directives(_)
                | Self::TemporaryLevel(..)
                | Self::DirectivesAndCommand(..)
                | Self::Text { leading: true, .. }
        )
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
    if source.has_more {
        return inline(&tokens.all, source);
    }
    only_directives(&significant, source)
        .map(ParsedMessage::Directives)
        .or_else(|| temporary_level(&significant, source))
        .or_else(|| directives_and_command(&significant, source))
        .or_else(|| near_miss::suggest(&significant, source).map(ParsedMessage::NearMiss))
        .unwrap_or_else(|| inline(&tokens.all, source))
}

/// Parses directives that are followed by one command.
fn directives_and_command(tokens: &[&Token<'_>], source: ParserInput<'_>) -> Option<ParsedMessage> {
    let is_command = |slash: &SlashToken| !slash.foreign && Command::parse(&slash.name).is_some();
    let at = tokens.iter().position(|token| token.slash.as_ref().is_some_and(is_command))?;
    let directives = only_directives(&tokens[..at], source)?;
    match Command::read(tokens[at].slash.as_ref()?, &tokens[at + 1..], false)? {
        ParsedMessage::Command(command, argument) => {
            Some(ParsedMessage::DirectivesAndCommand(directives, command, argument))
        }
        _ => None,
    }
}

/// Parses a message that is one valid level directive, "for", and a lifetime.
fn temporary_level(tokens: &[&Token<'_>], source: ParserInput<'_>) -> Option<ParsedMessage> {
    const MAX_TOKENS: usize = 9;
    let is_for = |token: &&Token<'_>| in_english(token.text).eq_ignore_ascii_case("for");
    let at =
        tokens.iter().take(MAX_TOKENS).position(is_for).filter(|_| tokens.len() <= MAX_TOKENS)?;
    let words: Vec<_> = tokens[at + 1..].iter().map(|token| normalize(token.text)).collect();
    let [directive] = <[Directive; 1]>::try_from(only_directives(&tokens[..at], source)?).ok()?;
    let is_level = directive.setting == Setting::Thinking
        && (source.is_value)(Setting::Thinking, directive.new_value()?);
    is_level.then_some(ParsedMessage::TemporaryLevel(directive, Lifetime::parse(&words)?))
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
    // Whether nothing but mentions and directives has come before on this line.
    let (mut at, mut opens_line) = (0, true);
    while at < tokens.len() {
        opens_line |= tokens[at].starts_line;
        if let Some((directive, used)) = inline_at(&tokens[at..], opens_line, source) {
            let bytes = tokens[at].bytes.start..tokens[at + used].bytes.end;
            match cuts.last_mut() {
                Some(last) if is_one_space(&source.text[last.end..bytes.start]) => {
                    last.end = bytes.end
                }
                _ => cuts.push(bytes),
            }
            directives.push(directive);
            at += used;
        } else {
            opens_line &= tokens[at].mentions_bot;
        }
        at += 1;
    }
    let first = tokens.iter().find(|token| !token.mentions_bot);
    let leading =
        first.zip(cuts.first()).is_some_and(|(token, cut)| token.bytes.start == cut.start);
    ParsedMessage::Text { text: without(source.text, &cuts), inline: directives, leading }
}

fn is_one_space(text: &str) -> bool {
    text.strip_prefix(token::is_space) == Some("")
}

/// Returns the inline directive at the start of `tokens`, and how many following tokens it uses.
fn inline_at(
    tokens: &[Token<'_>],
    opens_line: bool,
    source: ParserInput<'_>,
) -> Option<(Directive, usize)> {
    let slash: &SlashToken = tokens[0].slash.as_ref()?;
    let setting = slash.setting().filter(|setting| setting.descriptor().inline)?;
    let same_line = tokens[1..].iter().take_while(|token| !token.starts_line && !token.literal);
    let (value, used) = slash.values(same_line).into_iter().find(|(value, used)| {
        // An everyday word is no part of a sentence that goes on in another line or script.
        let ends_line = tokens
            .get(used + 1)
            .is_none_or(|next| next.starts_line || next.text.starts_with(cjk::is_cjk));
        (source.is_value)(setting, value) && (ends_line || !is_everyday(setting, value, opens_line))
    })?;
    Some((Directive { setting, value: Some(value) }, used))
}

/// Whether `value` may just as well be the next word of a sentence. The words for on and off are
/// among the commonest in other languages, as in "Ich schalte /verbose aus und warte".
fn is_everyday(setting: Setting, value: &str, opens_line: bool) -> bool {
    let word = in_english(value);
    let is_switch = ["on", "off", "yes", "no"].contains(&word);
    setting.descriptor().everyday_words.iter().any(|everyday| everyday.eq_ignore_ascii_case(word))
        || word != value && (word == "default" || is_switch && !opens_line)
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
        } else if before.ends_with(cjk::is_cjk) || after.starts_with(cjk::is_cjk) {
            // The directive was written without a separator.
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

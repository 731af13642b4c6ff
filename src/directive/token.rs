//! Splits a message into tokens, and parses those that start with a slash.

use std::ops::Range;

use super::{ParserInput, cjk};
use crate::{code::code_ranges, settings::Setting};

/// No directive, command or value is longer than this many bytes.
pub(super) const MAX_TOKEN_BYTES: usize = 300;

pub(super) struct Tokens<'a> {
    pub(super) all: Vec<Token<'a>>,
}

/// A run of text between white space. Beside Chinese or Japanese text, a directive needs none.
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) bytes: Range<usize>,
    pub(super) starts_line: bool,
    /// Whether the token overlaps code or a quotation.
    pub(super) literal: bool,
    pub(super) mentions_bot: bool,
    pub(super) slash: Option<SlashToken>,
}

/// A token of the form `/name@bot:value`, in which the bot and the value are optional.
pub(super) struct SlashToken {
    /// In lower case.
    pub(super) name: String,
    /// Whether it names a bot other than this one.
    pub(super) foreign: bool,
    /// What follows the colon, if anything.
    pub(super) attached: Option<String>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(source: ParserInput<'a>) -> Self {
        let text = source.text;
        let mut literal =
            [code_ranges(text), quoted_and_indented_lines(text), source.literal.to_vec()].concat();
        literal.sort_unstable_by_key(|range| range.start);
        let mut literal = literal.into_iter().peekable();
        let mut all = Vec::new();
        let (mut from, mut word_end) = (0, 0);
        while let Some(gap) = text[from..].find(|c| !is_space(c)) {
            let start = from + gap;
            if start >= word_end {
                word_end = text[start..].find(is_space).map_or(text.len(), |length| start + length);
            }
            let word = &text[start..word_end];
            let length = attached_mention(word, source.handles)
                .or_else(|| cjk::token_length(word, &all, source));
            let end = length.map_or(word_end, |length| start + length);
            while literal.next_if(|range| range.end <= start).is_some() {}
            let literal = literal.peek().is_some_and(|range| range.start < end);
            let token = &text[start..end];
            let bare = token.trim_end_matches([',', ':']);
            all.push(Token {
                text: token,
                bytes: start..end,
                starts_line: text[from..start].contains(['\n', '\r']),
                literal,
                mentions_bot: source.handles.iter().any(|handle| handle.eq_ignore_ascii_case(bare)),
                slash: if literal { None } else { SlashToken::read(token, source.handles) },
            });
            from = end;
        }
        Self { all }
    }
}

impl Token<'_> {
    /// Whether the token is only punctuation, which French keyboards put after a space.
    pub(super) fn is_punctuation(&self) -> bool {
        normalize(self.text).is_empty()
    }

    /// The setting that the token names, if it is a directive.
    pub(super) fn setting(&self) -> Option<Setting> {
        self.slash.as_ref()?.setting()
    }
}

impl SlashToken {
    pub(super) fn read(token: &str, handles: &[String]) -> Option<Self> {
        let token =
            token.strip_prefix(['/', '／']).filter(|token| token.len() <= MAX_TOKEN_BYTES)?;
        let token = normalize(token);
        let (token, attached) = token.split_once(':').unwrap_or((&token, ""));
        let (name, bot) = token.split_at(token.find('@').unwrap_or(token.len()));
        let is_name = |name: &str| {
            !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        };
        (is_name(name) && bot.get(1..).is_none_or(is_name)).then(|| Self {
            name: name.to_ascii_lowercase(),
            foreign: !bot.is_empty() && !handles.iter().any(|ours| ours.eq_ignore_ascii_case(bot)),
            attached: (!attached.is_empty()).then(|| attached.into()),
        })
    }

    /// The setting that it names for this bot.
    pub(super) fn setting(&self) -> Option<Setting> {
        Setting::parse(&self.name).filter(|_| !self.foreign)
    }

    /// Returns the candidate values, each with the number of `following` tokens that it uses. A
    /// two-word candidate comes before the one-word candidate.
    pub(super) fn values<'a>(
        &self,
        mut following: impl Iterator<Item = &'a Token<'a>>,
    ) -> Vec<(String, usize)> {
        let mut next = || following.next().map(|token| normalize(token.text));
        let single = match &self.attached {
            Some(value) => (value.clone(), 0),
            None => match next() {
                Some(value) => (value, 1),
                None => return Vec::new(),
            },
        };
        let takes_two = self.setting().is_some_and(|setting| setting.descriptor().two_word_values);
        let second = next().filter(|_| takes_two);
        let double = second.map(|second| (format!("{} {second}", single.0), single.1 + 1));
        double.into_iter().chain([single]).collect()
    }
}

/// The length of a mention of the bot that a slash follows without a space, as in `@bot/t`.
fn attached_mention(token: &str, handles: &[String]) -> Option<usize> {
    let is_attached = |handle: &&String| {
        token.split_at_checked(handle.len()).is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(handle) && rest.starts_with(['/', '／'])
        })
    };
    handles.iter().find(is_attached).map(String::len)
}

/// White space, and the invisible characters that come with copied text.
pub(super) fn is_space(c: char) -> bool {
    let sets_direction =
        matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_whitespace() || sets_direction || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

/// Converts full-width characters to ASCII, and removes the trailing punctuation that phones add.
pub(super) fn normalize(token: &str) -> String {
    let narrow = |c: char| match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '。' => '.',
        '、' => ',',
        _ => c,
    };
    let mut token: String = token.chars().take(MAX_TOKEN_BYTES).map(narrow).collect();
    token.truncate(token.trim_end_matches(['.', '!', ',', ':', '…']).len());
    token
}

/// The ranges of quoted lines and of indented code. `>>>` quotes all that follows it.
fn quoted_and_indented_lines(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let (mut start, mut after_text, mut may_indent) = (0, false, false);
    for line in text.split_inclusive('\n') {
        let content = line.trim_start();
        if content.starts_with(">>> ") {
            ranges.push(start..text.len());
            break;
        }
        let indented = may_indent && (line.starts_with("    ") || line.starts_with('\t'));
        if indented || content.starts_with('>') {
            ranges.push(start..start + line.len());
        }
        may_indent = indented || (after_text && content.is_empty());
        after_text |= !content.is_empty();
        start += line.len();
    }
    ranges
}

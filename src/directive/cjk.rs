//! Finds directives in Chinese and Japanese text, which has no spaces between words.

use super::{
    ParserInput,
    token::{MAX_TOKEN_BYTES, SlashToken, Token, normalize},
};

/// Whether `c` is a letter or a punctuation mark of Chinese or Japanese. Full-width Latin letters
/// and digits are not.
pub(super) fn is_cjk(c: char) -> bool {
    matches!(c,
        '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'
        | '\u{ff61}'..='\u{ff9f}' | '\u{20000}'..='\u{323af}'
        | '！' | '（' | '）' | '，' | '：' | '；' | '？')
}

/// The length of the first token of `word`, if a directive ends or begins inside the word. `earlier`
/// are the tokens before it.
pub(super) fn token_length(
    word: &str,
    earlier: &[Token<'_>],
    source: ParserInput<'_>,
) -> Option<usize> {
    // A value has at most two words.
    let setting = earlier.iter().rev().take(2).find_map(Token::setting);
    let is_whole_value =
        || setting.is_some_and(|setting| (source.is_value)(setting, &normalize(word)));
    if !word.contains(is_cjk) || is_whole_value() {
        return None;
    }
    let start = before_cjk(word);
    let ends_value = match directive(start, source) {
        Some(slash) => slash.attached.is_some(),
        None => setting.is_some() && !normalize(start).is_empty(),
    };
    if ends_value && start.len() <= MAX_TOKEN_BYTES && start.len() < word.len() {
        return Some(start.len());
    }
    word.match_indices(['/', '／']).map(|(at, _)| at).find(|at| {
        word[..*at].ends_with(is_cjk) && directive(before_cjk(&word[*at..]), source).is_some()
    })
}

/// The start of `word` up to Chinese or Japanese text, with the punctuation that may end a value.
fn before_cjk(word: &str) -> &str {
    let ends = |(at, c): &(usize, char)| {
        *at > MAX_TOKEN_BYTES || (is_cjk(*c) && !"！，：。、".contains(*c))
    };
    &word[..word.char_indices().find(ends).map_or(word.len(), |(at, _)| at)]
}

fn directive(text: &str, source: ParserInput<'_>) -> Option<SlashToken> {
    SlashToken::read(text, source.handles).filter(|slash| slash.setting().is_some())
}

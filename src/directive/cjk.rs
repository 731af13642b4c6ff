//! Finds directives in Chinese and Japanese text, which has no spaces between words.

use super::{
    ParserInput,
    token::{MAX_TOKEN_BYTES, SlashToken, Token, normalize},
};
use crate::{settings::Setting, text::in_english};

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
    if let Some(length) = setting.and_then(|setting| translated_value(word, setting, source)) {
        return Some(length);
    }
    let start = before_cjk(word);
    let ends_value = match directive(start, source) {
        Some(slash) => {
            slash.attached.is_some()
                || slash
                    .setting()
                    .and_then(|it| translated_value(&word[start.len()..], it, source))
                    .is_some()
        }
        None => setting.is_some() && !normalize(start).is_empty(),
    };
    if ends_value && start.len() <= MAX_TOKEN_BYTES && start.len() < word.len() {
        return Some(start.len());
    }
    word.match_indices(['/', '／']).map(|(at, _)| at).find(|at| {
        word[..*at].ends_with(is_cjk) && directive(before_cjk(&word[*at..]), source).is_some()
    })
}

/// The length of the Chinese value that `word` starts with. Punctuation, another directive or the
/// end must follow it, since 高 is a level but 高中 is a school.
fn translated_value(word: &str, setting: Setting, source: ParserInput<'_>) -> Option<usize> {
    let word = &word[..word.floor_char_boundary(MAX_TOKEN_BYTES)];
    let (value, rest) =
        word.split_at(word.find(|c: char| !c.is_alphanumeric()).unwrap_or(word.len()));
    let after = rest.trim_start_matches(['！', '，', '：', '。', '、', '!', ',', ':', '.']);
    let is_delimited = after.len() < rest.len()
        || after.is_empty()
        || directive(before_cjk(after), source).is_some();
    let is_value = || in_english(value) != value && (source.is_value)(setting, value);
    (value.starts_with(is_cjk) && is_delimited && is_value()).then_some(word.len() - after.len())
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

//! Finds URLs in text as people write it.

use url::{Position, Url};

/// How many punctuation marks after a URL may belong to the sentence around it.
const MAX_TRAILING_MARKS: usize = 4;
const SCHEMES: [&str; 2] = ["http://", "https://"];

/// Whether `text` holds the whole of `url`. The fragment is ignored, since it is never sent, and
/// the scheme may be left out.
pub fn mentions(text: &str, url: &Url) -> bool {
    words(text).filter(|word| word.contains(['.', ':'])).any(|word| {
        let word = from_scheme(word)
            .unwrap_or_else(|| word.trim_start_matches(|c: char| !c.is_alphanumeric()));
        // Chinese text follows a URL without a space, but a URL may also have such letters.
        let ascii = word.find(|c: char| !c.is_ascii()).map(|end| &word[..end]);
        [word].into_iter().chain(ascii).any(|candidate| is_written_as(url, candidate))
    })
}

/// The words of `text` that have a scheme, from that scheme on.
pub(super) fn written_in(text: &str) -> impl Iterator<Item = &str> {
    words(text).filter_map(from_scheme)
}

/// Reads a URL that may lack its scheme.
pub(super) fn parse(text: &str, default_scheme: &str) -> Result<Url, url::ParseError> {
    match text.split_once("://") {
        Some((scheme, _)) if scheme.chars().all(|c| c.is_ascii_alphabetic()) => Url::parse(text),
        _ => Url::parse(&format!("{default_scheme}://{text}")),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator =
        |c: char| c.is_whitespace() || "<>\"`\\，。、；！？（）「」“”…،؛؟".contains(c);
    text.split(is_separator).flat_map(|word| word.split("](")).flat_map(split_list)
}

/// Splits `word` at each comma or semicolon that another URL follows.
fn split_list(word: &str) -> impl Iterator<Item = &str> {
    let starts_url = |at: &usize| SCHEMES.iter().any(|scheme| word[at + 1..].starts_with(scheme));
    let ends = word.match_indices([',', ';']).map(|(at, _)| at).filter(starts_url);
    ends.chain([word.len()])
        .scan(0, |start, end| Some(&word[std::mem::replace(start, end + 1)..end]))
}

fn from_scheme(word: &str) -> Option<&str> {
    SCHEMES.iter().filter_map(|scheme| word.find(scheme)).min().map(|start| &word[start..])
}

fn is_written_as(url: &Url, word: &str) -> bool {
    let is_same = |written: Url| written[..Position::AfterQuery] == url[..Position::AfterQuery];
    let is_mark = |c: char| ".,;:!?')]}*_»".contains(c);
    std::iter::successors(Some(before_unmatched_parenthesis(word)), |it| it.strip_suffix(is_mark))
        .take(MAX_TRAILING_MARKS + 1)
        .any(|candidate| parse(candidate, url.scheme()).is_ok_and(is_same))
}

fn before_unmatched_parenthesis(word: &str) -> &str {
    let mut depth = 0_isize;
    let end = word.find(|c: char| {
        depth += isize::from(c == '(') - isize::from(c == ')');
        depth < 0
    });
    &word[..end.unwrap_or(word.len())]
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_url_is_found_in_prose_but_never_a_part_or_an_extension_of_it() {
        for (text, url, expected) in [
            ("See https://a.test/x.", "https://a.test/x", true),
            ("(https://A.test/x?q=1#top)!", "https://a.test/x?q=1#end", true),
            ("[a](https://a.test/x)[b](https://b.test)c", "https://b.test/", true),
            ("[a](https://a.test/x)[b](https://b.test)c", "https://a.test/x", true),
            ("https://a.test/Tea_(meal), yes", "https://a.test/Tea_(meal)", true),
            ("what is on *a.test/thé*?", "https://a.test/th%C3%A9", true),
            ("请看https://a.test/x，谢谢", "https://a.test/x", true),
            ("请看https://a.test/x这个页面", "https://a.test/x", true),
            ("https://a.test/wiki/茶", "https://a.test/wiki/茶", true),
            ("https://a.test/x,https://b.test/y", "https://a.test/x", true),
            ("https://a.test/x,https://b.test/y", "https://b.test/y", true),
            ("https://a.test/2020/https://b.test/y", "https://a.test/2020/https://b.test/y", true),
            ("https://a.test/x… or https://b.test،", "https://a.test/x", true),
            ("https://a.test/x… or https://b.test،", "https://b.test", true),
            (r#"{"url":"https://a.test/x"}"#, "https://a.test/x", true),
            ("https://a.test/x", "https://a.test/x?secret", false),
            ("https://a.test/x", "https://secret.a.test/x", false),
            ("https://a.test/x", "https://a.test:8/x", false),
            ("https://a.test/x", "http://a.test/x", false),
            ("https://a.test/xy", "https://a.test/x", false),
            ("https://a.test.example", "https://a.test", false),
            ("me@a.test", "https://a.test", false),
        ] {
            assert_eq!(mentions(text, &url.parse().unwrap()), expected, "{text} {url}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_written_url_is_found_but_no_url_that_adds_to_it(
            (host, path) in ("[a-z]{1,8}\\.test", "(/[a-zé0-9_.~-]{0,5}[a-z]){0,3}(\\?[a-z]=[a-z0-9]{1,4})?"),
            (before, after) in select(&[
                ("", ""), ("see ", "."), ("(", ")!"), ("[a](", ")"), ("<", ">"), ("**", "**,"),
                ("看", "。"), ("\"", "\""), ("`", "`"),
            ][..]),
            secret in "[a-z0-9]{1,8}",
        ) {
            let text = format!("{before}https://{host}{path}{after}");
            let is_found = |url: String| mentions(&text, &url.parse().unwrap());
            let written = format!("https://{host}{path}");
            prop_assert!(is_found(written.clone()));
            for composed in [
                format!("{written}{secret}"),
                format!("{written}/{secret}"),
                format!("{written}?{secret}"),
                format!("https://{secret}.{host}{path}"),
                format!("https://{secret}@{host}{path}"),
            ] {
                prop_assert!(!is_found(composed));
            }
        }
    }
}

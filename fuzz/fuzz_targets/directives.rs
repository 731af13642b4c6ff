//! The directive parser cuts nothing but directives, and finds none in code.
#![no_main]

use std::ops::Range;

use thinkd::{
    directive::{ParsedMessage, ParserInput, parse},
    settings::is_word_of,
};

fn reading(text: &str, literal: &[Range<usize>], has_more: bool) -> ParsedMessage {
    parse(ParserInput { text, literal, handles: &["@bot".into()], has_more, is_value: &is_word_of })
}

fn check(text: &str) {
    for has_more in [false, true] {
        match reading(text, &[], has_more) {
            ParsedMessage::Text { text: left, inline, leading } => {
                let mut original = text.chars();
                assert!(left.chars().all(|kept| original.any(|c| c == kept)), "text was added");
                assert_eq!(left == text, inline.is_empty());
                assert!(!leading || !inline.is_empty());
                let slashes = |text: &str| text.matches(['/', '／']).count();
                assert_eq!(slashes(text) - slashes(&left), inline.len());
                assert_eq!(left.matches('Ж').count(), text.matches('Ж').count(), "a word was cut");
                for directive in inline {
                    assert!(
                        directive.value.is_some_and(|value| is_word_of(directive.setting, &value))
                    );
                }
            }
            ParsedMessage::NearMiss(meant) => assert!(!has_more && meant.starts_with('/')),
            ParsedMessage::Directives(found) | ParsedMessage::DirectivesAndCommand(found, ..) => {
                assert!(!has_more && !found.is_empty())
            }
            ParsedMessage::Command(..)
            | ParsedMessage::TemporaryLevel(..)
            | ParsedMessage::Foreign => {
                assert!(text.contains(['/', '／']))
            }
        }
    }

    let untouched =
        |text: &str| ParsedMessage::Text { text: text.into(), inline: Vec::new(), leading: false };
    assert_eq!(reading(text, std::slice::from_ref(&(0..text.len())), false), untouched(text));
    let fence = "~".repeat(text.matches('~').count() + 3);
    let code = format!("{fence}\n{text}\n{fence}");
    assert_eq!(reading(&code, &[], false), untouched(&code));
}

libfuzzer_sys::fuzz_target!(|text: &str| check(text));

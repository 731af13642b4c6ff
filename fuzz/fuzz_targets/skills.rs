//! A skill's description is one line of bounded length, whatever its front matter holds.
#![no_main]

use thinkd::agent::parsers::skill_description;

fn check(text: &str) {
    for file in [text.to_owned(), format!("---\ndescription: {text}\n---\n")] {
        if let Some(description) = skill_description(&file) {
            assert!(!description.contains('\n') && description.chars().count() <= 1025);
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| check(text));

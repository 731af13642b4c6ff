//! No text hides a URL that stands by itself, or yields a URL with words that the text lacks.
#![no_main]

use thinkd::agent::parsers::mentions_url;

fn check(text: &str) {
    let written = "https://a.test/x?y=1";
    assert!(mentions_url(&format!("{text} {written} {text}"), &written.parse().unwrap()));
    let composed = format!("{written}&QQ").parse().unwrap();
    assert!(!mentions_url(&format!("{written}{}", text.replace('Q', "")), &composed));
}

libfuzzer_sys::fuzz_target!(|text: &str| check(text));

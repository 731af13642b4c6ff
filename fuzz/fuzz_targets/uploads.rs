//! A file's text reads the same again as UTF-8, and a recording's length is bounded by its size.
#![no_main]

use thinkd::{encoding::decode, provider::Audio};

fn check(content: &[u8]) {
    if let Some(text) = decode(content) {
        assert_eq!(decode(format!("\u{feff}{text}").as_bytes()), Some(text));
    }
    if let Some(audio) = Audio::new(content.to_vec().into()) {
        assert!(audio.estimated_tokens() <= content.len() as u64 + 32);
    }
}

libfuzzer_sys::fuzz_target!(|content: &[u8]| check(content));

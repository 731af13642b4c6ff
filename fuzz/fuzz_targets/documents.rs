//! A PDF or Office file gives an error, or text that is bounded, not blank and free of control
//! characters.
#![no_main]

use thinkd::documents::{Extracted, MAX_TEXT_BYTES, read_in_process};

fn check(content: &[u8]) {
    if let Ok(Extracted { text, has_text: true }) = read_in_process(content) {
        assert!(text.starts_with('[') && text.len() <= MAX_TEXT_BYTES);
        assert!(!text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
    }
}

libfuzzer_sys::fuzz_target!(|content: &[u8]| check(content));

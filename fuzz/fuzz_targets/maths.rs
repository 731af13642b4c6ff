//! A formula becomes text, and the words around it stay.
#![no_main]

use thinkd_channel::text::{replace_formulas, styled};

fn check(latex: &str) {
    for (open, close) in [("$", "$"), ("$$", "$$"), (r"\(", r"\)"), (r"\[", r"\]")] {
        let source = format!("Ж {open}{latex}{close}");
        assert!(styled(&source).text.contains('Ж'));
        assert!(replace_formulas(&source, |_, _| String::new()).starts_with('Ж'));
    }
}

libfuzzer_sys::fuzz_target!(|latex: &str| check(latex));

//! A command that writes a file or runs a hidden command is never called just printing.
#![no_main]

use thinkd::agent::parsers::explain;

fn check(text: &str) {
    explain(text);
    for start in ["echo a >file ", "echo $(a) ", "echo a | sh "] {
        assert_ne!(explain(&format!("{start}{text}")), explain("echo a"));
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| check(text));

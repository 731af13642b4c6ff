//! The tag filter invents and doubles nothing, and no prefix of a stream shows a block's content.
#![no_main]

use thinkd::{
    catalog::ReasoningTags,
    tags::{self, Progress, Split},
};

fn split(raw: &str, ended: bool) -> Split {
    let progress = if ended { Progress::Complete } else { Progress::Streaming };
    tags::split(raw, ReasoningTags::Maybe, progress)
}

fn marks(text: &str) -> usize {
    text.matches('Ж').count()
}

fn check(raw: &str) {
    for ended in [false, true] {
        let parts = split(raw, ended);
        let mut original = raw.chars();
        assert!(parts.answer.chars().all(|kept| original.any(|c| c == kept)), "text was added");
        let kept = marks(&parts.answer) + marks(&parts.reasoning);
        let has_final = raw.to_ascii_lowercase().contains("final");
        assert!(kept == marks(raw) || (kept < marks(raw) && has_final));
        let has_marker = raw.contains(['<', '[', '◁']) || raw.contains("response:") || has_final;
        assert!(!ended || has_marker || parts.answer == raw);
    }

    let whole = format!("<think>Ж{}Ж</think>answer", raw.replace('<', ""));
    for (end, _) in whole.char_indices().take(200) {
        assert!("answer".starts_with(&split(&whole[..end], false).answer));
    }
    assert_eq!(split(&whole, true).answer, "answer");

    let fence = "~".repeat(raw.matches('~').count() + 3);
    let code = format!("{fence}\n{raw}\n{fence}");
    assert_eq!(split(&code, true).answer, code);
}

libfuzzer_sys::fuzz_target!(|raw: &str| check(raw));

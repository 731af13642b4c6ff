//! Rendered and split Markdown fits its limit, has spans that nest, and loses nothing at a cut.
#![no_main]

use thinkd_channel::{
    MessagePart,
    text::{Limit, fence_units, fenced, split, styled, tail, unfenced, units},
};

fn ink(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The parts of `whole`, and its tail.
fn pieces(whole: &MessagePart, limit: Limit) -> Vec<MessagePart> {
    let mut parts = split(whole, limit);
    assert!(parts.iter().all(|part| !part.text.trim().is_empty()), "a part is blank");
    assert_eq!(parts.iter().map(|part| ink(&part.text)).collect::<String>(), ink(&whole.text));
    parts.push(tail(whole, limit));
    parts
}

fn check(source: &str) {
    let most = 80 + source.len() % 64;
    for part in pieces(&styled(source), Limit { units: most, spans: 8, markup: |_| 0 }) {
        assert!(units(&part.text) <= most && part.spans.len() <= 8);
        for (index, outer) in part.spans.iter().enumerate() {
            let outer = &outer.range;
            assert!(part.text.get(outer.clone()).is_some_and(|text| !text.is_empty()));
            for inner in part.spans[index + 1..].iter().map(|span| &span.range) {
                assert!(outer.start <= inner.start, "spans are out of order");
                assert!(inner.end <= outer.end || outer.end <= inner.start, "spans cross");
            }
        }
    }
    let limit = Limit { units: most, spans: usize::MAX, markup: fence_units };
    for part in pieces(&unfenced(source), limit) {
        assert!(units(&fenced(&part)) <= most);
    }
}

libfuzzer_sys::fuzz_target!(|source: &str| check(source));

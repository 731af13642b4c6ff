//! Cutting text to the size of a message.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use crate::{MessagePart, Span, Style};

/// What fits one message.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The most UTF-16 units, markup included.
    pub units: usize,
    /// The most spans.
    pub spans: usize,
    /// The units of markup that the adapter will add for a span.
    pub markup: fn(&Style) -> usize,
}

/// The length of `text` in UTF-16 units, which is never less than its number of characters.
pub fn units(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// Cuts `whole`, whose spans are ordered by their start, between paragraphs, else lines, else
/// words, else characters. A span goes on in the next part. Only blank lines at a cut are dropped.
pub fn split(whole: &MessagePart, limit: Limit) -> Vec<MessagePart> {
    let text = whole.text.as_str();
    let mut parts = Vec::new();
    let mut carried: Vec<&Span> = Vec::new();
    let mut later = whole.spans.as_slice();
    let mut start = 0;
    loop {
        start = text.len() - text[start..].trim_start_matches('\n').len();
        if start == text.len() {
            return parts;
        }
        let furthest = furthest_end(text, start, carried.iter().copied().chain(later), limit);
        let end = if furthest == text.len() {
            furthest
        } else {
            start + best_break(&text[start..], furthest - start)
        };
        let begun;
        (begun, later) = later.split_at(later.partition_point(|span| span.range.start < end));
        carried.extend(begun);

        let kept = text[start..end].trim_end_matches('\n');
        if !kept.trim().is_empty() {
            parts.push(excerpt("", text, start..start + kept.len(), carried.iter().copied()));
        }
        carried.retain(|span| span.range.end > end);
        start = end;
    }
}

/// As much of the end of `whole` as fits, after an ellipsis if that is not all of it.
pub fn tail(whole: &MessagePart, limit: Limit) -> MessagePart {
    let text = whole.text.trim_end();
    let mut room = limit.units;
    loop {
        let mut used = 0;
        let too_far = text.char_indices().rfind(|(_, c)| {
            used += c.len_utf16();
            used >= room
        });
        let (mark, start) = too_far.map_or(("", 0), |(at, c)| ("…", at + c.len_utf8()));
        let part = excerpt(mark, text, start..text.len(), &whole.spans);
        if furthest_end(&part.text, 0, part.spans.iter(), limit) == part.text.len() {
            return part;
        }
        room = room * 3 / 4;
    }
}

/// The furthest end of a part that begins at `start`. A part has at least one character.
fn furthest_end<'a>(
    text: &str,
    start: usize,
    spans: impl Iterator<Item = &'a Span>,
    limit: Limit,
) -> usize {
    let mut spans = spans.peekable();
    let (mut used, mut count) = (0, 0);
    for (offset, c) in text[start..].char_indices() {
        while let Some(span) = spans.next_if(|span| span.range.start <= start + offset) {
            used += (limit.markup)(&span.style);
            count += 1;
        }
        used += c.len_utf16();
        if offset > 0 && (used > limit.units || count > limit.spans) {
            return start + offset;
        }
    }
    text.len()
}

/// The best place to split, at or before `furthest`. It lies past a quarter of that, so splitting
/// takes linear time.
fn best_break(text: &str, furthest: usize) -> usize {
    let window = &text[..furthest];
    let ends_line = text[furthest..].starts_with('\n').then_some(furthest);
    let after = |gap: &str, least: usize| {
        window.rfind(gap).map(|at| at + gap.len()).filter(|end| *end > least)
    };
    let between_glyphs = || {
        (furthest / 2 + 1..=furthest).rev().filter(|at| text.is_char_boundary(*at)).find(|at| {
            !text[..*at].ends_with('\u{200d}')
                && !text[*at..].starts_with(|c: char| c.width() == Some(0))
        })
    };
    after("\n\n", furthest / 2)
        .or(ends_line)
        .or_else(|| after("\n", furthest / 4))
        .or_else(|| after(" ", furthest / 2))
        .or_else(between_glyphs)
        .unwrap_or(furthest)
}

/// Returns `mark` followed by `range` of `text`, with the spans clipped to that range.
fn excerpt<'a>(
    mark: &str,
    text: &str,
    range: Range<usize>,
    spans: impl IntoIterator<Item = &'a Span>,
) -> MessagePart {
    let moved = |at: usize| at.clamp(range.start, range.end) - range.start + mark.len();
    let spans = spans.into_iter().filter_map(|span| {
        let range = moved(span.range.start)..moved(span.range.end);
        (!range.is_empty()).then(|| Span { range, style: span.style.clone() })
    });
    MessagePart { spans: spans.collect(), text: [mark, &text[range]].concat(), rich: None }
}

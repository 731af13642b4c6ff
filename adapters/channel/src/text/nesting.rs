//! Which spans may lie inside which.

use std::{cmp::Reverse, ops::Range};

use crate::{MessagePart, Span, Style};

/// Marks the ordered, separate `ranges` as code, except where code or a link already is, and makes
/// the spans nest as platforms want: outermost first, and code inside nothing but a quotation.
pub fn with_code(part: MessagePart, ranges: impl IntoIterator<Item = Range<usize>>) -> MessagePart {
    let MessagePart { text, mut spans, rich } = part;
    sort(&mut spans);
    let links = ranges_of(&spans, |style| matches!(style, Style::Link(_)));
    spans.retain(|span| span.style != Style::Code || touching(&links, &span.range).is_empty());

    let old = ranges_of(&spans, is_code);
    for range in ranges {
        let free = outside(&old, range).into_iter().flat_map(|range| outside(&links, range));
        spans.extend(free.map(|range| Span { range, style: Style::Code }));
    }
    sort(&mut spans);

    let code = ranges_of(&spans, is_code);
    let mut nested = Vec::with_capacity(spans.len());
    for span in spans {
        if matches!(span.style, Style::Bold | Style::Italic | Style::Strike) {
            let pieces = outside(&code, span.range).into_iter();
            nested.extend(pieces.map(|range| Span { range, style: span.style.clone() }));
        } else {
            nested.push(span);
        }
    }
    sort(&mut nested);
    MessagePart { text, spans: nested, rich }
}

fn is_code(style: &Style) -> bool {
    matches!(style, Style::Code | Style::Block(_))
}

fn sort(spans: &mut [Span]) {
    let is_inner = |style: &Style| !matches!(style, Style::Quote | Style::Collapsed);
    spans.sort_by_key(|span| (span.range.start, Reverse(span.range.end), is_inner(&span.style)));
}

fn ranges_of(spans: &[Span], wanted: fn(&Style) -> bool) -> Vec<Range<usize>> {
    spans.iter().filter(|span| wanted(&span.style)).map(|span| span.range.clone()).collect()
}

/// Those of the ordered, separate `ranges` that share a byte with `range`.
fn touching<'a>(ranges: &'a [Range<usize>], range: &Range<usize>) -> &'a [Range<usize>] {
    let later = &ranges[ranges.partition_point(|other| other.end <= range.start)..];
    &later[..later.partition_point(|other| other.start < range.end)]
}

/// What is left of `range` without the ordered, separate `holes`.
fn outside(holes: &[Range<usize>], range: Range<usize>) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = range.start;
    for hole in touching(holes, &range) {
        pieces.push(start..hole.start);
        start = hole.end;
    }
    pieces.push(start..range.end);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

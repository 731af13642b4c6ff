//! Finds the signs in Markdown that are outside code, URLs and escapes.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

/// Where the code and the tables of a text are. Both lists are in order.
#[derive(Default)]
pub(super) struct Layout {
    code: Vec<Range<usize>>,
    tables: Vec<Range<usize>>,
}

impl Layout {
    pub(super) fn of(source: &str) -> Self {
        let mut layout = Self::default();
        for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => layout.code.push(range),
                Event::Start(Tag::Table(_)) => layout.tables.push(range),
                _ => {}
            }
        }
        layout
    }

    pub(super) fn is_in_table(&self, at: usize) -> bool {
        containing(&self.tables, at).is_some()
    }

    /// Each run of one of the ASCII characters `signs`, and each backslash with the ASCII
    /// character after it, with its position.
    pub(super) fn signs<'a>(&self, source: &'a str, signs: &[u8]) -> Vec<(usize, &'a str)> {
        let (bytes, mut found, mut at) = (source.as_bytes(), Vec::new(), 0);
        while let Some(&byte) = bytes.get(at) {
            let run = |belongs: &dyn Fn(u8) -> bool| {
                bytes[at..].iter().take_while(|byte| belongs(**byte)).count()
            };
            at = if let Some(code) = containing(&self.code, at) {
                code.end
            } else if bytes[at..].starts_with(b"://") {
                at + run(&|byte| byte.is_ascii_graphic() && !b")>*".contains(&byte))
            } else if byte == b'\\' && bytes.get(at + 1).is_some_and(u8::is_ascii_graphic) {
                found.push((at, &source[at..at + 2]));
                at + 2
            } else if signs.contains(&byte) {
                let end = at + run(&|next| next == byte);
                found.push((at, &source[at..end]));
                end
            } else {
                at + 1
            };
        }
        found
    }
}

fn containing(ranges: &[Range<usize>], at: usize) -> Option<&Range<usize>> {
    ranges.get(ranges.partition_point(|range| range.end <= at)).filter(|range| range.start <= at)
}

//! Which parts of a chat message are code.
//!
//! This follows Markdown as people and models write it in chats, which is looser than CommonMark:
//! a fence may open after text and close at the end of a line of code.

use std::ops::Range;

/// The byte ranges of code spans and fenced blocks, with their marks, in order. A fence that
/// starts a line and is never closed runs to the end.
pub fn code_ranges(text: &str) -> Vec<Range<usize>> {
    let delimiters = delimiters(text);
    let mut ranges = Vec::new();
    let mut rest = delimiters.as_slice();
    while let [open, later @ ..] = rest {
        rest = later;
        if let Some(at) = open.closer(later) {
            ranges.push(open.bytes.start..later[at].bytes.end);
            rest = &later[at + 1..];
        } else if open.is_fence() && open.starts_line {
            ranges.push(open.bytes.start..text.len());
            break;
        }
    }
    ranges
}

/// A run of backticks, or of three or more tildes that starts a line.
struct Delimiter {
    bytes: Range<usize>,
    character: u8,
    line: usize,
    paragraph: usize,
    starts_line: bool,
    ends_line: bool,
    /// The length of the longest run of backticks after this one.
    longest_later: usize,
}

impl Delimiter {
    fn is_fence(&self) -> bool {
        self.bytes.len() >= 3
    }

    /// Which of the marks after this one closes it.
    fn closer(&self, later: &[Delimiter]) -> Option<usize> {
        let length = self.bytes.len();
        if !self.is_fence() {
            let opens_block = |delimiter: &Delimiter| delimiter.is_fence() && delimiter.starts_line;
            return later
                .iter()
                .take_while(|delimiter| {
                    delimiter.paragraph == self.paragraph && !opens_block(delimiter)
                })
                .position(|delimiter| delimiter.bytes.len() == length);
        }
        if !self.starts_line && self.longest_later < length {
            return None;
        }
        later.iter().position(|delimiter| {
            let placed =
                delimiter.starts_line || delimiter.ends_line || delimiter.line == self.line;
            delimiter.character == self.character
                && delimiter.bytes.len() >= length
                && (placed || !self.starts_line)
        })
    }
}

fn delimiters(text: &str) -> Vec<Delimiter> {
    let mut delimiters = Vec::new();
    let (mut offset, mut paragraph) = (0, 0);
    for (number, line) in text.split_inclusive('\n').enumerate() {
        let content = line.len() - line.trim_start().len()..line.trim_end().len();
        paragraph += usize::from(content.is_empty());
        let mut at = offset;
        for run in line.as_bytes().chunk_by(|a, b| a == b) {
            let bytes = at..at + run.len();
            at = bytes.end;
            let starts_line = bytes.start == offset + content.start;
            if run[0] == b'`' || (run[0] == b'~' && starts_line && run.len() >= 3) {
                let ends_line = bytes.end == offset + content.end;
                let (character, line, longest_later) = (run[0], number, 0);
                delimiters.push(Delimiter {
                    bytes,
                    character,
                    line,
                    paragraph,
                    starts_line,
                    ends_line,
                    longest_later,
                });
            }
        }
        offset += line.len();
    }
    let mut longest = 0;
    for delimiter in delimiters.iter_mut().rev().filter(|delimiter| delimiter.character == b'`') {
        delimiter.longest_later = longest;
        longest = longest.max(delimiter.bytes.len());
    }
    delimiters
}

#[cfg(test)]
mod tests {
    use super::code_ranges;

    #[test]
    fn code_is_found_as_people_mark_it() {
        let cases: [(&str, &[&str]); 10] = [
            ("a `b` c ``d ` e`` f", &["`b`", "``d ` e``"]),
            ("it`s\n\nhis`s", &[]),
            ("a\n```sh\nb `c\n```\nd", &["```sh\nb `c\n```"]),
            ("run: ```\nb\n``` now", &["```\nb\n```"]),
            ("```\nb``` \nc", &["```\nb```"]),
            ("```a``` b", &["```a```"]),
            ("````\n```\na\n```\n````\nb", &["````\n```\na\n```\n````"]),
            ("~~~\na ```\n~~~\nb ~~~", &["~~~\na ```\n~~~"]),
            ("a\n```\nopen", &["```\nopen"]),
            ("type ``` to begin `x`", &["`x`"]),
        ];
        for (text, expected) in cases {
            let found: Vec<_> = code_ranges(text).into_iter().map(|range| &text[range]).collect();
            assert_eq!(found, expected, "{text:?}");
        }
    }
}

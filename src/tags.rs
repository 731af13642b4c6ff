//! Separates reasoning in inline tags from the answer.

#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::code::code_ranges;

const NAMES: [&str; 4] = ["think", "thinking", "thought", "final"];
/// The most bytes in a tag, with the spaces that models put in.
const MAX_TAG: usize = 16;
/// The most blocks with a stray backtick that are repaired. Each costs another pass over the text.
const MAX_STRAY_BACKTICKS: usize = 8;

/// A model's text, split into the answer and the reasoning.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Split {
    /// What may be shown as the answer.
    pub answer: String,
    pub reasoning: String,
    /// Whether a closing tag came without an opening one.
    pub unpaired_closing_tag: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TagKind {
    Open,
    Close,
    OpenFinal,
    CloseFinal,
}

struct Tag {
    kind: TagKind,
    bytes: Range<usize>,
    in_code: bool,
}

/// Splits `raw`. Until the text has `ended`, a trailing part that may become a tag is held back.
pub fn split(raw: &str, ended: bool) -> Split {
    let raw = if ended { raw } else { without_partial_tag(raw) };
    let tags = tags_outside_code(raw, ended);
    let Some(last) = tags.last() else { return Split { answer: raw.into(), ..Split::default() } };

    let last_final = tags.iter().rfind(|tag| tag.kind == TagKind::OpenFinal);
    let last_final = last_final.map_or(0, |tag| tag.bytes.start);
    let (mut thoughts, mut visible, mut finals) = (Vec::new(), Vec::new(), Vec::new());
    let (mut thinking, mut in_final, mut from) = (false, false, 0);
    for tag in tags.iter().map(Some).chain([None]) {
        let text = &raw[from..tag.map_or(raw.len(), |tag| tag.bytes.start)];
        match (thinking, in_final) {
            (true, _) => thoughts.push(text),
            (false, true) => finals.push(text),
            (false, false) => visible.push(text),
        }
        let Some(tag) = tag else { break };
        from = tag.bytes.end;
        match tag.kind {
            TagKind::Open => thinking = true,
            TagKind::Close if thinking => thinking = false,
            TagKind::Close => {
                thoughts.append(&mut visible);
                // Reasoning may speak of the final tag before the real answer comes.
                if from <= last_final || (in_final && !raw[from..].trim_start().is_empty()) {
                    thoughts.append(&mut finals);
                    in_final = false;
                }
            }
            TagKind::OpenFinal => (thinking, in_final) = (false, true),
            TagKind::CloseFinal => in_final = false,
        }
    }
    let mut answer = if finals.is_empty() { visible } else { finals }.concat();
    if ended && tags.len() == 1 && last.kind == TagKind::Open && answer.trim().is_empty() {
        answer = std::mem::take(&mut thoughts).concat();
    }
    let thoughts = thoughts.iter().map(|text| text.trim()).filter(|text| !text.is_empty());
    Split {
        answer: answer.trim().into(),
        reasoning: thoughts.collect::<Vec<_>>().join("\n\n"),
        unpaired_closing_tag: tags[0].kind == TagKind::Close,
    }
}

/// The tags that are not in code.
fn tags_outside_code(raw: &str, ended: bool) -> Vec<Tag> {
    let (mut real, mut from) = (Vec::new(), 0);
    for round in 1.. {
        let mut tags = tags(&raw[from..], ended);
        let closer =
            closing_tag_hidden_by_backtick(&tags).filter(|_| ended && round <= MAX_STRAY_BACKTICKS);
        if let Some(closer) = closer {
            tags.truncate(closer + 1);
            tags[closer].in_code = false;
        }
        let moved = |tag: Tag| Tag { bytes: tag.bytes.start + from..tag.bytes.end + from, ..tag };
        real.extend(tags.into_iter().filter(|tag| !tag.in_code).map(moved));
        match closer.and(real.last()) {
            Some(closer) => from = closer.bytes.end,
            None => break,
        }
    }
    real
}

fn tags(raw: &str, ended: bool) -> Vec<Tag> {
    let found = raw.match_indices('<').filter_map(|(start, _)| {
        let length = raw.as_bytes()[start..].iter().take(MAX_TAG).position(|byte| *byte == b'>')?;
        let (closes, name) = parse_tag(&raw[start + 1..start + length]);
        let name = NAMES.iter().find(|known| known.eq_ignore_ascii_case(name))?;
        let kind = match (*name == "final", closes) {
            (false, false) => TagKind::Open,
            (false, true) => TagKind::Close,
            (true, false) => TagKind::OpenFinal,
            (true, true) => TagKind::CloseFinal,
        };
        // The backtick that would close this span may still be on its way.
        let in_code = !ended && kind != TagKind::Open && raw[..start].ends_with(" `");
        Some(Tag { kind, bytes: start..start + length + 1, in_code })
    });
    let mut tags: Vec<_> = found.collect();
    if !tags.is_empty() {
        let code = code_ranges(raw);
        for tag in &mut tags {
            let after = code.partition_point(|range| range.end <= tag.bytes.start);
            tag.in_code |= code.get(after).is_some_and(|range| range.start < tag.bytes.start);
        }
    }
    tags
}

/// A stray backtick in reasoning makes its closing tag look like code. If no other tag ends the
/// block, this returns the index of that tag, and the text after it must be parsed again.
fn closing_tag_hidden_by_backtick(tags: &[Tag]) -> Option<usize> {
    let ends = |tag: &Tag| !tag.in_code && matches!(tag.kind, TagKind::Close | TagKind::OpenFinal);
    let after = tags.iter().rposition(ends).map_or(0, |end| end + 1);
    let open =
        (after..tags.len()).find(|at| !tags[*at].in_code && tags[*at].kind == TagKind::Open)?;
    (open..tags.len()).find(|at| tags[*at].kind == TagKind::Close)
}

/// Returns whether the text between `<` and `>` is a closing tag, and the tag's name.
fn parse_tag(text: &str) -> (bool, &str) {
    let text = text.trim_matches(' ');
    text.strip_prefix('/').map_or((false, text), |name| (true, name.trim_matches(' ')))
}

fn without_partial_tag(raw: &str) -> &str {
    let tail = raw.floor_char_boundary(raw.len().saturating_sub(MAX_TAG));
    let Some(start) = raw[tail..].rfind('<').map(|at| tail + at) else { return raw };
    let begun = parse_tag(&raw[start + 1..]).1.to_ascii_lowercase();
    if NAMES.iter().any(|name| name.starts_with(&begun)) { &raw[..start] } else { raw }
}

//! Finds the markers in a text.

use std::ops::Range;

use super::markers::{FAMILIES, FINAL, TAG_NAMES};
use crate::code::code_ranges;

/// The most bytes in a marker, with the spaces that models put in.
const MAX_MARKER: usize = 32;
/// The most blocks with a stray backtick that are repaired. Each costs another pass over the text.
const MAX_STRAY_BACKTICKS: usize = 8;
/// The [`Tag::family`] of XML-style tags.
pub(super) const XML: usize = FAMILIES.len();

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TagKind {
    Open,
    Close,
    End,
    Framing,
    OpenFinal,
    CloseFinal,
}

pub(super) struct Tag {
    pub(super) kind: TagKind,
    /// An index into [`FAMILIES`], or [`XML`].
    pub(super) family: usize,
    pub(super) bytes: Range<usize>,
    /// Whether it has a space and a word on each side.
    pub(super) in_sentence: bool,
    in_code: bool,
}

impl TagKind {
    pub(super) fn ends_reasoning(self) -> bool {
        matches!(self, Self::Close | Self::End | Self::OpenFinal)
    }
}

/// The tags that are not in code.
pub(super) fn tags_outside_code(raw: &str, ended: bool) -> Vec<Tag> {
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
    let mut tags: Vec<Tag> = Vec::new();
    for start in possible_starts(raw) {
        if tags.last().is_some_and(|last| start < last.bytes.end) {
            continue;
        }
        let (before, rest) = raw.split_at(start);
        let Some((kind, family, length)) = xml_tag(rest).or_else(|| special_token(rest)) else {
            continue;
        };
        let is_word = |c: char| c.is_alphanumeric();
        let in_sentence =
            before.strip_suffix(' ').is_some_and(|text| text.ends_with(|c| is_word(c) || c == ','))
                && rest[length..].strip_prefix(' ').is_some_and(|text| text.starts_with(is_word));
        // The backtick that would close this span may still be on its way.
        let in_code = !ended && kind != TagKind::Open && before.ends_with(" `");
        tags.push(Tag { kind, family, bytes: start..start + length, in_sentence, in_code });
    }
    if !tags.is_empty() {
        let code = code_ranges(raw);
        for tag in &mut tags {
            let after = code.partition_point(|range| range.end <= tag.bytes.start);
            tag.in_code |= code.get(after).is_some_and(|range| range.start < tag.bytes.start);
        }
    }
    tags
}

/// A marker begins with a bracket, or is the first thing in the text.
fn possible_starts(raw: &str) -> impl Iterator<Item = usize> {
    let first = raw.len() - raw.trim_start().len();
    std::iter::once(first).chain(raw.match_indices(['<', '[', '◁']).map(|(start, _)| start))
}

/// The kind, family and length of the XML-style tag that `text` starts with.
fn xml_tag(text: &str) -> Option<(TagKind, usize, usize)> {
    let inner = text.strip_prefix('<')?;
    let length = inner.bytes().take(MAX_MARKER).position(|byte| byte == b'>')?;
    let (closes, name) = parse_tag(&inner[..length]);
    let kind = if name.eq_ignore_ascii_case(FINAL) {
        if closes { TagKind::CloseFinal } else { TagKind::OpenFinal }
    } else {
        TAG_NAMES.iter().find(|known| known.eq_ignore_ascii_case(name))?;
        if closes { TagKind::Close } else { TagKind::Open }
    };
    Some((kind, XML, length + 2))
}

/// The same for the longest special token that `text` starts with.
fn special_token(text: &str) -> Option<(TagKind, usize, usize)> {
    special_tokens()
        .filter(|(.., token)| text.starts_with(token))
        .map(|(kind, family, token)| (kind, family, token.len()))
        .max_by_key(|(.., length)| *length)
}

fn special_tokens() -> impl Iterator<Item = (TagKind, usize, &'static str)> {
    FAMILIES.into_iter().enumerate().flat_map(|(index, family)| {
        let kinds = [
            (TagKind::Open, family.open),
            (TagKind::Close, family.close),
            (TagKind::End, family.end),
            (TagKind::Framing, family.framing),
        ];
        kinds
            .into_iter()
            .flat_map(move |(kind, tokens)| tokens.iter().map(move |token| (kind, index, *token)))
    })
}

/// A stray backtick in reasoning makes its closing tag look like code. If no other tag of its family
/// ends the block, this returns the index of that tag, and the text after it must be parsed again.
fn closing_tag_hidden_by_backtick(tags: &[Tag]) -> Option<usize> {
    let mut open: Option<usize> = None;
    for (at, tag) in tags.iter().enumerate().filter(|(_, tag)| !tag.in_code) {
        open = match open {
            Some(open) if tag.family == tags[open].family && tag.kind.ends_reasoning() => None,
            None if !tag.in_sentence && tag.kind == TagKind::Open => Some(at),
            unchanged => unchanged,
        };
    }
    let open = open?;
    let closes = |tag: &Tag| {
        matches!(tag.kind, TagKind::Close | TagKind::End) && tag.family == tags[open].family
    };
    (open..tags.len()).find(|at| closes(&tags[*at]))
}

/// Returns whether the text between `<` and `>` is a closing tag, and the tag's name.
fn parse_tag(text: &str) -> (bool, &str) {
    let text = text.trim_matches(' ');
    text.strip_prefix('/').map_or((false, text), |name| (true, name.trim_matches(' ')))
}

/// Cuts off a trailing part that may still become a marker.
pub(super) fn without_partial_marker(raw: &str) -> &str {
    let is_partial = |rest: &str| {
        let begun = rest.strip_prefix('<').map(|inner| parse_tag(inner).1.to_ascii_lowercase());
        begun.is_some_and(|begun| {
            TAG_NAMES.iter().chain([&FINAL]).any(|name| name.starts_with(&begun))
        }) || special_tokens().any(|(.., token)| token != rest && token.starts_with(rest))
    };
    let mut starts = possible_starts(raw).filter(|start| raw.len() - start <= MAX_MARKER);
    starts.find(|start| is_partial(&raw[*start..])).map_or(raw, |start| &raw[..start])
}

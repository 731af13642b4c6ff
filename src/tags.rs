//! Separates reasoning in inline tags from the answer.

use std::ops::Range;

use crate::code::code_ranges;

const NAMES: [&str; 4] = ["think", "thinking", "thought", "final"];
/// The most bytes in a tag, with the spaces that models put in.
const MAX_TAG: usize = 16;

/// A model's text, taken apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Split {
    /// What may be shown as the answer.
    pub answer: String,
    /// What is reasoning.
    pub reasoning: String,
    /// Whether a closing tag came without an opening one.
    pub orphan_close: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Open,
    Close,
    OpenFinal,
    CloseFinal,
}

struct Tag {
    kind: Kind,
    bytes: Range<usize>,
    in_code: bool,
}

/// Takes `raw` apart. Until it has `ended`, whatever may yet become a tag is held back.
pub fn split(raw: &str, ended: bool) -> Split {
    let raw = if ended { raw } else { without_half_tag(raw) };
    let mut tags = tags(raw, ended);
    if ended {
        free_last_closer(&mut tags);
    }
    tags.retain(|tag| !tag.in_code);
    let Some(last) = tags.last() else { return Split { answer: raw.into(), ..Split::default() } };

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
            Kind::Open => thinking = true,
            Kind::Close if thinking => thinking = false,
            Kind::Close => thoughts.append(&mut visible),
            Kind::OpenFinal => (thinking, in_final) = (false, true),
            Kind::CloseFinal => in_final = false,
        }
    }
    let mut answer = if finals.is_empty() { visible } else { finals }.concat();
    if ended && tags.len() == 1 && last.kind == Kind::Open && answer.trim().is_empty() {
        answer = std::mem::take(&mut thoughts).concat();
    }
    let thoughts = thoughts.iter().map(|text| text.trim()).filter(|text| !text.is_empty());
    Split {
        answer: answer.trim().into(),
        reasoning: thoughts.collect::<Vec<_>>().join("\n\n"),
        orphan_close: tags[0].kind == Kind::Close,
    }
}

fn tags(raw: &str, ended: bool) -> Vec<Tag> {
    let found = raw.match_indices('<').filter_map(|(start, _)| {
        let length = raw.as_bytes()[start..].iter().take(MAX_TAG).position(|byte| *byte == b'>')?;
        let (closes, name) = inside(&raw[start + 1..start + length]);
        let name = NAMES.iter().find(|known| known.eq_ignore_ascii_case(name))?;
        let kind = match (*name == "final", closes) {
            (false, false) => Kind::Open,
            (false, true) => Kind::Close,
            (true, false) => Kind::OpenFinal,
            (true, true) => Kind::CloseFinal,
        };
        // The backtick that would close this span may still be on its way.
        let in_code = !ended && kind != Kind::Open && raw[..start].ends_with(" `");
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

/// A stray backtick in reasoning makes its closing tag look like code. Where no other tag ends the
/// block, that one does, and all that follows is the answer.
fn free_last_closer(tags: &mut [Tag]) {
    let last_real = tags.iter().rposition(|tag| !tag.in_code);
    let Some(open) = last_real.filter(|at| tags[*at].kind == Kind::Open) else { return };
    if let Some(closer) = tags[open..].iter().position(|tag| tag.kind == Kind::Close) {
        tags[open + closer].in_code = false;
    }
}

/// Whether the inside of a tag closes, and its name.
fn inside(text: &str) -> (bool, &str) {
    let text = text.trim_matches(' ');
    text.strip_prefix('/').map_or((false, text), |name| (true, name.trim_matches(' ')))
}

fn without_half_tag(raw: &str) -> &str {
    let tail = raw.floor_char_boundary(raw.len().saturating_sub(MAX_TAG));
    let Some(start) = raw[tail..].rfind('<').map(|at| tail + at) else { return raw };
    let begun = inside(&raw[start + 1..]).1.to_ascii_lowercase();
    if NAMES.iter().any(|name| name.starts_with(&begun)) { &raw[..start] } else { raw }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::split;

    #[test]
    fn reasoning_is_told_from_the_answer() {
        let cases = [
            ("a < b, <b>c</b>", "a < b, <b>c</b>", ""),
            ("<think>why</think>\n\nSo.", "So.", "why"),
            ("A <THOUGHT >one</ thought>B<thinking>two", "A B", "one\n\ntwo"),
            ("why</think>So.", "So.", "why"),
            ("<think>add them<final>9</final>", "9", "add them"),
            ("aside <final>9</final> more", "9", ""),
            ("\n<think>All there is.", "All there is.", ""),
            ("<think>one</think><think>two", "", "one\n\ntwo"),
            ("Use `<think>` or\n```\n</think>\n```", "Use `<think>` or\n```\n</think>\n```", ""),
            ("<think>`</think>` ends it</think>So.", "So.", "`</think>` ends it"),
            ("<think>it`s easy</think>Run `ls`.", "Run `ls`.", "it`s easy"),
            ("<think>\n```\nopen</think>So.", "So.", "```\nopen"),
            ("So. <thi", "So. <thi", ""),
        ];
        for (raw, answer, reasoning) in cases {
            let parts = split(raw, true);
            assert_eq!((&*parts.answer, &*parts.reasoning), (answer, reasoning), "{raw:?}");
            assert_eq!(parts.orphan_close, raw.starts_with("why"), "{raw:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_prefix_shows_reasoning_or_a_tag(
            blocks in prop::collection::vec(("[a-zé ]{0,6}", "think|thinking|thought", "[0-9€\n]{1,6}"), 1..4),
        ) {
            let raw: String =
                blocks.iter().map(|(text, tag, secret)| format!("{text}<{tag}>{secret}</{tag}>")).collect();
            let visible: String = blocks.iter().map(|(text, ..)| text.as_str()).collect();
            for (end, _) in raw.char_indices() {
                let shown = split(&raw[..end], false).answer;
                prop_assert!(visible.trim_start().starts_with(shown.trim()), "{shown:?}");
            }
            prop_assert_eq!(split(&raw, true).answer, visible.trim());
        }
    }
}

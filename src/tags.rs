//! Separates reasoning in inline tags from the answer.

mod markers;
mod scan;
#[cfg(test)]
mod tests;

use self::{
    markers::{PHRASES, WRAPPERS},
    scan::{Tag, TagKind, XML, tags_outside_code, without_partial_marker},
};
use crate::{
    catalog::{Offer, ReasoningTags},
    level::Level,
};

/// A model's text, split into the answer and the reasoning.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Split {
    /// What may be shown as the answer.
    pub answer: String,
    pub reasoning: String,
    /// Whether a closing tag came without an opening one.
    pub unpaired_closing_tag: bool,
}

/// How much of a model's text there is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// More may follow, so whatever may turn out to be reasoning or a tag is held back.
    Streaming,
    /// The token limit or a tool call ended the text, possibly in the middle of reasoning.
    Interrupted,
    Complete,
}

/// What to expect at the level `offer` of a model whose use of tags is `model`. With thinking off,
/// the prompt opens no block.
pub fn at_level(model: ReasoningTags, offer: &Offer) -> ReasoningTags {
    not_always_if(model, offer.level == Level::Off && offer.caveat.is_none())
}

/// What to expect in the text, given whether the server sends the reasoning apart from it.
pub fn given_separate_reasoning(model: ReasoningTags, is_separate: bool) -> ReasoningTags {
    not_always_if(model, is_separate)
}

fn not_always_if(model: ReasoningTags, condition: bool) -> ReasoningTags {
    if condition && model == ReasoningTags::Always { ReasoningTags::Maybe } else { model }
}

/// Splits the text of a model whose use of reasoning tags is `model`.
pub fn split(raw: &str, model: ReasoningTags, progress: Progress) -> Split {
    let ended = progress != Progress::Streaming;
    let raw = if ended { raw } else { without_partial_marker(raw) };
    let tags = effective_tags(raw, model, ended);
    if tags.is_empty() {
        return split_without_tags(raw, model, progress);
    }
    let (mut answer, mut thoughts) = sort_text(raw, &tags);
    let is_one_opening_tag = matches!(tags[..], [Tag { kind: TagKind::Open, family: XML, .. }]);
    if progress == Progress::Complete && is_one_opening_tag && answer.trim().is_empty() {
        answer = std::mem::take(&mut thoughts).concat();
    }
    let thoughts = thoughts.iter().map(|text| text.trim()).filter(|text| !text.is_empty());
    let first = tags.iter().find(|tag| !matches!(tag.kind, TagKind::End | TagKind::Framing));
    Split {
        answer: without_wrapper(answer.trim(), raw).into(),
        reasoning: thoughts.collect::<Vec<_>>().join("\n\n"),
        unpaired_closing_tag: first.is_some_and(|tag| tag.kind == TagKind::Close),
    }
}

fn split_without_tags(raw: &str, model: ReasoningTags, progress: Progress) -> Split {
    let parts = |reasoning: &str, answer: &str| Split {
        answer: answer.into(),
        reasoning: reasoning.trim().into(),
        unpaired_closing_tag: false,
    };
    let start = raw.trim_start();
    for (open, closers) in PHRASES.into_iter().filter(|_| model != ReasoningTags::Never) {
        if let Some(rest) = start.strip_prefix(open) {
            match closers.iter().find_map(|close| rest.split_once(close)) {
                Some((reasoning, answer)) => return parts(reasoning, answer.trim()),
                None if progress != Progress::Complete => return parts(rest, ""),
                None => {}
            }
        } else if progress == Progress::Streaming && open.starts_with(start) {
            return Split::default();
        }
    }
    let is_still_reasoning = model == ReasoningTags::Always && progress != Progress::Complete;
    if is_still_reasoning { parts(raw, "") } else { parts("", raw) }
}

/// The tags that count as markup. The others are text.
fn effective_tags(raw: &str, model: ReasoningTags, ended: bool) -> Vec<Tag> {
    use TagKind::{Close, CloseFinal, End, Framing, Open, OpenFinal};
    let (mut tags, never) = (tags_outside_code(raw, ended), model == ReasoningTags::Never);
    let final_tags =
        |kind| tags.iter().filter(move |tag| tag.kind == kind).map(|tag| tag.bytes.end);
    let (first_open, last_close) = (final_tags(OpenFinal).min(), final_tags(CloseFinal).max());
    tags.retain(|tag| match tag.kind {
        OpenFinal if last_close < Some(tag.bytes.end) => !(tag.in_sentence || never && ended),
        CloseFinal if first_open.is_none_or(|end| end > tag.bytes.end) => {
            !(tag.in_sentence || never)
        }
        _ => true,
    });

    let mut last_end = [0; XML + 1];
    for tag in tags.iter().filter(|tag| tag.kind.ends_reasoning()) {
        last_end[tag.family] = tag.bytes.end;
    }
    // Framing is removed only from a reply that is in its family's format.
    let (mut open_family, mut in_use) = (None, [false; XML + 1]);
    tags.retain(|tag| {
        let is_text_if_unpaired =
            tag.in_sentence || never && (tag.family == XML || !in_use[tag.family]);
        let counts = match (open_family, tag.kind) {
            (Some(family), _) => family == tag.family,
            (None, Open) => !ended || last_end[tag.family] > tag.bytes.end || !is_text_if_unpaired,
            (None, Close) => !is_text_if_unpaired,
            (None, _) => true,
        };
        if counts && (tag.kind == Open || tag.kind.ends_reasoning()) {
            open_family = (tag.kind == Open).then_some(tag.family);
        }
        let starts_reply = !never && raw[..tag.bytes.start].trim_end().is_empty();
        in_use[tag.family] |= counts && (matches!(tag.kind, Open | Close) || starts_reply);
        counts
    });
    tags.retain(|tag| !matches!(tag.kind, End | Framing) || in_use[tag.family]);
    tags
}

/// Sorts the text between `tags` into the answer and the pieces of reasoning.
fn sort_text<'a>(raw: &'a str, tags: &[Tag]) -> (String, Vec<&'a str>) {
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
            TagKind::Close if !thinking => {
                thoughts.append(&mut visible);
                // Reasoning may speak of the final tag before the real answer comes.
                if from <= last_final || (in_final && !raw[from..].trim_start().is_empty()) {
                    thoughts.append(&mut finals);
                    in_final = false;
                }
            }
            TagKind::Close | TagKind::End => thinking = false,
            TagKind::Framing => {}
            TagKind::OpenFinal => (thinking, in_final) = (false, true),
            TagKind::CloseFinal => in_final = false,
        }
    }
    (if finals.is_empty() { visible } else { finals }.concat(), thoughts)
}

fn without_wrapper<'a>(answer: &'a str, raw: &str) -> &'a str {
    let inside = WRAPPERS.iter().find_map(|(layout, open, close)| {
        let inside = answer.strip_prefix(open).filter(|_| raw.contains(layout))?;
        Some(inside.strip_suffix(close).unwrap_or(inside).trim())
    });
    inside.unwrap_or(answer)
}

//! Markdown for platforms that read it themselves, but know no tables and only one kind of fence.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{
    markdown::{language, render},
    math::without_latex,
};
use crate::{MessagePart, Span, Style};

const FENCE: &str = "```";

/// `source` with readable formulas. Each fenced block and table becomes a [`Style::Block`] span, so
/// that it can be cut anywhere and then [`fenced`] again.
pub fn unfenced(source: &str) -> MessagePart {
    let source = &*without_latex(source);
    let mut part = MessagePart::default();
    let mut read = 0;
    let mut events = Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let (language, body) = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let language = language(&info);
                let keep_info = language.is_none() && !info.is_empty();
                let mut body = if keep_info { format!("{info}\n") } else { String::new() };
                while let Some((Event::Text(text), _)) = events.next() {
                    body.push_str(&text);
                }
                (language, body)
            }
            Event::Start(Tag::Table(_)) => {
                events.find(|(event, _)| *event == Event::End(TagEnd::Table));
                let lines = source[range.clone()].lines();
                let bare: Vec<_> = lines.map(|line| line.trim_start_matches([' ', '>'])).collect();
                (None, render(&bare.join("\n")).text)
            }
            _ => continue,
        };
        part.text.push_str(&source[read..range.start]);
        push_block(&mut part, language, &body);
        read = range.start + source[range].trim_end_matches('\n').len();
    }
    part.text.push_str(&source[read..]);
    if part.text.trim().is_empty() {
        return MessagePart::plain(source.replace(FENCE, "`\u{200b}``"));
    }
    part
}

/// Starts the block on a line of its own. A zero-width space keeps a fence inside it from closing
/// it.
fn push_block(part: &mut MessagePart, language: Option<String>, body: &str) {
    part.text.truncate(part.text.trim_end_matches([' ', '\t']).len());
    if !part.text.is_empty() && !part.text.ends_with('\n') {
        part.text.push('\n');
    }
    let start = part.text.len();
    let mut ticks = 0;
    for c in body.trim_end().chars() {
        ticks = if c == '`' { ticks + 1 } else { 0 };
        if ticks == FENCE.len() {
            part.text.push('\u{200b}');
            ticks = 1;
        }
        part.text.push(c);
    }
    if start < part.text.len() {
        part.spans.push(Span { range: start..part.text.len(), style: Style::Block(language) });
    }
}

/// The text of `part` with a fence around each block.
pub fn fenced(part: &MessagePart) -> String {
    let mut markdown = String::new();
    let mut read = 0;
    for Span { range, style } in &part.spans {
        if let Style::Block(language) = style {
            let (before, body) = (&part.text[read..range.start], &part.text[range.clone()]);
            let language = language.as_deref().unwrap_or_default();
            markdown.extend([before, FENCE, language, "\n", body, "\n", FENCE]);
            read = range.end;
        }
    }
    markdown + &part.text[read..]
}

/// The units that [`fenced`] adds for a span.
pub fn fence_units(style: &Style) -> usize {
    match style {
        Style::Block(language) => 2 * (FENCE.len() + 1) + language.as_ref().map_or(0, String::len),
        _ => 0,
    }
}

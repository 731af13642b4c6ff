//! Renders answers with tables or formulas as rich messages. They are built from blocks, because
//! Telegram's own Markdown would let a model ping people and embed media.

use std::{cmp::Reverse, ops::Range};

use serde_json::{Value, json};
use thinkd_channel::{
    Content, MessagePart, Span, Style,
    text::{self, Alignment, TableCells, units},
};
use url::Url;

use crate::render;

/// While the Markdown is rendered, each formula is one character from this private-use range.
const PLACEHOLDERS: Range<char> = '\u{f0000}'..'\u{ffffe}';
const MAX_COLUMNS: usize = 20;
/// About how much text the fallback of one rich message may have.
const MAX_UNITS: usize = 4000;

/// Each part has the text of an ordinary message, which is its fallback.
pub(crate) fn parts(source: &str) -> Vec<MessagePart> {
    let plain = |source: &str| render::parts(&Content::Markdown(source.into()));
    if source.contains(|c| PLACEHOLDERS.contains(&c)) || rich_message(source).is_none() {
        return plain(source);
    }
    let render_piece = |piece: &str| {
        let mut parts = plain(piece);
        if let [only] = &mut parts[..] {
            only.rich = rich_message(piece).map(|rich| rich.to_string());
        }
        parts
    };
    pieces(source).into_iter().flat_map(render_piece).collect()
}

/// Cuts `source` between its blocks, into pieces that fit a message if each block does.
fn pieces(source: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut length) = (Vec::new(), 0, 0);
    for text::Section { bytes, .. } in text::sections(source) {
        let added = units(&text::styled(&source[bytes.clone()]).text) + 2;
        if length + added > MAX_UNITS {
            pieces.push(&source[start..bytes.start]);
            (start, length) = (bytes.start, 0);
        }
        length += added;
    }
    pieces.push(&source[start..]);
    pieces
}

/// Returns `None` if `source` has neither a table nor a formula.
fn rich_message(source: &str) -> Option<Value> {
    let (mut builder, mut placeholders) = (Builder::default(), PLACEHOLDERS);
    let source = text::replace_formulas(source, |latex, is_display| {
        builder.formulas.push((latex.to_owned(), is_display));
        placeholders.next().map_or_else(|| latex.to_owned(), String::from)
    });
    let (mut blocks, mut read) = (Vec::new(), 0);
    for text::Section { bytes, table } in text::sections(&source) {
        if let Some(table) = table.filter(|table| table.alignments.len() <= MAX_COLUMNS) {
            blocks.extend(builder.prose(&source[read..bytes.start]));
            blocks.push(builder.table(&table));
            read = bytes.end;
        }
    }
    if read == 0 && builder.formulas.is_empty() {
        return None;
    }
    blocks.extend(builder.prose(&source[read..]));
    Some(json!({"blocks": blocks, "skip_entity_detection": true}))
}

#[derive(Default)]
struct Builder {
    /// The LaTeX of each placeholder, and whether it stands on a line of its own.
    formulas: Vec<(String, bool)>,
}

enum Node {
    Inline(Value),
    Block(Value),
    ParagraphEnd,
}

impl Builder {
    fn prose(&self, markdown: &str) -> Vec<Value> {
        let MessagePart { text, spans, .. } = styled(markdown);
        paragraphs(self.nodes(&text, 0..text.len(), &spans, true))
    }

    fn table(&self, table: &TableCells<'_>) -> Value {
        let cell = |is_header: bool, markdown: &str, alignment: &Alignment| {
            let align = match alignment {
                Alignment::Center => "center",
                Alignment::Right => "right",
                Alignment::Left | Alignment::None => "left",
            };
            // The first word keeps a cell such as `> 5` from being read as a quotation.
            let MessagePart { text, spans, .. } =
                styled(&format!("x {}", markdown.replace(r"\|", "|")));
            // A cell without text would be invisible.
            let text =
                if text.len() > 2 { self.inline(&text, 2..text.len(), &spans) } else { " ".into() };
            json!({"text": text, "align": align, "valign": "top", "is_header": is_header})
        };
        let rows = table.rows.iter().enumerate().map(|(number, row)| {
            let cells = row.iter().zip(&table.alignments);
            cells
                .map(|(markdown, alignment)| cell(number == 0, markdown, alignment))
                .collect::<Value>()
        });
        json!({"type": "table", "cells": rows.collect::<Value>(), "is_bordered": true})
    }

    fn inline(&self, text: &str, range: Range<usize>, spans: &[Span]) -> Value {
        let values =
            self.nodes(text, range, spans, false).into_iter().filter_map(|node| match node {
                Node::Inline(value) | Node::Block(value) => Some(value),
                Node::ParagraphEnd => None,
            });
        values.collect()
    }

    /// The `range` of `text`, with the nested `spans` inside it.
    fn nodes(
        &self,
        text: &str,
        range: Range<usize>,
        mut spans: &[Span],
        has_blocks: bool,
    ) -> Vec<Node> {
        let (mut nodes, mut read) = (Vec::new(), range.start);
        while let [Span { range: bytes, style }, rest @ ..] = spans {
            let (inner, later) =
                rest.split_at(rest.partition_point(|it| it.range.start < bytes.end));
            self.push_text(&mut nodes, text.get(read..bytes.start).unwrap_or_default(), has_blocks);
            let content = || self.inline(text, bytes.clone(), inner);
            let inline = |kind: &str| Node::Inline(json!({"type": kind, "text": content()}));
            nodes.push(match style {
                Style::Bold => inline("bold"),
                Style::Italic => inline("italic"),
                Style::Strike => inline("strikethrough"),
                Style::Link(url) => Node::Inline(
                    json!({"type": "url", "text": content(), "url": Url::parse(url).ok()}),
                ),
                Style::Block(language) if has_blocks => {
                    let mut block = json!({"type": "pre", "text": content()});
                    language.iter().for_each(|name| block["language"] = name.as_str().into());
                    Node::Block(block)
                }
                Style::Quote | Style::Collapsed if has_blocks => {
                    let blocks = paragraphs(self.nodes(text, bytes.clone(), inner, true));
                    Node::Block(json!({"type": "blockquote", "blocks": blocks}))
                }
                Style::Code | Style::Block(_) => inline("code"),
                Style::Quote | Style::Collapsed => Node::Inline(content()),
            });
            (read, spans) = (bytes.end, later);
        }
        self.push_text(&mut nodes, text.get(read..range.end).unwrap_or_default(), has_blocks);
        nodes
    }

    fn push_text(&self, nodes: &mut Vec<Node>, text: &str, has_blocks: bool) {
        let formula = |c: char| {
            self.formulas.get(u32::from(c).checked_sub(PLACEHOLDERS.start.into())? as usize)
        };
        let paragraphs = if has_blocks { text.split("\n\n").collect() } else { vec![text] };
        for (number, paragraph) in paragraphs.into_iter().enumerate() {
            nodes.extend((number > 0).then_some(Node::ParagraphEnd));
            for run in paragraph.split_inclusive(|c| formula(c).is_some()) {
                let words = run.trim_end_matches(|c| formula(c).is_some());
                nodes.extend((!words.is_empty()).then(|| Node::Inline(words.into())));
                if let Some((latex, is_display)) = run.chars().next_back().and_then(formula) {
                    let node = if *is_display && has_blocks { Node::Block } else { Node::Inline };
                    nodes.push(node(
                        json!({"type": "mathematical_expression", "expression": latex}),
                    ));
                }
            }
        }
    }
}

/// With each span before those inside it.
fn styled(markdown: &str) -> MessagePart {
    let mut part = text::styled(markdown);
    part.spans.sort_by_key(|it| (it.range.start, Reverse(it.range.end), it.style != Style::Quote));
    part
}

/// Makes a paragraph of each run of inline nodes that is not blank.
fn paragraphs(nodes: Vec<Node>) -> Vec<Value> {
    let (mut blocks, mut run) = (Vec::new(), Vec::new());
    for node in nodes.into_iter().chain([Node::ParagraphEnd]) {
        if let Node::Inline(value) = node {
            run.push(value);
            continue;
        }
        if let Some(Value::String(first)) = run.first_mut() {
            *first = first.trim_start_matches('\n').into();
        }
        if let Some(Value::String(last)) = run.last_mut() {
            *last = last.trim_end().into();
        }
        run.retain(|value| value != "");
        if !run.is_empty() {
            blocks.push(json!({"type": "paragraph", "text": std::mem::take(&mut run)}));
        }
        if let Node::Block(block) = node {
            blocks.push(block);
        }
    }
    blocks
}

//! Text, entities and keyboards as Telegram takes them.

use std::ops::Range;

use teloxide_core::types::{
    InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity, MessageEntityKind,
};
use thinkd_channel::{
    Button, Content, MessagePart, PreviewContent, Span, Style,
    text::{self, Limit, units},
};
use url::Url;

/// Telegram drops formatting past a hundred entities.
const LIMIT: Limit = Limit { units: 4096, spans: 100, markup: |_| 0 };
/// About how many characters of labels fit a row of buttons on a phone.
const ROW_WIDTH: usize = 30;

pub(crate) fn parts(content: &Content) -> Vec<MessagePart> {
    let whole = match content {
        Content::Plain(text) => MessagePart::plain(text),
        Content::Markdown(source) => text::styled(source),
        Content::Aside { title, body } => MessagePart::aside(title, body),
    };
    text::split(&without_pings(whole), LIMIT)
}

pub(crate) fn preview(preview: &PreviewContent) -> MessagePart {
    let whole = match preview.answer.trim() {
        "" => MessagePart::plain(preview.aside.trim()),
        _ => text::styled(&preview.answer),
    };
    text::tail(&without_pings(whole), LIMIT)
}

/// `part` in smaller pieces, for a server that finds it too long.
pub(crate) fn halves(part: &MessagePart) -> Vec<MessagePart> {
    text::split(part, Limit { units: units(&part.text).div_ceil(2), ..LIMIT })
}

/// `part` with fewer spans, after Telegram refused its entities with `description`. It loses the
/// link that is named there, or else all links, or else all formatting. No address is lost.
pub(crate) fn simplified(part: &MessagePart, description: &str) -> MessagePart {
    let is_named = |url: &str| {
        url.parse().is_ok_and(|url: Url| description.contains(&format!("'{url}'").to_lowercase()))
    };
    let (named, all) = (with_links_as_text(part, is_named), with_links_as_text(part, |_| true));
    let has_fewer = |other: &MessagePart| other.spans.len() < part.spans.len();
    if has_fewer(&named) {
        named
    } else if has_fewer(&all) && description.contains("url") {
        all
    } else {
        unformatted(&all)
    }
}

/// Replaces each chosen link by its address in brackets after its text.
fn with_links_as_text(part: &MessagePart, is_chosen: impl Fn(&str) -> bool) -> MessagePart {
    let mut part = part.clone();
    let chosen = |span: &Span| matches!(&span.style, Style::Link(url) if is_chosen(url));
    while let Some(index) = part.spans.iter().position(chosen) {
        let Span { range, style: Style::Link(url) } = part.spans.remove(index) else { break };
        let address = format!(" ({url})");
        part.text.insert_str(range.end, &address);
        for Span { range: other, .. } in &mut part.spans {
            other.start += if other.start >= range.end { address.len() } else { 0 };
            other.end += if other.end > range.end { address.len() } else { 0 };
        }
    }
    part
}

/// Without entities, only a full-width `＠` keeps a name from pinging.
fn unformatted(part: &MessagePart) -> MessagePart {
    let mut plain = String::new();
    let mut read = 0;
    for mention in mentions(&part.text) {
        plain.extend([&part.text[read..mention.start], "＠"]);
        read = mention.start + 1;
    }
    MessagePart::plain(plain + &part.text[read..])
}

/// Telegram makes a mention of every `@name`, except in code.
fn without_pings(part: MessagePart) -> MessagePart {
    let mentions: Vec<_> = mentions(&part.text).collect();
    text::with_code(part, mentions)
}

fn mentions(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('@').filter_map(|(at, _)| {
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let length = text[at + 1..].bytes().take_while(is_name).count();
        let in_word = text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        (length > 1 && !in_word).then_some(at..at + 1 + length)
    })
}

pub(crate) fn entities(part: &MessagePart) -> Option<Vec<MessageEntity>> {
    let entities = part.spans.iter().filter_map(|span| {
        let kind = match &span.style {
            Style::Bold => MessageEntityKind::Bold,
            Style::Italic => MessageEntityKind::Italic,
            Style::Strike => MessageEntityKind::Strikethrough,
            Style::Code => MessageEntityKind::Code,
            Style::Block(language) => MessageEntityKind::Pre { language: language.clone() },
            Style::Link(url) => MessageEntityKind::TextLink { url: url.parse().ok()? },
            Style::Quote => MessageEntityKind::Blockquote,
            Style::Collapsed => MessageEntityKind::ExpandableBlockquote,
        };
        let (before, inside) =
            (part.text.get(..span.range.start)?, part.text.get(span.range.clone())?);
        Some(MessageEntity::new(kind, units(before), units(inside)))
    });
    (!part.spans.is_empty()).then(|| entities.collect())
}

pub(crate) fn keyboard(buttons: &[Button]) -> Option<InlineKeyboardMarkup> {
    let widest = buttons.iter().map(|button| button.label.chars().count()).max()?;
    let rows = buttons.chunks((ROW_WIDTH / widest.max(1)).clamp(1, 4)).map(|row| {
        row.iter().map(|button| InlineKeyboardButton::callback(&button.label, &button.data))
    });
    Some(InlineKeyboardMarkup::new(rows))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn sent(content: &Content) -> Vec<Value> {
        parts(content).iter().map(|part| json!([part.text, entities(part)])).collect()
    }

    fn entity(kind: &str, offset: usize, length: usize) -> Value {
        json!({"type": kind, "offset": offset, "length": length})
    }

    #[test]
    fn entities_count_utf16_units_and_disable_mentions() {
        let content = Content::Markdown("😀 **hi @alice** a@b.example".into());
        let entities = [entity("bold", 3, 3), entity("code", 6, 6)];
        assert_eq!(sent(&content), [json!(["😀 hi @alice a@b.example", entities])]);
        assert_eq!(
            unformatted(&parts(&content)[0]),
            MessagePart::plain("😀 hi ＠alice a@b.example")
        );
    }

    #[test]
    fn a_long_aside_is_collapsed_in_every_part() {
        let content = Content::Aside { title: "Thinking".into(), body: "x".repeat(5000) };
        let quotes: Vec<_> = sent(&content).iter().map(|part| part[1][0].clone()).collect();
        let kind = "expandable_blockquote";
        assert_eq!(quotes, [entity(kind, 9, 4087), entity(kind, 0, 913)]);
    }

    #[test]
    fn a_preview_shows_the_aside_until_the_answer_begins() {
        let aside = format!("{} end", "x".repeat(5000));
        let thinking = preview(&PreviewContent { aside: aside.clone(), answer: String::new() });
        assert!(thinking.text.ends_with("x end") && units(&thinking.text) == 4096);
        assert_eq!(preview(&PreviewContent { aside, answer: "**So".into() }).text, "**So");
    }

    #[test]
    fn long_labels_get_rows_of_their_own() {
        let rows = |label: &str| {
            let buttons =
                vec![Button { label: label.into(), data: "d".into(), kind: Default::default() }; 6];
            keyboard(&buttons).unwrap().inline_keyboard.len()
        };
        assert_eq!((rows("high"), rows("provider/a-long-model")), (2, 6));
        assert_eq!(keyboard(&[]), None);
    }
}

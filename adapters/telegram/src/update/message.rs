//! The text of a message, and what its entities say about it.

use std::ops::Range;

use serde_json::Value;
use thinkd_channel::{Attachment, Message, MessageId};

use super::{attachment, rich};
use crate::{bot_user::BotUser, json::id};

/// The entities in which nothing is a directive.
const LITERAL: [&str; 6] =
    ["code", "pre", "blockquote", "expandable_blockquote", "url", "text_link"];

/// `None` for a service message, such as somebody joining.
pub(super) fn read(me: &BotUser, raw: &Value) -> Option<Message> {
    let mut message = written(raw);
    if message.text.is_empty() && message.attachments.is_empty() {
        return None;
    }
    let handle = me.handle();
    if raw.get("forward_origin").is_some() {
        message.literal = std::iter::once(0..message.text.len()).collect();
    } else {
        for (entity, range) in entities(raw, &message.text) {
            let name = message.text[range.clone()].trim_start_matches(|c| c != '@');
            match entity["type"].as_str().unwrap_or_default() {
                "mention" | "bot_command" => {
                    message.addressed |= name.eq_ignore_ascii_case(&handle)
                }
                "text_mention" => message.addressed |= entity["user"]["id"] == me.id,
                kind if LITERAL.contains(&kind) => message.literal.push(range),
                _ => {}
            }
        }
        message.addressed |= rich::mentions(&raw["rich_message"], &me.username);
    }

    // In a topic, Telegram marks every other message as a reply to the one that opened the topic.
    let replied = raw.get("reply_to_message").filter(|to| to.get("forum_topic_created").is_none());
    message.addressed |= replied.is_some_and(|to| to["from"]["id"] == me.id);
    let replied = replied.map(written).unwrap_or_default();
    let excerpt = raw["quote"]["text"].as_str().map(str::to_owned);
    message.quoted = Some(excerpt.unwrap_or(replied.text)).filter(|text| !text.is_empty());
    message.quoted_files = replied.attachments;
    message.quoted_files.retain(Attachment::is_file);
    message.id = id(&raw["message_id"]).map(MessageId);
    message.handles = vec![handle];
    Some(message)
}

fn written(raw: &Value) -> Message {
    let mut message = match raw["text"].as_str().or(raw["caption"].as_str()) {
        Some(text) => Message { text: text.to_owned(), ..Message::default() },
        None => rich::read(&raw["rich_message"]),
    };
    message.attachments.extend(attachment::read(raw));
    message
}

/// Each entity with its bytes. Offsets count UTF-16 units, and are kept inside the text.
fn entities<'a>(raw: &'a Value, text: &str) -> Vec<(&'a Value, Range<usize>)> {
    let Some(entities) = raw["entities"].as_array().or(raw["caption_entities"].as_array()) else {
        return Vec::new();
    };
    let starts: Vec<_> =
        text.char_indices().flat_map(|(at, c)| std::iter::repeat_n(at, c.len_utf16())).collect();
    let byte = |unit: u64| {
        usize::try_from(unit).ok().and_then(|unit| starts.get(unit)).map_or(text.len(), |at| *at)
    };
    let located = entities.iter().filter_map(|entity| {
        let (offset, length) = (entity["offset"].as_u64()?, entity["length"].as_u64()?);
        Some((entity, byte(offset)..byte(offset.saturating_add(length))))
    });
    located.collect()
}

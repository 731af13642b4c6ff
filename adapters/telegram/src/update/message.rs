//! What a message says, and whether it is meant for the bot.

use std::ops::Range;

use serde_json::Value;
use teloxide_core::types::{
    self, Chat, InlineKeyboardButtonKind, MessageEntityKind as Kind, MessageOrigin,
};
use thinkd_channel::{Attachment, Extra, Fragment, Message, MessageId, text::units};

use super::{media, rich};
use crate::bot_user::BotUser;

/// Clients split a longer text into several messages.
const MAX_UNITS: usize = 4096;
/// They prefer to split at a line break, so a part can be this short.
const NEAR_LIMIT_UNITS: usize = 3500;

/// `raw` is the JSON of `parsed`. Returns `None` for a service message, such as somebody joining.
pub(super) fn read(me: &BotUser, parsed: &types::Message, raw: &Value) -> Option<Message> {
    let mut message = content(me, parsed, raw);
    if message.text.is_empty() && message.extras.is_empty() && message.attachments.is_empty() {
        return None;
    }
    // In a topic, Telegram marks every other message as a reply to the one that opened the topic.
    let raw_replied = &raw["reply_to_message"];
    let replied =
        parsed.reply_to_message().filter(|_| raw_replied.get("forum_topic_created").is_none());
    message.addressed |=
        replied.and_then(|to| to.from.as_ref()).is_some_and(|from| from.id == me.id);
    // A forwarded message may be one of the bot's own.
    message.quotes_person = replied.is_some_and(|to| {
        to.from.as_ref().is_some_and(|from| !from.is_bot) && to.forward_origin().is_none()
    });
    let replied = replied.map(|to| content(me, to, raw_replied)).unwrap_or_default();
    let quoted =
        parsed.quote().map_or_else(|| replied.with_extras(&replied.text), |it| it.text.clone());
    message.quoted = Some(quoted).filter(|text| !text.is_empty());
    message.quoted_files = replied.attachments;
    message.quoted_files.retain(Attachment::is_file);
    message.id = Some(MessageId(parsed.id.to_string()));
    message.sent_at = parsed.date.timestamp_millis().try_into().ok();
    message.handles = vec![me.handle()];
    Some(message)
}

fn content(me: &BotUser, parsed: &types::Message, raw: &Value) -> Message {
    let mut message = match raw.get("rich_message") {
        Some(blocks) => rich::read(blocks, &me.username),
        None => text(me, parsed),
    };
    let buttons =
        parsed.reply_markup().into_iter().flat_map(|it| it.inline_keyboard.iter().flatten());
    for button in buttons {
        if let InlineKeyboardButtonKind::Url(url) = &button.kind {
            message.extras.push(link(&button.text, url.as_str()));
        }
    }
    media::add(&mut message, raw, media::describe(parsed));
    message.fragment = match (raw["media_group_id"].as_str(), units(&message.text)) {
        (Some(album), _) => Some(Fragment::Album(album.into())),
        (_, MAX_UNITS) => Some(Fragment::AtLimit),
        (_, NEAR_LIMIT_UNITS..MAX_UNITS) => Some(Fragment::NearLimit),
        _ => None,
    };
    if raw.get("forward_origin").is_some() {
        message.mark_forwarded(parsed.forward_origin().map(original_author).as_deref());
        message.addressed = false;
    }
    message
}

/// The text or caption, with what its entities say about it.
fn text(me: &BotUser, parsed: &types::Message) -> Message {
    let text = parsed.text().or(parsed.caption()).unwrap_or_default();
    let mut message = Message { text: text.into(), ..Message::default() };
    for (kind, range) in entities(parsed, text) {
        let covered = &text[range.clone()];
        match kind {
            Kind::Mention | Kind::BotCommand => {
                let name = covered.trim_start_matches(|c| c != '@');
                message.addressed |= name.eq_ignore_ascii_case(&me.handle());
            }
            Kind::TextMention { user } => message.addressed |= user.id == me.id,
            Kind::TextLink { url } => {
                message.extras.push(link(covered, url.as_str()));
                message.literal.push(range);
            }
            Kind::Code
            | Kind::Pre { .. }
            | Kind::Blockquote
            | Kind::ExpandableBlockquote
            | Kind::Url => {
                message.literal.push(range);
            }
            _ => {}
        }
    }
    message
}

/// Each entity with its bytes. teloxide's own conversion panics on an offset inside a character.
fn entities<'a>(parsed: &'a types::Message, text: &str) -> Vec<(&'a Kind, Range<usize>)> {
    let entities = parsed.entities().or(parsed.caption_entities()).unwrap_or_default();
    let starts: Vec<_> =
        text.char_indices().flat_map(|(at, c)| std::iter::repeat_n(at, c.len_utf16())).collect();
    let byte = |unit: usize| starts.get(unit).map_or(text.len(), |at| *at);
    let range = |offset: usize, length| byte(offset)..byte(offset.saturating_add(length));
    entities.iter().map(|entity| (&entity.kind, range(entity.offset, entity.length))).collect()
}

pub(super) fn link(label: &str, url: &str) -> Extra {
    Extra::new(format!("Link \"{label}\""), url)
}

fn original_author(origin: &MessageOrigin) -> String {
    let title = |chat: &Chat| chat.title().unwrap_or("a chat").to_owned();
    match origin {
        MessageOrigin::User { sender_user, .. } => sender_user.full_name(),
        MessageOrigin::HiddenUser { sender_user_name, .. } => sender_user_name.clone(),
        MessageOrigin::Chat { sender_chat: chat, author_signature, .. }
        | MessageOrigin::Channel { chat, author_signature, .. } => match author_signature {
            Some(signature) => format!("{signature} in {}", title(chat)),
            None => title(chat),
        },
    }
}

//! Extracts what a person sees in a message: its text, its files, and the rest as text.

use serde_json::{Value, json};
use serenity::model::{
    channel::{self, Embed, Poll, PollMedia, PollMediaEmoji},
    sticker::StickerItem,
};
use thinkd_channel::{Attachment, Extra, Message};

use crate::decode::decode;

/// The `type` of a text display, which is a component that serenity does not know.
const TEXT_DISPLAY: u8 = 10;

/// Decodes a message. Its text displays, which serenity would drop, become embeds.
pub(crate) fn decode_message(mut json: Value) -> Option<channel::Message> {
    let replied_forward = "/referenced_message/message_snapshots/0/message";
    for pointer in ["", "/message_snapshots/0/message", "/referenced_message", replied_forward] {
        let Some(message) = json.pointer_mut(pointer) else { continue };
        let texts = text_displays(message).join("\n");
        if let Some(Value::Array(embeds)) = message.get_mut("embeds").filter(|_| !texts.is_empty())
        {
            embeds.push(json!({"description": texts}));
        }
    }
    decode(json)
}

fn text_displays(parent: &Value) -> Vec<&str> {
    let components = parent["components"].as_array().into_iter().flatten();
    let texts = components.flat_map(|component| match component["type"] == TEXT_DISPLAY {
        true => component["content"].as_str().into_iter().collect(),
        false => text_displays(component),
    });
    texts.collect()
}

/// Fills in the id, text, extras and attachments. Discord does not say who wrote a forwarded
/// message.
pub(crate) fn read(source: &channel::Message) -> Message {
    let mut message = Message::default();
    if let Some(forward) = source.message_snapshots.first() {
        message.text.clone_from(&forward.content);
        add_media(&mut message, &forward.attachments, &forward.embeds, &forward.sticker_items);
        message.mark_forwarded(None);
    }
    message.id = Some(thinkd_channel::MessageId(source.id.to_string()));
    message.text.clone_from(&source.content);
    add_media(&mut message, &source.attachments, &source.embeds, &source.sticker_items);
    message.extras.extend(source.poll.as_deref().map(poll));
    message
}

fn add_media(
    message: &mut Message,
    files: &[channel::Attachment],
    embeds: &[Embed],
    stickers: &[StickerItem],
) {
    message.attachments.extend(files.iter().map(attachment));
    message.extras.extend(embeds.iter().filter_map(embed));
    message.extras.extend(stickers.iter().map(|sticker| Extra::new("Sticker", &sticker.name)));
}

fn attachment(file: &channel::Attachment) -> Attachment {
    let mime = file.content_type.as_deref().and_then(|kind| kind.split(';').next());
    Attachment {
        name: file.filename.clone(),
        mime: mime.map(str::to_owned),
        size: Some(file.size.into()),
        handle: Some(file.url.clone()),
    }
}

/// Returns `None` for an embed without words, such as the preview of a linked image.
fn embed(embed: &Embed) -> Option<Extra> {
    let author = embed.author.as_ref().map(|author| author.name.clone());
    let heading = [author, embed.title.clone(), embed.description.clone()].into_iter().flatten();
    let fields = embed.fields.iter().map(|field| format!("{}: {}", field.name, field.value));
    let footer = embed.footer.as_ref().map(|footer| footer.text.clone());
    let mut lines: Vec<_> = heading.chain(fields).chain(footer).collect();
    if lines.is_empty() {
        return None;
    }
    lines.extend(embed.url.clone());
    Some(Extra::new("Embed", lines.join("\n")))
}

fn poll(poll: &Poll) -> Extra {
    let answers = poll.answers.iter().map(|answer| {
        let mut counts = poll.results.iter().flat_map(|results| &results.answer_counts);
        let votes = counts.find(|count| count.id == answer.answer_id);
        let votes = votes.map(|votes| format!(" (votes: {})", votes.count)).unwrap_or_default();
        format!("- {}{votes}", poll_text(&answer.poll_media))
    });
    let lines: Vec<_> = [poll_text(&poll.question)].into_iter().chain(answers).collect();
    Extra::new("Poll", lines.join("\n"))
}

fn poll_text(media: &PollMedia) -> String {
    let text = media.text.as_deref().unwrap_or_default();
    match &media.emoji {
        Some(PollMediaEmoji::Name(emoji)) => format!("{emoji} {text}"),
        _ => text.to_owned(),
    }
}

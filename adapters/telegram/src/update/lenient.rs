//! Reads an update into teloxide's types. teloxide discards a whole message if it cannot read one of
//! its fields, so such fields are left out first.

use serde::Deserialize;
use serde_json::{Value, json};
use teloxide_core::types::{Message, MessageEntity, MessageKind, Update, UpdateKind};

/// The messages in an update, each before the one that contains it.
const MESSAGES: [&str; 5] = [
    "/message/reply_to_message",
    "/message",
    "/edited_message/reply_to_message",
    "/edited_message",
    "/callback_query/message",
];

/// Returns [`UpdateKind::Error`] for a kind of update that teloxide does not know.
pub(super) fn parse(raw: &Value) -> UpdateKind {
    let kind = parse_strictly(raw);
    if is_complete(&kind) {
        return kind;
    }
    let mut raw = raw.clone();
    remove_unknown_entities(&mut raw);
    for path in MESSAGES {
        if let Some(message) = raw.pointer_mut(path).filter(|message| !is_readable(message)) {
            *message = readable_fields(message);
        }
    }
    parse_strictly(&raw)
}

fn parse_strictly(raw: &Value) -> UpdateKind {
    Update::deserialize(raw).map_or(UpdateKind::Error(Value::Null), |update| update.kind)
}

fn is_complete(kind: &UpdateKind) -> bool {
    let has_content = |message: &Message| !matches!(message.kind, MessageKind::Empty {});
    match kind {
        UpdateKind::Message(message) | UpdateKind::EditedMessage(message) => {
            has_content(message) && message.reply_to_message().is_none_or(has_content)
        }
        other => !matches!(other, UpdateKind::Error(_)),
    }
}

fn is_readable(message: &Value) -> bool {
    is_complete(&parse_strictly(&json!({"update_id": 0, "message": message})))
}

fn remove_unknown_entities(node: &mut Value) {
    for (key, value) in node.as_object_mut().into_iter().flatten() {
        match value {
            Value::Array(entities) if key.ends_with("entities") => {
                entities.retain(|entity| MessageEntity::deserialize(entity).is_ok());
            }
            _ => remove_unknown_entities(value),
        }
    }
}

/// A text message with the text or caption of `message`, and each other field that teloxide can read.
fn readable_fields(message: &Value) -> Value {
    let mut kept = json!({
        "message_id": message["message_id"], "date": message["date"], "chat": message["chat"],
        "text": message["caption"].as_str().unwrap_or_default(),
    });
    for (key, value) in message.as_object().into_iter().flatten() {
        let mut candidate = kept.clone();
        candidate[if key == "caption_entities" { "entities" } else { key }] = value.clone();
        if is_readable(&candidate) {
            kept = candidate;
        }
    }
    kept
}

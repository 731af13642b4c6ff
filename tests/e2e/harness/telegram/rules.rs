//! What Telegram refuses whatever the state of the chat.

use std::ops::Range;

use serde_json::Value;

use super::super::{Call, CallKind, items};

/// Some of the emoji that Telegram allows as reactions.
const REACTIONS: [&str; 8] = ["👍", "👎", "👀", "🤔", "✍", "🤯", "😴", "😢"];

pub(super) fn check(Call { kind, method, text, body, .. }: &Call) -> Result<(), &'static str> {
    let in_group = body["chat_id"].as_i64().is_some_and(|id| id < 0);
    let units: Vec<_> = text.encode_utf16().collect();
    let sized =
        |value: &Value, most| value.as_str().is_some_and(|it| (1..=most).contains(&it.len()));
    let is_name = |name: &Value| {
        let matches = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        sized(name, 32) && name.as_str().is_some_and(|name| name.chars().all(matches))
    };
    let mut buttons = items(&body["reply_markup"]["inline_keyboard"]).iter().flat_map(items);
    let max_chars = match kind {
        CallKind::Respond => 200,
        _ if body.get("rich_message").is_some() => 32_768,
        _ if body.get("upload").is_some() => 1024,
        _ => 4096,
    };
    let rules = [
        (
            matches!(kind, CallKind::Send | CallKind::Edit)
                && text.trim().is_empty()
                && body["upload"].is_null(),
            "message text is empty",
        ),
        (text.chars().count() > max_chars, "message is too long"),
        (in_group && body["message_thread_id"] == 1, "message thread not found"),
        (*kind == CallKind::Draft && in_group, "TEXTDRAFT_PEER_INVALID"),
        (
            *kind == CallKind::Draft && body["draft_id"].as_i64().unwrap_or(0) == 0,
            "draft_id is invalid",
        ),
        (buttons.any(|button| !sized(&button["callback_data"], 64)), "BUTTON_DATA_INVALID"),
        (
            items(&body["reaction"]).iter().any(|it| REACTIONS.iter().all(|ok| it["emoji"] != *ok)),
            "REACTION_INVALID",
        ),
        (!entities_fit(items(&body["entities"]), &units), "can't parse entities"),
        (
            items(&body["commands"])
                .iter()
                .any(|it| !is_name(&it["command"]) || !sized(&it["description"], 256)),
            "BOT_COMMAND_INVALID",
        ),
        (
            method == "setwebhook"
                && !body["url"].as_str().is_some_and(|url| url.starts_with("https://")),
            "bad webhook: an HTTPS URL must be provided",
        ),
    ];
    rules.into_iter().find(|(broken, _)| *broken).map_or(Ok(()), |(_, rule)| Err(rule))
}

/// Entities lie on character boundaries and nest fully. Code holds nothing, and lies only in quotes.
fn entities_fit(entities: &[Value], units: &[u16]) -> bool {
    let range = |entity: &Value| -> Range<usize> {
        let [offset, length] =
            ["offset", "length"].map(|key| entity[key].as_u64().unwrap() as usize);
        offset..offset + length
    };
    let is = |entity: &Value, kinds: [&str; 2]| kinds.iter().any(|kind| entity["type"] == *kind);
    let is_code = |entity| is(entity, ["code", "pre"]);
    let is_quote = |entity| is(entity, ["blockquote", "expandable_blockquote"]);
    let is_boundary = |at| units.get(at).map_or(at == units.len(), |unit| unit & 0xFC00 != 0xDC00);
    let holds = |outer, inner| {
        let (around, within) = (range(outer), range(inner));
        let allowed =
            if is_quote(outer) { !is_quote(inner) } else { !is_code(outer) && !is_code(inner) };
        allowed && around.start <= within.start && within.end <= around.end
    };
    entities.len() <= 100
        && entities.iter().enumerate().all(|(index, one)| {
            let own = range(one);
            let agrees = |other| {
                let apart = range(other).end <= own.start || own.end <= range(other).start;
                apart || holds(one, other) || holds(other, one)
            };
            !own.is_empty()
                && is_boundary(own.start)
                && is_boundary(own.end)
                && entities[..index].iter().all(agrees)
        })
}

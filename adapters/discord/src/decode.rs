//! Reads Discord's JSON into serenity's types. serenity rejects a whole payload for one field that
//! it cannot read, so such a field is removed and the payload is read again.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use serde_path_to_error::Segment;

/// Bounds the work that one payload can cause.
const MAX_REPAIRS: usize = 64;

/// Returns `None` if a field that the adapter needs, such as an id, is missing or unreadable.
pub(crate) fn decode<T: DeserializeOwned>(mut json: Value) -> Option<T> {
    for _ in 0..MAX_REPAIRS {
        let error = match serde_path_to_error::deserialize(&json) {
            Ok(decoded) => return Some(decoded),
            Err(error) => error,
        };
        let path: Vec<_> = error.path().iter().map_while(step).collect();
        if repair(&mut json, &path, &error.inner().to_string()).is_none() {
            // The error's own text may quote a message.
            let (kind, field) = (std::any::type_name::<T>(), error.path());
            tracing::warn!("skipped an unreadable {kind} from Discord, at `{field}`");
            return None;
        }
    }
    tracing::warn!(
        "skipped a {} from Discord with too many unreadable fields",
        std::any::type_name::<T>()
    );
    None
}

/// Decodes each element of an array on its own, and leaves out those that are unreadable.
pub(crate) fn decode_each<T: DeserializeOwned>(array: Value) -> impl Iterator<Item = T> {
    let elements = if let Value::Array(elements) = array { elements } else { Vec::new() };
    elements.into_iter().filter_map(decode)
}

fn step(segment: &Segment) -> Option<String> {
    match segment {
        Segment::Map { key } => Some(key.clone()),
        Segment::Seq { index } => Some(index.to_string()),
        Segment::Enum { .. } | Segment::Unknown => None,
    }
}

/// Supplies the missing field that `error` names, or else removes the value at `path`.
fn repair(json: &mut Value, path: &[String], error: &str) -> Option<()> {
    let missing = error.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
    if let Some((name, value)) = missing.and_then(|name| Some((name, placeholder(name)?)))
        && let Some(Value::Object(fields)) = find(json, path)
        && !fields.contains_key(name)
    {
        fields.insert(name.to_owned(), value);
        return Some(());
    }
    // Without its `guild_id`, a message in a server would pass for a direct message.
    let (last, parents) = path.split_last().filter(|_| path != ["guild_id"])?;
    match find(json, parents)? {
        Value::Object(fields) => fields.remove(last).map(drop),
        Value::Array(elements) => {
            last.parse().ok().filter(|at| *at < elements.len()).map(|at| drop(elements.remove(at)))
        }
        _ => None,
    }
}

fn find<'a>(json: &'a mut Value, path: &[String]) -> Option<&'a mut Value> {
    path.iter().try_fold(json, |value, step| match value {
        Value::Array(elements) => elements.get_mut(step.parse::<usize>().ok()?),
        other => other.get_mut(step),
    })
}

/// A neutral value for each field that serenity requires and the adapter can do without.
fn placeholder(field: &str) -> Option<Value> {
    Some(match field {
        "allow_multiselect"
        | "bot_public"
        | "bot_require_code_grant"
        | "deaf"
        | "hoist"
        | "managed"
        | "mention_everyone"
        | "mute"
        | "pinned"
        | "tts" => json!(false),
        "attachment_size_limit"
        | "color"
        | "flags"
        | "format_type"
        | "layout_type"
        | "position"
        | "primary_color"
        | "size"
        | "type"
        | "v"
        | "version" => json!(0),
        "content" | "description" | "locale" | "name" | "proxy_url" | "resume_gateway_url"
        | "username" | "verify_key" => json!(""),
        "attachments" | "embeds" | "entitlements" | "guilds" | "mention_roles" | "mentions"
        | "roles" => json!([]),
        "colors" => json!({}),
        "filename" => json!("file"),
        "timestamp" => json!("2015-01-01T00:00:00Z"),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serenity::model::channel::Message;

    use super::*;

    fn message() -> Value {
        let file = json!({"id": "4", "filename": "a.txt", "size": 1, "url": "u", "proxy_url": "p"});
        let plain = json!({
            "id": "1", "channel_id": "2", "guild_id": "9", "type": 0, "content": "hi",
            "author": {"id": "3", "username": "al", "avatar": null}, "attachments": [file],
            "timestamp": "2026-01-01T00:00:00Z", "tts": false, "pinned": false, "flags": 0,
            "mention_everyone": false, "mentions": [], "mention_roles": [], "nonce": "n",
            "embeds": [{"title": "t", "color": 1}], "components": [], "member": {"roles": []},
        });
        let mut reply = plain.clone();
        reply["referenced_message"] = plain;
        reply
    }

    fn pointers(json: &Value, at: &str) -> Vec<String> {
        let children: Vec<_> = match json {
            Value::Object(fields) => fields.iter().map(|(k, v)| (format!("{at}/{k}"), v)).collect(),
            Value::Array(all) => {
                all.iter().enumerate().map(|(n, v)| (format!("{at}/{n}"), v)).collect()
            }
            _ => Vec::new(),
        };
        children
            .into_iter()
            .flat_map(|(at, child)| pointers(child, &at).into_iter().chain([at]))
            .collect()
    }

    #[test]
    fn no_single_strange_field_loses_a_message_unless_it_says_who_wrote_it_or_where() {
        let essential = ["/id", "/channel_id", "/guild_id", "/author", "/author/id"];
        for pointer in pointers(&message(), "") {
            for strange in [json!({"type": 99, "new": true}), json!([[1]]), json!(-0.5)] {
                let mut json = message();
                *json.pointer_mut(&pointer).unwrap() = strange;
                let text = decode::<Message>(json).map(|message| message.content);
                let expected = if pointer == "/content" { "" } else { "hi" };
                let expected = (!essential.contains(&pointer.as_str())).then_some(expected);
                assert_eq!(text.as_deref(), expected, "{pointer}");
            }
        }
    }

    #[test]
    fn only_the_unreadable_field_is_left_out() {
        let mut json = message();
        json["attachments"][0]["waveform"] = json!(7);
        json["referenced_message"]["components"] =
            json!([{"type": 1, "components": [{"type": 99}]}]);
        let message = decode::<Message>(json).unwrap();
        assert_eq!(message.attachments[0].url, "u");
        assert_eq!(message.referenced_message.unwrap().content, "hi");
    }
}

//! A rich message, which has a tree of blocks in place of text. The JSON reader bounds its depth.

use serde_json::Value;
use thinkd_channel::Message;

use super::{media, message::link};

/// The fields of a node that hold what people read, in reading order.
const CONTENT: [&str; 10] = [
    "label",
    "summary",
    "text",
    "expression",
    "alternative_text",
    "blocks",
    "items",
    "cells",
    "caption",
    "credit",
];
/// The nodes in which nothing is a directive.
const LITERAL: [&str; 6] =
    ["code", "pre", "blockquote", "expandable_blockquote", "pullquote", "url"];

pub(super) fn read(rich: &Value, username: &str) -> Message {
    let mut message = Message { addressed: mentions(rich, username), ..Message::default() };
    write(&mut message, rich);
    message
}

fn mentions(node: &Value, username: &str) -> bool {
    match node {
        Value::Array(nodes) => nodes.iter().any(|node| mentions(node, username)),
        Value::Object(_) => {
            let name = node["username"].as_str().unwrap_or_default().trim_start_matches('@');
            name.eq_ignore_ascii_case(username)
                || CONTENT.iter().any(|key| mentions(&node[key], username))
        }
        _ => false,
    }
}

fn write(message: &mut Message, node: &Value) {
    match node {
        Value::String(text) => message.text.push_str(text),
        Value::Array(nodes) => nodes.iter().for_each(|node| write(message, node)),
        Value::Object(_) => {
            let start = message.text.len();
            let fields = CONTENT.iter().filter_map(|key| Some((*key, node.get(key)?)));
            let gap = if node.get("label").is_some() { " " } else { "\n" };
            joined(message, fields, gap, write_field);
            if node["type"].as_str().is_some_and(|kind| LITERAL.contains(&kind)) {
                message.literal.push(start..message.text.len());
            }
            if let Some(url) = node["url"].as_str().filter(|url| **url != message.text[start..]) {
                message.extras.push(link(&message.text[start..], url));
            }
            media::add(message, node, None);
        }
        _ => {}
    }
}

fn write_field(message: &mut Message, (key, value): (&str, &Value)) {
    match key {
        "blocks" | "items" => joined(message, children(value), "\n", write),
        "cells" => joined(message, children(value), "\n", |message, row| {
            joined(message, children(row), " | ", write);
        }),
        _ => write(message, value),
    }
}

fn children(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn joined<T>(
    message: &mut Message,
    items: impl Iterator<Item = T>,
    gap: &str,
    write: impl Fn(&mut Message, T),
) {
    for (index, item) in items.enumerate() {
        if index > 0 {
            message.text.push_str(gap);
        }
        write(message, item);
    }
}

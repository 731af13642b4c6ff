//! A model call, as it was received.

use std::time::Instant;

use axum::http::HeaderMap;
use serde_json::Value;

use super::{super::items, WireFormat};

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) wire: WireFormat,
    /// The path, including the query string.
    pub(crate) path: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Value,
    /// The bytes of the body.
    pub(crate) size: usize,
    pub(crate) at: Instant,
}

impl Request {
    /// Chat Completions' `reasoning_effort`, or nothing.
    pub(crate) fn effort(&self) -> &str {
        self.body["reasoning_effort"].as_str().unwrap_or_default()
    }

    /// The conversation, in the wire format's own form.
    pub(crate) fn messages(&self) -> &[Value] {
        let list = ["messages", "input", "contents"].iter().find_map(|key| self.body.get(key));
        list.map_or(&[], items)
    }

    /// The strings of the last message, a line each: the question, or a tool's result.
    pub(crate) fn question(&self) -> String {
        self.messages().last().map(strings).unwrap_or_default()
    }

    /// The last line of the question, which is what somebody typed if they typed one line.
    pub(crate) fn last_line(&self) -> String {
        self.question().lines().last().unwrap_or_default().to_owned()
    }

    /// Every string in the body, a line each and unescaped.
    pub(crate) fn text(&self) -> String {
        strings(&self.body)
    }

    /// The names of the tools on offer.
    pub(crate) fn tools(&self) -> Vec<&str> {
        let tools = &self.body["tools"];
        let tools = items(tools[0].get("functionDeclarations").unwrap_or(tools));
        tools.iter().filter_map(|it| it.get("function").unwrap_or(it)["name"].as_str()).collect()
    }
}

fn strings(value: &Value) -> String {
    let inner: Vec<_> = match value {
        Value::String(text) => return text.clone(),
        Value::Array(values) => values.iter().collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| !["role", "type"].contains(&key.as_str()))
            .map(|it| it.1)
            .collect(),
        _ => Vec::new(),
    };
    inner.into_iter().map(strings).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

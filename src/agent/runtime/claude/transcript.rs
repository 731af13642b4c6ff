//! The history, as a conversation file for `claude --resume`.

use std::io::{self, BufWriter, Write};

use serde_json::{Map, Value, json};
use tempfile::NamedTempFile;

use crate::{
    agent::text::safe_name,
    conversation::{Entry, ToolCall, ToolResult},
    provider::{Request, formats::parts},
};

/// The program goes on only after a user's message, also where tool results came last.
const GO_ON: &str = "Go on from those tool results.";
/// The Messages API refuses a message with no content.
const NOTHING: &str = "(empty)";

/// Gives the earlier entries in a private file, if there are any, and the new message's content.
pub(super) fn write(request: &Request<'_>) -> io::Result<(Option<NamedTempFile>, Vec<Value>)> {
    let (earlier, question) = match request.entries.split_last() {
        Some((last @ Entry::Question(_), earlier)) => (earlier, content(last, request)),
        _ => (&request.entries[..], vec![text(GO_ON)]),
    };
    if earlier.is_empty() {
        return Ok((None, question));
    }
    let file = tempfile::Builder::new().prefix("thinkd-").suffix(".jsonl").tempfile()?;
    let mut lines = BufWriter::new(file);
    let uuid = |number: usize| format!("00000000-0000-4000-8000-{number:012}");
    let now = jiff::Timestamp::now();
    for (number, entry) in earlier.iter().enumerate() {
        let role = if matches!(entry, Entry::Reply(_)) { "assistant" } else { "user" };
        let (content, model) = (content(entry, request), &request.model.wire.name);
        let line = json!({
            "type": role,
            "uuid": uuid(number),
            "parentUuid": number.checked_sub(1).map(uuid),
            "timestamp": now,
            "message": { "id": uuid(number), "role": role, "model": model, "content": content },
        });
        writeln!(lines, "{line}")?;
    }
    Ok((Some(lines.into_inner()?), question))
}

fn content(entry: &Entry, request: &Request<'_>) -> Vec<Value> {
    let said = |said: &str| (!said.trim().is_empty()).then(|| text(said));
    let blocks: Vec<_> = match entry {
        Entry::Question(question) => {
            let prompt = request.prompt(question);
            prompt.media.into_iter().map(parts::messages).chain(said(&prompt.text)).collect()
        }
        Entry::Reply(reply) => reply.blocks_by(&request.model.wire.author).unwrap_or_else(|| {
            said(&reply.text).into_iter().chain(reply.calls.iter().map(call)).collect()
        }),
        Entry::Results(results) => results.iter().map(result).collect(),
    };
    if blocks.is_empty() { vec![text(NOTHING)] } else { blocks }
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

/// Other providers' ids may hold characters that the Messages API refuses.
fn call(call: &ToolCall) -> Value {
    let input: Map<_, _> = serde_json::from_str(&call.arguments).unwrap_or_default();
    json!({ "type": "tool_use", "id": safe_name(&call.id), "name": call.name, "input": input })
}

fn result(result @ ToolResult { id, failed, .. }: &ToolResult) -> Value {
    let (id, content) = (safe_name(id), [text(&result.text())]);
    json!({ "type": "tool_result", "tool_use_id": id, "content": content, "is_error": failed })
}

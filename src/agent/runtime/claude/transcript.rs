//! The history, as a conversation file for `claude --resume`.

use std::io::{self, BufWriter, Write};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::{
    conversation::{Entry, ToolResult},
    provider::{
        ModelRequest,
        formats::{
            messages::{reply_blocks, text_block, tool_result},
            parts,
        },
    },
};

/// The program continues only after a user message, even if tool results came last.
const CONTINUE_PROMPT: &str = "Go on from those tool results.";
/// The Messages API refuses a message with no content.
const EMPTY_CONTENT: &str = "(empty)";

/// Returns a private file with the earlier entries, if there are any, and the content of the new
/// message.
pub(super) fn write(request: &ModelRequest<'_>) -> io::Result<(Option<NamedTempFile>, Vec<Value>)> {
    let (earlier, question) = match request.entries.split_last() {
        Some((last @ Entry::Question(_), earlier)) => (earlier, content(last, request)),
        _ => (&request.entries[..], vec![text_block(CONTINUE_PROMPT)]),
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

fn content(entry: &Entry, request: &ModelRequest<'_>) -> Vec<Value> {
    let message_text =
        |message_text: &str| (!message_text.trim().is_empty()).then(|| text_block(message_text));
    let blocks: Vec<_> = match entry {
        Entry::Question(question) => {
            let prompt = request.prompt(question);
            prompt
                .media
                .into_iter()
                .map(parts::messages)
                .chain(message_text(&prompt.text))
                .collect()
        }
        Entry::Reply(reply) => reply_blocks(request, reply),
        Entry::Results(results) => results.iter().map(|it| result(request, it)).collect(),
    };
    if blocks.is_empty() { vec![text_block(EMPTY_CONTENT)] } else { blocks }
}

fn result(request: &ModelRequest<'_>, result: &ToolResult) -> Value {
    tool_result(result, parts::text_then_media(request.result(result), parts::messages).into())
}

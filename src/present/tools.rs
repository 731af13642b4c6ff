//! The messages that `/verbose` shows for tool calls.

use crate::text::{self, Text, truncate};

const MAX_OUTPUT_CHARS: usize = 1500;

/// Announces a call, as in `🛠️ Exec: check JS syntax for /tmp/app.js`.
pub fn line(emoji: &str, title: Text, explanation: Text, raw: Option<&str>) -> Text {
    let line = text::tool_line(emoji, title, explanation);
    Text::join([line].into_iter().chain(raw.map(|raw| truncate(raw, 500).into())), ", ")
}

/// A tool's output, which only `/verbose full` shows.
pub fn output(emoji: &str, title: Text, output: &str) -> Text {
    match output.trim_end() {
        "" => text::tool_no_output(emoji, title),
        output => text::tool_output(emoji, title, truncate(output, MAX_OUTPUT_CHARS)),
    }
}

/// Says that a tool failed. Callers pass `detail` only under `/verbose full`.
pub fn failure(title: Text, brief: Text, detail: Option<&str>) -> Text {
    let detail = detail.map(str::trim_end).filter(|detail| !detail.is_empty());
    let detail = detail.map(|detail| truncate(detail, MAX_OUTPUT_CHARS).into());
    Text::lines([text::tool_failed(title, brief.single_line(200))].into_iter().chain(detail))
}

//! Recognises that a provider rejected a level, an optional field, a tool or an image of a request.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    CallError, ModelRequest, ProviderError, ToolSpec, classify::ErrorReport, formats::WireFormat,
};
use crate::{
    catalog::{Rejected, markers, remove_field},
    conversation::Entry,
};

/// What a provider's error says that it rejected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RejectionCause {
    Settings {
        rejected: Vec<Rejected>,
        /// Whether the error repeats words of the conversation. It then says nothing certain about
        /// the model, because a provider may quote what a user or a model wrote.
        may_be_echo: bool,
    },
    /// The MCP tool with this name.
    Tool(String),
    /// An image, or the number of images.
    Images,
}

/// The fields without which a request gets the same answer: what errors call each one, and its
/// paths in a request.
const OPTIONAL_FIELDS: [(&[&str], &[&str]); 11] = [
    (
        &["reasoning.summary", "reasoning summar", "\"summary\"", "'summary'"],
        &["reasoning.summary"],
    ),
    (
        &[
            "reasoning.encrypted_content",
            "encrypted content is not supported",
            "'include'",
            "param=include;",
        ],
        &["include"],
    ),
    (
        &[".display", "`display`"],
        &["thinking.display", "additionalModelRequestFields.thinking.display"],
    ),
    (
        &["includethoughts", "include_thoughts"],
        &["generationConfig.thinkingConfig.includeThoughts"],
    ),
    (
        &["cache_control", "prompt caching"],
        &[
            "cache_control",
            "system.*.cache_control",
            "tools.*.cache_control",
            "messages.*.content.*.cache_control",
        ],
    ),
    (
        &["cachepoint", "cache point", "prompt caching"],
        &["system.*.cachePoint", "messages.*.content.*.cachePoint"],
    ),
    (&["prompt_cache_key"], &["prompt_cache_key"]),
    (&["prompt_cache_options"], &["prompt_cache_options"]),
    (&["prompt_cache_retention"], &["prompt_cache_retention"]),
    (&["session_id"], &["session_id"]),
    (&["stream_options", "include_usage"], &["stream_options"]),
];

/// What errors call an effort marker, its parts, or the header that allows it.
const MARKER_WORDS: &[&str] = &[
    "output_config",
    "configuration_update",
    "mid-conversation",
    "anthropic-beta",
    "system",
    "role",
];

/// An error is about the level if it has one word of each of the next two lists and none of the
/// third.
const LEVEL_WORDS: &[&str] = &["effort", "think", "reasoning"];
const COMPLAINTS: &[&str] = &[
    "support",
    "invalid ",
    "invalid:",
    "not a valid",
    "not valid",
    "mandatory",
    "cannot",
    "must be",
    "should be",
    "unknown",
    "unrecognized",
    "unexpected",
    "not permitted",
    "not allowed",
    "not available",
    "only works",
    "exceeds",
    "out of range",
    "restricted",
    "does not match",
];
const OTHER_SUBJECTS: &[&str] = &[
    "messages.",
    "messages[",
    "input[",
    "contents[",
    "tools.",
    "tools[",
    "reasoning_content",
    "schema",
    "signature",
    "block",
    "encrypted",
    "tool_choice",
    "temperature",
    "top_p",
    "image",
];
/// These say that a field is unknown, and not only its value.
const UNKNOWN_FIELD: &[&str] = &[
    "unsupported parameter",
    "unknown parameter",
    "unknown field",
    "unknown name",
    "unrecognized request argument",
    "extra inputs are not permitted",
    "does not support parameter",
];
/// How many consecutive words an error must share with the conversation to count as an echo.
const ECHO_WORDS: usize = 4;

/// What `error` says that the provider rejected in `request`.
pub(super) fn find(
    error: &CallError,
    request: &ModelRequest<'_>,
    format: &dyn WireFormat,
) -> Option<RejectionCause> {
    let CallError::Reported { status, body, .. } = error else { return None };
    let report = ErrorReport::read(body);
    // A passing fault of the server must not be taken for a rejection, which lasts a day.
    let blames_request = match status {
        Some(400 | 403 | 422) => true,
        // llama.cpp answers 500 when a model's template refuses a level.
        Some(500) => report.has(&["jinja", "chat template"]),
        Some(_) => false,
        None => report.blames_request(),
    };
    if !blames_request || report.is_overflow() {
        return None;
    }
    let has_markers = report.has(MARKER_WORDS) && !request.marker_plan().is_empty();
    let fields = named_fields(&report, request.body(format));
    let fields =
        fields.or_else(|| has_markers.then(|| vec![Rejected::Field(markers::FIELD.into())]));
    let Some(rejected) = fields.or_else(|| named_level(&report, request)) else {
        let images = || report.has(&["image"]).then_some(RejectionCause::Images);
        return named_tool(&report, request).or_else(images);
    };
    Some(settings(rejected, report, request))
}

impl ProviderError {
    /// Recognises a rejected level in the error of a program, which quotes its provider.
    pub(crate) fn with_rejected_level(self, request: &ModelRequest<'_>) -> Self {
        let Self::Refused(text) = &self else { return self };
        let report = ErrorReport::read(&text.to_string());
        if named_level(&report, request).is_none() {
            return self;
        }
        let cause = settings(vec![Rejected::Level(request.level)], report, request);
        Self::Rejected(cause, Box::new(self))
    }
}

fn settings(
    rejected: Vec<Rejected>,
    report: ErrorReport,
    request: &ModelRequest<'_>,
) -> RejectionCause {
    let may_be_echo = report.message.is_some_and(|message| is_echo(&message, &request.entries));
    RejectionCause::Settings { rejected, may_be_echo }
}

/// The optional fields of `body` that the error names.
fn named_fields(report: &ErrorReport, mut body: Value) -> Option<Vec<Rejected>> {
    let named = OPTIONAL_FIELDS.iter().filter(|(names, _)| report.has(names));
    let sent = named.flat_map(|(_, paths)| *paths).filter(|path| remove_field(&mut body, path));
    let rejected: Vec<_> = sent.map(|path| Rejected::Field((*path).into())).collect();
    (!rejected.is_empty()).then_some(rejected)
}

/// The MCP tool that the error gives the name or the position of.
fn named_tool(report: &ErrorReport, request: &ModelRequest<'_>) -> Option<RejectionCause> {
    let words = report.words();
    // Bedrock counts from 1, and Gemini puts all tools into the first item of `tools`.
    let lists = [("toolconfig.tools.", 1), ("declarations[", 0), ("tools.", 0), ("tools[", 0)];
    let position = lists.into_iter().find_map(|(list, first)| {
        let number = words.split_once(list)?.1.split(|c: char| !c.is_ascii_digit()).next()?;
        number.parse::<usize>().ok()?.checked_sub(first)
    });
    let is_named = |tool: &&ToolSpec| {
        let mut names = words.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
        report.has(&["schema", "parameters"])
            && names.any(|name| name.eq_ignore_ascii_case(&tool.name))
    };
    let tool = request
        .tools
        .iter()
        .copied()
        .find(is_named)
        .or_else(|| request.tools.get(position?).copied())?;
    tool.name.contains("__").then(|| RejectionCause::Tool(tool.name.clone()))
}

fn named_level(report: &ErrorReport, request: &ModelRequest<'_>) -> Option<Vec<Rejected>> {
    // The model's name may contain "think", and ours does.
    let words =
        report.words().replace(&request.model.wire.name.to_lowercase(), "").replace("thinkd", "");
    let is_about_level = LEVEL_WORDS.iter().any(|word| words.contains(word))
        && report.has(COMPLAINTS)
        && !report.has(OTHER_SUBJECTS);
    if !is_about_level {
        return None;
    }
    let sent = request.model.profile.remap(request.level).fields.as_object()?;
    // If only some of a level's fields were left out, the rest would ask for another level.
    let letters = |text: &str| text.replace('_', "");
    let is_unknown = report.has(UNKNOWN_FIELD)
        && !sent.is_empty()
        && sent.keys().all(|name| letters(&words).contains(&letters(name)));
    let fields = sent.keys().cloned().map(Rejected::Field);
    Some(if is_unknown { fields.collect() } else { vec![Rejected::Level(request.level)] })
}

fn is_echo(message: &str, entries: &[&Entry]) -> bool {
    let words = |text: &str| -> Vec<String> {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(str::to_lowercase).collect()
    };
    let message = words(message);
    let length = message.len().clamp(1, ECHO_WORDS);
    let runs: HashSet<_> = message.windows(length).collect();
    let shares = |text: &str| words(text).windows(length).any(|run| runs.contains(run));
    entries.iter().any(|entry| match entry {
        Entry::Question(question) => shares(&question.prompt(|_| false).text),
        Entry::Reply(reply) => {
            shares(&reply.text)
                || shares(&reply.reasoning)
                || reply.calls.iter().any(|call| shares(&call.name) || shares(&call.arguments))
        }
        Entry::Results(results) => results.iter().any(|result| shares(&result.text())),
    })
}

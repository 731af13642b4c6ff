//! Google's Gemini.

use serde_json::{Value, json};

use super::{
    WireFormat, arguments, count, list, nonblank_text, object, parts, path_segment, safe_id, text,
};
use crate::{
    conversation::{Entry, Reply, ToolResult, Usage},
    provider::{
        CallError, ModelRequest, StreamDelta,
        framing::StreamEvent,
        reply_builder::{ReplyBuilder, StreamState},
    },
};

/// Replaces the signature of a call that another model made.
pub(super) const FOREIGN_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) struct Gemini;

impl WireFormat for Gemini {
    fn url(&self, base: &str, model: &str) -> String {
        let version = if base.matches('/').count() > 2 { "" } else { "/v1beta" };
        format!("{base}{version}/models/{}:streamGenerateContent?alt=sse", path_segment(model))
    }

    fn key_header(&self) -> Option<&'static str> {
        Some("x-goog-api-key")
    }

    fn encode(&self, request: &ModelRequest<'_>, _: &mut Value) -> Value {
        let mut contents: Vec<Value> = Vec::new();
        for entry in &request.entries {
            let (role, parts): (_, Value) = match entry {
                Entry::Question(question) => {
                    ("user", parts::media_then_text(request.prompt(question), parts::gemini).into())
                }
                Entry::Reply(reply) => (
                    "model",
                    request.own_blocks(reply).unwrap_or_else(|| reply_parts(reply)).into(),
                ),
                Entry::Results(results) => {
                    let calls = contents.last().map_or(&[][..], |reply| list(&reply["parts"]));
                    (
                        "user",
                        results.iter().map(|result| response(request, result, calls)).collect(),
                    )
                }
            };
            contents.push(object([("role", role.into()), ("parts", parts)]));
            if let Entry::Results(results) = entry
                && let Some(media) = request.media_of(results)
            {
                let parts = parts::text_then_media(media, parts::gemini);
                contents.push(object([("role", "user".into()), ("parts", parts.into())]));
            }
        }
        let tools = request.tools(|tool| {
            json!({ "name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters })
        });
        let limits = object([
            ("maxOutputTokens", request.max_tokens().into()),
            ("temperature", request.model.temperature(request.level).into()),
        ]);
        object([
            ("systemInstruction", json!({ "parts": [{ "text": request.system }] })),
            ("contents", contents.into()),
            ("tools", tools.map(|tools| json!([{ "functionDeclarations": tools }])).into()),
            ("generationConfig", limits),
        ])
    }

    fn decode(&self, event: &StreamEvent, builder: &mut ReplyBuilder<'_>) -> Result<(), CallError> {
        let event: Value = serde_json::from_str(&event.data)?;
        if event["error"].is_object() {
            return Err(CallError::in_stream(&event));
        }
        if let Some(reason) = event["promptFeedback"]["blockReason"].as_str() {
            return Err(CallError::Declined(reason.into()));
        }
        if let Some(usage) = event.get("usageMetadata") {
            let thinking = count(&usage["thoughtsTokenCount"]);
            let output = count(&usage["candidatesTokenCount"]).saturating_add(thinking);
            let input = count(&usage["promptTokenCount"]);
            let cache_read = count(&usage["cachedContentTokenCount"]);
            builder.usage = Usage { input, cache_read, output, thinking, ..Usage::default() };
        }
        let candidate = &event["candidates"][0];
        for part in list(&candidate["content"]["parts"]) {
            add_part(part, builder);
        }
        if let Some(token) = candidate["continuationToken"].as_str() {
            builder.continuation = Some(json!({ "continuationToken": token }));
        }
        match text(&candidate["finishReason"]) {
            "" | "FINISH_REASON_UNSPECIFIED" => {}
            reason @ ("STOP" | "MAX_TOKENS" | "CONTINUATION") => {
                (builder.cut, builder.state) = (reason != "STOP", StreamState::ReplyComplete);
                builder.continuation.take_if(|_| reason != "CONTINUATION");
            }
            reason @ "MISSING_THOUGHT_SIGNATURE" => {
                return Err(CallError::in_stream(&reason.into()));
            }
            reason @ ("MALFORMED_FUNCTION_CALL"
            | "MALFORMED_RESPONSE"
            | "UNEXPECTED_TOOL_CALL"
            | "OTHER") => {
                return Err(CallError::MalformedReply(reason.into()));
            }
            reason => return Err(CallError::Declined(reason.into())),
        }
        Ok(())
    }
}

/// Streams a part and keeps it to send back. Unsigned text parts are joined, but a signed part
/// never is.
fn add_part(part: &Value, builder: &mut ReplyBuilder<'_>) {
    let (fragment, is_thought, call) =
        (text(&part["text"]), part["thought"] == true, part.get("functionCall"));
    builder.write(if is_thought {
        StreamDelta::Reasoning(fragment)
    } else {
        StreamDelta::Text(fragment)
    });
    if let Some(call) = call {
        builder.call(text(&call["id"]), text(&call["name"]), call["args"].to_string());
    }
    let next = builder.blocks.len() as u64;
    if call.is_some() || part.get("thoughtSignature").is_some() {
        builder.signed = true;
        builder.keep(next, part.clone());
    } else if !is_thought && !fragment.is_empty() {
        let is_bare = |part: &Value| part.as_object().is_some_and(|part| part.keys().eq(["text"]));
        let joins = builder.blocks.last().is_some_and(|(_, last)| is_bare(last));
        builder.extend(next - u64::from(joins), "text", fragment);
    }
}

fn reply_parts(reply: &Reply) -> Vec<Value> {
    let calls = reply.calls.iter().map(|call| {
        json!({ "functionCall": { "name": safe_id(&call.name), "args": arguments(&call.arguments) }, "thoughtSignature": FOREIGN_SIGNATURE })
    });
    nonblank_text(reply).map(|text| json!({ "text": text })).into_iter().chain(calls).collect()
}

/// A result, with its id only if its call among `calls` had one.
fn response(request: &ModelRequest<'_>, result: &ToolResult, calls: &[Value]) -> Value {
    let id = calls.iter().map(|part| &part["functionCall"]["id"]).find(|id| **id == *result.id);
    let outcome = object([(
        if result.failed { "error" } else { "output" },
        request.result(result).text.into(),
    )]);
    let fields =
        [("id", id.cloned().into()), ("name", safe_id(&result.name).into()), ("response", outcome)];
    object([("functionResponse", object(fields))])
}

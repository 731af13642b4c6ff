//! Google's Gemini.

use serde_json::{Value, json};

use super::{Format, arguments, count, list, object, parts, said, segment, text};
use crate::{
    conversation::{Entry, Reply, ToolResult, Usage},
    provider::{
        Fault, Request, StreamDelta,
        draft::{Draft, Stage},
        frames::Event,
    },
};

/// Stands for the signature of a call that another model made.
const FOREIGN: &str = "skip_thought_signature_validator";

pub(super) struct Gemini;

impl Format for Gemini {
    fn url(&self, base: &str, model: &str) -> String {
        let version = if base.matches('/').count() > 2 { "" } else { "/v1beta" };
        format!("{base}{version}/models/{}:streamGenerateContent?alt=sse", segment(model))
    }

    fn key_header(&self) -> Option<&'static str> {
        Some("x-goog-api-key")
    }

    fn encode(&self, request: &Request<'_>, _: &mut Value) -> Value {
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
                    ("user", results.iter().map(|result| response(result, calls)).collect())
                }
            };
            contents.push(object([("role", role.into()), ("parts", parts)]));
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

    fn decode(&self, event: &Event, draft: &mut Draft<'_>) -> Result<(), Fault> {
        let event: Value = serde_json::from_str(&event.data)?;
        if event["error"].is_object() {
            return Err(Fault::in_stream(&event));
        }
        if let Some(why) = event["promptFeedback"]["blockReason"].as_str() {
            return Err(Fault::Declined(why.into()));
        }
        if let Some(usage) = event.get("usageMetadata") {
            let thinking = count(&usage["thoughtsTokenCount"]);
            let output = count(&usage["candidatesTokenCount"]).saturating_add(thinking);
            draft.usage = Usage { input: count(&usage["promptTokenCount"]), output, thinking };
        }
        let candidate = &event["candidates"][0];
        for part in list(&candidate["content"]["parts"]) {
            add(part, draft);
        }
        match text(&candidate["finishReason"]) {
            "" | "FINISH_REASON_UNSPECIFIED" => {}
            "STOP" => draft.stage = Stage::Whole,
            "MAX_TOKENS" | "CONTINUATION" => (draft.cut, draft.stage) = (true, Stage::Whole),
            why @ "MISSING_THOUGHT_SIGNATURE" => return Err(Fault::in_stream(&why.into())),
            why @ ("MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" | "OTHER") => {
                return Err(Fault::Botched(why.into()));
            }
            why => return Err(Fault::Declined(why.into())),
        }
        Ok(())
    }
}

/// Shows a part, and keeps it to send back. Unsigned text is joined; a signed part never is.
fn add(part: &Value, draft: &mut Draft<'_>) {
    let (more, is_thought, call) =
        (text(&part["text"]), part["thought"] == true, part.get("functionCall"));
    draft.write(if is_thought { StreamDelta::Reasoning(more) } else { StreamDelta::Text(more) });
    if let Some(call) = call {
        draft.call(text(&call["id"]), text(&call["name"]), call["args"].to_string());
    }
    let next = draft.blocks.len() as u64;
    if call.is_some() || part.get("thoughtSignature").is_some() {
        draft.signed = true;
        draft.keep(next, part.clone());
    } else if !is_thought && !more.is_empty() {
        let is_bare = |part: &Value| part.as_object().is_some_and(|part| part.keys().eq(["text"]));
        let joins = draft.blocks.last().is_some_and(|(_, last)| is_bare(last));
        draft.extend(next - u64::from(joins), "text", more);
    }
}

fn reply_parts(reply: &Reply) -> Vec<Value> {
    let calls = reply.calls.iter().map(|call| {
        json!({ "functionCall": { "name": call.name, "args": arguments(&call.arguments) }, "thoughtSignature": FOREIGN })
    });
    said(reply).map(|text| json!({ "text": text })).into_iter().chain(calls).collect()
}

/// A result, with its id only if its call among `calls` had one.
fn response(result: &ToolResult, calls: &[Value]) -> Value {
    let id = calls.iter().map(|part| &part["functionCall"]["id"]).find(|id| **id == *result.id);
    let outcome = object([(if result.failed { "error" } else { "output" }, result.text().into())]);
    let fields =
        [("id", id.cloned().into()), ("name", result.name.as_str().into()), ("response", outcome)];
    object([("functionResponse", object(fields))])
}

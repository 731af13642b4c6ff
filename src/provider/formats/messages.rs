//! Anthropic's Messages, which MiniMax and Kimi Code speak too.

use serde_json::{Value, json};

use super::{
    WireFormat, arguments, count, nonblank_text, object, output_limit, parts, safe_id, text,
};
use crate::{
    catalog::Model,
    conversation::{ContentPart, Entry, Reply, ToolCall, ToolResult, Usage},
    provider::{
        CallError, ModelRequest, StreamDelta,
        framing::StreamEvent,
        reply_builder::{ReplyBuilder, StreamState},
    },
};

pub(super) struct Messages;

impl WireFormat for Messages {
    fn url(&self, base: &str, _: &str) -> String {
        format!("{}/v1/messages", base.trim_end_matches("/v1"))
    }

    fn key_header(&self) -> Option<&'static str> {
        Some("x-api-key")
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("anthropic-version", "2023-06-01")]
    }

    fn encode(&self, request: &ModelRequest<'_>, patch: &mut Value) -> Value {
        let model = &request.model;
        let message = |entry: &Entry| {
            let (role, content): (_, Value) = match entry {
                Entry::Question(question) => (
                    "user",
                    parts::media_then_text(request.prompt(question), parts::messages).into(),
                ),
                Entry::Reply(reply) => ("assistant", reply_blocks(request, reply).into()),
                Entry::Results(results) => (
                    "user",
                    results
                        .iter()
                        .map(|result| {
                            tool_result(result, request.result_content(result, parts::messages))
                        })
                        .collect(),
                ),
            };
            [object([("role", role.into()), ("content", content)])]
        };
        let tools = request.tools(|tool| {
            json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters })
        });
        object([
            ("model", model.wire.name.as_str().into()),
            ("max_tokens", output_limit(request, patch).into()),
            ("system", request.system.into()),
            ("messages", request.items(effort_marker, message).into()),
            ("tools", tools.into()),
            ("stream", true.into()),
            ("temperature", model.temperature(request.level).into()),
            (
                "cache_control",
                model.wire.asks_for_cache.then(|| json!({ "type": "ephemeral" })).into(),
            ),
        ])
    }

    fn decode(&self, event: &StreamEvent, builder: &mut ReplyBuilder<'_>) -> Result<(), CallError> {
        let event: Value = serde_json::from_str(&event.data)?;
        let (index, delta) = (count(&event["index"]), &event["delta"]);
        match text(&event["type"]) {
            "message_start" => count_usage(&event["message"]["usage"], &mut builder.usage),
            "content_block_start" if event["content_block"].is_object() => {
                let block = &event["content_block"];
                if block["type"] == "thinking" {
                    builder.start_reasoning_paragraph();
                }
                builder.write(StreamDelta::Reasoning(text(&block["thinking"])));
                builder.write(StreamDelta::Text(text(&block["text"])));
                builder.keep(index, block.clone());
            }
            "content_block_delta" => {
                if let Some(delta) = stream_delta(delta) {
                    builder.write(delta);
                }
                for key in ["thinking", "text", "signature", "partial_json"] {
                    if let Some(fragment) = delta[key].as_str() {
                        builder.extend(index, key, fragment);
                    }
                }
            }
            "message_delta" => {
                count_usage(&event["usage"], &mut builder.usage);
                match text(&delta["stop_reason"]) {
                    "" => {}
                    "refusal" => {
                        let reason = delta["stop_details"]["explanation"].as_str();
                        return Err(CallError::Declined(reason.unwrap_or("refusal").into()));
                    }
                    reason => {
                        builder.cut = is_truncated(reason);
                        builder.state = StreamState::ReplyComplete;
                    }
                }
            }
            "message_stop" => builder.state = StreamState::Ended,
            "error" => return Err(CallError::in_stream(&event)),
            _ => {}
        }
        Ok(())
    }

    fn finish(&self, builder: &mut ReplyBuilder<'_>, _: &Model) {
        for (index, mut block) in std::mem::take(&mut builder.blocks) {
            match text(&block["type"]) {
                "tool_use" => {
                    let streamed =
                        Some(text(&block["partial_json"])).filter(|json| !json.is_empty());
                    let json = streamed.map_or_else(|| block["input"].to_string(), String::from);
                    builder.call(text(&block["id"]), text(&block["name"]), json);
                    block = builder.reply.calls.last().map(tool_use).unwrap_or_default();
                }
                "thinking" | "redacted_thinking" => builder.signed = true,
                "text" if !text(&block["text"]).trim().is_empty() => {}
                _ => continue,
            }
            builder.blocks.insert(index, block);
        }
    }
}

fn effort_marker(effort: &str) -> Value {
    json!({ "role": "system", "content": [], "output_config": { "effort": effort } })
}

/// Whether `stop_reason` means that a token limit cut the reply short.
pub(crate) fn is_truncated(stop_reason: &str) -> bool {
    matches!(stop_reason, "max_tokens" | "model_context_window_exceeded")
}

/// The text or reasoning in the `delta` of a `content_block_delta` event.
pub(crate) fn stream_delta(delta: &Value) -> Option<StreamDelta<'_>> {
    let reasoning = delta["thinking"].as_str().filter(|text| !text.is_empty());
    reasoning.map(StreamDelta::Reasoning).or(delta["text"].as_str().map(StreamDelta::Text))
}

pub(crate) fn text_block(text: &str) -> Value {
    parts::messages(&ContentPart::Text(text.into()))
}

fn tool_use(call: &ToolCall) -> Value {
    json!({ "type": "tool_use", "id": safe_id(&call.id), "name": safe_id(&call.name), "input": arguments(&call.arguments) })
}

/// The model's own blocks if it wrote `reply`, and otherwise the reply's text and calls.
pub(crate) fn reply_blocks(request: &ModelRequest<'_>, reply: &Reply) -> Vec<Value> {
    request.own_blocks(reply).unwrap_or_else(|| {
        nonblank_text(reply)
            .map(text_block)
            .into_iter()
            .chain(reply.calls.iter().map(tool_use))
            .collect()
    })
}

/// `content` is a string or a list of blocks.
pub(crate) fn tool_result(result: &ToolResult, content: Value) -> Value {
    object([
        ("type", "tool_result".into()),
        ("tool_use_id", safe_id(&result.id).into()),
        ("content", content),
        ("is_error", result.failed.into()),
    ])
}

/// Counts are cumulative, and each event may leave any of them out.
pub(crate) fn count_usage(usage: &Value, total: &mut Usage) {
    let parts = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    let input = parts.iter().map(|part| count(&usage[part])).fold(0, u64::saturating_add);
    total.input = total.input.max(input);
    total.cache_read = total.cache_read.max(count(&usage["cache_read_input_tokens"]));
    total.cache_write = total.cache_write.max(count(&usage["cache_creation_input_tokens"]));
    total.output = total.output.max(count(&usage["output_tokens"]));
    total.thinking = total.thinking.max(count(&usage["output_tokens_details"]["thinking_tokens"]));
}

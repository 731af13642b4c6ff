//! OpenAI's Responses.

use serde_json::{Value, json};

use super::{WireFormat, count, nonblank_text, object, parts, safe_id, text, valid_arguments};
use crate::{
    conversation::{Entry, Reply, ToolResult, Usage},
    provider::{
        CallError, ModelRequest, StreamDelta,
        framing::StreamEvent,
        reply_builder::{ReplyBuilder, StreamState},
    },
};

pub(super) struct Responses;

impl WireFormat for Responses {
    fn url(&self, base: &str, _: &str) -> String {
        format!("{base}/responses")
    }

    fn encode(&self, request: &ModelRequest<'_>, _: &mut Value) -> Value {
        let model = &request.model;
        let marker = |effort: &str| json!({ "type": "configuration_update", "reasoning": { "effort": effort } });
        let input = request.items(marker, |entry| match entry {
            Entry::Question(question) => {
                let content = parts::text_then_media(request.prompt(question), parts::responses);
                vec![object([("role", "user".into()), ("content", content.into())])]
            }
            Entry::Reply(reply) => {
                // The other form of an assistant's message needs an id from the provider.
                let message =
                    |text: &str| json!({ "type": "message", "role": "assistant", "content": text });
                request.own_blocks(reply).unwrap_or_else(|| reply_items(reply, message))
            }
            Entry::Results(results) => results.iter().map(|it| result_item(request, it)).collect(),
        });
        let tools = request.tools(|tool| {
            json!({ "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters, "strict": false })
        });
        let reasons =
            model.profile.offers().iter().any(|offer| offer.fields.get("reasoning").is_some());
        object([
            ("model", model.wire.name.as_str().into()),
            ("instructions", request.system.into()),
            ("input", input.into()),
            ("tools", tools.into()),
            ("stream", true.into()),
            ("store", false.into()),
            ("include", reasons.then(|| json!(["reasoning.encrypted_content"])).into()),
            ("max_output_tokens", request.max_tokens().into()),
            ("temperature", model.temperature(request.level).into()),
        ])
    }

    fn decode(&self, event: &StreamEvent, builder: &mut ReplyBuilder<'_>) -> Result<(), CallError> {
        let event: Value = serde_json::from_str(&event.data)?;
        let (delta, response) = (text(&event["delta"]), &event["response"]);
        match text(&event["type"]).trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => builder.write(StreamDelta::Text(delta)),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                builder.write(StreamDelta::Reasoning(delta))
            }
            "reasoning_summary_part.added" => builder.start_reasoning_paragraph(),
            "output_item.added"
                if event["item"]["type"] == "message" && !builder.reply.text.is_empty() =>
            {
                builder.write(StreamDelta::Text("\n\n"));
            }
            "output_item.done" => keep_item(event["item"].clone(), builder),
            "completed" | "incomplete" => {
                let usage = &response["usage"];
                builder.usage = Usage {
                    input: count(&usage["input_tokens"]),
                    output: count(&usage["output_tokens"]),
                    thinking: count(&usage["output_tokens_details"]["reasoning_tokens"]),
                    cache_read: count(&usage["input_tokens_details"]["cached_tokens"]),
                    cache_write: count(&usage["input_tokens_details"]["cache_write_tokens"]),
                    billed: None,
                };
                let reason = text(&response["incomplete_details"]["reason"]);
                if reason == "content_filter" {
                    return Err(CallError::Declined(reason.into()));
                }
                (builder.cut, builder.state) =
                    (event["type"] == "response.incomplete", StreamState::Ended);
            }
            "failed" => return Err(CallError::in_stream(&response["error"])),
            "error" => return Err(CallError::in_stream(&event)),
            _ if event["error"].is_object() => return Err(CallError::in_stream(&event)),
            _ => {}
        }
        Ok(())
    }
}

/// Keeps a finished item to send back.
fn keep_item(mut item: Value, builder: &mut ReplyBuilder<'_>) {
    match text(&item["type"]) {
        "function_call" => {
            builder.call(
                text(&item["call_id"]),
                text(&item["name"]),
                text(&item["arguments"]).into(),
            );
            item["call_id"] = builder.reply.calls.last().map(|call| safe_id(&call.id)).into();
        }
        // Nothing is stored at the provider, so an id without its content could not be looked up.
        "reasoning" if !text(&item["encrypted_content"]).is_empty() => builder.signed = true,
        "message" => builder.signed |= item["phase"].is_string(),
        _ => return,
    }
    builder.keep(builder.blocks.len() as u64, item);
}

pub(crate) fn result_item(request: &ModelRequest<'_>, result: &ToolResult) -> Value {
    let output = request.result_content(result, parts::responses);
    json!({ "type": "function_call_output", "call_id": safe_id(&result.id), "output": output })
}

/// The text of `reply`, as `message` encodes it, and its calls.
pub(crate) fn reply_items(reply: &Reply, message: fn(&str) -> Value) -> Vec<Value> {
    let message = nonblank_text(reply).map(message);
    let calls = reply.calls.iter().map(|call| {
        json!({ "type": "function_call", "call_id": safe_id(&call.id), "name": safe_id(&call.name), "arguments": valid_arguments(call) })
    });
    message.into_iter().chain(calls).collect()
}

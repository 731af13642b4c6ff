//! OpenAI's Responses.

use serde_json::{Value, json};

use super::{Format, count, object, parts, plain, said, text, valid_arguments};
use crate::{
    conversation::{Entry, Reply, ToolResult, Usage},
    provider::{
        Fault, Request, StreamDelta,
        draft::{Draft, Stage},
        frames::Event,
    },
};

pub(super) struct Responses;

impl Format for Responses {
    fn url(&self, base: &str, _: &str) -> String {
        format!("{base}/responses")
    }

    fn encode(&self, request: &Request<'_>, _: &mut Value) -> Value {
        let model = &request.model;
        let mut input = Vec::new();
        for entry in &request.entries {
            match entry {
                Entry::Question(question) => {
                    let content =
                        parts::text_then_media(request.prompt(question), parts::responses);
                    input.push(object([("role", "user".into()), ("content", content.into())]));
                }
                Entry::Reply(reply) => {
                    input.extend(request.own_blocks(reply).unwrap_or_else(|| reply_items(reply)))
                }
                Entry::Results(results) => input.extend(results.iter().map(result_item)),
            }
        }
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

    fn decode(&self, event: &Event, draft: &mut Draft<'_>) -> Result<(), Fault> {
        let event: Value = serde_json::from_str(&event.data)?;
        let (delta, response) = (text(&event["delta"]), &event["response"]);
        match text(&event["type"]).trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => draft.write(StreamDelta::Text(delta)),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                draft.write(StreamDelta::Reasoning(delta))
            }
            "reasoning_summary_part.added" => draft.next_thought(),
            "output_item.added"
                if event["item"]["type"] == "message" && !draft.reply.text.is_empty() =>
            {
                draft.write(StreamDelta::Text("\n\n"));
            }
            "output_item.done" => keep(event["item"].clone(), draft),
            "completed" | "incomplete" => {
                let usage = &response["usage"];
                draft.usage = Usage {
                    input: count(&usage["input_tokens"]),
                    output: count(&usage["output_tokens"]),
                    thinking: count(&usage["output_tokens_details"]["reasoning_tokens"]),
                };
                let why = text(&response["incomplete_details"]["reason"]);
                if why == "content_filter" {
                    return Err(Fault::Declined(why.into()));
                }
                (draft.cut, draft.stage) = (event["type"] == "response.incomplete", Stage::Over);
            }
            "failed" => return Err(Fault::in_stream(&response["error"])),
            "error" => return Err(Fault::in_stream(&event)),
            _ if event["error"].is_object() => return Err(Fault::in_stream(&event)),
            _ => {}
        }
        Ok(())
    }
}

/// Keeps a finished item to send back.
fn keep(mut item: Value, draft: &mut Draft<'_>) {
    match text(&item["type"]) {
        "function_call" => {
            draft.call(
                text(&item["call_id"]),
                text(&item["name"]),
                text(&item["arguments"]).into(),
            );
            item["call_id"] = draft.reply.calls.last().map(|call| plain(&call.id)).into();
        }
        // Nothing is stored at the provider, so an id without its content could not be looked up.
        "reasoning" if !text(&item["encrypted_content"]).is_empty() => draft.signed = true,
        "message" => draft.signed |= item["phase"].is_string(),
        _ => return,
    }
    draft.keep(draft.blocks.len() as u64, item);
}

pub(crate) fn result_item(result: &ToolResult) -> Value {
    json!({ "type": "function_call_output", "call_id": plain(&result.id), "output": result.text() })
}

/// The text and the calls of `reply`, without its reasoning.
pub(crate) fn reply_items(reply: &Reply) -> Vec<Value> {
    let message = said(reply).map(|text| {
        json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] })
    });
    let calls = reply.calls.iter().map(|call| {
        json!({ "type": "function_call", "call_id": plain(&call.id), "name": plain(&call.name), "arguments": valid_arguments(call) })
    });
    message.into_iter().chain(calls).collect()
}

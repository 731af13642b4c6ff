//! Chat Completions, in all its dialects.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Format, count, function, object, parts, text, valid_arguments};
use crate::{
    catalog::Model,
    conversation::{Entry, Question, Reply, ToolCall, Usage},
    provider::{
        Fault, Request, StreamDelta,
        draft::{Draft, Stage},
        frames::Event,
    },
};

/// The block that names the field in which reasoning came. Calls and details have the others.
const FIELD: u64 = u64::MAX;
/// Where the blocks of OpenRouter's `reasoning_details` start.
const DETAILS: u64 = 1 << 32;

pub(super) struct Completions;

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Value>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Growth>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Growth {
    content: Option<String>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    reasoning_details: Option<Vec<Value>>,
    tool_calls: Option<Vec<Value>>,
}

impl Format for Completions {
    fn url(&self, base: &str, _: &str) -> String {
        format!("{base}/chat/completions")
    }

    fn encode(&self, request: &Request<'_>, _: &mut Value) -> Value {
        let wire = &request.model.wire;
        let mut messages = vec![message("system", request.system.into())];
        for entry in &request.entries {
            match entry {
                Entry::Question(question) => messages.push(message("user", content(request, question))),
                Entry::Reply(reply) => messages.push(assistant(request, reply)),
                Entry::Results(results) => messages.extend(results.iter().map(|result| {
                    json!({ "role": "tool", "tool_call_id": result.id, "content": result.text() })
                })),
            }
        }
        object([
            ("model", wire.name.as_str().into()),
            ("messages", messages.into()),
            ("tools", request.tools(function).into()),
            ("stream", true.into()),
            ("stream_options", json!({ "include_usage": true })),
            (&wire.max_tokens_field, request.max_tokens().into()),
            ("temperature", request.model.temperature(request.level).into()),
            ("cache_control", wire.asks_for_cache.then(|| json!({ "type": "ephemeral" })).into()),
        ])
    }

    fn decode(&self, event: &Event, draft: &mut Draft<'_>) -> Result<(), Fault> {
        if event.data.trim() == "[DONE]" {
            draft.stage = Stage::Over;
            return Ok(());
        }
        let chunk: Chunk = serde_json::from_str(&event.data)?;
        if let Some(error) = chunk.error {
            return Err(Fault::in_stream(&error));
        }
        if let Some(usage) = chunk.usage {
            draft.usage = Usage {
                input: count(&usage["prompt_tokens"]),
                output: count(&usage["completion_tokens"]),
                thinking: count(&usage["completion_tokens_details"]["reasoning_tokens"]),
            };
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
        if let Some(growth) = choice.delta {
            grow(growth, draft);
        }
        match choice.finish_reason.as_deref() {
            None | Some("") => {}
            Some(why @ ("content_filter" | "sensitive")) => {
                return Err(Fault::Declined(why.into()));
            }
            Some(why @ ("error" | "network_error" | "insufficient_system_resource")) => {
                return Err(Fault::Botched(why.into()));
            }
            Some(why) => (draft.cut, draft.stage) = (why == "length", Stage::Whole),
        }
        Ok(())
    }

    fn finish(&self, draft: &mut Draft<'_>, model: &Model) {
        let (calls, rest): (Vec<_>, _) =
            draft.blocks.drain(..).partition(|(index, _)| *index < DETAILS);
        for (_, call) in calls {
            draft.call(text(&call["id"]), text(&call["name"]), text(&call["arguments"]).into());
        }
        let wanted_back = model.profile.replays_reasoning || !draft.reply.calls.is_empty();
        draft.signed = rest.iter().any(|(index, _)| *index != FIELD || wanted_back);
        draft.blocks.extend(rest);
    }
}

fn message(role: &str, content: Value) -> Value {
    object([("role", role.into()), ("content", content)])
}

fn content(request: &Request<'_>, question: &Question) -> Value {
    let prompt = request.prompt(question);
    if prompt.media.is_empty() {
        prompt.text.into()
    } else {
        parts::text_then_media(prompt, parts::completions).into()
    }
}

fn assistant(request: &Request<'_>, reply: &Reply) -> Value {
    let mut message = message("assistant", reply.text.as_str().into());
    if !reply.calls.is_empty() {
        let call = |call: &ToolCall| json!({ "id": call.id, "type": "function", "function": { "name": call.name, "arguments": valid_arguments(call) } });
        message["tool_calls"] = reply.calls.iter().map(call).collect();
    }
    let blocks = request.own_blocks(reply).unwrap_or_default();
    let (fields, details): (Vec<_>, Vec<_>) = blocks.into_iter().partition(Value::is_string);
    match fields.first() {
        _ if !details.is_empty() => message["reasoning_details"] = details.into(),
        Some(field) => message[text(field)] = reply.reasoning.as_str().into(),
        // Beside a call, Moonshot takes an empty text for a missing one.
        None if request.model.profile.replays_reasoning => {
            message["reasoning_content"] = if reply.calls.is_empty() { "" } else { " " }.into()
        }
        None => {}
    }
    message
}

fn grow(growth: Growth, draft: &mut Draft<'_>) {
    let fields = [("reasoning_content", growth.reasoning_content), ("reasoning", growth.reasoning)];
    // A server may fill both with the same text.
    if let Some((field, Some(more))) =
        fields.iter().find(|(_, more)| more.as_ref().is_some_and(|more| !more.is_empty()))
    {
        if draft.reply.reasoning.is_empty() {
            draft.blocks.insert(FIELD, (*field).into());
        }
        draft.write(StreamDelta::Reasoning(more));
    }
    for more in [growth.content, growth.refusal].iter().flatten() {
        draft.write(StreamDelta::Text(more));
    }
    for detail in growth.reasoning_details.into_iter().flatten() {
        add_detail(detail, draft);
    }
    for call in growth.tool_calls.iter().flatten() {
        add_call(call, draft);
    }
}

/// Joins the pieces of one call. Some servers number no call, and some give all the same number.
fn add_call(piece: &Value, draft: &mut Draft<'_>) {
    let (number, id, name) =
        (&piece["index"], text(&piece["id"]), text(&piece["function"]["name"]));
    let begins = |call: &Value| match (id, text(&call["id"])) {
        _ if name.is_empty() => false,
        ("", _) | (_, "") => number.is_null(),
        (id, earlier) => id != earlier,
    };
    let fits = |(index, call): &(&u64, &Value)| {
        **index < DETAILS && (number.is_null() || call["index"] == *number)
    };
    let continued = draft.blocks.iter().rfind(fits).filter(|(_, call)| !begins(call));
    let index = continued.map_or(draft.blocks.len() as u64, |(index, _)| *index);
    let call = draft.blocks.entry(index).or_insert_with(|| json!({ "index": number.as_u64() }));
    let missing = [("id", id), ("name", name)]
        .map(|(key, value)| (key, if text(&call[key]).is_empty() { value } else { "" }));
    for (key, value) in missing {
        draft.extend(index, key, value);
    }
    match &piece["function"]["arguments"] {
        whole @ Value::Object(_) => draft.extend(index, "arguments", &whole.to_string()),
        more => draft.extend(index, "arguments", text(more)),
    }
}

/// Joins the pieces of one detail, which must go back whole.
fn add_detail(detail: Value, draft: &mut Draft<'_>) {
    let last = draft.blocks.iter().rfind(|(index, _)| (DETAILS..FIELD).contains(*index));
    let continued = last.filter(|(_, last)| {
        last["type"] == detail["type"]
            && last["index"] == detail["index"]
            && last.get("data").is_none()
            && (text(&last["signature"]).is_empty() || text(&detail["text"]).is_empty())
    });
    let (Some((&index, _)), Value::Object(fields)) = (continued, &detail) else {
        if detail.is_object() {
            draft.keep(DETAILS + draft.blocks.len() as u64, detail);
        }
        return;
    };
    for key in ["text", "summary", "signature"] {
        if let Some(Value::String(more)) = fields.get(key) {
            draft.extend(index, key, more);
        }
    }
}

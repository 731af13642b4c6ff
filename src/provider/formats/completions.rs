//! Chat Completions, in all its dialects.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    WireFormat, count, function, gemini::FOREIGN_SIGNATURE, list, object, parts, safe_id, text,
    valid_arguments,
};
use crate::{
    catalog::Model,
    conversation::{Entry, Question, Reply, ToolCall, ToolResult, Usage},
    money::Usd,
    provider::{
        CallError, ModelRequest, StreamDelta, call_ids,
        framing::StreamEvent,
        reply_builder::{ReplyBuilder, StreamState},
    },
};

/// The index of the block that names the field in which reasoning arrived. Tool calls and reasoning
/// details use lower indexes.
const FIELD: u64 = u64::MAX;
/// Where the blocks of OpenRouter's `reasoning_details` start.
const DETAILS: u64 = 1 << 32;
/// The field of a tool call in which Google's servers put its signature.
const EXTRA: &str = "extra_content";

pub(super) struct Completions;

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<ChunkChoice>>,
    usage: Option<Value>,
    /// Where Groq may put the usage.
    x_groq: Option<Value>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct ChunkChoice {
    delta: Option<ChunkDelta>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct ChunkDelta {
    /// A string or, from Mistral, a list of blocks.
    content: Option<Value>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    reasoning_details: Option<Vec<Value>>,
    tool_calls: Option<Vec<Value>>,
}

impl WireFormat for Completions {
    fn url(&self, base: &str, _: &str) -> String {
        format!("{base}/chat/completions")
    }

    fn encode(&self, request: &ModelRequest<'_>, _: &mut Value) -> Value {
        let wire = &request.model.wire;
        let mut messages = vec![message("system", request.system.into())];
        let marker = |effort: &str| json!({ "role": "system", "content": "", "configuration_update": { "reasoning": { "effort": effort } } });
        let result = |result: &ToolResult| json!({ "role": "tool", "tool_call_id": result.id, "content": request.result(result).text });
        messages.extend(request.items(marker, |entry| match entry {
            Entry::Question(question) => vec![message("user", content(request, question))],
            Entry::Reply(reply) => vec![assistant(request, reply)],
            Entry::Results(results) => {
                let media = request.media_of(results);
                let media = media.map(|it| parts::text_then_media(it, parts::completions));
                results
                    .iter()
                    .map(result)
                    .chain(media.map(|it| message("user", it.into())))
                    .collect()
            }
        }));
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

    fn decode(&self, event: &StreamEvent, builder: &mut ReplyBuilder<'_>) -> Result<(), CallError> {
        if event.data.trim() == "[DONE]" {
            builder.state = StreamState::Ended;
            return Ok(());
        }
        let chunk: Chunk = serde_json::from_str(&event.data)?;
        if let Some(error) = chunk.error {
            return Err(CallError::in_stream(&error));
        }
        let groq_usage = chunk.x_groq.and_then(|more| more.get("usage").cloned());
        if let Some(usage) = chunk.usage.or(groq_usage) {
            builder.usage = read_usage(&usage);
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
        if let Some(delta) = choice.delta {
            apply_delta(delta, builder);
        }
        match choice.finish_reason.as_deref() {
            None | Some("") => {}
            Some(reason @ ("content_filter" | "sensitive")) => {
                return Err(CallError::Declined(reason.into()));
            }
            Some(reason @ ("error" | "network_error" | "insufficient_system_resource")) => {
                return Err(CallError::MalformedReply(reason.into()));
            }
            Some(reason) => {
                (builder.cut, builder.state) =
                    (matches!(reason, "length" | "model_length"), StreamState::ReplyComplete)
            }
        }
        Ok(())
    }

    fn finish(&self, builder: &mut ReplyBuilder<'_>, model: &Model) {
        let (calls, rest): (Vec<_>, _) =
            builder.blocks.drain(..).partition(|(index, _)| *index < DETAILS);
        for (index, call) in calls {
            builder.call(text(&call["id"]), text(&call["name"]), text(&call["arguments"]).into());
            // A reply with blocks goes back to its author with its ids unchanged. Kimi needs its
            // own form of id, and some proxies keep a signature in it.
            let Some(ToolCall { id, .. }) = builder.reply.calls.last() else { continue };
            if call.get(EXTRA).is_some() || !call_ids::is_portable(id) {
                builder.blocks.insert(index, json!({ "call": id, EXTRA: call[EXTRA] }));
            }
        }
        let wanted_back = model.profile.replays_reasoning || !builder.reply.calls.is_empty();
        builder.signed = !builder.blocks.is_empty()
            || rest.iter().any(|(index, _)| *index != FIELD || wanted_back);
        builder.blocks.extend(rest);
    }
}

fn message(role: &str, content: Value) -> Value {
    object([("role", role.into()), ("content", content)])
}

fn content(request: &ModelRequest<'_>, question: &Question) -> Value {
    let prompt = request.prompt(question);
    if prompt.media.is_empty() {
        prompt.text.into()
    } else {
        parts::text_then_media(prompt, parts::completions).into()
    }
}

fn assistant(request: &ModelRequest<'_>, reply: &Reply) -> Value {
    let mut message = message("assistant", reply.text.as_str().into());
    let blocks = request.own_blocks(reply).unwrap_or_default();
    let (of_calls, blocks): (Vec<_>, Vec<_>) =
        blocks.into_iter().partition(|block| block.get("call").is_some());
    // Gemini refuses a call without a signature, such as one that another model made.
    let needs_signature = request.model.wire.name.starts_with("gemini") && of_calls.is_empty();
    let call = |call: &ToolCall| {
        let extra = match of_calls.iter().find(|block| block["call"] == *call.id) {
            Some(block) => block[EXTRA].clone(),
            None if needs_signature => {
                json!({ "google": { "thought_signature": FOREIGN_SIGNATURE } })
            }
            None => Value::Null,
        };
        let function = json!({ "name": safe_id(&call.name), "arguments": valid_arguments(call) });
        let id = call.id.as_str().into();
        object([("id", id), ("type", "function".into()), ("function", function), (EXTRA, extra)])
    };
    if !reply.calls.is_empty() {
        message["tool_calls"] = reply.calls.iter().map(call).collect();
    }
    let (fields, details): (Vec<_>, Vec<_>) = blocks.into_iter().partition(Value::is_string);
    match fields.first() {
        _ if !details.is_empty() => message["reasoning_details"] = details.into(),
        Some(field) => message[text(field)] = reply.reasoning.as_str().into(),
        // In a message with tool calls, Moonshot treats empty reasoning as missing.
        None if request.model.profile.replays_reasoning => {
            message["reasoning_content"] = if reply.calls.is_empty() { "" } else { " " }.into()
        }
        None => {}
    }
    message
}

fn apply_delta(delta: ChunkDelta, builder: &mut ReplyBuilder<'_>) {
    let fields = [("reasoning_content", delta.reasoning_content), ("reasoning", delta.reasoning)];
    // A server may fill both with the same text.
    if let Some((field, Some(fragment))) = fields
        .iter()
        .find(|(_, fragment)| fragment.as_ref().is_some_and(|fragment| !fragment.is_empty()))
    {
        if builder.reply.reasoning.is_empty() {
            builder.blocks.insert(FIELD, (*field).into());
        }
        builder.write(StreamDelta::Reasoning(fragment));
    }
    let content = delta.content.unwrap_or_default();
    builder.write(StreamDelta::Text(text(&content)));
    for block in list(&content) {
        let thoughts = list(&block["thinking"]).iter().map(|thought| &thought["text"]);
        for thought in thoughts.chain([&block["thinking"]]) {
            builder.write(StreamDelta::Reasoning(text(thought)));
        }
        builder.write(StreamDelta::Text(text(&block["text"])));
    }
    builder.write(StreamDelta::Text(&delta.refusal.unwrap_or_default()));
    for detail in delta.reasoning_details.into_iter().flatten() {
        add_detail(detail, builder);
    }
    for call in delta.tool_calls.iter().flatten() {
        add_call(call, builder);
    }
}

/// Joins the pieces of one call. Some servers number no call, and some give all the same number.
fn add_call(piece: &Value, builder: &mut ReplyBuilder<'_>) {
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
    let continued = builder.blocks.iter().rfind(fits).filter(|(_, call)| !begins(call));
    let index = continued.map_or(builder.blocks.len() as u64, |(index, _)| *index);
    let call = builder.blocks.entry(index).or_insert_with(|| json!({ "index": number.as_u64() }));
    let missing = [("id", id), ("name", name)]
        .map(|(key, value)| (key, if text(&call[key]).is_empty() { value } else { "" }));
    if piece[EXTRA].is_object() {
        call[EXTRA] = piece[EXTRA].clone();
    }
    for (key, value) in missing {
        builder.extend(index, key, value);
    }
    match &piece["function"]["arguments"] {
        whole @ Value::Object(_) => builder.extend(index, "arguments", &whole.to_string()),
        fragment => builder.extend(index, "arguments", text(fragment)),
    }
}

/// Joins the pieces of one detail, which must go back whole.
fn add_detail(detail: Value, builder: &mut ReplyBuilder<'_>) {
    let last = builder.blocks.iter().rfind(|(index, _)| (DETAILS..FIELD).contains(*index));
    let continued = last.filter(|(_, last)| {
        last["type"] == detail["type"]
            && last["index"] == detail["index"]
            && last.get("data").is_none()
            && (text(&last["signature"]).is_empty() || text(&detail["text"]).is_empty())
    });
    let (Some((&index, _)), Value::Object(fields)) = (continued, &detail) else {
        if detail.is_object() {
            builder.keep(DETAILS + builder.blocks.len() as u64, detail);
        }
        return;
    };
    for key in ["text", "summary", "signature"] {
        if let Some(Value::String(fragment)) = fields.get(key) {
            builder.extend(index, key, fragment);
        }
    }
}

fn read_usage(usage: &Value) -> Usage {
    let details = &usage["prompt_tokens_details"];
    // Kimi and DeepSeek have fields of their own.
    let cached =
        [&details["cached_tokens"], &usage["cached_tokens"], &usage["prompt_cache_hit_tokens"]];
    // OpenRouter reports money. With the user's own key, that is its fee without the vendor's bill.
    let upstream = usage["cost_details"]["upstream_inference_cost"].as_f64();
    let upstream = upstream.filter(|_| usage["is_byok"] == true).unwrap_or(0.0);
    Usage {
        input: count(&usage["prompt_tokens"]),
        cache_read: cached.into_iter().map(count).max().unwrap_or(0),
        cache_write: count(&details["cache_write_tokens"]),
        output: count(&usage["completion_tokens"]),
        thinking: count(&usage["completion_tokens_details"]["reasoning_tokens"]),
        billed: usage["cost"].as_f64().and_then(|cost| Usd::from_dollars(cost + upstream)),
    }
}

//! Amazon Bedrock's ConverseStream.

use serde_json::{Value, json};

use super::{
    WireFormat, arguments, count, messages::is_truncated, nonblank_text, object, output_limit,
    parts, path_segment, safe_id, text,
};
use crate::{
    catalog::Model,
    conversation::{Entry, Reply, ToolCall, ToolResult},
    provider::{
        CallError, ModelRequest, StreamDelta,
        framing::{Framing, StreamEvent},
        reply_builder::{ReplyBuilder, StreamState},
    },
};

pub(super) struct Bedrock;

impl WireFormat for Bedrock {
    fn url(&self, base: &str, model: &str) -> String {
        format!("{base}/model/{}/converse-stream", path_segment(model))
    }

    fn encode(&self, request: &ModelRequest<'_>, patch: &mut Value) -> Value {
        let model = &request.model;
        let content = |entry: &&Entry| match entry {
            Entry::Question(question) => {
                ("user", parts::media_then_text(request.prompt(question), parts::bedrock))
            }
            Entry::Reply(reply) => {
                ("assistant", request.own_blocks(reply).unwrap_or_else(|| blocks(reply)))
            }
            Entry::Results(results) => {
                // Only some of Bedrock's models take an image inside a tool's result.
                let media =
                    request.media_of(results).map(|it| parts::text_then_media(it, parts::bedrock));
                let results = results.iter().map(|it| result(request, it));
                ("user", results.chain(media.into_iter().flatten()).collect())
            }
        };
        let mut messages: Vec<(_, Vec<_>)> = request.entries.iter().map(content).collect();
        let blocks = messages.iter_mut().flat_map(|(_, blocks)| blocks);
        for (document, number) in blocks.filter_map(|block| block.get_mut("document")).zip(1..) {
            document["name"] = format!("document {number}").into();
        }
        let tools = request.tools(|tool| {
            json!({ "toolSpec": { "name": tool.name, "description": tool.description, "inputSchema": { "json": tool.parameters } } })
        });
        if tools.is_none() {
            // Without a `toolConfig`, a history that has tool blocks is refused.
            let blocks = messages.iter_mut().flat_map(|(_, blocks)| blocks);
            for block in
                blocks.filter(|block| block.get("toolUse").or(block.get("toolResult")).is_some())
            {
                *block = json!({ "text": block.to_string() });
            }
        }
        if let Some((_, last)) = messages.last_mut().filter(|_| model.wire.asks_for_cache) {
            last.push(json!({ "cachePoint": { "type": "default" } }));
        }
        let messages = messages
            .into_iter()
            .map(|(role, content)| object([("role", role.into()), ("content", content.into())]));
        let knows_limit = request.max_tokens().or(model.wire.most_tokens).is_some()
            || patch.get("thinking").is_some();
        let limits = object([
            ("maxTokens", knows_limit.then(|| output_limit(request, patch)).into()),
            ("temperature", model.temperature(request.level).into()),
        ]);
        // `serviceTier` is a field of Bedrock. All other fields are passed on to the model.
        let mut fields = std::mem::take(patch.as_object_mut().unwrap_or(&mut Default::default()));
        object([
            ("system", json!([{ "text": request.system }])),
            ("messages", messages.collect()),
            ("toolConfig", tools.map(|tools| json!({ "tools": tools })).into()),
            ("inferenceConfig", limits),
            ("serviceTier", fields.shift_remove("serviceTier").into()),
            ("additionalModelRequestFields", (!fields.is_empty()).then_some(fields).into()),
        ])
    }

    fn framing(&self) -> Framing {
        Framing::Amazon
    }

    fn decode(
        &self,
        StreamEvent { name, data }: &StreamEvent,
        builder: &mut ReplyBuilder<'_>,
    ) -> Result<(), CallError> {
        let event: Value = serde_json::from_str(data)?;
        let index = count(&event["contentBlockIndex"]);
        match name.as_str() {
            "contentBlockStart" if event["start"]["toolUse"].is_object() => {
                builder.keep(index, event["start"]["toolUse"].clone());
            }
            "contentBlockDelta" => {
                let (delta, thought) = (&event["delta"], &event["delta"]["reasoningContent"]);
                builder.write(StreamDelta::Reasoning(text(&thought["text"])));
                builder.write(StreamDelta::Text(text(&delta["text"])));
                let pieces = [
                    ("text", &delta["text"]),
                    ("input", &delta["toolUse"]["input"]),
                    ("thinking", &thought["text"]),
                    ("signature", &thought["signature"]),
                    ("redacted", &thought["redactedContent"]),
                ];
                for (key, fragment) in
                    pieces.into_iter().filter(|(_, fragment)| fragment.is_string())
                {
                    builder.extend(index, key, text(fragment));
                }
            }
            "messageStop" => match text(&event["stopReason"]) {
                reason @ ("content_filtered" | "guardrail_intervened" | "refusal") => {
                    return Err(CallError::Declined(reason.into()));
                }
                reason @ ("malformed_tool_use" | "malformed_model_output") => {
                    return Err(CallError::MalformedReply(reason.into()));
                }
                reason => {
                    builder.cut = is_truncated(reason);
                    builder.state = StreamState::ReplyComplete;
                }
            },
            "metadata" => {
                let parts = ["inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens"];
                builder.usage.input = parts
                    .iter()
                    .map(|part| count(&event["usage"][part]))
                    .fold(0, u64::saturating_add);
                builder.usage.cache_read = count(&event["usage"]["cacheReadInputTokens"]);
                builder.usage.cache_write = count(&event["usage"]["cacheWriteInputTokens"]);
                builder.usage.output = count(&event["usage"]["outputTokens"]);
            }
            _ if name.ends_with("Exception") => {
                return Err(CallError::in_stream(
                    &json!({ "type": name, "message": event["message"] }),
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&self, builder: &mut ReplyBuilder<'_>, _: &Model) {
        for (index, block) in std::mem::take(&mut builder.blocks) {
            let block = if let Some(id) = block["toolUseId"].as_str() {
                builder.call(id, text(&block["name"]), text(&block["input"]).into());
                builder.reply.calls.last().map(tool_use).unwrap_or_default()
            } else if let Some(signature) = block.get("signature") {
                json!({ "reasoningContent": { "reasoningText": { "text": text(&block["thinking"]), "signature": signature } } })
            } else if let Some(redacted) = block.get("redacted") {
                json!({ "reasoningContent": { "redactedContent": redacted } })
            } else if !text(&block["text"]).trim().is_empty() {
                block
            } else {
                continue;
            };
            builder.signed |= block.get("reasoningContent").is_some();
            builder.blocks.insert(index, block);
        }
    }
}

fn tool_use(call: &ToolCall) -> Value {
    json!({ "toolUse": { "toolUseId": safe_id(&call.id), "name": safe_id(&call.name), "input": arguments(&call.arguments) } })
}

fn blocks(reply: &Reply) -> Vec<Value> {
    nonblank_text(reply)
        .map(|text| json!({ "text": text }))
        .into_iter()
        .chain(reply.calls.iter().map(tool_use))
        .collect()
}

fn result(request: &ModelRequest<'_>, result: &ToolResult) -> Value {
    let output = request.result(result).text;
    let output = if output.trim().is_empty() { "(no output)" } else { &output };
    let status = if result.failed { "error" } else { "success" };
    json!({ "toolResult": { "toolUseId": safe_id(&result.id), "content": [{ "text": output }], "status": status } })
}

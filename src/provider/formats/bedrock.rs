//! Amazon Bedrock's ConverseStream.

use serde_json::{Value, json};

use super::{
    Format, arguments, count, messages::is_truncated, object, output_limit, parts, plain, said,
    segment, text,
};
use crate::{
    catalog::Model,
    conversation::{Entry, Reply, ToolCall, ToolResult},
    provider::{
        Fault, Request, StreamDelta,
        draft::{Draft, Stage},
        frames::{Event, Framing},
    },
};

pub(super) struct Bedrock;

impl Format for Bedrock {
    fn url(&self, base: &str, model: &str) -> String {
        format!("{base}/model/{}/converse-stream", segment(model))
    }

    fn encode(&self, request: &Request<'_>, patch: &mut Value) -> Value {
        let model = &request.model;
        let content = |entry: &&Entry| match entry {
            Entry::Question(question) => {
                ("user", parts::media_then_text(request.prompt(question), parts::bedrock))
            }
            Entry::Reply(reply) => {
                ("assistant", request.own_blocks(reply).unwrap_or_else(|| blocks(reply)))
            }
            Entry::Results(results) => ("user", results.iter().map(result).collect()),
        };
        let mut messages: Vec<(_, Vec<_>)> = request.entries.iter().map(content).collect();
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
        // Only the tier is Bedrock's own; every other field is the model's.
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

    fn decode(&self, Event { name, data }: &Event, draft: &mut Draft<'_>) -> Result<(), Fault> {
        let event: Value = serde_json::from_str(data)?;
        let index = count(&event["contentBlockIndex"]);
        match name.as_str() {
            "contentBlockStart" if event["start"]["toolUse"].is_object() => {
                draft.keep(index, event["start"]["toolUse"].clone());
            }
            "contentBlockDelta" => {
                let (delta, thought) = (&event["delta"], &event["delta"]["reasoningContent"]);
                draft.write(StreamDelta::Reasoning(text(&thought["text"])));
                draft.write(StreamDelta::Text(text(&delta["text"])));
                let pieces = [
                    ("text", &delta["text"]),
                    ("input", &delta["toolUse"]["input"]),
                    ("thinking", &thought["text"]),
                    ("signature", &thought["signature"]),
                    ("redacted", &thought["redactedContent"]),
                ];
                for (key, more) in pieces.into_iter().filter(|(_, more)| more.is_string()) {
                    draft.extend(index, key, text(more));
                }
            }
            "messageStop" => match text(&event["stopReason"]) {
                why @ ("content_filtered" | "guardrail_intervened" | "refusal") => {
                    return Err(Fault::Declined(why.into()));
                }
                why @ ("malformed_tool_use" | "malformed_model_output") => {
                    return Err(Fault::Botched(why.into()));
                }
                why => {
                    draft.cut = is_truncated(why);
                    draft.stage = Stage::Whole;
                }
            },
            "metadata" => {
                let parts = ["inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens"];
                draft.usage.input = parts
                    .iter()
                    .map(|part| count(&event["usage"][part]))
                    .fold(0, u64::saturating_add);
                draft.usage.output = count(&event["usage"]["outputTokens"]);
            }
            _ if name.ends_with("Exception") => {
                return Err(Fault::in_stream(
                    &json!({ "type": name, "message": event["message"] }),
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&self, draft: &mut Draft<'_>, _: &Model) {
        for (index, block) in std::mem::take(&mut draft.blocks) {
            let block = if let Some(id) = block["toolUseId"].as_str() {
                draft.call(id, text(&block["name"]), text(&block["input"]).into());
                draft.reply.calls.last().map(tool_use).unwrap_or_default()
            } else if let Some(signature) = block.get("signature") {
                json!({ "reasoningContent": { "reasoningText": { "text": text(&block["thinking"]), "signature": signature } } })
            } else if let Some(redacted) = block.get("redacted") {
                json!({ "reasoningContent": { "redactedContent": redacted } })
            } else if !text(&block["text"]).trim().is_empty() {
                block
            } else {
                continue;
            };
            draft.signed |= block.get("reasoningContent").is_some();
            draft.blocks.insert(index, block);
        }
    }
}

fn tool_use(call: &ToolCall) -> Value {
    json!({ "toolUse": { "toolUseId": plain(&call.id), "name": plain(&call.name), "input": arguments(&call.arguments) } })
}

fn blocks(reply: &Reply) -> Vec<Value> {
    said(reply)
        .map(|text| json!({ "text": text }))
        .into_iter()
        .chain(reply.calls.iter().map(tool_use))
        .collect()
}

fn result(result: &ToolResult) -> Value {
    let output = result.text();
    let output = if output.trim().is_empty() { "(no output)" } else { &output };
    let status = if result.failed { "error" } else { "success" };
    json!({ "toolResult": { "toolUseId": plain(&result.id), "content": [{ "text": output }], "status": status } })
}

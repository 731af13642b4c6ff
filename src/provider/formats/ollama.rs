//! Ollama's own API.

use serde_json::{Value, json};

use super::{WireFormat, arguments, count, function, list, object, parts, text};
use crate::{
    conversation::{Entry, Reply, Usage},
    provider::{
        CallError, ModelRequest, StreamDelta,
        framing::{Framing, StreamEvent},
        reply_builder::{ReplyBuilder, StreamState},
    },
};

pub(super) struct Ollama;

/// The server's address, without the path of an API that people copy with it.
pub(in crate::provider) fn root(base: &str) -> &str {
    base.trim_end_matches("/v1").trim_end_matches("/api")
}

impl WireFormat for Ollama {
    fn url(&self, base: &str, _: &str) -> String {
        format!("{}/api/chat", root(base))
    }

    fn encode(&self, request: &ModelRequest<'_>, _: &mut Value) -> Value {
        let model = &request.model;
        let mut messages = vec![json!({ "role": "system", "content": request.system })];
        for entry in &request.entries {
            match entry {
                Entry::Question(question) => {
                    messages.push(parts::ollama_message(request.prompt(question)))
                }
                Entry::Reply(reply) => messages.push(assistant(reply)),
                Entry::Results(results) => {
                    messages.extend(results.iter().map(|result| {
                        let text = request.result(result).text;
                        json!({ "role": "tool", "tool_name": result.name, "content": text })
                    }));
                    messages.extend(request.media_of(results).map(parts::ollama_message));
                }
            }
        }
        let options = object([
            ("num_ctx", model.context_window.into()),
            ("num_predict", request.max_tokens().into()),
            ("temperature", model.temperature(request.level).into()),
        ]);
        object([
            ("model", model.wire.name.as_str().into()),
            ("messages", messages.into()),
            ("tools", request.tools(function).into()),
            ("stream", true.into()),
            // Otherwise the server silently drops the start of a long conversation.
            ("truncate", false.into()),
            ("options", options),
        ])
    }

    fn framing(&self) -> Framing {
        Framing::Lines
    }

    fn decode(&self, event: &StreamEvent, builder: &mut ReplyBuilder<'_>) -> Result<(), CallError> {
        let line: Value = serde_json::from_str(&event.data)?;
        if !line["error"].is_null() {
            return Err(CallError::in_stream(&line));
        }
        builder.write(StreamDelta::Reasoning(text(&line["message"]["thinking"])));
        builder.write(StreamDelta::Text(text(&line["message"]["content"])));
        for call in list(&line["message"]["tool_calls"]) {
            let function = &call["function"];
            builder.call(
                text(&call["id"]),
                text(&function["name"]),
                function["arguments"].to_string(),
            );
        }
        if line["done"] == true {
            let (input, output) = (count(&line["prompt_eval_count"]), count(&line["eval_count"]));
            builder.usage = Usage { input, output, ..Usage::default() };
            (builder.cut, builder.state) = (line["done_reason"] == "length", StreamState::Ended);
        }
        Ok(())
    }
}

fn assistant(reply: &Reply) -> Value {
    let mut message =
        object([("role", "assistant".into()), ("content", reply.text.as_str().into())]);
    if !reply.calls.is_empty() {
        let calls = reply.calls.iter();
        let calls = calls.map(|call| json!({ "function": { "name": call.name, "arguments": arguments(&call.arguments) } }));
        message["tool_calls"] = calls.collect();
        message["thinking"] = reply.reasoning.as_str().into();
    }
    message
}

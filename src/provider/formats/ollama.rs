//! Ollama's own API.

use serde_json::{Value, json};

use super::{Format, arguments, count, function, list, object, parts, text};
use crate::{
    conversation::{Entry, Reply, Usage},
    provider::{
        Fault, Request, StreamDelta,
        draft::{Draft, Stage},
        frames::{Event, Framing},
    },
};

pub(super) struct Ollama;

/// The server's address, without the path of an API that people copy with it.
pub(in crate::provider) fn root(base: &str) -> &str {
    base.trim_end_matches("/v1").trim_end_matches("/api")
}

impl Format for Ollama {
    fn url(&self, base: &str, _: &str) -> String {
        format!("{}/api/chat", root(base))
    }

    fn encode(&self, request: &Request<'_>, _: &mut Value) -> Value {
        let model = &request.model;
        let mut messages = vec![json!({ "role": "system", "content": request.system })];
        for entry in &request.entries {
            match entry {
                Entry::Question(question) => messages.push(parts::ollama_message(request.prompt(question))),
                Entry::Reply(reply) => messages.push(assistant(reply)),
                Entry::Results(results) => messages.extend(results.iter().map(|result| {
                    json!({ "role": "tool", "tool_name": result.name, "content": result.text() })
                })),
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
            // Otherwise the server drops the start of a long conversation without a word.
            ("truncate", false.into()),
            ("options", options),
        ])
    }

    fn framing(&self) -> Framing {
        Framing::Lines
    }

    fn decode(&self, event: &Event, draft: &mut Draft<'_>) -> Result<(), Fault> {
        let line: Value = serde_json::from_str(&event.data)?;
        if !line["error"].is_null() {
            return Err(Fault::in_stream(&line));
        }
        draft.write(StreamDelta::Reasoning(text(&line["message"]["thinking"])));
        draft.write(StreamDelta::Text(text(&line["message"]["content"])));
        for call in list(&line["message"]["tool_calls"]) {
            let function = &call["function"];
            draft.call(
                text(&call["id"]),
                text(&function["name"]),
                function["arguments"].to_string(),
            );
        }
        if line["done"] == true {
            let (input, output) = (count(&line["prompt_eval_count"]), count(&line["eval_count"]));
            draft.usage = Usage { input, output, thinking: 0 };
            (draft.cut, draft.stage) = (line["done_reason"] == "length", Stage::Over);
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

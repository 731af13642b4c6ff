//! The `claude` program, in the JSON lines of its Agent SDK. We are its one MCP server.

mod launch;
mod transcript;

use std::{collections::HashMap, mem::take};

use serde_json::{Value, json, value::to_raw_value};
use tempfile::NamedTempFile;

use super::{ChildProcess, RuntimeEvent, RuntimeProtocol, count, text};
use crate::{
    catalog::Runtime,
    conversation::{Raw, Reply, ToolCall, ToolResult, Usage},
    provider::formats::parts,
    provider::{
        Completion, ModelRequest, ProviderError, ToolSpec, formats::messages, is_content_filter,
    },
    text,
};

/// Our name as an MCP server.
const SERVER: &str = "thinkd";

pub(super) struct Claude {
    author: String,
    tools: Vec<Value>,
    /// The history, until the program has read it.
    transcript: Option<NamedTempFile>,
    /// The finished blocks of the message that is streaming.
    blocks: Vec<Value>,
    usage: Usage,
    stop_reason: String,
    /// The program asks for a tool while the message still streams, and for the next only after
    /// the answer. So either a request or its result may come first; both are kept by call id.
    requests: HashMap<String, Value>,
    results: HashMap<String, Value>,
}

impl Claude {
    pub(super) fn start(
        runtime: &Runtime,
        request: &ModelRequest<'_>,
        patch: &Value,
    ) -> Result<(ChildProcess, Box<dyn RuntimeProtocol>), ProviderError> {
        let (transcript, question) = transcript::write(request).map_err(|error| {
            let kind = error.kind();
            ProviderError::Permanent(text::history_not_written(kind.to_string()))
        })?;
        let history = transcript.as_ref().map(NamedTempFile::path);
        let child = launch::launch(runtime, &request.model.wire.name, patch, history).start()?;
        let setup = json!({
            "subtype": "initialize", "sdkMcpServers": [SERVER], "systemPrompt": [request.system],
        });
        child.send(&json!({ "type": "control_request", "request_id": "setup", "request": setup }));
        // `client_composed` has it take the text as it is: no `/command` and no `@file`.
        let message = json!({ "role": "user", "content": question });
        child.send(&json!({ "type": "user", "message": message, "client_composed": true }));
        let claude = Self {
            author: request.model.wire.author.clone(),
            tools: request.tools.iter().copied().map(tool).collect(),
            transcript,
            blocks: Vec::new(),
            usage: Usage::default(),
            stop_reason: String::new(),
            requests: HashMap::new(),
            results: HashMap::new(),
        };
        Ok((child, Box::new(claude)))
    }

    /// Answers the program's request, or keeps it until there is a result.
    fn handle_request(&mut self, request: &Value, child: &ChildProcess) {
        let rpc = &request["request"]["message"];
        let result = match text(&rpc["method"]) {
            "initialize" => json!({
                "protocolVersion": rpc["params"]["protocolVersion"],
                "capabilities": { "tools": {} },
                "serverInfo": { "name": SERVER, "version": env!("CARGO_PKG_VERSION") },
            }),
            "tools/list" => json!({ "tools": self.tools }),
            "tools/call" => {
                let id = text(&rpc["params"]["_meta"]["claudecode/toolUseId"]);
                let Some(result) = self.results.remove(id) else {
                    self.requests.insert(id.into(), request.clone());
                    return;
                };
                result
            }
            _ => json!({}),
        };
        let id = &request["request_id"];
        let response = if rpc.is_object() {
            let answer = json!({ "jsonrpc": "2.0", "id": count(&rpc["id"]), "result": result });
            json!({ "subtype": "success", "request_id": id, "response": { "mcp_response": answer } })
        } else {
            json!({ "subtype": "error", "request_id": id, "error": "not supported" })
        };
        child.send(&json!({ "type": "control_response", "response": response }));
    }

    /// Handles an event of the Messages API.
    fn handle_event<'a>(
        &mut self,
        event: &'a Value,
        child: &ChildProcess,
    ) -> Option<RuntimeEvent<'a>> {
        let delta = &event["delta"];
        Some(match text(&event["type"]) {
            "message_start" => {
                (self.transcript, self.blocks, self.usage, self.stop_reason) = Default::default();
                messages::count_usage(&event["message"]["usage"], &mut self.usage);
                RuntimeEvent::CallStarted
            }
            "content_block_delta" => RuntimeEvent::Delta(messages::stream_delta(delta)?),
            "message_delta" => {
                self.stop_reason = text(&delta["stop_reason"]).into();
                messages::count_usage(&event["usage"], &mut self.usage);
                return None;
            }
            "message_stop" if self.stop_reason == "refusal" => RuntimeEvent::Failed(
                ProviderError::Filtered(child.failure(text::program_refused())),
            ),
            // The program adds a `message_stop` of its own to an interrupted stream.
            "message_stop" if self.stop_reason.is_empty() => RuntimeEvent::Failed(
                ProviderError::Transient(child.failure(text::program_reply_interrupted()), None),
            ),
            "message_stop" => RuntimeEvent::Completed(self.complete()),
            _ => return None,
        })
    }

    fn complete(&mut self) -> Completion {
        let cut = messages::is_truncated(&self.stop_reason);
        let mut blocks = take(&mut self.blocks);
        blocks.retain(|block| !cut || block["type"] != "tool_use");
        let of = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
        let all = |kind| of(kind).map(|block| text(&block[kind])).collect::<Vec<_>>().join("\n\n");
        let call = |block: &Value| ToolCall {
            id: text(&block["id"]).into(),
            name: text(&block["name"]).into(),
            arguments: block["input"].to_string(),
        };
        let raw = to_raw_value(&blocks).ok().filter(|_| !cut);
        let reply = Reply {
            text: all("text"),
            reasoning: all("thinking"),
            calls: of("tool_use").map(call).collect(),
            raw: raw.map(|blocks| Raw { author: self.author.clone(), blocks }),
            ..Reply::default()
        };
        Completion { reply, usage: self.usage, cut }
    }
}

impl RuntimeProtocol for Claude {
    fn send_results(
        &mut self,
        request: &ModelRequest<'_>,
        results: &[ToolResult],
        child: &ChildProcess,
    ) {
        for result @ ToolResult { id, failed, .. } in results {
            let content =
                parts::text_then_media(request.result(result), |part| match part.media() {
                    Some(image) => {
                        json!({ "type": "image", "mimeType": image.mime, "data": image.base64() })
                    }
                    None => json!({ "type": "text", "text": part.as_text() }),
                });
            self.results.insert(id.clone(), json!({ "content": content, "isError": failed }));
            if let Some(request) = self.requests.remove(id) {
                self.handle_request(&request, child);
            }
        }
    }

    fn handle_message<'a>(
        &mut self,
        message: &'a Value,
        child: &ChildProcess,
    ) -> Option<RuntimeEvent<'a>> {
        match text(&message["type"]) {
            "control_request" => self.handle_request(message, child),
            "stream_event" => return self.handle_event(&message["event"], child),
            "assistant" => {
                self.blocks.extend(message["message"]["content"].as_array()?.iter().cloned());
            }
            // A whole message would have ended the call before this.
            "result" => return Some(RuntimeEvent::Failed(to_provider_error(message, child))),
            _ => {}
        }
        None
    }
}

fn tool(spec: &ToolSpec) -> Value {
    json!({ "name": spec.name, "description": spec.description, "inputSchema": spec.parameters })
}

fn to_provider_error(result: &Value, child: &ChildProcess) -> ProviderError {
    let message_text = result["result"].as_str().filter(|_| result["is_error"] == true);
    let message_text = message_text.or(result["errors"][0].as_str()).unwrap_or_default();
    let sentence = match message_text {
        "" => child.failure(text::program_reply_interrupted()),
        cause => child.error_message(cause),
    };
    match (text(&result["terminal_reason"]), result["api_error_status"].as_u64()) {
        ("prompt_too_long" | "blocking_limit", _) => ProviderError::Overflow(sentence),
        (_, status) if status == Some(401) || message_text.contains("/login") => {
            child.not_signed_in()
        }
        _ if is_content_filter(message_text) => ProviderError::Filtered(sentence),
        (_, Some(400)) => ProviderError::Refused(sentence),
        (_, None | Some(408 | 429 | 500..)) => ProviderError::Transient(sentence, None),
        _ => ProviderError::Permanent(sentence),
    }
}

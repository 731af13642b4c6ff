//! `codex app-server`, in its JSON-RPC. Our tools are the dynamic tools of a new thread.

mod home;
mod thread;

use std::mem::{replace, take};

use serde_json::{Value, json};

use self::thread::ThreadParams;
use super::{
    ChildProcess, RuntimeEvent, RuntimeProtocol,
    child::{Launch, cannot_start},
    count, text,
};
use crate::{
    agent::{Label, TurnEvent},
    catalog::Runtime,
    conversation::{Reply, ToolCall, ToolResult, Usage},
    provider::formats::parts,
    provider::{Completion, ModelRequest, ProviderError, StreamDelta, is_content_filter},
    text,
};

/// The most model calls that Codex may make in one turn, with those of its sub-agents.
const CALL_LIMIT: usize = 500;

#[derive(Default)]
pub(super) struct Codex {
    thread_params: ThreadParams,
    /// The id of our thread. Any other is a sub-agent's.
    thread: Value,
    /// The id of the request that waits for a tool's result.
    pending_request: Value,
    /// What the model has said since the last completion.
    reply: Reply,
    /// The usage of our thread's latest call, until it is reported.
    usage: Usage,
    calls: usize,
}

impl Codex {
    pub(super) fn start(
        runtime: &Runtime,
        request: &ModelRequest<'_>,
        patch: &Value,
    ) -> Result<(ChildProcess, Box<dyn RuntimeProtocol>), ProviderError> {
        let thread_params = ThreadParams::new(request, patch);
        let mut launch = Launch::new("codex", runtime, &[home::VARIABLE]);
        launch.folder = home::view(runtime, thread_params.is_stored())
            .map_err(|error| cannot_start("codex", &error))?;
        if let Some(view) = &launch.folder {
            launch.command.env(home::VARIABLE, view.path());
        }
        launch.command.args(&runtime.args);
        if !runtime.args.iter().any(|arg| arg == "app-server") {
            launch.command.arg("app-server");
        }
        let child = launch.start()?;
        let client_info = json!({ "name": "thinkd", "version": env!("CARGO_PKG_VERSION") });
        let hello =
            json!({ "clientInfo": client_info, "capabilities": { "experimentalApi": true } });
        send_request(&child, "initialize", &hello);
        Ok((child, Box::new(Self { thread_params, ..Self::default() })))
    }

    /// Sends the request that follows the answer to `method`.
    fn handle_response(
        &mut self,
        method: &str,
        result: &Value,
        child: &ChildProcess,
    ) -> Option<RuntimeEvent<'static>> {
        match method {
            "initialize" => {
                child.send(&json!({ "method": "initialized" }));
                send_request(child, "config/read", &json!({}));
            }
            "config/read" => {
                send_request(child, "thread/start", &self.thread_params.thread(&result["config"]))
            }
            "thread/start" => {
                self.thread = result["thread"]["id"].clone();
                send_request(
                    child,
                    "thread/inject_items",
                    &self.thread_params.history(&self.thread),
                );
            }
            "thread/inject_items" => {
                send_request(child, "turn/start", &self.thread_params.turn(&self.thread))
            }
            "thread/delete" => return Some(self.complete()),
            _ => {}
        }
        None
    }

    /// Completes a step with one tool call. A sub-agent's call does not include the main thread's
    /// text.
    fn call(&mut self, id: &Value, params: &Value) -> RuntimeEvent<'static> {
        self.pending_request = id.clone();
        let calls = vec![ToolCall {
            id: text(&params["callId"]).into(),
            name: text(&params["tool"]).into(),
            arguments: params["arguments"].to_string(),
        }];
        let main_reply = if params["threadId"] == self.thread {
            take(&mut self.reply)
        } else {
            Reply::default()
        };
        let reply = Reply { calls, ..main_reply };
        RuntimeEvent::Completed(Completion { reply, usage: take(&mut self.usage), cut: false })
    }

    fn complete(&mut self) -> RuntimeEvent<'static> {
        let (reply, usage) = (take(&mut self.reply), take(&mut self.usage));
        RuntimeEvent::Completed(Completion { reply, usage, cut: false })
    }

    fn record_usage(&mut self, params: &Value, child: &ChildProcess) -> RuntimeEvent<'static> {
        self.calls += 1;
        if self.calls > CALL_LIMIT {
            let cause = text::program_call_limit(CALL_LIMIT as u64);
            return RuntimeEvent::Failed(ProviderError::Permanent(child.failure(cause)));
        }
        let last = &params["tokenUsage"]["last"];
        let usage = Usage {
            input: count(&last["inputTokens"]),
            output: count(&last["outputTokens"]),
            thinking: count(&last["reasoningOutputTokens"]),
            cache_read: count(&last["cachedInputTokens"]),
            ..Usage::default()
        };
        let ours = params["threadId"] == self.thread;
        RuntimeEvent::Usage(if ours { replace(&mut self.usage, usage) } else { usage })
    }

    /// Handles a notification about our own thread.
    fn handle_event<'a>(
        &mut self,
        message: &'a Value,
        child: &ChildProcess,
    ) -> Option<RuntimeEvent<'a>> {
        let (params, reply) = (&message["params"], &mut self.reply);
        let (delta, item) = (text(&params["delta"]), &params["item"]);
        let mut reason = |more| {
            reply.reasoning += more;
            RuntimeEvent::Delta(StreamDelta::Reasoning(more))
        };
        Some(match (text(&message["method"]), text(&item["type"])) {
            ("item/reasoning/summaryTextDelta" | "item/reasoning/textDelta", _) => reason(delta),
            ("item/reasoning/summaryPartAdded", _) => reason("\n\n"),
            ("item/agentMessage/delta", _) => RuntimeEvent::Delta(StreamDelta::Text(delta)),
            ("item/completed", "agentMessage") => {
                reply.text = text(&item["text"]).into();
                return None;
            }
            // What it said before was not the answer.
            ("item/started", "agentMessage" | "collabAgentToolCall") if !reply.text.is_empty() => {
                RuntimeEvent::TurnEvent(TurnEvent::Remark(take(&mut reply.text)))
            }
            // Codex either retries by itself or ends the turn next.
            ("error", _) => {
                *reply = Reply::default();
                RuntimeEvent::CallStarted
            }
            ("turn/completed", _) if params["turn"]["status"] != "completed" => {
                RuntimeEvent::Failed(to_provider_error(&params["turn"]["error"], child))
            }
            ("turn/completed", _) if self.thread_params.is_stored() => {
                send_request(child, "thread/delete", &json!({ "threadId": self.thread }));
                return None;
            }
            ("turn/completed", _) => self.complete(),
            _ => return None,
        })
    }
}

impl RuntimeProtocol for Codex {
    fn send_results(
        &mut self,
        request: &ModelRequest<'_>,
        results: &[ToolResult],
        child: &ChildProcess,
    ) {
        for result in results {
            let items = parts::text_then_media(request.result(result), |part| match part.media() {
                Some(image) => json!({ "type": "inputImage", "imageUrl": parts::data_url(image) }),
                None => json!({ "type": "inputText", "text": part.as_text() }),
            });
            let result = json!({ "success": !result.failed, "contentItems": items });
            child.send(&json!({ "id": self.pending_request, "result": result }));
        }
    }

    fn handle_message<'a>(
        &mut self,
        message: &'a Value,
        child: &ChildProcess,
    ) -> Option<RuntimeEvent<'a>> {
        let (id, params, error) = (&message["id"], &message["params"], &message["error"]);
        match message["method"].as_str() {
            None if error.is_object() && id != "thread/delete" => {
                Some(RuntimeEvent::Failed(to_provider_error(error, child)))
            }
            None => self.handle_response(text(id), &message["result"], child),
            Some("item/tool/call") => Some(self.call(id, params)),
            // Approvals and questions: nothing that needs one is allowed.
            Some(_) if !id.is_null() => {
                let error = json!({ "code": -32601, "message": "not supported" });
                child.send(&json!({ "id": id, "error": error }));
                None
            }
            Some("thread/tokenUsage/updated") => Some(self.record_usage(params, child)),
            Some("item/completed") if params["item"]["kind"] == "started" => {
                let (item, path) = (&params["item"], text(&params["item"]["agentPath"]));
                let label =
                    Label::new("🤖", text::title_subagent(), path.trim_start_matches("/root/"));
                Some(RuntimeEvent::TurnEvent(TurnEvent::ToolStarted(
                    label.into_use(text(&item["id"])),
                )))
            }
            Some(_) if params["threadId"] == self.thread => self.handle_event(message, child),
            Some(_) => None,
        }
    }
}

/// Each method is asked once, so its name serves as the request's id.
fn send_request(child: &ChildProcess, method: &str, params: &Value) {
    child.send(&json!({ "id": method, "method": method, "params": params }));
}

/// Codex has already retried transient errors. Its message may be the provider's whole JSON body.
fn to_provider_error(error: &Value, child: &ChildProcess) -> ProviderError {
    let message_text = text(&error["message"]);
    let message_text = message_text.split(", url: ").next().unwrap_or(message_text);
    let body: Value = serde_json::from_str(message_text).unwrap_or_default();
    let sentence = match body["error"]["message"].as_str().unwrap_or(message_text) {
        "" => child.failure(text::program_turn_interrupted()),
        cause => child.error_message(cause),
    };
    match text(&error["codexErrorInfo"]) {
        "contextWindowExceeded" => ProviderError::Overflow(sentence),
        kind if kind == "unauthorized" || message_text.contains("status 401") => {
            child.not_signed_in()
        }
        kind if kind.ends_with("Policy") || is_content_filter(message_text) => {
            ProviderError::Filtered(sentence)
        }
        // Codex passes on the body of a 400 as it is.
        kind if kind == "badRequest" || body["error"].is_object() => {
            ProviderError::Refused(sentence)
        }
        _ => ProviderError::Permanent(sentence),
    }
}

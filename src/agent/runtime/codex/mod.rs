//! `codex app-server`, in its JSON-RPC. Our tools are the dynamic tools of a new thread.

mod thread;

use std::mem::{replace, take};

use serde_json::{Value, json};

use self::thread::Plan;
use super::{Child, Heard, Protocol, child::Launch, count, text};
use crate::{
    agent::{Label, TurnEvent},
    catalog::Runtime,
    conversation::{Reply, ToolCall, ToolResult, Usage},
    provider::{Completion, ProviderError, Request, StreamDelta},
};

/// The most model calls that Codex may make in one turn, with those of its sub-agents.
const CALL_LIMIT: usize = 500;

#[derive(Default)]
pub(super) struct Codex {
    plan: Plan,
    /// The id of our thread. Any other is a sub-agent's.
    thread: Value,
    /// The id of the request that waits for a tool's result.
    asked: Value,
    /// What the model has said since the last completion.
    reply: Reply,
    /// The cost of our thread's latest call, until it is handed on.
    usage: Usage,
    calls: usize,
}

impl Codex {
    pub(super) fn start(
        runtime: &Runtime,
        request: &Request<'_>,
        patch: &Value,
    ) -> Result<(Child, Box<dyn Protocol>), ProviderError> {
        let mut launch = Launch::new("codex", runtime, &["CODEX_HOME"]);
        launch.command.args(&runtime.args);
        if !runtime.args.iter().any(|arg| arg == "app-server") {
            launch.command.arg("app-server");
        }
        let child = launch.start()?;
        let us = json!({ "name": "thinkd", "version": env!("CARGO_PKG_VERSION") });
        let hello = json!({ "clientInfo": us, "capabilities": { "experimentalApi": true } });
        ask(&child, "initialize", &hello);
        Ok((child, Box::new(Self { plan: Plan::new(request, patch), ..Self::default() })))
    }

    /// Sends the request that follows the answer to `method`.
    fn proceed(&mut self, method: &str, result: &Value, child: &Child) -> Option<Heard<'static>> {
        match method {
            "initialize" => {
                child.send(&json!({ "method": "initialized" }));
                ask(child, "config/read", &json!({}));
            }
            "config/read" => ask(child, "thread/start", &self.plan.thread(&result["config"])),
            "thread/start" => {
                self.thread = result["thread"]["id"].clone();
                ask(child, "thread/inject_items", &self.plan.history(&self.thread));
            }
            "thread/inject_items" => ask(child, "turn/start", &self.plan.turn(&self.thread)),
            "thread/delete" => return Some(self.complete()),
            _ => {}
        }
        None
    }

    /// A sub-agent's call is a step of the turn too, but takes none of the main reply with it.
    fn call(&mut self, id: &Value, params: &Value) -> Heard<'static> {
        self.asked = id.clone();
        let calls = vec![ToolCall {
            id: text(&params["callId"]).into(),
            name: text(&params["tool"]).into(),
            arguments: params["arguments"].to_string(),
        }];
        let said = if params["threadId"] == self.thread {
            take(&mut self.reply)
        } else {
            Reply::default()
        };
        let reply = Reply { calls, ..said };
        Heard::Completed(Completion { reply, usage: take(&mut self.usage), cut: false })
    }

    fn complete(&mut self) -> Heard<'static> {
        let (reply, usage) = (take(&mut self.reply), take(&mut self.usage));
        Heard::Completed(Completion { reply, usage, cut: false })
    }

    fn record_usage(&mut self, params: &Value, child: &Child) -> Heard<'static> {
        self.calls += 1;
        if self.calls > CALL_LIMIT {
            let cause = format!("it had no answer after {CALL_LIMIT} model calls");
            return Heard::Failed(ProviderError::Final(child.blame(&cause)));
        }
        let last = &params["tokenUsage"]["last"];
        let usage = Usage {
            input: count(&last["inputTokens"]),
            output: count(&last["outputTokens"]),
            thinking: count(&last["reasoningOutputTokens"]),
        };
        let ours = params["threadId"] == self.thread;
        Heard::Spent(if ours { replace(&mut self.usage, usage) } else { usage })
    }

    /// Follows a notification about our own thread.
    fn follow<'a>(&mut self, message: &'a Value, child: &Child) -> Option<Heard<'a>> {
        let (params, reply) = (&message["params"], &mut self.reply);
        let (delta, item) = (text(&params["delta"]), &params["item"]);
        let mut reason = |more| {
            reply.reasoning += more;
            Heard::Shown(StreamDelta::Reasoning(more))
        };
        Some(match (text(&message["method"]), text(&item["type"])) {
            ("item/reasoning/summaryTextDelta" | "item/reasoning/textDelta", _) => reason(delta),
            ("item/reasoning/summaryPartAdded", _) => reason("\n\n"),
            ("item/agentMessage/delta", _) => Heard::Shown(StreamDelta::Text(delta)),
            ("item/completed", "agentMessage") => {
                reply.text = text(&item["text"]).into();
                return None;
            }
            // What it said before was not the answer.
            ("item/started", "agentMessage" | "collabAgentToolCall") if !reply.text.is_empty() => {
                Heard::TurnEvent(TurnEvent::Remark(take(&mut reply.text)))
            }
            // It tries again by itself, or the turn ends next.
            ("error", _) => {
                *reply = Reply::default();
                Heard::Begun
            }
            ("turn/completed", _) if params["turn"]["status"] != "completed" => {
                Heard::Failed(failure(&params["turn"]["error"], child))
            }
            ("turn/completed", _) if self.plan.is_stored() => {
                ask(child, "thread/delete", &json!({ "threadId": self.thread }));
                return None;
            }
            ("turn/completed", _) => self.complete(),
            _ => return None,
        })
    }
}

impl Protocol for Codex {
    fn answer(&mut self, results: &[ToolResult], child: &Child) {
        for result in results {
            let items = json!([{ "type": "inputText", "text": result.text() }]);
            let result = json!({ "success": !result.failed, "contentItems": items });
            child.send(&json!({ "id": self.asked, "result": result }));
        }
    }

    fn hear<'a>(&mut self, message: &'a Value, child: &Child) -> Option<Heard<'a>> {
        let (id, params, error) = (&message["id"], &message["params"], &message["error"]);
        match message["method"].as_str() {
            None if error.is_object() && id != "thread/delete" => {
                Some(Heard::Failed(failure(error, child)))
            }
            None => self.proceed(text(id), &message["result"], child),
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
                let label = Label::new("🤖", "Subagent", path.trim_start_matches("/root/"));
                Some(Heard::TurnEvent(TurnEvent::ToolStarted(label.into_use(text(&item["id"])))))
            }
            Some(_) if params["threadId"] == self.thread => self.follow(message, child),
            Some(_) => None,
        }
    }
}

/// Each method is asked once, so its name serves as the request's id.
fn ask(child: &Child, method: &str, params: &Value) {
    child.send(&json!({ "id": method, "method": method, "params": params }));
}

/// Codex has already retried what could pass. Its message may be the provider's whole JSON body.
fn failure(error: &Value, child: &Child) -> ProviderError {
    let said = error["message"].as_str().unwrap_or("the turn was interrupted");
    let said = said.split(", url: ").next().unwrap_or(said);
    let body: Value = serde_json::from_str(said).unwrap_or_default();
    let sentence = child.blame(body["error"]["message"].as_str().unwrap_or(said));
    match text(&error["codexErrorInfo"]) {
        "contextWindowExceeded" => ProviderError::Overflow(sentence),
        kind if kind == "unauthorized" || said.contains("status 401") => child.stranger(),
        _ => ProviderError::Final(sentence),
    }
}

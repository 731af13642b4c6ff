//! The thread that one turn runs in: its settings, its tools and its history.

use serde_json::{Value, json};

use crate::{
    agent::runtime::delegates_natively,
    conversation::Entry,
    provider::{
        ModelRequest, ToolSpec,
        formats::{parts, responses},
    },
};

/// Distinguishes our `exec` tool from that of Codex.
const NAMESPACE: &str = "thinkd";

/// Features that would bypass the tool policy to reach the machine, the account or other
/// conversations, and features that could run forever.
const FEATURES_OFF: [&str; 14] = [
    "apps",
    "browser_use",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "memories",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unbounded_connection_retries",
    "view_image",
];

/// The parameters of the requests that start a turn.
#[derive(Default)]
pub(super) struct ThreadParams {
    thread: Value,
    items: Vec<Value>,
    turn: Value,
}

impl ThreadParams {
    pub(super) fn new(request: &ModelRequest<'_>, patch: &Value) -> Self {
        let is_subagent = |spec: &ToolSpec| spec.name == "subagent";
        let delegates = delegates_natively(&request.model, request.level)
            && request.tools.iter().copied().any(is_subagent);
        let ours = request.tools.iter().copied().filter(|spec| !(delegates && is_subagent(spec)));
        let tools: Vec<_> = ours.map(tool).collect();
        let namespace = (!tools.is_empty()).then(
            || json!({ "type": "namespace", "name": NAMESPACE, "description": "", "tools": tools }),
        );
        let thread = json!({
            "model": request.model.wire.name,
            "baseInstructions": request.system,
            "developerInstructions": "",
            "dynamicTools": namespace.as_slice(),
            // With no environment, none of its own tools has a machine to work on.
            "environments": [],
            "sandbox": "read-only",
            "approvalPolicy": "never",
            // Sub-agents are forked from the stored thread.
            "ephemeral": !delegates,
            "config": config(delegates),
        });
        // The question goes in with the history, where `$name` does not load a skill's file.
        let turn = json!({
            "input": [], "summary": "auto", "effort": patch["effort"], "serviceTier": patch["serviceTier"],
        });
        let items = request.entries.iter().flat_map(|entry| items(entry, request)).collect();
        Self { thread, items, turn }
    }

    /// Whether Codex writes the thread to its disk.
    pub(super) fn is_stored(&self) -> bool {
        self.thread["ephemeral"] == false
    }

    /// For `thread/start`. It switches off each MCP server in the `own` config of Codex.
    pub(super) fn thread(&self, own: &Value) -> Value {
        let mut thread = self.thread.clone();
        for name in own["mcp_servers"].as_object().into_iter().flat_map(|all| all.keys()) {
            thread["config"]["mcp_servers"][name] = json!({ "enabled": false });
        }
        thread
    }

    /// For `thread/inject_items`.
    pub(super) fn history(&mut self, thread: &Value) -> Value {
        json!({ "threadId": thread, "items": std::mem::take(&mut self.items) })
    }

    /// For `turn/start`.
    pub(super) fn turn(&mut self, thread: &Value) -> Value {
        self.turn["threadId"] = thread.clone();
        self.turn.take()
    }
}

fn config(delegates: bool) -> Value {
    let mut config = json!({
        "agents.enabled": delegates,
        "features.multi_agent_v2_dynamic_tools": delegates,
        // A script would give up waiting for a tool that an owner has yet to approve.
        "features.code_mode": { "direct_only_tool_namespaces": [NAMESPACE] },
        "tools.experimental_request_user_input.enabled": false,
        "web_search": "disabled",
        "notify": [],
        "project_doc_max_bytes": 0,
        "skills.include_instructions": false,
        "include_environment_context": false,
        "include_permissions_instructions": false,
    });
    for feature in FEATURES_OFF {
        config[format!("features.{feature}")] = false.into();
    }
    config
}

fn tool(ToolSpec { name, description, parameters }: &ToolSpec) -> Value {
    json!({ "type": "function", "name": name, "description": description, "inputSchema": parameters })
}

/// `entry` as items of the Responses API.
fn items(entry: &Entry, request: &ModelRequest<'_>) -> Vec<Value> {
    match entry {
        Entry::Question(question) => {
            let content = parts::media_then_text(request.prompt(question), parts::responses);
            vec![json!({ "type": "message", "role": "user", "content": content })]
        }
        Entry::Reply(reply) => {
            let mut items = responses::reply_items(reply, |text| {
                let content = json!([{ "type": "output_text", "text": text }]);
                json!({ "type": "message", "role": "assistant", "content": content })
            });
            for call in items.iter_mut().filter(|item| item["type"] == "function_call") {
                call["namespace"] = NAMESPACE.into();
            }
            items
        }
        Entry::Results(results) => {
            results.iter().map(|it| responses::result_item(request, it)).collect()
        }
    }
}

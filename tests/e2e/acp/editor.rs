//! The editor's end of the protocol, in plain JSON-RPC.

use crate::{cli::InteractiveProcess, harness::*};

pub(super) struct Editor {
    pub(super) talk: InteractiveProcess,
    /// The id of its session.
    pub(super) session: Value,
    requests: u64,
    received: Vec<Value>,
}

impl Editor {
    /// Starts `thinkd acp`, and a session in it.
    #[track_caller]
    pub(super) fn open(fixture: &Fixture) -> Self {
        let talk = InteractiveProcess::new(fixture.thinkd(&["acp"]));
        let mut editor = Self { talk, session: Value::Null, requests: 0, received: Vec::new() };
        editor.call("initialize", json!({"protocolVersion": 1}));
        let mut opened = editor.call("session/new", json!({"cwd": "/", "mcpServers": []}));
        editor.session = opened["result"]["sessionId"].take();
        editor
    }

    pub(super) fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.talk.press(&format!("{message}\n"));
    }

    fn request(&mut self, method: &str, mut params: Value) {
        self.requests += 1;
        if !self.session.is_null() {
            params["sessionId"] = self.session.clone();
        }
        self.send(json!({"id": self.requests, "method": method, "params": params}));
    }

    /// Sends a prompt, and does not wait.
    pub(super) fn prompt(&mut self, text: &str) {
        self.request("session/prompt", json!({"prompt": [{"type": "text", "text": text}]}));
    }

    #[track_caller]
    pub(super) fn call(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params);
        self.response()
    }

    /// The response to the latest request.
    #[track_caller]
    pub(super) fn response(&mut self) -> Value {
        let id = self.requests;
        self.until(|message| message["id"] == id && message["method"].is_null())
    }

    /// Reads up to the first message that `fits`.
    #[track_caller]
    pub(super) fn until(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message: Value = self.talk.expect("\n").parse().unwrap();
            self.received.push(message.clone());
            if fits(&message) {
                return message;
            }
        }
    }

    /// The session's updates of one kind so far.
    pub(super) fn updates(&self, kind: &str) -> Vec<&Value> {
        let updates = self.received.iter().map(|message| &message["params"]["update"]);
        updates.filter(|update| update["sessionUpdate"] == kind).collect()
    }

    /// Their text.
    pub(super) fn chunks(&self, kind: &str) -> String {
        self.updates(kind).iter().filter_map(|update| update["content"]["text"].as_str()).collect()
    }
}

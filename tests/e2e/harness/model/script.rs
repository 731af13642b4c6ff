//! What the fake model does in reply to one request.

use std::{sync::Arc, time::Duration};

use serde_json::Value;

use super::super::Observable;

/// A reply that begins with a piece of text.
pub(crate) fn say(text: &str) -> Script {
    Script::default().say(text)
}

/// A reply that begins with a piece of reasoning.
pub(crate) fn think(text: &str) -> Script {
    Script::default().think(text)
}

/// A reply that begins with a tool call.
pub(crate) fn tool(name: &str, arguments: Value) -> Script {
    Script::default().tool(name, arguments)
}

/// An HTTP error in place of a reply.
pub(crate) fn refuse(status: u16, body: Value) -> Script {
    Script { refusal: Some((status, body)), ..Script::default() }
}

/// The steps of a streamed reply. Where the format signs reasoning, the signature is `c2ln`.
#[derive(Clone, Default)]
pub(crate) struct Script {
    pub(super) steps: Vec<Step>,
    pub(super) refusal: Option<(u16, Value)>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) usage: Option<Usage>,
    pub(super) hits_limit: bool,
}

#[derive(Clone)]
pub(super) enum Step {
    Think(String),
    Say(String),
    Tool(String, Value),
    Raw(Vec<u8>),
    Pause(Duration),
    Hold(Gate),
    Cut,
}

#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub(super) input: u64,
    pub(super) thinking: u64,
    pub(super) answer: u64,
}

impl Script {
    pub(crate) fn say(self, text: &str) -> Self {
        self.then(Step::Say(text.to_owned()))
    }

    pub(crate) fn think(self, text: &str) -> Self {
        self.then(Step::Think(text.to_owned()))
    }

    pub(crate) fn tool(self, name: &str, arguments: Value) -> Self {
        self.then(Step::Tool(name.to_owned(), arguments))
    }

    /// Bytes that go on the wire as they are. A script with no other content gets no frames added.
    pub(crate) fn raw(self, bytes: impl Into<Vec<u8>>) -> Self {
        self.then(Step::Raw(bytes.into()))
    }

    pub(crate) fn pause(self, milliseconds: u64) -> Self {
        self.then(Step::Pause(Duration::from_millis(milliseconds)))
    }

    /// Waits until the test opens `gate`.
    pub(crate) fn hold(self, gate: &Gate) -> Self {
        self.then(Step::Hold(gate.clone()))
    }

    /// Breaks the connection.
    pub(crate) fn cut(self) -> Self {
        self.then(Step::Cut)
    }

    /// Ends the reply as if it had reached the token limit.
    pub(crate) fn hit_limit(self) -> Self {
        Self { hits_limit: true, ..self }
    }

    /// Sets the token usage to report. The default is 10, 0 and 5.
    pub(crate) fn usage(self, input: u64, thinking: u64, answer: u64) -> Self {
        Self { usage: Some(Usage { input, thinking, answer }), ..self }
    }

    pub(crate) fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }
}

/// Keeps a reply unfinished for as long as a test needs.
#[derive(Clone, Default)]
pub(crate) struct Gate(Arc<Observable<GateState>>);

#[derive(Default)]
struct GateState {
    reached: bool,
    open: bool,
}

impl Gate {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// Waits until a reply has reached the gate.
    #[track_caller]
    pub(crate) fn reached(&self) {
        self.0.wait("a reply to reach its gate", |state| state.reached.then_some(()));
    }

    pub(crate) fn open(&self) {
        self.0.change(|state| state.open = true);
    }

    pub(super) async fn pass(&self) {
        self.0.change(|state| state.reached = true);
        self.0.until(|state| state.open.then_some(())).await;
    }
}

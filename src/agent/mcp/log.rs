//! What a server says unasked. A log message does not tell whose call caused it, so it is traced
//! only while a single conversation is using the server, and dropped otherwise.

use std::collections::VecDeque;

use parking_lot::Mutex;
use rmcp::model::{JsonRpcMessage, ServerJsonRpcMessage, ServerNotification};

use crate::agent::{Scope, text};

/// How many lines wait to be traced; older ones are dropped.
const LINES: usize = 20;

pub(super) struct Log {
    server: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    lines: VecDeque<String>,
    /// The conversation that used the server last.
    audience: String,
    listeners: usize,
    /// Whether two conversations have overlapped since the server was last idle.
    mixed: bool,
    edition: u64,
}

impl Log {
    pub(super) fn new(server: &str) -> Self {
        Self { server: server.into(), state: Mutex::default() }
    }

    /// How often the server has announced that its tools have changed.
    pub(super) fn edition(&self) -> u64 {
        self.state.lock().edition
    }

    /// Takes note of a message from the server.
    #[expect(deprecated, reason = "servers still log through the protocol")]
    pub(super) fn note(&self, message: &ServerJsonRpcMessage) {
        let JsonRpcMessage::Notification(message) = message else { return };
        let mut state = self.state.lock();
        match &message.notification {
            ServerNotification::ToolListChangedNotification(_) => state.edition += 1,
            ServerNotification::LoggingMessageNotification(logged) => {
                let (level, data) = (logged.params.level, &logged.params.data);
                let said = data.as_str().map_or_else(|| data.to_string(), String::from);
                let level = format!("{level:?}").to_lowercase();
                let said = text::one_line(&said, 300);
                state.lines.push_back(format!("MCP {} [{level}]: {said}", self.server));
                if state.lines.len() > LINES {
                    state.lines.pop_front();
                }
            }
            _ => {}
        }
    }

    /// Traces, when the result is dropped, what the server has logged for the turn in `scope`.
    pub(super) fn listen<'a>(&'a self, scope: &'a Scope<'a>) -> Listener<'a> {
        let mut state = self.state.lock();
        if state.audience != scope.turn.conversation {
            state.audience.clone_from(&scope.turn.conversation);
            state.lines.clear();
            state.mixed = state.listeners > 0;
        }
        state.listeners += 1;
        Listener { log: self, scope }
    }
}

/// A turn's use of a server.
pub(super) struct Listener<'a> {
    log: &'a Log,
    scope: &'a Scope<'a>,
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        let mut state = self.log.state.lock();
        let (lines, mixed) = (std::mem::take(&mut state.lines), state.mixed);
        state.listeners -= 1;
        if mixed && state.listeners == 0 {
            state.audience.clear();
        }
        drop(state);
        lines.into_iter().filter(|_| !mixed).for_each(|line| self.scope.trace(line));
    }
}

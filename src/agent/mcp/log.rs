//! A server's notifications. A log message does not say which call caused it, so it is traced only
//! while a single conversation is using the server, and dropped otherwise.

use std::collections::VecDeque;

use parking_lot::Mutex;
use rmcp::model::{JsonRpcMessage, ServerJsonRpcMessage, ServerNotification};

use crate::agent::{Scope, text};

/// How many lines wait to be traced; older ones are dropped.
const LINES: usize = 20;

pub(super) struct ServerLog {
    server: String,
    state: Mutex<LogState>,
}

#[derive(Default)]
struct LogState {
    lines: VecDeque<String>,
    /// The conversation that used the server last.
    conversation: String,
    active_uses: usize,
    /// Whether two conversations have overlapped since the server was last idle.
    mixed: bool,
    tools_version: u64,
}

impl ServerLog {
    pub(super) fn new(server: &str) -> Self {
        Self { server: server.into(), state: Mutex::default() }
    }

    /// How often the server has announced that its tools have changed.
    pub(super) fn tools_version(&self) -> u64 {
        self.state.lock().tools_version
    }

    /// Records `message` if it is a log message or announces a change of tools.
    #[expect(deprecated, reason = "servers still log through the protocol")]
    pub(super) fn record(&self, message: &ServerJsonRpcMessage) {
        let JsonRpcMessage::Notification(message) = message else { return };
        let mut state = self.state.lock();
        match &message.notification {
            ServerNotification::ToolListChangedNotification(_) => state.tools_version += 1,
            ServerNotification::LoggingMessageNotification(logged) => {
                let (level, data) = (logged.params.level, &logged.params.data);
                let message_text = data.as_str().map_or_else(|| data.to_string(), String::from);
                let level = format!("{level:?}").to_lowercase();
                let message_text = text::one_line(&message_text, 300);
                state.lines.push_back(format!("MCP {} [{level}]: {message_text}", self.server));
                if state.lines.len() > LINES {
                    state.lines.pop_front();
                }
            }
            _ => {}
        }
    }

    /// Traces, when the result is dropped, what the server has logged for the turn in `scope`.
    pub(super) fn trace_for<'a>(&'a self, scope: &'a Scope<'a>) -> TraceGuard<'a> {
        let mut state = self.state.lock();
        if state.conversation != scope.turn.conversation {
            state.conversation.clone_from(&scope.turn.conversation);
            state.lines.clear();
            state.mixed = state.active_uses > 0;
        }
        state.active_uses += 1;
        TraceGuard { log: self, scope }
    }
}

/// Marks a turn as using the server until it is dropped.
pub(super) struct TraceGuard<'a> {
    log: &'a ServerLog,
    scope: &'a Scope<'a>,
}

impl Drop for TraceGuard<'_> {
    fn drop(&mut self) {
        let mut state = self.log.state.lock();
        let (lines, mixed) = (std::mem::take(&mut state.lines), state.mixed);
        state.active_uses -= 1;
        if mixed && state.active_uses == 0 {
            state.conversation.clear();
        }
        drop(state);
        lines.into_iter().filter(|_| !mixed).for_each(|line| self.scope.trace(line));
    }
}

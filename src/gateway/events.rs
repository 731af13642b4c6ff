//! Turns the engine's events into the protocol's.

use crate::{
    engine::{self, DeltaKind, EventKind},
    protocol::{
        ChatMessage, ChatPart, ChatRole, ChatState, GatewayEvent, RunDelta, RunEvent, RunLifecycle,
        RunUpdate, ToolPhase,
    },
    session::SessionKey,
};

/// The engine's id for a client's message. A client's key can stand neither for a platform's
/// event nor for a message to another session.
pub(super) fn request_id(session: &SessionKey, run_id: &str) -> String {
    format!("gateway\n{session}\n{run_id}")
}

/// What clients call the run of a request: their own key, if it came from one of them.
pub(super) fn run_id(request_id: &str) -> &str {
    let own = request_id.strip_prefix("gateway\n").and_then(|rest| rest.split_once('\n'));
    own.map_or(request_id, |(_, key)| key)
}

/// The events for something that happened in a session.
pub(super) fn of_session(event: &engine::Event) -> Vec<GatewayEvent> {
    let mut seq = 0;
    let (stream, state) = match event.what.clone() {
        EventKind::Changed => {
            return vec![GatewayEvent::SessionChanged { session_key: event.session.to_string() }];
        }
        EventKind::Started(message) => {
            (RunUpdate::Lifecycle(RunLifecycle::Start { message }), None)
        }
        EventKind::Delta { strand, step, text, replace } => {
            seq = step;
            match strand {
                DeltaKind::Reasoning => {
                    (RunUpdate::Thinking(RunDelta { delta: text, replace }), None)
                }
                DeltaKind::Answer => (
                    RunUpdate::Assistant(RunDelta { delta: text.clone(), replace }),
                    Some(ChatState::Delta { delta_text: text, replace }),
                ),
            }
        }
        EventKind::Tool { id, ended, text, title, lasting, failed } => {
            let phase = if ended { ToolPhase::End } else { ToolPhase::Start };
            (RunUpdate::Tool { phase, tool_call_id: id, name: title, text, lasting, failed }, None)
        }
        EventKind::Remark(text) => (RunUpdate::Remark { text }, None),
        EventKind::Notice(text) => (RunUpdate::Notice { text }, None),
        EventKind::Answered { text, reasoning } => (
            RunUpdate::Lifecycle(RunLifecycle::End { aborted: false }),
            Some(whole(reasoning, text, false)),
        ),
        EventKind::Stopped => {
            (RunUpdate::Lifecycle(RunLifecycle::End { aborted: true }), Some(ChatState::Aborted))
        }
        EventKind::Failed(error) => (
            RunUpdate::Lifecycle(RunLifecycle::Error { error: error.clone() }),
            Some(ChatState::Error { error_message: error }),
        ),
    };
    let run = run_id(event.run.as_deref().unwrap_or_default());
    let agent = GatewayEvent::Agent(of_run(&event.session, run, seq, stream));
    let chat = state.map(|state| GatewayEvent::Chat(of_run(&event.session, run, seq, state)));
    [agent].into_iter().chain(chat).collect()
}

/// The reply to a directive or command, as the end of a run.
pub(super) fn reply_as_final(session: &SessionKey, run: &str, text: &str) -> GatewayEvent {
    GatewayEvent::Chat(of_run(session, run, 0, whole(None, text.into(), true)))
}

/// The same, for a client that gathers an answer from its deltas.
pub(super) fn reply_as_delta(session: &SessionKey, run: &str, text: &str) -> GatewayEvent {
    let delta = RunDelta { delta: text.into(), replace: false };
    GatewayEvent::Agent(of_run(session, run, 1, RunUpdate::Assistant(delta)))
}

fn whole(reasoning: Option<String>, text: String, notice: bool) -> ChatState {
    let content =
        reasoning.map(ChatPart::Thinking).into_iter().chain([ChatPart::Text(text)]).collect();
    ChatState::Final { message: ChatMessage { role: ChatRole::Assistant, content }, notice }
}

fn of_run<T>(session: &SessionKey, run: &str, seq: u64, what: T) -> RunEvent<T> {
    RunEvent { run_id: run.into(), session_key: session.to_string(), seq, what }
}

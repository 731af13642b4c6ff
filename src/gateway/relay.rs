//! Turns the engine's events into the protocol's.

use crate::{
    engine::{self, DeltaKind, EventKind},
    protocol::{ChatState, Delta, Event, Lifecycle, Message, OfRun, Part, Role, Stream, ToolPhase},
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
pub(super) fn of_session(event: &engine::Event) -> Vec<Event> {
    let mut seq = 0;
    let (stream, state) = match event.what.clone() {
        EventKind::Changed => {
            return vec![Event::SessionChanged { session_key: event.session.to_string() }];
        }
        EventKind::Started(message) => (Stream::Lifecycle(Lifecycle::Start { message }), None),
        EventKind::Delta { strand, step, text, replace } => {
            seq = step;
            match strand {
                DeltaKind::Reasoning => (Stream::Thinking(Delta { delta: text, replace }), None),
                DeltaKind::Answer => (
                    Stream::Assistant(Delta { delta: text.clone(), replace }),
                    Some(ChatState::Delta { delta_text: text, replace }),
                ),
            }
        }
        EventKind::Tool { id, ended, text, title, lasting, failed } => {
            let phase = if ended { ToolPhase::End } else { ToolPhase::Start };
            (Stream::Tool { phase, tool_call_id: id, name: title, text, lasting, failed }, None)
        }
        EventKind::Remark(text) => (Stream::Remark { text }, None),
        EventKind::Notice(text) => (Stream::Notice { text }, None),
        EventKind::Answered { text, reasoning } => (
            Stream::Lifecycle(Lifecycle::End { aborted: false }),
            Some(whole(reasoning, text, false)),
        ),
        EventKind::Stopped => {
            (Stream::Lifecycle(Lifecycle::End { aborted: true }), Some(ChatState::Aborted))
        }
        EventKind::Failed(error) => (
            Stream::Lifecycle(Lifecycle::Error { error: error.clone() }),
            Some(ChatState::Error { error_message: error }),
        ),
    };
    let run = run_id(event.run.as_deref().unwrap_or_default());
    let agent = Event::Agent(of_run(&event.session, run, seq, stream));
    let chat = state.map(|state| Event::Chat(of_run(&event.session, run, seq, state)));
    [agent].into_iter().chain(chat).collect()
}

/// The reply to a directive or command, as the end of a run.
pub(super) fn reply_as_final(session: &SessionKey, run: &str, text: &str) -> Event {
    Event::Chat(of_run(session, run, 0, whole(None, text.into(), true)))
}

/// The same, for a client that gathers an answer from its deltas.
pub(super) fn reply_as_delta(session: &SessionKey, run: &str, text: &str) -> Event {
    let delta = Delta { delta: text.into(), replace: false };
    Event::Agent(of_run(session, run, 1, Stream::Assistant(delta)))
}

fn whole(reasoning: Option<String>, text: String, notice: bool) -> ChatState {
    let content = reasoning.map(Part::Thinking).into_iter().chain([Part::Text(text)]).collect();
    ChatState::Final { message: Message { role: Role::Assistant, content }, notice }
}

fn of_run<T>(session: &SessionKey, run: &str, seq: u64, what: T) -> OfRun<T> {
    OfRun { run_id: run.into(), session_key: session.to_string(), seq, what }
}

//! Converts the engine's events to the protocol's events.

use crate::{
    clock::now_ms,
    conversation::StoredFile,
    engine::{self, DeltaKind, EventKind},
    protocol::{
        ChatMessage, ChatPart, ChatRole, ChatState, FileInfo, GatewayEvent, RunDelta, RunEvent,
        RunLifecycle, RunUpdate, ToolPhase,
    },
    session::SessionKey,
    text::Language,
};

/// The engine's id for a client's message. The prefix and the session keep a client's idempotency
/// key from colliding with a platform's event id or with a key used in another session.
pub(super) fn request_id(session: &SessionKey, run_id: &str) -> String {
    format!("gateway\n{session}\n{run_id}")
}

/// The run id that clients see: the idempotency key, if the request came from a client.
pub(super) fn run_id(request_id: &str) -> &str {
    let own = request_id.strip_prefix("gateway\n").and_then(|rest| rest.split_once('\n'));
    own.map_or(request_id, |(_, key)| key)
}

/// The protocol events for one event of a session.
pub(super) fn from_session_event(
    event: &engine::SessionEvent,
    language: Language,
) -> Vec<GatewayEvent> {
    let Some((stream, state)) = convert(event.kind.clone(), language) else {
        return vec![GatewayEvent::SessionChanged { session_key: event.session.to_string() }];
    };
    let seq = if let EventKind::Delta { sequence, .. } = event.kind { sequence } else { 0 };
    let run = run_id(event.run.as_deref().unwrap_or_default());
    let agent = GatewayEvent::Agent(run_event(&event.session, run, seq, stream));
    let chat = state.map(|state| GatewayEvent::Chat(run_event(&event.session, run, seq, state)));
    [agent].into_iter().chain(chat).collect()
}

/// The updates that `events` stand for.
pub(super) fn updates(events: Vec<EventKind>, language: Language) -> Vec<RunUpdate> {
    events.into_iter().filter_map(|kind| Some(convert(kind, language)?.0)).collect()
}

/// Returns `None` for an event that belongs to no run.
fn convert(kind: EventKind, language: Language) -> Option<(RunUpdate, Option<ChatState>)> {
    Some(match kind {
        EventKind::Changed => return None,
        EventKind::Started(message) => {
            (RunUpdate::Lifecycle(RunLifecycle::Start { message }), None)
        }
        EventKind::Delta { kind, text, replace, .. } => match kind {
            DeltaKind::Reasoning => (RunUpdate::Thinking(RunDelta { delta: text, replace }), None),
            DeltaKind::Answer => (
                RunUpdate::Assistant(RunDelta { delta: text.clone(), replace }),
                Some(ChatState::Delta { delta_text: text, replace }),
            ),
        },
        EventKind::Tool { id, ended, text, title, lasting, failed } => {
            let phase = if ended { ToolPhase::End } else { ToolPhase::Start };
            let (name, text) = (title.render(language), text.render(language));
            (RunUpdate::Tool { phase, tool_call_id: id, name, text, lasting, failed }, None)
        }
        EventKind::FilesRead(files) => (RunUpdate::Attachments { files: file_infos(&files) }, None),
        EventKind::FileSent(file) => (RunUpdate::File(file_info(&file)), None),
        EventKind::Waiting { cause, until } => {
            let (text, delay_ms) = (cause.render(language), until.saturating_sub(now_ms()));
            (RunUpdate::Waiting { text, delay_ms }, None)
        }
        EventKind::Replaces { run } => (RunUpdate::Replaces { run_id: run_id(&run).into() }, None),
        EventKind::Remark(text) => (RunUpdate::Remark { text }, None),
        EventKind::Notice(text) => (RunUpdate::Notice { text: text.render(language) }, None),
        EventKind::Answered { text, reasoning, files, is_notice } => (
            RunUpdate::Lifecycle(RunLifecycle::End { aborted: false }),
            Some(final_state(reasoning, text, &files, is_notice)),
        ),
        EventKind::Joined { into } => {
            let joined = ChatState::Joined { into_run_id: run_id(&into).into() };
            (RunUpdate::Lifecycle(RunLifecycle::End { aborted: false }), Some(joined))
        }
        EventKind::Stopped => {
            (RunUpdate::Lifecycle(RunLifecycle::End { aborted: true }), Some(ChatState::Aborted))
        }
        EventKind::Failed(error) => (
            RunUpdate::Lifecycle(RunLifecycle::Error { error: error.render(language) }),
            Some(ChatState::Error { error_message: error.render(language) }),
        ),
    })
}

/// The reply to a directive or command, as a run's final event.
pub(super) fn reply_as_final(session: &SessionKey, run: &str, text: &str) -> GatewayEvent {
    GatewayEvent::Chat(run_event(session, run, 0, final_state(None, text.into(), &[], true)))
}

/// The reply to a directive or command as a delta, for clients that read only deltas.
pub(super) fn reply_as_delta(session: &SessionKey, run: &str, text: &str) -> GatewayEvent {
    let delta = RunDelta { delta: text.into(), replace: false };
    GatewayEvent::Agent(run_event(session, run, 1, RunUpdate::Assistant(delta)))
}

fn final_state(
    reasoning: Option<String>,
    text: String,
    files: &[StoredFile],
    notice: bool,
) -> ChatState {
    let content =
        reasoning.map(ChatPart::Thinking).into_iter().chain([ChatPart::Text(text)]).collect();
    let message = ChatMessage { role: ChatRole::Assistant, content, files: file_infos(files) };
    ChatState::Final { message, notice }
}

pub(super) fn file_infos(files: &[StoredFile]) -> Vec<FileInfo> {
    files.iter().map(file_info).collect()
}

fn file_info(file: &StoredFile) -> FileInfo {
    let StoredFile { name, mime, id, size, transcript, caption } = file.clone();
    FileInfo { id: id.to_string(), name, mime_type: mime, size, transcript, caption }
}

fn run_event<T>(session: &SessionKey, run: &str, seq: u64, what: T) -> RunEvent<T> {
    RunEvent { run_id: run.into(), session_key: session.to_string(), seq, what }
}

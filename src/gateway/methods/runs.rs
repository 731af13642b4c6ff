//! Makes sure that a client learns how each of its own runs ends.

use std::collections::HashMap;

use crate::{
    conversation::{Entry, ReplyStatus},
    engine::{DeltaKind, Engine, EventKind, SessionEvent, Transcript},
    gateway::events,
    protocol::{ErrorCode, GatewayError, GatewayEvent, SendResult, SendStatus},
    session::{SessionKey, Task},
    store::StoreError,
    text::{self, Language},
};

/// How many of a history's last entries are searched for another replica's answer.
const SEARCHED_ENTRIES: u64 = 200;

/// The runs that a client has started, by the engine's id.
#[derive(Default)]
pub(in crate::gateway) struct RunTracker {
    /// The runs whose `agent` request waits for its second response.
    awaited: HashMap<String, PendingResponse>,
    /// The runs that are queued on another replica, whose events do not reach this one.
    remote: HashMap<SessionKey, Vec<RemoteRun>>,
}

struct PendingResponse {
    request: String,
    /// Whether any of the answer has come as a delta.
    streamed: bool,
}

struct RemoteRun {
    id: String,
    /// Whether it always leaves a question in the history, which `/compact` does not.
    asks_question: bool,
}

/// What is sent for an `agent` request when its run ends.
pub(in crate::gateway) struct RunCompletion {
    /// The answer as one delta, if it was not streamed. Some clients read nothing but deltas.
    pub(in crate::gateway) delta: Option<GatewayEvent>,
    pub(in crate::gateway) request: String,
    pub(in crate::gateway) result: Result<SendResult, GatewayError>,
}

impl RunTracker {
    /// Arranges a second response to `request` for when `run` ends.
    pub(super) fn await_end(&mut self, run: String, request: &str) {
        self.awaited.insert(run, PendingResponse { request: request.into(), streamed: false });
    }

    /// Starts to track `run` if it has joined a queue that another replica holds.
    pub(super) async fn track_if_remote(&mut self, engine: &Engine, key: &SessionKey, run: &str) {
        let holder = engine.sessions.view(key).await.ok().and_then(|view| view.session.holder);
        if holder.is_some_and(|holder| holder != engine.tables.store().replica())
            && let Ok((_, queue)) = engine.sessions.view_with_queue(key).await
        {
            let asks_question =
                queue.iter().any(|turn| turn.run == run && matches!(turn.task, Task::Ask { .. }));
            let runs = self.remote.entry(key.clone()).or_default();
            runs.push(RemoteRun { id: run.into(), asks_question });
        }
    }

    /// Returns a final event for each run that another replica has finished by the time of `event`.
    pub(in crate::gateway) async fn ended_elsewhere(
        &mut self,
        engine: &Engine,
        event: &SessionEvent,
        language: Language,
    ) -> Result<Vec<SessionEvent>, StoreError> {
        let Some(runs) = self.remote.get_mut(&event.session) else { return Ok(Vec::new()) };
        let mut ended = Vec::new();
        if let Some(local) = &event.run {
            runs.retain(|run| run.id != *local);
        } else {
            let now = engine.sessions.transcript(&event.session, None, SEARCHED_ENTRIES).await?;
            let has_ended = |run: &mut RemoteRun| now.queue.iter().all(|turn| turn.run != run.id);
            ended.extend(runs.extract_if(.., has_ended).map(|run| SessionEvent {
                session: event.session.clone(),
                kind: final_event(&now, &run, language),
                run: Some(run.id),
            }));
            // Runs that this replica has taken over get their events in the usual way.
            if now.view.session.holder.as_deref() == Some(engine.tables.store().replica()) {
                runs.clear();
            }
        }
        if runs.is_empty() {
            self.remote.remove(&event.session);
        }
        Ok(ended)
    }

    /// Returns what is left to send, if `event` ends a run that a request waits for.
    pub(in crate::gateway) fn completion(
        &mut self,
        event: &SessionEvent,
        language: Language,
    ) -> Option<RunCompletion> {
        let run = event.run.as_deref()?;
        let awaited = self.awaited.get_mut(run)?;
        let (run_id, mut delta) = (events::run_id(run), None);
        let response = |status, text| {
            let session_key = event.session.to_string();
            Ok(SendResult { run_id: run_id.into(), session_key, status, text })
        };
        let result = match &event.kind {
            EventKind::Answered { text, .. } => {
                delta = (!awaited.streamed)
                    .then(|| events::reply_as_delta(&event.session, run_id, text));
                response(SendStatus::Ok, Some(text.clone()))
            }
            EventKind::Joined { .. } => response(SendStatus::Joined, None),
            EventKind::Stopped => response(SendStatus::Aborted, None),
            EventKind::Failed(cause) => {
                Err(GatewayError::new(ErrorCode::Unavailable, cause.render(language)))
            }
            other => {
                awaited.streamed |=
                    matches!(other, EventKind::Delta { kind: DeltaKind::Answer, .. });
                return None;
            }
        };
        Some(RunCompletion { delta, request: self.awaited.remove(run)?.request, result })
    }
}

/// Reads from a history how `run` ended.
fn final_event(
    Transcript { entries, queue, .. }: &Transcript,
    run: &RemoteRun,
    language: Language,
) -> EventKind {
    let asked = entries.iter().filter_map(|entry| match entry {
        Entry::Question(question) => Some((question.run.as_ref()?, &question.joined)),
        _ => None,
    });
    let mut runs = asked.chain(queue.iter().map(|turn| (&turn.run, &turn.joined)));
    if let Some((into, _)) = runs.find(|(_, joined)| joined.contains(&run.id)) {
        return EventKind::Joined { into: into.clone() };
    }
    let turns = entries.chunk_by(|_, next| !matches!(next, Entry::Question(_)));
    let reply = turns.rev().find_map(|turn| match turn {
        [Entry::Question(asked), .., Entry::Reply(reply)]
            if asked.run.as_ref() == Some(&run.id) =>
        {
            Some(reply)
        }
        _ => None,
    });
    let files = reply.map(|reply| reply.files.clone()).unwrap_or_default();
    let answered = |text: String| EventKind::Answered {
        text,
        reasoning: None,
        files,
        is_notice: reply.is_none(),
    };
    match reply.map(|reply| (reply.status, &reply.text)) {
        Some((ReplyStatus::Complete, text)) => answered(text.clone()),
        Some((ReplyStatus::Stopped, _)) => EventKind::Stopped,
        None if !run.asks_question => answered(text::done_by_other_replica().render(language)),
        Some((ReplyStatus::Failed | ReplyStatus::Joined, _)) | None => {
            EventKind::Failed(text::failed_on_other_replica())
        }
    }
}

//! Follows a client's own runs to their end, which each must have for the client.

use std::collections::HashMap;

use crate::{
    conversation::Entry,
    engine::{self, DeltaKind, Engine, EventKind},
    gateway::events,
    protocol::{ErrorCode, GatewayError, GatewayEvent, SendResult, SendStatus},
    session::{SessionKey, Task},
    store::StoreError,
};

/// How far back in a history the answer of another replica is looked for.
const RECENT: u64 = 200;

/// The runs that a client has started, by the engine's id.
#[derive(Default)]
pub(in crate::gateway) struct RunTracker {
    /// Those whose `agent` request waits for its second answer.
    awaited: HashMap<String, PendingResponse>,
    /// Those that wait on another replica, whose events do not come here, each with its question.
    elsewhere: HashMap<SessionKey, Vec<(String, Option<String>)>>,
}

struct PendingResponse {
    request: String,
    /// Whether any of the answer has come as a delta.
    streamed: bool,
}

/// What the end of a run adds for the `agent` request that started it.
pub(in crate::gateway) struct RunCompletion {
    /// The answer as a delta, if it came in none: some clients read nothing else.
    pub(in crate::gateway) delta: Option<GatewayEvent>,
    pub(in crate::gateway) request: String,
    pub(in crate::gateway) result: Result<SendResult, GatewayError>,
}

impl RunTracker {
    /// Has `request` answered again when `run` ends.
    pub(super) fn await_end(&mut self, run: String, request: &str) {
        self.awaited.insert(run, PendingResponse { request: request.into(), streamed: false });
    }

    /// Notes `run` if it has joined a queue that another replica works through.
    pub(super) async fn locate(&mut self, engine: &Engine, key: &SessionKey, run: &str) {
        let is_foreign = |view: engine::SessionView| {
            view.session.holder.is_some_and(|holder| holder != engine.store().replica())
        };
        if engine.view(key).await.is_ok_and(is_foreign)
            && let Ok(transcript) = engine.transcript(key, None, 0).await
        {
            let queued = transcript.queue.into_iter().find(|queued| queued.run == run);
            let question = queued.and_then(|queued| match queued.task {
                Task::Ask { text, .. } => Some(text),
                _ => None,
            });
            self.elsewhere.entry(key.clone()).or_default().push((run.into(), question));
        }
    }

    /// The ends of the runs that `event` shows another replica to have finished.
    pub(in crate::gateway) async fn ended_elsewhere(
        &mut self,
        engine: &Engine,
        event: &engine::Event,
    ) -> Result<Vec<engine::Event>, StoreError> {
        let Some(runs) = self.elsewhere.get_mut(&event.session) else { return Ok(Vec::new()) };
        let mut ended = Vec::new();
        if let Some(here) = &event.run {
            runs.retain(|(run, _)| run != here);
        } else {
            let now = engine.transcript(&event.session, None, RECENT).await?;
            // What this replica has taken over has events of its own.
            let ours = now.view.session.holder.as_deref() == Some(engine.store().replica());
            let waits = |run: &str| now.queue.iter().any(|queued| queued.run == run);
            ended.extend(runs.extract_if(.., |(run, _)| !waits(run)).map(|(run, question)| {
                let what = outcome(&now.entries, question.as_deref());
                engine::Event { session: event.session.clone(), run: Some(run), what }
            }));
            runs.retain(|_| !ours);
        }
        if runs.is_empty() {
            self.elsewhere.remove(&event.session);
        }
        Ok(ended)
    }

    /// What is left to send, if `event` ends a run that a request waits for.
    pub(in crate::gateway) fn ending(&mut self, event: &engine::Event) -> Option<RunCompletion> {
        let run = event.run.as_deref()?;
        let awaited = self.awaited.get_mut(run)?;
        let (run_id, mut delta) = (events::run_id(run), None);
        let sent = |status, text| {
            Ok(SendResult {
                run_id: run_id.into(),
                session_key: event.session.to_string(),
                status,
                text,
            })
        };
        let result = match &event.what {
            EventKind::Answered { text, .. } => {
                delta = (!awaited.streamed)
                    .then(|| events::reply_as_delta(&event.session, run_id, text));
                sent(SendStatus::Ok, Some(text.clone()))
            }
            EventKind::Stopped => sent(SendStatus::Aborted, None),
            EventKind::Failed(why) => Err(GatewayError::new(ErrorCode::Unavailable, why)),
            what => {
                awaited.streamed |=
                    matches!(what, EventKind::Delta { strand: DeltaKind::Answer, .. });
                return None;
            }
        };
        Some(RunCompletion { delta, request: self.awaited.remove(run)?.request, result })
    }
}

/// What a history tells of the latest run that asked `question`.
fn outcome(entries: &[Entry], question: Option<&str>) -> EventKind {
    let answered = |text: &str| EventKind::Answered { text: text.into(), reasoning: None };
    let unanswered = || EventKind::Failed("Another replica took that, and left no answer.".into());
    let Some(question) = question else {
        return answered("Another replica has seen to that; the history shows the result.");
    };
    let turns = entries.chunk_by(|_, next| !matches!(next, Entry::Question(_)));
    let answer = turns.rev().find_map(|turn| match turn {
        [Entry::Question(asked), .., Entry::Reply(reply)] if asked.text == question => {
            Some(match reply.text.as_str() {
                engine::STOPPED_NOTE => EventKind::Stopped,
                engine::FAILED_NOTE => unanswered(),
                text => answered(text),
            })
        }
        _ => None,
    });
    answer.unwrap_or_else(unanswered)
}

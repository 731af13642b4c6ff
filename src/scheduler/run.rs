//! One run of a heartbeat or a job: its id, its requests to the engine, and its record.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{
    access::Rights,
    clock::now_ms,
    engine::{Engine, Request, RequestBody, RequestOutcome},
    level::Level,
    protocol::RunStatus,
    session::{Recipient, Requester, ScheduledMessage, ScheduledTurn, SessionKey, TurnReport},
    settings::Overrides,
    store::{StoreError, table::TableEvents},
    text::{self, Text, truncate},
};

/// How much of an answer a record keeps.
const MAX_DETAIL_CHARS: usize = 500;
/// How long somebody who starts a run by hand waits for its result.
const MANUAL_RUN_TIMEOUT: Duration = Duration::from_secs(20);

/// The heartbeat or job that a run belongs to. A run's id starts with it.
#[derive(Clone, Copy)]
pub(super) enum RunSource<'a> {
    /// The heartbeat of this agent.
    Heartbeat(&'a str),
    /// The job with this id.
    Job(&'a str),
}

impl<'a> RunSource<'a> {
    pub(super) fn of_run(run_id: &'a str) -> Self {
        let source = run_id.rsplit_once('/').map_or(run_id, |(source, _)| source);
        match source.strip_prefix("heartbeats/") {
            Some(agent) => Self::Heartbeat(agent),
            None => Self::Job(source.trim_start_matches("cron/")),
        }
    }

    /// The id of a scheduled run. The same `time` gives the same id, so a repeat is recognised.
    pub(super) fn run_id(self, time: u64) -> String {
        match self {
            Self::Heartbeat(agent) => format!("heartbeats/{agent}/{time}"),
            Self::Job(id) => format!("cron/{id}/{time}"),
        }
    }

    pub(super) fn manual_run_id(self) -> String {
        format!("{}-{:08x}", self.run_id(now_ms()), rand::random::<u32>())
    }
}

/// What one run did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunRecord {
    pub id: String,
    /// When it ended. While it runs, this is when it began; for a missed run, when it was due.
    pub at: u64,
    pub status: RunStatus,
    /// The start of the model's answer, or why there is none.
    pub detail: String,
    /// The model that answered.
    pub model: Option<String>,
    pub level: Option<Level>,
    /// The tokens that it took, in and out.
    pub tokens: u64,
}

impl RunRecord {
    pub(super) fn new(id: &str, status: RunStatus, detail: impl Into<Text>) -> Self {
        let detail = truncate(&detail.into().to_string(), MAX_DETAIL_CHARS);
        Self { id: id.into(), at: now_ms(), status, detail, model: None, level: None, tokens: 0 }
    }

    pub(super) fn skipped(id: &str, reason: impl Into<Text>) -> Self {
        Self::new(id, RunStatus::Skipped, reason)
    }

    pub(super) fn from_report(id: &str, status: RunStatus, report: &TurnReport) -> Self {
        let (Ok(detail) | Err(detail)) = &report.answer;
        let (model, level) = report.model_and_level.clone().unzip();
        Self { model, level, tokens: report.tokens, ..Self::new(id, status, detail) }
    }

    /// Waits until `load` gives this run's final record. After a timeout, returns it as it is.
    pub(super) async fn wait_for_end<F>(
        self,
        mut changes: TableEvents,
        load: impl Fn() -> F,
    ) -> Result<Self, StoreError>
    where
        F: Future<Output = Result<Vec<Self>, StoreError>>,
    {
        let is_final = |record: &Self| record.id == self.id && record.status != RunStatus::Running;
        let ended = async {
            loop {
                if let Some(record) = load().await?.into_iter().find(is_final) {
                    return Ok(record);
                }
                changes.next().await;
            }
        };
        tokio::time::timeout(MANUAL_RUN_TIMEOUT, ended).await.unwrap_or(Ok(self))
    }
}

/// A scheduled turn, with all that its request needs.
pub(super) struct RunRequest {
    pub(super) session: SessionKey,
    pub(super) requester: Requester,
    pub(super) rights: Rights,
    pub(super) overrides: Overrides,
    pub(super) turn: ScheduledTurn,
}

impl RunRequest {
    /// Submits the turn as the run `id`, and returns that run's first record.
    pub(super) async fn submit(self, engine: &Engine, id: &str) -> Result<RunRecord, StoreError> {
        let Self { session, requester, rights, overrides, turn } = self;
        let (sender, body) =
            (requester.person.clone(), RequestBody::ScheduledTurn { turn, overrides });
        let request =
            Request { id: id.into(), session, requester, sender, rights, chat: None, body };
        Ok(match engine.admission.submit(request).await? {
            RequestOutcome::Refused(reason) => {
                tracing::warn!(run = id, "a scheduled run was refused: {reason}");
                RunRecord::new(id, RunStatus::Failed, reason)
            }
            // A repeat of the run that is still going is also ignored, but it was not skipped.
            RequestOutcome::Ignored if !engine.tables.store().seen(id).await? => {
                RunRecord::skipped(id, text::skipped_still_running())
            }
            _ => RunRecord::new(id, RunStatus::Running, ""),
        })
    }
}

/// Sends the message of the run `id`, only once however often this is called. Returns `false` if
/// there is no recipient, or if the engine refuses the message.
pub(super) async fn send_message(
    engine: &Engine,
    id: &str,
    recipient: Option<&Recipient>,
    message: ScheduledMessage,
) -> Result<bool, StoreError> {
    let Some(Recipient { session, chat, requester }) = recipient.cloned() else { return Ok(false) };
    let request = Request {
        // Stores of format 1 recognise a repeat by this suffix.
        id: format!("{id}/relay"),
        session,
        sender: requester.person.clone(),
        requester,
        rights: Rights::WRITE,
        chat,
        body: RequestBody::ScheduledMessage(message),
    };
    Ok(!matches!(engine.admission.submit(request).await?, RequestOutcome::Refused(_)))
}

//! One run of a heartbeat or a job: its id, its requests to the engine, and its record.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::recipient;
use crate::{
    access::Rights,
    clock::now_ms,
    engine::{Engine, Request, RequestBody, RequestOutcome},
    level::Level,
    protocol::RunStatus,
    session::{
        DeliveryReport, Recipient, Requester, ScheduledMessage, ScheduledTurn, SessionKey,
        TurnReport,
    },
    settings::Overrides,
    store::{StoreError, table::TableEvents},
    text::{self, Text, truncate},
};

/// How much of an answer a record keeps.
const MAX_DETAIL_CHARS: usize = 500;
/// How long somebody who starts a run by hand waits for its result.
const MANUAL_RUN_TIMEOUT: Duration = Duration::from_secs(20);

/// Stores of format 1 recognise a repeated message by this suffix of its id.
const MESSAGE_SUFFIX: &str = "/relay";
/// A stored time that lies further ahead than this shows that the clock was set back.
pub(super) const CLOCK_TOLERANCE_MS: u64 = 60_000;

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

    /// Whether it was skipped because the previous run is still going. If somebody asked for it, it
    /// is not recorded, since it would hide that run.
    pub(super) fn overlaps(&self) -> bool {
        self.status == RunStatus::Skipped
            && self.detail == text::skipped_still_running().to_string()
    }

    pub(super) fn from_report(id: &str, status: RunStatus, report: &TurnReport) -> Self {
        let (Ok(detail) | Err(detail)) = &report.answer;
        let (model, level) = report.model_and_level.clone().unzip();
        Self { model, level, tokens: report.tokens, ..Self::new(id, status, detail) }
    }

    /// Records what became of the run's message, if it was waiting.
    pub(super) fn record_delivery(&mut self, report: &DeliveryReport) {
        if self.status != RunStatus::Waiting {
            return;
        }
        let reason = match report {
            DeliveryReport::Delivered => return self.status = RunStatus::Sent,
            DeliveryReport::Superseded => text::superseded(),
            DeliveryReport::Refused(cause) => text::delivery_refused(cause),
        };
        self.status = RunStatus::Unsent;
        self.detail = truncate(&format!("{reason}\n{}", self.detail), MAX_DETAIL_CHARS);
    }

    /// Waits until `load` gives this run's final record. After a timeout, returns the latest one.
    pub(super) async fn wait_for_end<F>(
        mut self,
        mut changes: TableEvents,
        load: impl Fn() -> F,
    ) -> Result<Self, StoreError>
    where
        F: Future<Output = Result<Vec<Self>, StoreError>>,
    {
        let deadline = tokio::time::Instant::now() + MANUAL_RUN_TIMEOUT;
        loop {
            if let Some(latest) = load().await?.into_iter().find(|record| record.id == self.id) {
                self = latest;
            }
            let has_ended = !matches!(self.status, RunStatus::Running | RunStatus::Waiting);
            if has_ended || tokio::time::timeout_at(deadline, changes.next()).await.is_err() {
                return Ok(self);
            }
        }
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
        let language = recipient::language(engine, turn.recipient.as_ref()).await?;
        let (sender, body) =
            (requester.person.clone(), RequestBody::ScheduledTurn { turn, overrides });
        let request = Request {
            id: id.into(),
            session,
            requester,
            sender,
            rights,
            chat: None,
            language,
            names: None,
            body,
        };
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

/// The id of the request that sends the message of the run `run_id`.
pub(super) fn message_id(run_id: &str) -> String {
    format!("{run_id}{MESSAGE_SUFFIX}")
}

pub(super) fn run_of_message(message_id: &str) -> &str {
    message_id.strip_suffix(MESSAGE_SUFFIX).unwrap_or(message_id)
}

/// Sends the message of the run `id`, only once however often this is called. It replaces an unsent
/// message of the same `series`. Returns the run's status, which is `Waiting` or `Unsent`.
pub(super) async fn send_message(
    engine: &Engine,
    id: &str,
    recipient: Option<&Recipient>,
    message: ScheduledMessage,
    series: Option<String>,
) -> Result<RunStatus, StoreError> {
    let Some(Recipient { session, chat, requester }) = recipient.cloned() else {
        return Ok(RunStatus::Unsent);
    };
    let request = Request {
        id: message_id(id),
        session,
        sender: requester.person.clone(),
        requester,
        rights: Rights::WRITE,
        chat,
        language: recipient::language(engine, recipient).await?,
        names: None,
        body: RequestBody::ScheduledMessage { message, series },
    };
    Ok(match engine.admission.submit(request).await? {
        RequestOutcome::Refused(_) => RunStatus::Unsent,
        _ => RunStatus::Waiting,
    })
}

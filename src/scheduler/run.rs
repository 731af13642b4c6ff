//! One beat, or one run of a job: how it starts, and what is remembered of it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Scheduler;
use crate::{
    access::Rights,
    engine::{Body, Outcome, Request, now_ms},
    level::Level,
    protocol::RunStatus,
    session::{Errand, Recipient, Relay, Report, Requester, SessionKey},
    settings::Overrides,
    store::StoreError,
    text::{self, Text, truncate},
};

/// The most characters of an answer that are remembered.
const DETAIL: usize = 500;
/// How long somebody who starts a run by hand waits for its end.
const PATIENCE: Duration = Duration::from_secs(20);

/// What a beat or a run of a job did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    /// Its id.
    pub id: String,
    /// When it ended or, until then, began; when it was due, if it was missed.
    pub at: u64,
    /// What came of it.
    pub status: RunStatus,
    /// The start of what the model said, or why it said nothing.
    pub detail: String,
    /// The model that answered.
    pub model: Option<String>,
    /// Its level.
    pub level: Option<Level>,
    /// The tokens that it took, in and out.
    pub tokens: u64,
}

impl Run {
    pub(super) fn new(id: &str, status: RunStatus, detail: impl Into<Text>) -> Self {
        let detail = truncate(&detail.into().to_string(), DETAIL);
        Self { id: id.into(), at: now_ms(), status, detail, model: None, level: None, tokens: 0 }
    }

    pub(super) fn reported(id: &str, status: RunStatus, report: &Report) -> Self {
        let (Ok(detail) | Err(detail)) = &report.answer;
        let (model, level) = report.ran.clone().unzip();
        Self { model, level, tokens: report.tokens, ..Self::new(id, status, detail) }
    }
}

/// An errand, with all that its request needs.
pub(super) struct Order {
    pub(super) session: SessionKey,
    pub(super) asker: Requester,
    pub(super) rights: Rights,
    pub(super) overrides: Overrides,
    pub(super) errand: Errand,
}

impl Scheduler {
    /// Hands `order` to the engine as the run `id`.
    pub(super) async fn start(&self, id: &str, order: Order) -> Result<Run, StoreError> {
        let Order { session, asker, rights, overrides, errand } = order;
        let (sender, body) = (asker.person.clone(), Body::Errand { errand, overrides });
        let request = Request { id: id.into(), session, asker, sender, rights, chat: None, body };
        Ok(match self.engine.submit(request).await? {
            Outcome::Refused(why) => {
                tracing::warn!(run = id, "a scheduled run was refused: {why}");
                Run::new(id, RunStatus::Failed, &why)
            }
            Outcome::Ignored if !self.engine.store().seen(id).await? => {
                Run::new(id, RunStatus::Skipped, text::skipped_still_running())
            }
            _ => Run::new(id, RunStatus::Running, ""),
        })
    }

    /// Passes words of the run `id` on, once however often it is called.
    pub(super) async fn relay(
        &self,
        id: &str,
        to: &Recipient,
        relay: Relay,
    ) -> Result<(), StoreError> {
        let Recipient { session, chat, asker } = to.clone();
        let request = Request {
            id: format!("{id}/relay"),
            session,
            sender: asker.person.clone(),
            asker: Requester { shared: false, ..asker },
            rights: Rights::WRITE,
            chat,
            body: Body::Relay(relay),
        };
        self.engine.submit(request).await.map(drop)
    }

    /// `run` once it has ended, as `find` gives it, or as it is after a while.
    pub(super) async fn awaited<F>(&self, run: Run, find: impl Fn() -> F) -> Result<Run, StoreError>
    where
        F: Future<Output = Result<Vec<Run>, StoreError>>,
    {
        let mut changes = self.engine.changed_values();
        let ended = async {
            loop {
                let mut runs = find().await?.into_iter();
                if let Some(ended) =
                    runs.find(|now| now.id == run.id && now.status != RunStatus::Running)
                {
                    return Ok(ended);
                }
                let _ = changes.recv().await;
            }
        };
        tokio::time::timeout(PATIENCE, ended).await.unwrap_or(Ok(run))
    }
}

/// The id of a run of `key` that somebody starts by hand.
pub(super) fn by_hand(key: &str) -> String {
    format!("{key}/{}-{:08x}", now_ms(), rand::random::<u32>())
}

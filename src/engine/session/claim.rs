//! Lets a turn commit only while it is still this replica's to run.

use std::sync::Arc;

use super::{SessionHandle, SessionUpdate, StoreRetry};
use crate::{agent::Abandoned, engine::shutdown::Shutdown, session::Session};

/// This replica's claim on the first turn in a session's queue.
#[derive(Clone)]
pub(in crate::engine) struct TurnClaim {
    pub(in crate::engine) session: Arc<SessionHandle>,
    /// The turn's index in the queue.
    pub(in crate::engine) index: u64,
    /// The revision of the turn that is being run. With `None`, the claim covers all of them.
    revision: Option<u64>,
    pub(in crate::engine) shutdown: Shutdown,
}

impl TurnClaim {
    /// Claims the turn as it is now. Load the turn afterwards, so that no revision is missed.
    pub(in crate::engine) fn new(
        session: Arc<SessionHandle>,
        index: u64,
        shutdown: Shutdown,
    ) -> Self {
        Self { revision: Some(session.current().running.revision), session, index, shutdown }
    }

    /// A claim for what must be stored even if the turn starts again.
    pub(in crate::engine) fn for_any_revision(&self) -> Self {
        Self { revision: None, ..self.clone() }
    }

    fn is_valid(&self, session: &Session) -> bool {
        self.session.is_holder(session)
            && session.queue.start == self.index
            && self.revision.is_none_or(|revision| revision == session.running.revision)
    }

    /// Resolves when somebody stops the turn. Fails if the turn is revised, if another replica takes
    /// it over, or if the engine closes.
    pub(in crate::engine) async fn stopped(&self) -> Result<(), Abandoned> {
        let mut records = self.session.subscribe();
        let ended = records.wait_for(|session| session.running.stopped || !self.is_valid(session));
        match self.shutdown.closed.run_until_cancelled(ended).await {
            Some(Ok(session)) if self.is_valid(&session) => Ok(()),
            _ => Err(Abandoned),
        }
    }

    /// Commits `transition` if the claim is still valid. It retries for as long as the store fails.
    pub(in crate::engine) async fn commit<T>(
        &self,
        mut transition: impl FnMut(&mut SessionUpdate) -> T,
    ) -> Result<T, Abandoned> {
        let mut retry = StoreRetry::default();
        while !self.shutdown.closed.is_cancelled() {
            let guarded = |update: &mut SessionUpdate| {
                self.is_valid(&update.session).then(|| transition(update))
            };
            match self.session.update(None, guarded).await {
                Ok(result) => return result.flatten().ok_or(Abandoned),
                Err(error) => retry.wait(&self.session, &self.shutdown, &error).await,
            }
        }
        Err(Abandoned)
    }
}

//! Starts the workers of a session, also for work that another process left or handed over.

use std::sync::Arc;

use thinkd_channel::net::retry_delays;

use super::{
    session::{ActiveSessions, SessionHandle, SessionUpdate},
    turn::{self, TurnServices},
};
use crate::{
    session::SessionKey,
    store::{
        StoreError, StoreEvent,
        table::{TableEvent, Tables},
    },
};

/// How often reloading a session is attempted after one store event.
const RELOAD_ATTEMPTS: usize = 10;

#[derive(Clone)]
pub(super) struct Workers {
    pub(super) sessions: Arc<ActiveSessions>,
    pub(super) turns: Arc<TurnServices>,
}

impl Workers {
    /// Starts each worker that `session` needs and does not have. Whoever adds work
    /// starts its worker. Store events cover the work that another process adds or leaves behind.
    pub(super) fn start(&self, session: &Arc<SessionHandle>) {
        turn::start_worker(&self.turns, session);
        self.turns.outbox.start_workers(session);
    }

    /// Acts on the store's events until the future is dropped.
    pub(super) async fn follow_store(self, tables: Tables) {
        loop {
            match tables.store().next_event().await {
                StoreEvent::Abandoned { session, holder } => {
                    self.spawn_reload(SessionKey::stored(session), Some(holder));
                }
                StoreEvent::Session(session) => {
                    self.spawn_reload(SessionKey::stored(session), None)
                }
                StoreEvent::Value(key) => tables.publish(TableEvent::for_store_key(&key)),
                StoreEvent::Missed => {
                    tables.publish([TableEvent::Unknown]);
                    self.sessions.keys().into_iter().for_each(|key| self.spawn_reload(key, None));
                }
            }
        }
    }

    fn spawn_reload(&self, key: SessionKey, dead_holder: Option<String>) {
        let workers = self.clone();
        tokio::spawn(async move {
            for delay in retry_delays().take(RELOAD_ATTEMPTS) {
                let Err(error) = workers.reload(&key, dead_holder.as_deref()).await else { return };
                tracing::error!(session = %key, "a session cannot be taken up: {error}");
                if !workers.turns.shutdown.sleep(delay).await {
                    return;
                }
            }
        });
    }

    /// Reloads a session, takes it over if `dead_holder` still holds it, and starts its workers.
    async fn reload(&self, key: &SessionKey, dead_holder: Option<&str>) -> Result<(), StoreError> {
        let session = self.sessions.open(key);
        session.reload().await?;
        let take_over = |update: &mut SessionUpdate| {
            let record = &mut update.session;
            if dead_holder.is_some() && record.holder.as_deref() == dead_holder {
                record.holder = Some(self.sessions.store().replica().into());
                record.running.takeovers += u32::from(!record.queue.is_empty());
            }
        };
        session.update(None, take_over).await?;
        self.start(&session);
        self.turns.events.emit_changed(key);
        Ok(())
    }
}

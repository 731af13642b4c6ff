//! Gets messages to their platform.
//!
//! A message is first committed to its session's outbox. One worker for each destination then sends
//! that destination's entries in order. Previews do not pass through the outbox, and may be dropped.

mod delivery;
mod file;
pub(super) mod hurry_button;
mod preview;
mod render;

use std::sync::Arc;

pub(super) use preview::Preview;
pub use preview::draft_id;
pub(super) use render::ReplyTarget;
use thinkd_channel::MessageId;

use self::delivery::DeliveryWorker;
use super::{
    SharedConfig,
    moved_chats::MovedChats,
    session::{ActiveSessions, SessionHandle, WorkerKind},
    shutdown::Shutdown,
};
use crate::{
    present::Notice,
    session::{Chat, SessionKey},
    store::{StoreError, ValueChange},
    text::Language,
};

#[derive(Clone)]
pub(super) struct Outbox {
    pub(super) sessions: Arc<ActiveSessions>,
    pub(super) config: SharedConfig,
    pub(super) moved_chats: MovedChats,
    pub(super) shutdown: Shutdown,
}

impl Outbox {
    /// Starts a worker for each destination of `session` that has entries and no worker.
    pub(super) fn start_workers(&self, session: &Arc<SessionHandle>) {
        for destination in session.current().outbox.destinations() {
            let kind = WorkerKind::Delivery(destination.clone());
            if session.register_worker(&kind) {
                let worker = DeliveryWorker {
                    session: session.clone(),
                    kind,
                    config: self.config.clone(),
                    moved_chats: self.moved_chats.clone(),
                    shutdown: self.shutdown.clone(),
                };
                self.shutdown.tasks.spawn(worker.run());
            }
        }
    }

    /// Sends a notice that belongs to no conversation, in place of the message `replaces` if that
    /// is given, and commits `values` with it. Does nothing if the config lacks the chat's bot.
    pub(super) async fn notify(
        &self,
        chat: &Chat,
        language: Language,
        notice: impl Into<Notice>,
        replaces: Option<MessageId>,
        values: Vec<ValueChange>,
    ) -> Result<(), StoreError> {
        let snapshot = self.config.snapshot();
        let Some(target) = ReplyTarget::find(&snapshot, Some(chat), language) else {
            return Ok(());
        };
        let entries = target.render_notice(notice.into(), replaces);
        let session = self.sessions.open(&SessionKey::notices(&chat.address));
        let committed = session.update(None, |update| {
            update.values.clone_from(&values);
            update.push_outbox(entries.clone());
        });
        let result = committed.await;
        self.start_workers(&session);
        result.map(drop)
    }
}

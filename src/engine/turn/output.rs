//! Everything that a running turn writes goes through here: commits, messages and events.

use std::sync::Arc;

use thinkd_channel::{Content, Reaction};
use tokio::sync::Mutex;

use crate::{
    agent::Abandoned,
    engine::{
        EventBus, EventKind,
        outbox::{Outbox, ReplyTarget},
        session::{SessionUpdate, TurnClaim},
        stream::ReplyStream,
    },
    present::{Notice, NoticeButton},
    text::Text,
};

pub(super) struct TurnOutput<'a> {
    pub(super) claim: TurnClaim,
    pub(super) run: &'a str,
    /// The turn's chat. Without one, only the gateway's clients see the turn.
    pub(super) target: Option<ReplyTarget<'a>>,
    pub(super) stream: Arc<ReplyStream>,
    pub(super) outbox: &'a Outbox,
    pub(super) events: &'a EventBus,
    /// Held during a preview update and while a message is committed, so that no preview update
    /// reaches the chat after the message that replaces the preview.
    pub(super) send_lock: Mutex<()>,
}

impl TurnOutput<'_> {
    /// Commits `transition`, and starts to deliver what it put in the outbox.
    pub(super) async fn commit<T>(
        &self,
        transition: impl FnMut(&mut SessionUpdate) -> T,
    ) -> Result<T, Abandoned> {
        let result = self.claim.commit(transition).await;
        self.outbox.start_workers(&self.claim.session);
        result
    }

    pub(super) fn emit(&self, kind: impl FnOnce() -> EventKind) {
        self.events.emit(&self.claim.session.key, Some(self.run), kind);
    }

    /// Emits an event that a client which comes later is sent too.
    pub(super) fn show(&self, event: EventKind) {
        self.stream.activity().record(&event);
        self.emit(|| event);
    }

    /// Adds a notice for the turn's chat to the outbox, in place of the preview if there is one.
    pub(super) fn push_notice(&self, update: &mut SessionUpdate, notice: impl Into<Notice>) {
        if let Some(target) = self.target {
            let preview = update.session.running.preview.take();
            update.push_outbox(target.render_notice(notice.into(), preview));
        }
    }

    /// Does the same for a notice that a group gets only once in a while.
    pub(super) fn push_throttled(&self, update: &mut SessionUpdate, text: Text, kind: Reaction) {
        if let Some(target) = self.target {
            let (session, notice) = (&mut update.session, text.into());
            let preview = session.running.preview.take();
            let entries =
                target.render_throttled(notice, kind, &mut session.recent_notices, preview);
            update.push_outbox(entries);
        }
    }

    /// Does the same for a model's Markdown, after its reasoning if that is given, and above `button`.
    pub(super) fn push_answer(
        &self,
        update: &mut SessionUpdate,
        text: &str,
        reasoning: Option<&str>,
        button: Option<&NoticeButton>,
    ) {
        if let Some(target) = self.target {
            let mut entries =
                target.render_answer(text, reasoning, &mut update.session.running.preview);
            if let Some((last, button)) = entries.last_mut().zip(button) {
                last.message.buttons.push(button.render(target.language));
            }
            update.push_outbox(entries);
        }
    }

    /// Sends a notice to the turn's chat while the turn goes on.
    pub(super) async fn send_notice(&self, notice: impl Into<Notice>) -> Result<(), Abandoned> {
        let (notice, _sending) = (notice.into(), self.send_lock.lock().await);
        self.commit(|update| self.push_notice(update, notice.clone())).await
    }

    /// Does the same for any content, in one commit with `transition`.
    pub(super) async fn send(
        &self,
        content: &Content,
        mut transition: impl FnMut(&mut SessionUpdate),
    ) -> Result<(), Abandoned> {
        let _sending = self.send_lock.lock().await;
        self.commit(|update| {
            transition(update);
            if let Some(target) = self.target {
                let entries =
                    target.render(content, Vec::new(), &mut update.session.running.preview);
                update.push_outbox(entries);
            }
        })
        .await
    }

    /// Sends a notice to the turn's chat and to the gateway's clients.
    pub(super) async fn announce(&self, text: Text) -> Result<(), Abandoned> {
        self.show(EventKind::Notice(text.clone()));
        self.send_notice(text).await
    }

    /// Sends what the model wrote before it called tools.
    pub(super) async fn send_remark(&self, text: &str) -> Result<(), Abandoned> {
        self.show(EventKind::Remark(text.into()));
        let _sending = self.send_lock.lock().await;
        self.commit(|update| self.push_answer(update, text, None, None)).await
    }
}

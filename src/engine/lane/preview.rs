//! Shows a reply while it is written. Frames are never queued: each shows the latest state, and one
//! that cannot go out is dropped.

use std::{sync::atomic::Ordering, time::Duration};

use thinkd_channel::{MessagePart, Outbound, PreviewContent, SendError};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::{Run, draft_id};
use crate::{config::Streaming, engine::BotHandle, session::Chat, settings::Reasoning};

/// How long a turn may show nothing before it shows that it is at work.
const SILENCE: Duration = Duration::from_millis(400);

struct Preview<'a> {
    run: &'a Run<'a>,
    link: &'a BotHandle,
    chat: &'a Chat,
    mode: Streaming,
    gap: Duration,
    /// What is on the screen, and the end of the outbox when it was drawn: a letter removes it.
    shown: Option<(MessagePart, u64)>,
    /// Whether a first glimpse of the answer has been let pass.
    glanced: bool,
    /// When the draft or the typing sign must be renewed.
    renew_at: Instant,
}

/// When to look again.
enum Next {
    /// At this time.
    At(Instant),
    /// At the next change, but not before this time.
    OnChange(Instant),
}

impl Run<'_> {
    /// Draws frames until `over`, and never leaves one in flight.
    pub(super) async fn preview(&self, over: &CancellationToken) {
        let Some((link, chat)) = self.chat() else { return };
        let mut preview = Preview::new(self, link, chat);
        let (mut raw, mut sessions) = (self.feed.watch(), self.live.watch());
        let mut next = Next::OnChange(self.began);
        loop {
            let due = async {
                let (Next::At(time) | Next::OnChange(time)) = next;
                if time > Instant::now() {
                    sleep_until(time).await;
                }
                if matches!(next, Next::OnChange(_)) {
                    tokio::select! {
                        _ = raw.changed() => {}
                        _ = sessions.changed() => {}
                        () = sleep_until(preview.renew_at) => {}
                    }
                }
            };
            if over.run_until_cancelled(due).await.is_none() || over.is_cancelled() {
                return;
            }
            raw.mark_unchanged();
            match Box::pin(preview.draw()).await {
                Some(then) => next = then,
                None => return,
            }
        }
    }
}

impl<'a> Preview<'a> {
    fn new(run: &'a Run<'a>, link: &'a BotHandle, chat: &'a Chat) -> Self {
        let capabilities = link.channel.capabilities();
        let wanted = run.setup.config.bot(&link.account).and_then(|bot| bot.config.streaming);
        let has_drafts = chat.is_direct()
            && capabilities.draft_refresh.is_some()
            && !link.lacks_drafts.load(Ordering::Relaxed);
        let mode = match wanted.unwrap_or(Streaming::Draft) {
            Streaming::Draft if !has_drafts => Streaming::Edit,
            mode => mode,
        };
        let gap = if chat.is_direct() {
            capabilities.direct_preview_interval
        } else {
            capabilities.group_preview_interval
        };
        Self {
            run,
            link,
            chat,
            mode,
            gap,
            shown: None,
            glanced: false,
            renew_at: run.began + SILENCE,
        }
    }

    fn frame(&self) -> PreviewContent {
        if self.mode == Streaming::Off {
            return PreviewContent::default();
        }
        let streams = self.run.settings().reasoning.value == Reasoning::Stream;
        let raw = self.run.feed.watch();
        let (reasoning, answer) = raw.borrow().parts();
        let activity = raw.borrow().activity.clone();
        let lines = [if streams { reasoning.trim() } else { "" }, &activity];
        let aside =
            lines.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n");
        PreviewContent {
            aside,
            answer: if answer.trim().is_empty() { String::new() } else { answer },
        }
    }

    /// Brings the screen up to date if it may; `None` if this chat takes no more frames.
    async fn draw(&mut self) -> Option<Next> {
        let _screen = self.run.screen.lock().await;
        let (now, session, frame) = (Instant::now(), self.run.live.latest(), self.frame());
        let soon = now + self.run.feed.watch().borrow().glance();
        let first_glimpse = !frame.answer.is_empty() && !std::mem::replace(&mut self.glanced, true);
        if first_glimpse || !session.outbox.is_empty() || !self.run.live.engine.store.holds_lease()
        {
            return Some(Next::At(soon));
        }
        let part = if frame == PreviewContent::default() {
            MessagePart::default()
        } else {
            self.link.channel.render_preview(&frame)
        };
        let blank = part.text.trim().is_empty();
        let drawn = (part, session.outbox.end);
        let changed = !blank && self.shown.as_ref() != Some(&drawn);
        if !changed && now < self.renew_at {
            let begun = !self.run.feed.watch().borrow().is_empty();
            return Some(Next::OnChange(if begun { soon } else { now }));
        }
        if let Err(later) = self.link.pace.take_frame(&self.chat.address.chat, self.gap) {
            return Some(Next::At(later));
        }
        match self.call(&drawn.0, changed).await {
            Ok(()) if changed => self.shown = Some(drawn),
            Ok(()) => return Some(Next::OnChange(now)),
            Err(error) => return self.after(error),
        }
        Some(Next::OnChange(now + self.gap))
    }

    async fn call(&mut self, part: &MessagePart, changed: bool) -> Result<(), SendError> {
        let (channel, to) = (&self.link.channel, &self.chat.address);
        let capabilities = channel.capabilities();
        let draft_refresh = capabilities.draft_refresh.filter(|_| self.mode == Streaming::Draft);
        self.renew_at = Instant::now() + draft_refresh.unwrap_or(capabilities.typing_refresh);
        if self.mode == Streaming::Draft {
            return channel.draft(to, draft_id(self.run.index), part).await;
        }
        if !changed {
            return channel.typing(to).await;
        }
        let message = Outbound {
            part: part.clone(),
            buttons: Vec::new(),
            answers: self.chat.message.clone(),
            nonce: rand::random(),
        };
        let preview = match &self.run.live.latest().head.preview {
            Some(id) => match channel.edit(to, id, &message).await {
                Err(SendError::Gone) => None,
                outcome => return outcome,
            },
            None => Some(channel.send(to, &message).await?),
        };
        let _ = self.run.commit(|change| change.session.head.preview = preview.clone()).await;
        Ok(())
    }

    fn after(&mut self, error: SendError) -> Option<Next> {
        let now = Instant::now();
        match error {
            SendError::Unsupported | SendError::Rejected(_) if self.mode == Streaming::Draft => {
                self.link.lacks_drafts.fetch_or(error == SendError::Unsupported, Ordering::Relaxed);
                (self.mode, self.renew_at) = (Streaming::Edit, now);
                return Some(Next::At(now));
            }
            SendError::RateLimited(time) => self.link.pace.hold(&self.chat.address.chat, time),
            SendError::Unreachable(_) | SendError::Moved(_) => return None,
            _ => tracing::debug!(bot = %self.link.account, "a frame was dropped: {error}"),
        }
        Some(Next::At(now + self.gap))
    }
}

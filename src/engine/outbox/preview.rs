//! Shows a reply while it is written. Updates are never queued: each one shows the latest state,
//! and one that cannot be sent is dropped.

use std::{sync::atomic::Ordering, time::Duration};

use thinkd_channel::{MessageId, MessagePart, Outbound, PreviewContent, SendError};
use tokio::{
    sync::Mutex,
    time::{Instant, sleep_until},
};
use tokio_util::sync::CancellationToken;

use super::{ReplyTarget, hurry_button};
use crate::{
    config::{Config, Streaming},
    conversation::silence,
    engine::{session::TurnClaim, stream::ReplyStream},
    present,
    session::RunningTurn,
};

/// How long a turn may show nothing before it shows that the bot is typing.
const TYPING_DELAY: Duration = Duration::from_millis(400);

/// The id of the draft that shows the turn at `queue_index`.
pub fn draft_id(queue_index: u64) -> u64 {
    queue_index + 1
}

pub(in crate::engine) struct Preview<'a> {
    target: ReplyTarget<'a>,
    claim: &'a TurnClaim,
    stream: &'a ReplyStream,
    mode: Streaming,
    /// The time between two updates.
    interval: Duration,
    /// What the chat shows, and how many outbox entries the session had at that time. A later
    /// entry replaces the preview.
    shown: Option<(MessagePart, u64)>,
    /// Whether the answer has begun. Its first text is held back for one read interval, in case
    /// the whole answer arrives by then.
    answer_started: bool,
    /// Whether the model is thinking, and could be told to answer now.
    offers_hurry: bool,
    /// When a draft gets a message with that button, unless it has had one.
    hurry_message_at: Option<Instant>,
    /// When the draft or the typing indicator must be renewed.
    renew_at: Instant,
}

/// When to check for the next update.
enum NextCheck {
    At(Instant),
    /// At the next change, but not before this time.
    OnChange(Instant),
    Never,
}

impl<'a> Preview<'a> {
    pub(in crate::engine) fn new(
        config: &Config,
        target: ReplyTarget<'a>,
        claim: &'a TurnClaim,
        stream: &'a ReplyStream,
        began: Instant,
    ) -> Self {
        let ReplyTarget { bot, chat, .. } = target;
        let capabilities = bot.channel.capabilities();
        let has_drafts = chat.is_direct()
            && capabilities.draft_refresh.is_some()
            && !bot.lacks_drafts.load(Ordering::Relaxed);
        let configured = config.bot(&bot.account).and_then(|bot| bot.config.streaming);
        let mode = match configured.unwrap_or(Streaming::Draft) {
            Streaming::Draft if !has_drafts => Streaming::Edit,
            mode => mode,
        };
        let interval = match chat.is_direct() {
            true => capabilities.direct_preview_interval,
            false => capabilities.group_preview_interval,
        };
        let renew_at = Instant::now() + TYPING_DELAY;
        Self {
            target,
            claim,
            stream,
            mode,
            interval,
            shown: None,
            answer_started: false,
            offers_hurry: false,
            hurry_message_at: Some(began + hurry_button::DELAY),
            renew_at,
        }
    }

    /// Updates the preview until `turn_ended` is cancelled, and never leaves an update in flight.
    /// It holds `send_lock` during each update.
    pub(in crate::engine) async fn run(
        mut self,
        shows_reasoning: impl Fn() -> bool,
        can_hurry: impl Fn() -> bool,
        send_lock: &Mutex<()>,
        turn_ended: &CancellationToken,
    ) {
        let (mut buffer, mut session) = (self.stream.subscribe(), self.claim.session.subscribe());
        let mut next = NextCheck::OnChange(Instant::now());
        while let NextCheck::At(time) | NextCheck::OnChange(time) = next {
            let due = async {
                if time > Instant::now() {
                    sleep_until(time).await;
                }
                if matches!(next, NextCheck::OnChange(_)) {
                    tokio::select! {
                        _ = buffer.changed() => {}
                        _ = session.changed() => {}
                        () = sleep_until(self.renew_at.min(self.hurry_message_at.filter(|at| *at > Instant::now()).unwrap_or(self.renew_at))) => {}
                    }
                }
            };
            if turn_ended.run_until_cancelled(due).await.is_none() || turn_ended.is_cancelled() {
                break;
            }
            buffer.mark_unchanged();
            let _sending = send_lock.lock().await;
            let content = self.content(shows_reasoning());
            self.offers_hurry = content.answer.is_empty() && can_hurry();
            Box::pin(self.update_hurry_message()).await;
            next = Box::pin(self.update(content)).await;
        }
    }

    /// A draft can have no buttons, so during long thinking a message carries "Answer now".
    async fn update_hurry_message(&mut self) {
        let is_due = self.hurry_message_at.is_some_and(|time| time <= Instant::now());
        if !self.offers_hurry || self.claim.session.current().running.preview.is_some() {
            hurry_button::remove(self.target, self.claim).await;
        } else if is_due && self.needs_hurry_message() && self.claim.session.may_send() {
            hurry_button::show(self.target, self.claim).await;
            // A message takes the draft away.
            (self.shown, self.hurry_message_at, self.renew_at) = (None, None, Instant::now());
        }
    }

    /// While reasoning is hidden, a preview that is a message has nothing to show, so there is none.
    fn needs_hurry_message(&self) -> bool {
        let running = &self.claim.session.current().running;
        self.mode != Streaming::Off && running.preview.is_none() && running.hurry_message.is_none()
    }

    fn content(&self, shows_reasoning: bool) -> PreviewContent {
        if self.mode == Streaming::Off {
            return PreviewContent::default();
        }
        let buffer = self.stream.buffer();
        let (reasoning, answer) = buffer.reasoning_and_answer();
        let lines = [if shows_reasoning { reasoning.trim() } else { "" }, &buffer.activity];
        let lines: Vec<_> = lines.into_iter().filter(|text| !text.is_empty()).collect();
        let answer = if silence::may_become_silent(&answer) { String::new() } else { answer };
        PreviewContent { aside: lines.join("\n\n"), answer }
    }

    /// Shows `content` if it is new and the rate limits allow it.
    async fn update(&mut self, content: PreviewContent) -> NextCheck {
        let ReplyTarget { bot, chat, .. } = self.target;
        let (now, session) = (Instant::now(), self.claim.session.current());
        let next_read = now + self.stream.buffer().read_interval();
        let is_first_text =
            !content.answer.is_empty() && !std::mem::replace(&mut self.answer_started, true);
        let messages_wait = session.outbox.backlog(&chat.address) > 0;
        if is_first_text || messages_wait || !self.claim.session.may_send() {
            return NextCheck::At(next_read);
        }
        let part = match content == PreviewContent::default() {
            true => MessagePart::default(),
            false => bot.channel.render_preview(&content),
        };
        let shown = (part, session.outbox.total_added());
        let is_new = !shown.0.text.trim().is_empty() && self.shown.as_ref() != Some(&shown);
        if !is_new && now < self.renew_at {
            return NextCheck::OnChange(if self.stream.buffer().is_empty() {
                now
            } else {
                next_read
            });
        }
        if !chat.is_direct() && bot.rate_limiter.is_used_up(&chat.address.chat, self.interval) {
            return NextCheck::At(now + self.interval);
        }
        if let Err(later) = bot.rate_limiter.reserve_preview(&chat.address.chat, self.interval) {
            return NextCheck::At(later);
        }
        match self.send(&shown.0, is_new).await {
            Ok(()) if is_new => {
                self.shown = Some(shown);
                NextCheck::OnChange(now + self.interval)
            }
            Ok(()) => NextCheck::OnChange(now),
            Err(error) => self.handle_error(error, is_new && self.mode == Streaming::Edit),
        }
    }

    async fn send(&mut self, part: &MessagePart, is_new: bool) -> Result<(), SendError> {
        let (channel, to) = (&self.target.bot.channel, &self.target.chat.address);
        let capabilities = channel.capabilities();
        let draft_refresh = capabilities.draft_refresh.filter(|_| self.mode == Streaming::Draft);
        self.renew_at = Instant::now() + draft_refresh.unwrap_or(capabilities.typing_refresh);
        if self.mode == Streaming::Draft {
            return channel.draft(to, draft_id(self.claim.index), part).await;
        }
        if !is_new {
            return channel.typing(to).await;
        }
        // A platform that has drafts shows a stop button of its own on them.
        let stop = present::turn::stop_button(draft_id(self.claim.index))
            .filter(|_| capabilities.draft_refresh.is_none());
        let hurry =
            present::turn::hurry_button(draft_id(self.claim.index)).filter(|_| self.offers_hurry);
        let message = Outbound {
            part: part.clone(),
            buttons: stop
                .iter()
                .chain(&hurry)
                .map(|button| button.render(self.target.language))
                .collect(),
            answers: self.target.chat.message.clone(),
            nonce: rand::random(),
            silent: false,
        };
        let id = match &self.claim.session.current().running.preview {
            Some(id) => match channel.edit(to, id, &message).await {
                Err(SendError::Gone) => None,
                result => return result,
            },
            None => Some(channel.send(to, &message).await?),
        };
        let claim = self.claim.for_any_revision();
        let _ = claim.commit(|update| update.session.running.preview.clone_from(&id)).await;
        Ok(())
    }

    /// `was_message` says whether the failed call sent or edited a message.
    fn handle_error(&mut self, error: SendError, was_message: bool) -> NextCheck {
        let (ReplyTarget { bot, chat, .. }, now) = (self.target, Instant::now());
        match error {
            SendError::Unsupported | SendError::Rejected(_) if self.mode == Streaming::Draft => {
                bot.lacks_drafts.fetch_or(error == SendError::Unsupported, Ordering::Relaxed);
                (self.mode, self.renew_at) = (Streaming::Edit, now);
                return NextCheck::At(now);
            }
            SendError::RateLimited(time) if was_message => {
                bot.rate_limiter.pause(&chat.address.chat, time)
            }
            SendError::RateLimited(time) => {
                bot.rate_limiter.pause_previews(&chat.address.chat, time)
            }
            SendError::Unreachable(_) | SendError::Moved(_) => return NextCheck::Never,
            _ => tracing::debug!(bot = %bot.account, "a preview update was dropped: {error}"),
        }
        NextCheck::At(now + self.interval)
    }
}

impl ReplyTarget<'_> {
    /// Deletes the temporary message that `take` removes from the running turn, if there is one.
    /// Nothing waits for the platform's response.
    pub(in crate::engine) async fn delete_later(
        self,
        claim: &TurnClaim,
        take: fn(&mut RunningTurn) -> Option<MessageId>,
    ) {
        if let Ok(Some(id)) = claim.commit(|update| take(&mut update.session.running)).await {
            let (channel, address) = (self.bot.channel.clone(), self.chat.address.clone());
            claim.shutdown.tasks.spawn(async move { channel.delete(&address, &id).await });
        }
    }
}

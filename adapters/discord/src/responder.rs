//! Writes through the token of one interaction. Discord demands the first response within three
//! seconds, and accepts the token for 15 minutes.

use std::time::Duration;

use reqwest::Method;
use serenity::{
    builder::{CreateInteractionResponse as Response, CreateInteractionResponseMessage},
    model::id::{ApplicationId, ChannelId, InteractionId, MessageId},
};
use thinkd_channel::{AdapterReply, Host, Outbound, Receipt};
use tokio::{
    sync::{Mutex, Notify, oneshot},
    time::{Instant, timeout, timeout_at},
};

use crate::{
    error::ApiError,
    invocation::{Action, Invocation},
    payload,
    rest::Rest,
};

/// How long the first response waits for the receipt, which decides who may see the answer.
const RECEIPT_TIMEOUT: Duration = Duration::from_millis(700);
/// Just under 15 minutes, which leaves time to remove "thinking…".
const TOKEN_LIFETIME: Duration = Duration::from_secs(15 * 60 - 15);

pub(crate) struct Responder {
    pub(crate) id: InteractionId,
    pub(crate) channel: ChannelId,
    application: ApplicationId,
    token: String,
    locale: String,
    is_press: bool,
    /// Whether only the person who ran the command sees its replies.
    is_private: bool,
    expires_at: Instant,
    state: Mutex<ResponseState>,
    messages: parking_lot::Mutex<TokenMessages>,
    replied: Notify,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ResponseState {
    Unanswered,
    /// A slash command shows "thinking…".
    Thinking,
    /// A command has its reply, or a press is acknowledged. The token can write further messages.
    Answered,
    /// The interaction was refused, or got no reply. The token is not used again.
    Closed,
}

/// The messages that the token can edit.
struct TokenMessages {
    /// The reply to a command, or the message whose button was pressed.
    original: Option<MessageId>,
    follow_ups: Vec<MessageId>,
}

impl Responder {
    pub(crate) fn new(invocation: &Invocation, is_private: bool) -> Self {
        let original = match invocation.action {
            Action::Press { message, .. } => Some(message),
            _ => None,
        };
        Self {
            id: invocation.id,
            channel: invocation.channel_id,
            application: invocation.application,
            token: invocation.token.clone(),
            locale: invocation.locale.clone(),
            is_press: original.is_some(),
            is_private,
            expires_at: Instant::now() + TOKEN_LIFETIME,
            state: Mutex::new(ResponseState::Unanswered),
            messages: TokenMessages { original, follow_ups: Vec::new() }.into(),
            replied: Notify::new(),
        }
    }

    pub(crate) fn is_expired(&self) -> bool {
        self.expires_at <= Instant::now()
    }

    /// Sends the first response in time, and removes "thinking…" if no reply replaces it.
    pub(crate) async fn run(
        &self,
        rest: &Rest,
        host: &dyn Host,
        mut receipt: oneshot::Receiver<Receipt>,
    ) {
        let receipt = match timeout(RECEIPT_TIMEOUT, &mut receipt).await {
            Ok(receipt) => receipt,
            Err(_) => {
                self.defer(rest).await;
                timeout_at(self.expires_at, receipt).await.unwrap_or(Ok(Receipt::Accepted))
            }
        };
        let notice = match receipt {
            Ok(Receipt::Refused(why)) => Some(why),
            Err(_) => Some(host.reply_text(AdapterReply::Busy, &self.locale)),
            Ok(_) if self.is_press => return self.defer(rest).await,
            Ok(Receipt::Ignored) => Some(host.reply_text(AdapterReply::Ignored, &self.locale)),
            Ok(Receipt::Accepted) => {
                self.defer(rest).await;
                timeout_at(self.expires_at, self.replied.notified()).await.ok();
                None
            }
        };
        self.close(rest, notice.as_deref().map(payload::notice)).await;
    }

    /// Replaces "thinking…" with `message`. `None` means that it must be sent as an ordinary
    /// message, as a public command's later replies are, since only those have a nonce.
    pub(crate) async fn reply(
        &self,
        rest: &Rest,
        message: &Outbound,
    ) -> Result<Option<MessageId>, ApiError> {
        self.defer(rest).await;
        let mut state = self.state.lock().await;
        match *state {
            ResponseState::Thinking => {}
            ResponseState::Answered if self.is_private => {
                return unless_permanent(self.post(rest, message).await);
            }
            _ => return Ok(None),
        }
        let (path, body) = (self.message_path("@original"), payload::edit(message));
        let sent = unless_permanent(rest.write_message(Method::PATCH, &path, &body).await)?;
        if sent.is_some() {
            *state = ResponseState::Answered;
            self.messages.lock().original = sent;
        }
        self.mark_replied();
        Ok(sent)
    }

    /// Whether [`Self::post`] would add a message that everyone in the channel sees.
    pub(crate) async fn can_post_publicly(&self, rest: &Rest) -> bool {
        if self.is_press {
            self.defer(rest).await;
        }
        !self.is_private && *self.state.lock().await == ResponseState::Answered
    }

    /// Sends a follow-up message.
    pub(crate) async fn post(
        &self,
        rest: &Rest,
        message: &Outbound,
    ) -> Result<MessageId, ApiError> {
        let body = payload::follow_up(message, self.is_private);
        let id = rest.write_message(Method::POST, &self.webhook_path(), &body).await?;
        self.messages.lock().follow_ups.push(id);
        Ok(id)
    }

    /// The path under which the token edits or deletes the message `id`, if it can.
    pub(crate) async fn path_of(&self, rest: &Rest, id: MessageId) -> Option<String> {
        let name = match &*self.messages.lock() {
            TokenMessages { original, .. } if *original == Some(id) => "@original".to_owned(),
            TokenMessages { follow_ups, .. } if follow_ups.contains(&id) => id.to_string(),
            _ => return None,
        };
        self.defer(rest).await;
        (*self.state.lock().await == ResponseState::Answered).then(|| self.message_path(&name))
    }

    /// Ends the wait in [`Self::run`].
    pub(crate) fn mark_replied(&self) {
        self.replied.notify_one();
    }

    /// Acknowledges the interaction once. A failed call may still have arrived, so it is not
    /// repeated.
    async fn defer(&self, rest: &Rest) {
        let mut state = self.state.lock().await;
        if *state == ResponseState::Unanswered {
            let thinking = CreateInteractionResponseMessage::new().ephemeral(self.is_private);
            let (response, next) = match self.is_press {
                true => (Response::Acknowledge, ResponseState::Answered),
                false => (Response::Defer(thinking), ResponseState::Thinking),
            };
            respond(rest, self.id, &self.token, &response).await;
            *state = next;
        }
    }

    /// A public "thinking…" cannot become a private notice, so it is removed first.
    async fn close(&self, rest: &Rest, notice: Option<CreateInteractionResponseMessage>) {
        let mut state = self.state.lock().await;
        let before = *state;
        if before != ResponseState::Answered {
            *state = ResponseState::Closed;
        }
        drop(state);
        if before == ResponseState::Thinking {
            log_error(rest.call(Method::DELETE, &self.message_path("@original")).await);
        }
        match notice {
            Some(notice) if before == ResponseState::Unanswered => {
                respond(rest, self.id, &self.token, &Response::Message(notice)).await;
            }
            Some(notice) => log_error(rest.send(Method::POST, &self.webhook_path(), &notice).await),
            None => {}
        }
    }

    fn webhook_path(&self) -> String {
        format!("webhooks/{}/{}", self.application, self.token)
    }

    fn message_path(&self, name: &str) -> String {
        format!("{}/messages/{name}", self.webhook_path())
    }
}

/// Sends the first response to an interaction.
pub(crate) async fn respond(rest: &Rest, id: InteractionId, token: &str, response: &Response) {
    log_error(
        rest.send(Method::POST, &format!("interactions/{id}/{token}/callback"), response).await,
    );
}

/// Turns an error that a retry cannot fix into `None`, so that the caller can use the channel.
pub(crate) fn unless_permanent<T>(result: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
    match result {
        Err(error) if error.retry_after().is_some() => Err(error),
        result => Ok(result.ok()),
    }
}

fn log_error<T>(result: Result<T, ApiError>) {
    if let Err(error) = result {
        tracing::warn!("cannot respond to a Discord interaction: {error}");
    }
}

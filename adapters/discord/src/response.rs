//! The responses to one interaction. Discord demands the first within three seconds.

use std::time::Duration;

use reqwest::Method;
use serde_json::Value;
use serenity::builder::{CreateInteractionResponse as Response, CreateInteractionResponseMessage};
use thinkd_channel::{AdapterReply, Host, Outbound, Receipt};
use tokio::{
    sync::{Mutex, Notify, oneshot},
    time::timeout,
};

use crate::{
    error::ApiError,
    event::{AUTOCOMPLETE, BUTTON_PRESS, SLASH_COMMAND},
    json::{self, Id},
    payload,
    rest::Rest,
};

/// How long the first response waits for the receipt, which decides who may see the answer.
const RECEIPT_TIMEOUT: Duration = Duration::from_millis(700);
/// How long "thinking…" is shown. A later reply is sent as an ordinary message.
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Interaction {
    pub(crate) id: Id,
    application: Id,
    token: String,
    pub(crate) kind: u64,
    state: Mutex<ResponseState>,
    replied: Notify,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ResponseState {
    Unanswered,
    /// Acknowledged. A slash command shows "thinking…".
    Deferred,
    Closed,
}

impl Interaction {
    pub(crate) fn read(raw: &Value) -> Option<Self> {
        let is_safe = |token: &&str| !token.contains(['/', '\\', '?', '#']);
        Some(Self {
            id: json::id(&raw["id"])?,
            application: json::id(&raw["application_id"])?,
            token: raw["token"].as_str().filter(is_safe)?.to_owned(),
            kind: raw["type"]
                .as_u64()
                .filter(|kind| [SLASH_COMMAND, BUTTON_PRESS, AUTOCOMPLETE].contains(kind))?,
            state: Mutex::new(ResponseState::Unanswered),
            replied: Notify::new(),
        })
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
                timeout(REPLY_TIMEOUT, receipt).await.unwrap_or(Ok(Receipt::Accepted))
            }
        };
        let notice = match receipt {
            Ok(Receipt::Refused(why)) => Some(why),
            Err(_) => Some(host.reply_text(AdapterReply::Busy)),
            Ok(_) if self.kind == BUTTON_PRESS => return self.defer(rest).await,
            Ok(Receipt::Ignored) => Some(host.reply_text(AdapterReply::Ignored)),
            Ok(Receipt::Accepted) => {
                self.defer(rest).await;
                timeout(REPLY_TIMEOUT, self.replied.notified()).await.ok();
                None
            }
        };
        self.close(rest, notice.as_deref().map(payload::notice)).await;
    }

    /// Replaces "thinking…" with `message`, and returns the message as Discord has it. `None`
    /// means that it must be sent as an ordinary message.
    pub(crate) async fn reply(
        &self,
        rest: &Rest,
        message: &Outbound,
    ) -> Result<Option<Value>, ApiError> {
        self.defer(rest).await;
        let mut state = self.state.lock().await;
        if *state == ResponseState::Closed {
            return Ok(None);
        }
        let sent =
            match rest.send(Method::PATCH, &self.original_path(), &payload::edit(message)).await {
                Err(error) if error.retry_after().is_some() => return Err(error),
                sent => sent.ok(),
            };
        if sent.is_some() {
            *state = ResponseState::Closed;
        }
        self.mark_replied();
        Ok(sent)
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
            let thinking = Response::Defer(CreateInteractionResponseMessage::new());
            self.respond(
                rest,
                if self.kind == BUTTON_PRESS { &Response::Acknowledge } else { &thinking },
            )
            .await;
            *state = ResponseState::Deferred;
        }
    }

    /// A public "thinking…" cannot become a private notice, so it is removed first.
    async fn close(&self, rest: &Rest, notice: Option<CreateInteractionResponseMessage>) {
        let state = std::mem::replace(&mut *self.state.lock().await, ResponseState::Closed);
        if state == ResponseState::Deferred && self.kind == SLASH_COMMAND {
            log_error(rest.call(Method::DELETE, &self.original_path()).await);
        }
        match (state, notice) {
            (ResponseState::Unanswered, Some(notice)) => {
                self.respond(rest, &Response::Message(notice)).await
            }
            (ResponseState::Deferred, Some(notice)) => {
                log_error(rest.send(Method::POST, &self.webhook_path(), &notice).await)
            }
            _ => {}
        }
    }

    pub(crate) async fn respond(&self, rest: &Rest, response: &Response) {
        let path = format!("interactions/{}/{}/callback", self.id, self.token);
        log_error(rest.send(Method::POST, &path, response).await);
    }

    fn webhook_path(&self) -> String {
        format!("webhooks/{}/{}", self.application, self.token)
    }

    fn original_path(&self) -> String {
        format!("{}/messages/@original", self.webhook_path())
    }
}

fn log_error(result: Result<Value, ApiError>) {
    if let Err(error) = result {
        tracing::warn!("cannot respond to a Discord interaction: {error}");
    }
}

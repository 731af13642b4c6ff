//! Answering slash commands, presses and autocomplete within Discord's three seconds.

use std::{collections::HashMap, sync::Arc, time::Duration};

use reqwest::Method;
use serde_json::Value;
use serenity::builder::{CreateInteractionResponse as Response, CreateInteractionResponseMessage};
use thinkd_channel::{MessageId, Outbound, Receipt};
use tokio::{
    sync::{Mutex, Notify, oneshot},
    time::timeout,
};

use crate::{
    event::{self, AUTOCOMPLETE, Id, PRESS, SLASH},
    fault::Fault,
    intake::Job,
    link::Link,
    payload,
    rest::Rest,
};

/// How long the first response waits for the receipt, which decides who may see the answer.
const RECEIPT_WAIT: Duration = Duration::from_millis(700);
const CHOICES_WAIT: Duration = Duration::from_secs(2);
/// How long "thinking…" may stand. A later reply is a message of its own.
const REPLY_WAIT: Duration = Duration::from_secs(60);
const NO_REPLY: &str = "The bot does not take that here.";
const BUSY: &str = "The bot is too busy. Try again in a moment.";

impl Link {
    /// Responds in a task of its own, so that neither the gateway nor the host can make it late.
    /// Past the limit on such tasks, Discord tells the person that the bot did not respond.
    pub(crate) fn interact(self: &Arc<Self>, raw: Value) {
        let (Some(interaction), Ok(permit)) =
            (Interaction::read(&raw), self.interactions.clone().try_acquire_owned())
        else {
            return;
        };
        self.bot.directory.learn_channel(&raw["channel"]);
        let link = self.clone();
        if interaction.kind == AUTOCOMPLETE {
            tokio::spawn(async move {
                link.autocomplete(&interaction, &raw).await;
                drop(permit);
            });
            return;
        }

        let (key, interaction) = (event::slash_id(interaction.id), Arc::new(interaction));
        if interaction.kind == SLASH {
            self.bot.slashes.0.lock().insert(key.clone(), interaction.clone());
        }
        let (sender, receipt) = oneshot::channel();
        // A job that finds the queue full takes its sender along, which the task hears.
        drop(self.queue.try_send(Job::Interaction(raw, sender)));
        tokio::spawn(async move {
            interaction.attend(&link.bot.rest, receipt).await;
            link.bot.slashes.0.lock().remove(&key);
            drop(permit);
        });
    }

    async fn autocomplete(&self, interaction: &Interaction, raw: &Value) {
        let choices = timeout(CHOICES_WAIT, async {
            self.locate(raw).await;
            let origin = self.reader()?.origin(raw)?;
            Some(self.host.choices(&origin, raw["data"]["name"].as_str()?).await)
        });
        let choices = choices.await.ok().flatten().unwrap_or_default();
        interaction
            .respond(&self.bot.rest, &payload::autocomplete(&choices, event::slash_value(raw)))
            .await;
    }
}

/// The slash commands that await their reply.
#[derive(Default)]
pub(crate) struct Slashes(parking_lot::Mutex<HashMap<MessageId, Arc<Interaction>>>);

impl Slashes {
    /// Ends the "thinking…" that the bot's own `message` answers. Another replica sends its answer
    /// as an ordinary message, which Discord shows to this one with its nonce.
    pub(crate) fn notice_answer(&self, message: &Value) {
        let mark = message["nonce"].as_str().and_then(|nonce| Some(nonce.split_once('-')?.0));
        let Some(mark) = mark.filter(|mark| !mark.is_empty()) else { return };
        for (id, slash) in &*self.0.lock() {
            if event::slash_mark(id) == Some(mark) {
                slash.settled.notify_one();
            }
        }
    }

    /// Puts `message` in the place of the "thinking…" that it answers, and returns it as Discord
    /// has it. `None` means that it must be sent as a message of its own.
    pub(crate) async fn resolve(
        &self,
        rest: &Rest,
        message: &Outbound,
    ) -> Result<Option<Value>, Fault> {
        let Some(slash) = message.answers.as_ref().and_then(|id| self.0.lock().get(id).cloned())
        else {
            return Ok(None);
        };
        slash.defer(rest).await;
        let mut stage = slash.stage.lock().await;
        if *stage == Stage::Closed {
            return Ok(None);
        }
        let sent = match rest.send(Method::PATCH, &slash.original(), &payload::edit(message)).await
        {
            Err(fault) if fault.passing().is_some() => return Err(fault),
            sent => sent.ok(),
        };
        if sent.is_some() {
            *stage = Stage::Closed;
        }
        slash.settled.notify_one();
        Ok(sent)
    }
}

struct Interaction {
    id: Id,
    application: Id,
    token: String,
    kind: u64,
    stage: Mutex<Stage>,
    settled: Notify,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Fresh,
    /// Acknowledged. A slash command shows "thinking…".
    Deferred,
    Closed,
}

impl Interaction {
    fn read(raw: &Value) -> Option<Self> {
        let is_safe = |token: &&str| !token.contains(['/', '\\', '?', '#']);
        Some(Self {
            id: event::id(&raw["id"])?,
            application: event::id(&raw["application_id"])?,
            token: raw["token"].as_str().filter(is_safe)?.to_owned(),
            kind: raw["type"]
                .as_u64()
                .filter(|kind| [SLASH, PRESS, AUTOCOMPLETE].contains(kind))?,
            stage: Mutex::new(Stage::Fresh),
            settled: Notify::new(),
        })
    }

    /// Sees to it that Discord gets its response, and that no "thinking…" stays behind.
    async fn attend(&self, rest: &Rest, mut receipt: oneshot::Receiver<Receipt>) {
        let receipt = match timeout(RECEIPT_WAIT, &mut receipt).await {
            Ok(receipt) => receipt,
            Err(_) => {
                self.defer(rest).await;
                timeout(REPLY_WAIT, receipt).await.unwrap_or(Ok(Receipt::Accepted))
            }
        };
        let notice = match receipt {
            Ok(Receipt::Refused(why)) => Some(why),
            Err(_) => Some(BUSY.to_owned()),
            Ok(_) if self.kind == PRESS => return self.defer(rest).await,
            Ok(Receipt::Ignored) => Some(NO_REPLY.to_owned()),
            Ok(Receipt::Accepted) => {
                self.defer(rest).await;
                timeout(REPLY_WAIT, self.settled.notified()).await.ok();
                None
            }
        };
        self.close(rest, notice.as_deref().map(payload::notice)).await;
    }

    /// A failed call may still have arrived, so it counts as made: the next call finds out.
    async fn defer(&self, rest: &Rest) {
        let mut stage = self.stage.lock().await;
        if *stage == Stage::Fresh {
            let thinking = Response::Defer(CreateInteractionResponseMessage::new());
            self.respond(rest, if self.kind == PRESS { &Response::Acknowledge } else { &thinking })
                .await;
            *stage = Stage::Deferred;
        }
    }

    /// A public "thinking…" cannot become a private notice, so it is removed first.
    async fn close(&self, rest: &Rest, notice: Option<CreateInteractionResponseMessage>) {
        let stage = std::mem::replace(&mut *self.stage.lock().await, Stage::Closed);
        if stage == Stage::Deferred && self.kind == SLASH {
            note(rest.call(Method::DELETE, &self.original()).await);
        }
        match (stage, notice) {
            (Stage::Fresh, Some(notice)) => self.respond(rest, &Response::Message(notice)).await,
            (Stage::Deferred, Some(notice)) => {
                note(rest.send(Method::POST, &self.webhook(), &notice).await)
            }
            _ => {}
        }
    }

    async fn respond(&self, rest: &Rest, response: &Response) {
        let path = format!("interactions/{}/{}/callback", self.id, self.token);
        note(rest.send(Method::POST, &path, response).await);
    }

    fn webhook(&self) -> String {
        format!("webhooks/{}/{}", self.application, self.token)
    }

    fn original(&self) -> String {
        format!("{}/messages/@original", self.webhook())
    }
}

fn note(result: Result<Value, Fault>) {
    if let Err(fault) = result {
        tracing::warn!("cannot respond to a Discord interaction: {fault}");
    }
}

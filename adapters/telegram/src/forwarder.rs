//! Passes updates to the host, whether they came from a poll or from the webhook.

use serde::de::IgnoredAny;
use serde_json::Value;
use teloxide_core::payloads::AnswerCallbackQuery;
use thinkd_channel::{Account, Host, HostError, Receipt};

use crate::{api::Api, bot_user::BotUser, update};

/// The most characters in the answer to a button press.
const MAX_CALLBACK_ANSWER: usize = 200;

pub(crate) struct Forwarder<'a> {
    pub(crate) account: &'a Account,
    pub(crate) api: &'a Api,
    pub(crate) host: &'a dyn Host,
    pub(crate) me: &'a BotUser,
}

impl Forwarder<'_> {
    /// Once this succeeds, the host has stored `updates` and they may be confirmed.
    pub(crate) async fn forward(&self, updates: &[Value]) -> Result<(), HostError> {
        let batch = update::read(self.account, self.me, updates);
        let receipts = if batch.events.is_empty() {
            Vec::new()
        } else {
            self.host.receive(batch.events).await?
        };
        for (query, event) in batch.presses {
            let mut answer = AnswerCallbackQuery::new(query);
            if let Some(Receipt::Refused(reason)) = event.and_then(|index| receipts.get(index)) {
                answer.text = Some(reason.chars().take(MAX_CALLBACK_ANSWER).collect());
            }
            // The answer only ends the button's spinner, so nothing waits for it.
            let api = self.api.clone();
            tokio::spawn(async move { api.call_quickly::<IgnoredAny>(answer).await });
        }
        Ok(())
    }
}

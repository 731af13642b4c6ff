//! Signing in, and handing updates to the host however they arrive.

use std::convert::Infallible;

use secrecy::ExposeSecret;
use serde::de::IgnoredAny;
use serde_json::Value;
use subtle::ConstantTimeEq;
use teloxide_core::{
    payloads::{AnswerCallbackQuery, GetMe, SetMyCommands},
    types::{BotCommand, CallbackQueryId},
};
use thinkd_channel::{
    BotHealth, Host, HostError, Receipt, SendError, Webhook, WebhookStatus, net::retry_delays,
};

use crate::{
    api::{Allowing, Method, Reply, SetWebhook},
    channel::Telegram,
    config::Intake,
    fault::Fault,
    update::{self, Me},
};

const SECRET_HEADER: &str = "x-telegram-bot-api-secret-token";
/// The most characters in the answer to a press.
const MAX_TOAST: usize = 200;

impl Telegram {
    /// Receives until something happens that only a change of config can mend.
    pub(crate) async fn listen(&self, host: &dyn Host) -> Result<Infallible, Fault> {
        let me: Me = self.insist(GetMe::new, |why| host.report(BotHealth::Stalled(why))).await?;
        let me = self.me.get_or_init(async || me).await;
        let introduce = async {
            host.connected(me.identity()).await;
            self.set_menu(host).await;
            std::future::pending().await
        };
        tokio::select! {
            biased;
            ended = self.take_updates(host, me) => ended,
            never = introduce => never,
        }
    }

    async fn take_updates(&self, host: &dyn Host, me: &Me) -> Result<Infallible, Fault> {
        let (url, secret) = match &self.intake {
            Intake::Poll { seconds } => return self.poll(host, me, *seconds).await,
            Intake::Webhook { url, secret } => (url, secret.expose_secret()),
        };
        // With one connection, a directive cannot be overtaken by the message after it.
        let set = || {
            Allowing::new(SetWebhook {
                url: url.clone(),
                secret_token: secret.to_owned(),
                max_connections: 1,
            })
        };
        self.insist::<IgnoredAny, _>(set, |why| host.report(BotHealth::Stalled(why))).await?;
        host.report(BotHealth::Up);
        std::future::pending().await
    }

    async fn set_menu(&self, host: &dyn Host) {
        let menu = || {
            SetMyCommands::new(
                host.commands().iter().map(|c| BotCommand::new(c.name, c.description)),
            )
        };
        if let Err(fault) = self.insist::<IgnoredAny, _>(menu, drop).await {
            tracing::warn!(account = %self.account, "cannot set the command menu: {fault}");
        }
    }

    /// Repeats a call for as long as its faults may pass, and tells `stalled` of each.
    async fn insist<T: Reply, P: Method>(
        &self,
        payload: impl Fn() -> P,
        stalled: impl Fn(String),
    ) -> Result<T, Fault> {
        let mut delays = retry_delays();
        loop {
            match self.api.call(payload()).await {
                Err(Fault::Other(
                    error @ (SendError::RateLimited(_) | SendError::Transient(_)),
                )) => {
                    stalled(error.to_string());
                    tokio::time::sleep(delays.next().unwrap_or_default().max(error.retry_after()))
                        .await;
                }
                done => return done,
            }
        }
    }

    pub(crate) async fn take_webhook(
        &self,
        host: &dyn Host,
        request: Webhook<'_>,
    ) -> WebhookStatus {
        let Intake::Webhook { secret, .. } = &self.intake else { return WebhookStatus::NotFound };
        let given = request.headers.iter().find(|(name, _)| *name == SECRET_HEADER);
        if !given.is_some_and(|(_, given)| given.ct_eq(secret.expose_secret().as_bytes()).into()) {
            return WebhookStatus::Unauthorized;
        }
        // A replica that does not listen to the bot has not signed in.
        let Ok(me) = self.me.get_or_try_init(|| self.api.call(GetMe::new())).await else {
            return WebhookStatus::Later;
        };
        let update = serde_json::from_slice(request.body).unwrap_or_default();
        match self.hand_over(host, me, &[update]).await {
            Ok(()) => WebhookStatus::Taken,
            Err(_) => WebhookStatus::Later,
        }
    }

    /// Once this succeeds, `updates` may be confirmed.
    pub(crate) async fn hand_over(
        &self,
        host: &dyn Host,
        me: &Me,
        updates: &[Value],
    ) -> Result<(), HostError> {
        let batch = update::read(&self.account, me, updates);
        let receipts =
            if batch.events.is_empty() { Vec::new() } else { host.receive(batch.events).await? };
        for (query, event) in batch.presses {
            let mut answer = AnswerCallbackQuery::new(CallbackQueryId(query));
            if let Some(Receipt::Refused(why)) = event.and_then(|index| receipts.get(index)) {
                answer.text = Some(why.chars().take(MAX_TOAST).collect());
            }
            // The answer only ends the button's spinner, so nothing waits for it.
            let api = self.api.clone();
            tokio::spawn(async move { api.hint(answer).await });
        }
        Ok(())
    }
}

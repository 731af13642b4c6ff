//! The receiving side of a bot: it logs in, and then polls or takes webhook requests.

use std::convert::Infallible;

use teloxide_core::payloads::GetMe;
use thinkd_channel::{Account, BotHealth, Host, Webhook, WebhookStatus};
use tokio::sync::OnceCell;

use crate::{
    api::Api, bot_user::BotUser, config::UpdateMode, error::ApiError, forwarder::Forwarder, menu,
    poll, webhook,
};

pub(crate) struct UpdateReceiver {
    account: Account,
    api: Api,
    mode: UpdateMode,
    /// Set once Telegram has accepted the token.
    me: OnceCell<BotUser>,
}

impl UpdateReceiver {
    pub(crate) fn new(account: Account, api: Api, mode: UpdateMode) -> Self {
        Self { account, api, mode, me: OnceCell::new() }
    }

    /// Receives updates until an error that only a config change can fix.
    pub(crate) async fn run(&self, host: &dyn Host) -> Result<Infallible, ApiError> {
        let report_stall = |error: &ApiError| host.report(BotHealth::Stalled(error.to_string()));
        let me: BotUser = self.api.call_with_retries(GetMe::new, report_stall).await?;
        let me = self.me.get_or_init(async || me).await;
        let receive = async {
            match &self.mode {
                UpdateMode::Poll { seconds } => {
                    poll::run(&self.forwarder(host, me), *seconds).await
                }
                UpdateMode::Webhook { url, secret } => {
                    webhook::register(&self.api, url, secret, report_stall).await?;
                    host.report(BotHealth::Up);
                    std::future::pending().await
                }
            }
        };
        let register = async {
            host.connected(me.identity()).await;
            if let Err(error) = menu::register(&self.api, host, me).await {
                tracing::warn!(account = %self.account, "cannot set the command menu: {error}");
            }
            std::future::pending().await
        };
        tokio::select! {
            biased;
            result = receive => result,
            never = register => never,
        }
    }

    pub(crate) async fn handle_webhook(
        &self,
        host: &dyn Host,
        request: Webhook<'_>,
    ) -> WebhookStatus {
        let UpdateMode::Webhook { secret, .. } = &self.mode else { return WebhookStatus::NotFound };
        if !webhook::is_authentic(request, secret) {
            return WebhookStatus::Unauthorized;
        }
        // A replica that does not run this bot has not logged in yet.
        let Ok(me) = self.me.get_or_try_init(|| self.api.call(GetMe::new())).await else {
            return WebhookStatus::Later;
        };
        let update = serde_json::from_slice(request.body).unwrap_or_default();
        match self.forwarder(host, me).forward(&[update]).await {
            Ok(()) => WebhookStatus::Taken,
            Err(_) => WebhookStatus::Later,
        }
    }

    fn forwarder<'a>(&'a self, host: &'a dyn Host, me: &'a BotUser) -> Forwarder<'a> {
        Forwarder { account: &self.account, api: &self.api, host, me }
    }
}

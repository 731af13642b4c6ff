//! Keeps every shard connected to the gateway.

mod identify;
mod session;
mod socket;

use std::time::Duration;

use futures_util::future::select_all;
use thinkd_channel::{BotHealth, Host, SendError, net::retry_delays};
use tokio::time::sleep;
use url::Url;

use self::{
    identify::IdentifyLimiter,
    session::{FatalClose, Session},
    socket::Connector,
};
use crate::{
    dispatch::Dispatcher,
    error::ApiError,
    health::{Component, HealthReporter},
    rest::Rest,
    shard::{MAX_SHARDS, Shard},
};

pub(crate) struct Gateway<'a> {
    pub(crate) rest: &'a Rest,
    pub(crate) host: &'a dyn Host,
    pub(crate) health: &'a HealthReporter<'a>,
    pub(crate) dispatcher: &'a Dispatcher,
}

/// Discord's response to `GET /gateway/bot`.
struct GatewayInfo {
    url: Url,
    shards: u64,
    max_concurrency: u64,
}

impl Gateway<'_> {
    /// Runs until an error that reconnecting cannot fix, and returns its description.
    pub(crate) async fn run(&self) -> String {
        let mut rejected_count = 0;
        loop {
            let info = match self.fetch_info().await {
                Ok(info) if info.shards > rejected_count => info,
                Ok(_) => {
                    return "Discord refuses the number of shards that it recommends".to_owned();
                }
                Err(error) => return error.to_string(),
            };
            let limiter = IdentifyLimiter::load(self.host, self.health, info.max_concurrency).await;
            let shards = (0..info.shards).map(|index| Shard { index, count: info.shards });
            let shards = shards.map(|shard| Box::pin(self.run_shard(shard, &info.url, &limiter)));
            match select_all(shards).await.0 {
                FatalClose::MoreShards => rejected_count = info.shards,
                FatalClose::Failed(reason) => return reason,
            }
        }
    }

    /// Retries until Discord responds and has a session start left for every shard.
    async fn fetch_info(&self) -> Result<GatewayInfo, ApiError> {
        let mut delays = retry_delays();
        loop {
            let (reason, least_delay) = match self.rest.get("gateway/bot").await {
                Ok(response) => {
                    let limit = &response["session_start_limit"];
                    let shards = response["shards"].as_u64().unwrap_or(1).max(1);
                    if shards > MAX_SHARDS {
                        let reason = format!("the bot needs over {MAX_SHARDS} shards");
                        return Err(SendError::Rejected(reason).into());
                    }
                    if limit["remaining"].as_u64().is_none_or(|remaining| remaining >= shards) {
                        let url =
                            self.rest.parse_url(response["url"].as_str().unwrap_or_default())?;
                        let max_concurrency =
                            limit["max_concurrency"].as_u64().unwrap_or(1).clamp(1, shards);
                        return Ok(GatewayInfo { url, shards, max_concurrency });
                    }
                    let reset =
                        Duration::from_millis(limit["reset_after"].as_u64().unwrap_or_default());
                    (identify::limit_reached(reset), reset)
                }
                Err(error) => match error.retry_after() {
                    Some(delay) => (error.to_string(), delay),
                    None => return Err(error),
                },
            };
            self.health.report(Component::Shard(0), BotHealth::Stalled(reason));
            sleep(delays.next().unwrap_or_default().max(least_delay)).await;
        }
    }

    async fn run_shard(
        &self,
        shard: Shard,
        url: &Url,
        limiter: &IdentifyLimiter<'_>,
    ) -> FatalClose {
        let component = Component::Shard(shard.index);
        let connector =
            Connector { rest: self.rest, health: self.health, dispatcher: self.dispatcher };
        let mut session = Session::new(shard);
        self.health.report(component, BotHealth::Starting);
        loop {
            if !session.can_resume() {
                limiter.acquire(shard).await;
            }
            let resume_url = session.resume_url().and_then(|url| self.rest.parse_url(url).ok());
            let url = resume_url.unwrap_or_else(|| url.clone());
            let (disconnect, uptime) = connector.run(url, &mut session).await;
            let delay = match session.on_disconnect(&disconnect, uptime) {
                Ok(delay) => delay,
                Err(fatal) => return fatal,
            };
            self.health
                .report(component, BotHealth::Stalled(format!("{disconnect}; reconnecting")));
            sleep(delay).await;
        }
    }
}

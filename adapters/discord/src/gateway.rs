//! Keeps every shard connected to the gateway.

mod identify;
mod session;
mod socket;

use std::time::Duration;

use futures_util::future::select_all;
use serenity::model::gateway::BotGateway;
use thinkd_channel::{BotHealth, Host, SendError, net::retry_delays};
use tokio::time::sleep;
use url::Url;

use self::{
    identify::IdentifyLimiter,
    session::{FatalClose, Progress, Session},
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

/// Opens a socket and waits for Discord's greeting, without starting a session.
pub(crate) async fn probe(rest: &Rest) -> Result<(), String> {
    let gateway: BotGateway = rest.fetch("gateway/bot").await.map_err(|error| error.to_string())?;
    let url = rest.parse_url(&gateway.url).map_err(|error| error.to_string())?;
    let host = url.host_str().unwrap_or_default().to_owned();
    socket::probe(rest, url).await.map_err(|cause| {
        format!(
            "the token is valid, but no message can arrive, because {cause}. Let WebSockets to \
             {host} through your firewall or proxy."
        )
    })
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
            let (reason, least_delay) = match self.rest.fetch::<BotGateway>("gateway/bot").await {
                Ok(response) => {
                    let limit = response.session_start_limit;
                    let shards = u64::from(response.shards).max(1);
                    if shards > MAX_SHARDS {
                        let reason = format!("the bot needs over {MAX_SHARDS} shards");
                        return Err(SendError::Rejected(reason).into());
                    }
                    if limit.remaining >= shards {
                        let url = self.rest.parse_url(&response.url)?;
                        let max_concurrency = limit.max_concurrency.clamp(1, shards);
                        return Ok(GatewayInfo { url, shards, max_concurrency });
                    }
                    let reset = Duration::from_millis(limit.reset_after);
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
        // A session start that was counted stays available until an identify is actually sent.
        let mut is_counted = false;
        loop {
            let mut turn = None;
            if !session.can_resume() {
                if !std::mem::replace(&mut is_counted, true) {
                    limiter.count_session(shard).await;
                }
                turn = Some(limiter.wait_for_turn(shard).await);
            }
            let resume_url = session.resume_url().and_then(|url| self.rest.parse_url(url).ok());
            let url = resume_url.unwrap_or_else(|| url.clone());
            let (disconnect, progress) = connector.run(url, &mut session, turn).await;
            is_counted &= progress == Progress::Unsent;
            let delay = match session.on_disconnect(&disconnect, progress) {
                Ok(delay) => delay,
                Err(fatal) => return fatal,
            };
            self.health
                .report(component, BotHealth::Stalled(format!("{disconnect}; reconnecting")));
            sleep(delay).await;
        }
    }
}

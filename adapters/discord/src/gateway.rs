//! Keeping every shard connected.

mod budget;
mod session;
mod socket;

use std::{sync::Arc, time::Duration};

use futures_util::future::select_all;
use thinkd_channel::{BotHealth, SendError, net::retry_delays};
use tokio::time::sleep;
use url::Url;

use self::{
    budget::Budget,
    session::{Session, Stop},
};
use crate::{
    event::Id,
    fault::Fault,
    link::{Link, Source},
};

/// The most shards that one daemon runs, enough for over half a million servers.
const MAX_SHARDS: u64 = 256;

/// One of the connections among which Discord divides a bot's servers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub(crate) index: u64,
    pub(crate) count: u64,
}

impl Shard {
    /// Direct messages go to the first shard.
    pub(crate) fn serves(self, guild: Option<Id>) -> bool {
        guild.map_or(0, |guild| (guild.get() >> 22) % self.count) == self.index
    }
}

/// How Discord wants the bot to connect.
struct Plan {
    url: Url,
    shards: u64,
    concurrency: u64,
}

/// Returns why the bot cannot go on.
pub(crate) async fn run(link: &Arc<Link>) -> String {
    let mut refused = 0;
    loop {
        let plan = match plan(link).await {
            Ok(plan) if plan.shards > refused => plan,
            Ok(_) => return "Discord refuses the number of shards that it recommends".to_owned(),
            Err(fault) => return fault.to_string(),
        };
        let budget = Budget::restore(link, &plan).await;
        let shards = (0..plan.shards).map(|index| Shard { index, count: plan.shards });
        let shards = shards.map(|shard| Box::pin(keep_connected(link, &plan, &budget, shard)));
        match select_all(shards).await.0 {
            Stop::MoreShards => refused = plan.shards,
            Stop::Failed(reason) => return reason,
        }
    }
}

async fn plan(link: &Link) -> Result<Plan, Fault> {
    let mut delays = retry_delays();
    loop {
        let (reason, wait) = match link.bot.rest.get("gateway/bot").await {
            Ok(answer) => {
                let limit = &answer["session_start_limit"];
                let shards = answer["shards"].as_u64().unwrap_or(1).max(1);
                if shards > MAX_SHARDS {
                    return Err(SendError::Rejected(format!(
                        "the bot needs over {MAX_SHARDS} shards"
                    ))
                    .into());
                }
                if limit["remaining"].as_u64().is_none_or(|remaining| remaining >= shards) {
                    let url = link.bot.rest.vetted(answer["url"].as_str().unwrap_or_default())?;
                    let concurrency =
                        limit["max_concurrency"].as_u64().unwrap_or(1).clamp(1, shards);
                    return Ok(Plan { url, shards, concurrency });
                }
                let reset =
                    Duration::from_millis(limit["reset_after"].as_u64().unwrap_or_default());
                (budget::spent(reset), delays.next().unwrap_or_default().max(reset))
            }
            Err(fault) => match fault.passing() {
                Some(error) => {
                    (error.to_string(), delays.next().unwrap_or_default().max(error.retry_after()))
                }
                None => return Err(fault),
            },
        };
        link.report(Source::Shard(0), BotHealth::Stalled(reason));
        sleep(wait).await;
    }
}

async fn keep_connected(link: &Arc<Link>, plan: &Plan, budget: &Budget, shard: Shard) -> Stop {
    let mut session = Session::new(shard);
    link.report(Source::Shard(shard.index), BotHealth::Starting);
    loop {
        if !session.resumes() {
            budget.spend(link, shard).await;
        }
        let resume_url = session.resume_url().and_then(|url| link.bot.rest.vetted(url).ok());
        let (ended, lasted) =
            socket::converse(link, resume_url.unwrap_or_else(|| plan.url.clone()), &mut session)
                .await;
        let wait = match session.ended(&ended, lasted) {
            Ok(wait) => wait,
            Err(stop) => return stop,
        };
        link.report(
            Source::Shard(shard.index),
            BotHealth::Stalled(format!("{ended}; reconnecting")),
        );
        sleep(wait).await;
    }
}

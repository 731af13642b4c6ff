//! Keeps the configured bots running across reloads.

use std::sync::Arc;

use serde_json::{Map, Value};
use thinkd_channel::BotHealth;
use tokio_util::task::AbortOnDropHandle;

use super::platforms;
use crate::{
    config::{Config, ConfigError},
    engine::{BotHandle, Engine},
};

/// The running bots. Dropping it stops them.
#[derive(Default)]
pub(super) struct Bots(Vec<Running>);

struct Running {
    link: Arc<BotHandle>,
    /// The adapter's keys that it was opened with.
    keys: Map<String, Value>,
    _task: AbortOnDropHandle<()>,
}

impl Bots {
    /// A link for each bot of `config`: the running one, unless its adapter's keys have changed or
    /// it has given up.
    pub(super) fn open(&self, config: &Config) -> Result<Vec<Arc<BotHandle>>, ConfigError> {
        let links = config.bots.iter().map(|bot| {
            let same = |running: &&Running| {
                running.link.account == bot.account && running.keys == bot.config.adapter
            };
            match self
                .0
                .iter()
                .find(same)
                .filter(|running| !matches!(running.link.health(), BotHealth::Failed(_)))
            {
                Some(running) => Ok(running.link.clone()),
                None => Ok(BotHandle::new(bot.account.clone(), (platforms::of(bot).open)(bot)?)),
            }
        });
        links.collect()
    }

    /// Runs the links of the engine's setup, and no others.
    pub(super) fn run(&mut self, engine: &Arc<Engine>) {
        let setup = engine.setup();
        self.0.retain(|running| setup.links.iter().any(|link| Arc::ptr_eq(link, &running.link)));
        for (link, bot) in setup.links.iter().zip(&setup.config.bots) {
            if !self.0.iter().any(|running| Arc::ptr_eq(link, &running.link)) {
                let task =
                    AbortOnDropHandle::new(tokio::spawn(listen(engine.clone(), link.clone())));
                self.0.push(Running {
                    link: link.clone(),
                    keys: bot.config.adapter.clone(),
                    _task: task,
                });
            }
        }
    }
}

/// Runs the adapter whenever this replica is the one that listens to the bot.
async fn listen(engine: Arc<Engine>, link: Arc<BotHandle>) {
    loop {
        link.stand_by(true);
        let lead = engine.store().lead(&format!("bot/{}", link.account)).await;
        link.stand_by(false);
        tokio::select! {
            () = link.channel.run(engine.host(&link)) => return,
            () = lead.lost() => tracing::warn!(bot = %link.account, "another replica may take this bot over"),
        }
    }
}

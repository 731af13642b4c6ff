//! Keeps the configured bots running across reloads.

use std::sync::Arc;

use serde_json::{Map, Value};
use thinkd_channel::BotHealth;
use tokio_util::task::AbortOnDropHandle;

use super::platforms;
use crate::{
    config::{Bot, Config, ConfigError},
    engine::{BotHandle, Engine, Ingress},
};

/// Dropping it stops the bots.
#[derive(Default)]
pub(super) struct BotTasks(Vec<BotTask>);

struct BotTask {
    handle: Arc<BotHandle>,
    /// The adapter's config keys that the bot was opened with.
    keys: Map<String, Value>,
    _task: AbortOnDropHandle<()>,
}

impl BotTasks {
    /// Returns a handle for each bot of `config`. A running bot keeps its handle, unless its
    /// adapter's keys have changed or it has failed.
    pub(super) fn open(&self, config: &Config) -> Result<Vec<Arc<BotHandle>>, ConfigError> {
        let open = |bot: &Bot| {
            let reusable = self.0.iter().find(|task| {
                task.handle.account == bot.account
                    && task.keys == bot.config.adapter
                    && !matches!(task.handle.health(), BotHealth::Failed(_))
            });
            match reusable {
                Some(task) => Ok(task.handle.clone()),
                None => Ok(BotHandle::new(bot.account.clone(), (platforms::of(bot).open)(bot)?)),
            }
        };
        config.bots.iter().map(open).collect()
    }

    /// Runs the bots of the engine's current config, and stops all others.
    pub(super) fn sync(&mut self, engine: &Arc<Engine>) {
        let snapshot = engine.config.snapshot();
        self.0.retain(|task| snapshot.bots.iter().any(|handle| Arc::ptr_eq(handle, &task.handle)));
        for (handle, bot) in snapshot.bots.iter().zip(&snapshot.config.bots) {
            if !self.0.iter().any(|task| Arc::ptr_eq(handle, &task.handle)) {
                let task = tokio::spawn(receive_events(engine.clone(), handle.clone()));
                self.0.push(BotTask {
                    handle: handle.clone(),
                    keys: bot.config.adapter.clone(),
                    _task: AbortOnDropHandle::new(task),
                });
            }
        }
    }
}

/// Runs the adapter whenever this replica is the one that receives the bot's events.
async fn receive_events(engine: Arc<Engine>, bot: Arc<BotHandle>) {
    loop {
        bot.set_standby(true);
        let leadership = engine.tables.store().lead(&format!("bot/{}", bot.account)).await;
        bot.set_standby(false);
        tokio::select! {
            () = bot.channel.run(Ingress::new(&engine, &bot)) => return,
            () = leadership.lost() => tracing::warn!(bot = %bot.account, "another replica may take this bot over"),
        }
    }
}

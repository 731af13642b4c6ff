//! One run of a bot: its shards feed one queue, which the intake hands to the host.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, value::RawValue};
use thinkd_channel::{BotHealth, Host, net::retry_delays};
use tokio::{
    sync::{Notify, Semaphore, mpsc},
    time::sleep,
};

use crate::{
    channel::Discord,
    event::{self, Me, Reader},
    gateway::{self, Shard},
    intake::{self, Job},
    payload,
};

/// The most events that wait for the host. Past it, a shard reconnects and is sent them again.
const MAX_QUEUE: usize = 4096;
/// The most interactions in progress.
const MAX_INTERACTIONS: usize = 1024;
/// How often to ask whether a channel is a thread before taking it for none.
const LOOK_UPS: usize = 3;

/// What the tasks of one run share.
pub(crate) struct Link {
    pub(crate) bot: Discord,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) queue: mpsc::Sender<Job>,
    pub(crate) interactions: Arc<Semaphore>,
    me: OnceLock<Me>,
    signed_in: Notify,
    health: Mutex<BTreeMap<Source, BotHealth>>,
}

/// Something whose health counts towards the bot's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Shard(u64),
    Store,
}

/// The queue has no room for an event.
pub(crate) struct Full;

impl Link {
    /// Receives until something happens that only a change of config can mend, and says what.
    pub(crate) async fn run(bot: Discord, host: Arc<dyn Host>) -> String {
        let (queue, jobs) = mpsc::channel(MAX_QUEUE);
        let link = Arc::new(Self {
            bot,
            host,
            queue,
            interactions: Arc::new(Semaphore::new(MAX_INTERACTIONS)),
            me: OnceLock::new(),
            signed_in: Notify::new(),
            health: Mutex::new([(Source::Shard(0), BotHealth::Starting)].into()),
        });
        let serve = async {
            tokio::join!(intake::run(&link, jobs), link.introduce());
            std::future::pending().await
        };
        tokio::select! {
            biased;
            reason = gateway::run(&link) => reason,
            never = serve => never,
        }
    }

    /// Takes an event from a shard, without waiting for anything.
    pub(crate) fn dispatch(
        self: &Arc<Self>,
        shard: Shard,
        name: &str,
        data: &RawValue,
    ) -> Result<(), Full> {
        let read = || data.get().parse::<Value>().unwrap_or_default();
        let enqueue = |job| self.queue.try_send(job).map_err(|_| Full);
        match (name, self.me.get()) {
            ("READY", _) => {
                let ready = read();
                if Me::read(&ready["user"], &ready["application"])
                    .is_some_and(|me| self.me.set(me).is_ok())
                {
                    self.signed_in.notify_one();
                }
                enqueue(Job::NewSession(shard))?;
            }
            ("MESSAGE_CREATE", me) => {
                let message = read();
                if me.is_some_and(|me| event::id(&message["author"]["id"]) == Some(me.id)) {
                    self.bot.slashes.notice_answer(&message);
                }
                if event::is_written(&message) {
                    enqueue(Job::Message(message))?;
                }
            }
            ("INTERACTION_CREATE", _) => self.interact(read()),
            ("GUILD_CREATE" | "THREAD_LIST_SYNC", Some(me)) => {
                self.bot.directory.learn_guild(&read(), me.id)
            }
            ("CHANNEL_CREATE" | "THREAD_CREATE" | "THREAD_UPDATE", _) => {
                self.bot.directory.learn_channel(&read())
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn reader(&self) -> Option<Reader<'_>> {
        Some(Reader {
            account: &self.bot.account,
            me: self.me.get()?,
            directory: &self.bot.directory,
        })
    }

    /// Finds out whether an event in a server happened in a thread, if that is not known yet.
    pub(crate) async fn locate(&self, raw: &Value) {
        let Some(channel) = event::id(&raw["guild_id"]).and(event::id(&raw["channel_id"])) else {
            return;
        };
        let mut delays = retry_delays();
        for _ in 0..LOOK_UPS {
            match self.bot.directory.look_up(&self.bot.rest, channel).await {
                Err(fault) if fault.passing().is_some() => {
                    sleep(delays.next().unwrap_or_default()).await
                }
                _ => return,
            }
        }
    }

    /// Tells the host of the worst that any source last reported.
    pub(crate) fn report(&self, source: Source, health: BotHealth) {
        let mut all = self.health.lock();
        if all.get(&source) == Some(&health) {
            return;
        }
        all.insert(source, health);
        let worst = all.values().max_by_key(|health| match health {
            BotHealth::Up => 0,
            BotHealth::Limited(_) => 1,
            BotHealth::Starting => 2,
            BotHealth::Stalled(_) | BotHealth::Failed(_) => 3,
        });
        self.host.report(worst.cloned().unwrap_or(BotHealth::Starting));
    }

    /// Tells the host who the bot is, and Discord what its slash commands are.
    async fn introduce(&self) {
        self.signed_in.notified().await;
        let Some(me) = self.me.get() else { return };
        self.host.connected(me.identity()).await;
        let path = format!("applications/{}/commands", me.application);
        let commands = payload::commands(&self.host.commands());
        let mut delays = retry_delays();
        while let Err(fault) = self.bot.rest.send(Method::PUT, &path, &commands).await {
            tracing::warn!(account = %self.bot.account, "cannot register the slash commands: {fault}");
            let Some(error) = fault.passing() else { return };
            sleep(delays.next().unwrap_or_default().max(error.retry_after())).await;
        }
    }
}

//! One bot, as the engine knows it.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use parking_lot::Mutex;
use thinkd_channel::{Account, Address, BotHealth, Channel, Identity};
use tokio::sync::watch;

use super::pace::Pace;

/// A bot's adapter, and how its platform is doing. It outlives reloads that leave the bot as it is.
pub struct BotHandle {
    /// The bot.
    pub account: Account,
    /// Its adapter.
    pub channel: Arc<dyn Channel>,
    pub(super) pace: Pace,
    /// Whether the server has turned out to lack drafts.
    pub(super) lacks_drafts: AtomicBool,
    health: Mutex<BotHealth>,
    standing_by: AtomicBool,
    pub(super) identity: watch::Sender<Option<Identity>>,
}

impl BotHandle {
    /// Wraps the adapter of `account`.
    pub fn new(account: Account, channel: Arc<dyn Channel>) -> Arc<Self> {
        Arc::new(Self {
            account,
            pace: Pace::new(channel.capabilities().calls_per_second),
            channel,
            lacks_drafts: AtomicBool::new(false),
            health: Mutex::new(BotHealth::Starting),
            standing_by: AtomicBool::new(false),
            identity: watch::Sender::default(),
        })
    }

    /// How the link to the platform is doing.
    pub fn health(&self) -> BotHealth {
        self.health.lock().clone()
    }

    /// Whether another replica listens to the bot, so that this one only sends.
    pub fn is_standing_by(&self) -> bool {
        self.standing_by.load(Ordering::Relaxed)
    }

    /// Notes whether this replica waits for its turn to listen.
    pub fn stand_by(&self, waiting: bool) {
        self.standing_by.store(waiting, Ordering::Relaxed);
        self.report(BotHealth::Starting);
    }

    /// Who the bot is, once the platform has accepted its token.
    pub fn identity(&self) -> watch::Receiver<Option<Identity>> {
        self.identity.subscribe()
    }

    /// The address that reaches the person `id` alone.
    pub fn direct_address(&self, id: &str) -> Address {
        Address { account: self.account.clone(), chat: self.channel.direct_chat(id), topic: None }
    }

    /// Notes how the link is doing, and logs a change.
    pub fn report(&self, health: BotHealth) {
        if std::mem::replace(&mut *self.health.lock(), health.clone()) == health {
            return;
        }
        let bot = &self.account;
        match health {
            BotHealth::Starting => {}
            BotHealth::Up => tracing::info!(%bot, "up"),
            BotHealth::Limited(why) => tracing::warn!(%bot, "limited: {why}"),
            BotHealth::Stalled(why) => tracing::warn!(%bot, "stalled: {why}"),
            BotHealth::Failed(why) => tracing::error!(%bot, "stopped: {why}"),
        }
    }
}

//! One bot, as the engine uses it.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use parking_lot::Mutex;
use thinkd_channel::{Account, Address, BotHealth, Channel, Identity};
use tokio::sync::watch;

use super::rate_limit::RateLimiter;

/// A bot's adapter with its state. It outlives a reload that does not change the adapter's keys.
pub struct BotHandle {
    pub account: Account,
    pub channel: Arc<dyn Channel>,
    pub(super) rate_limiter: RateLimiter,
    /// Set once the platform's server has refused a draft as an unknown method.
    pub(super) lacks_drafts: AtomicBool,
    health: Mutex<BotHealth>,
    standby: AtomicBool,
    identity: watch::Sender<Option<Identity>>,
}

impl BotHandle {
    pub fn new(account: Account, channel: Arc<dyn Channel>) -> Arc<Self> {
        Arc::new(Self {
            account,
            rate_limiter: RateLimiter::new(channel.capabilities().calls_per_second),
            channel,
            lacks_drafts: AtomicBool::new(false),
            health: Mutex::new(BotHealth::Starting),
            standby: AtomicBool::new(false),
            identity: watch::Sender::default(),
        })
    }

    pub fn health(&self) -> BotHealth {
        self.health.lock().clone()
    }

    /// Records the state of the connection to the platform, and logs it if it has changed.
    pub fn set_health(&self, health: BotHealth) {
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

    /// Whether another replica receives the bot's events, so that this one only sends.
    pub fn is_standby(&self) -> bool {
        self.standby.load(Ordering::Relaxed)
    }

    pub fn set_standby(&self, standby: bool) {
        self.standby.store(standby, Ordering::Relaxed);
        self.set_health(BotHealth::Starting);
    }

    /// Who the bot is. `None` until the platform has accepted its token.
    pub fn identity(&self) -> watch::Receiver<Option<Identity>> {
        self.identity.subscribe()
    }

    pub(super) fn set_identity(&self, identity: Identity) {
        if self.identity.borrow().as_ref() != Some(&identity) {
            tracing::info!(bot = %self.account, "connected as {}", identity.name);
            self.identity.send_replace(Some(identity));
        }
    }

    /// The address of the direct chat with the person `id`.
    pub fn direct_address(&self, id: &str) -> Address {
        Address { account: self.account.clone(), chat: self.channel.direct_chat(id), topic: None }
    }
}

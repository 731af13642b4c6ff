//! The config in force, with everything that is built from it.

use std::{sync::Arc, time::Duration};

use thinkd_channel::Account;
use tokio::sync::watch;

use super::BotHandle;
use crate::{
    access::Rooms,
    agent::AgentRunner,
    catalog::Learned,
    config::{Config, ConfigError, Person},
    session::{Chat, SessionKey},
    settings::SettingsScope,
};

/// The longest that a request waits for the first listing of a local model server.
const LISTING_WAIT: Duration = Duration::from_secs(8);

/// A reload replaces the snapshot. A turn keeps the one that it began with.
#[derive(Clone)]
pub struct ConfigSnapshot {
    pub config: Arc<Config>,
    pub agent: Arc<AgentRunner>,
    /// In the order of [`Config::bots`].
    pub bots: Vec<Arc<BotHandle>>,
}

impl ConfigSnapshot {
    pub fn bot(&self, account: &Account) -> Option<&Arc<BotHandle>> {
        self.bots.iter().find(|bot| bot.account == *account)
    }

    /// The bots that can write to `person`.
    pub fn bots_for(&self, person: &Person) -> impl Iterator<Item = &Arc<BotHandle>> {
        self.bots.iter().filter(|bot| bot.account.channel == person.channel)
    }

    /// The defaults and caps of the session `key` in `chat`. If the config no longer has the
    /// session's agent, the default agent is used.
    pub fn scope(&self, key: &SessionKey, chat: Option<&Chat>, owner: bool) -> SettingsScope<'_> {
        let config = &*self.config;
        let agent = key.agent().and_then(|id| config.agent(id)).unwrap_or(config.default_agent());
        let mut scope = SettingsScope::new(config, agent, owner);
        if let Some(rooms) = chat.and_then(|chat| self.rooms(chat)) {
            (scope.chat, scope.chat_model) = (rooms.defaults(), rooms.model());
        }
        scope
    }

    /// The config's tables for `chat`, unless the config no longer has its bot.
    pub(super) fn rooms(&self, chat: &Chat) -> Option<Rooms<'_>> {
        Some(Rooms::new(&self.config.bot(&chat.address.account)?.config, &chat.rooms))
    }
}

/// Holds the current [`ConfigSnapshot`]. All clones share it.
#[derive(Clone)]
pub struct SharedConfig(watch::Sender<Arc<ConfigSnapshot>>);

impl SharedConfig {
    pub(super) fn new(snapshot: ConfigSnapshot) -> Self {
        Self(watch::Sender::new(Arc::new(snapshot)))
    }

    pub fn snapshot(&self) -> Arc<ConfigSnapshot> {
        self.0.borrow().clone()
    }

    pub fn subscribe(&self) -> watch::Receiver<Arc<ConfigSnapshot>> {
        self.0.subscribe()
    }

    pub fn replace(&self, snapshot: ConfigSnapshot) {
        self.0.send_replace(Arc::new(snapshot));
    }

    /// Rebuilds the models with `learned`, unless they already have it. All else stays as it is.
    pub fn apply_learned(&self, learned: &Arc<Learned>) -> Result<(), ConfigError> {
        self.rebuild(|config| {
            let is_new = !Arc::ptr_eq(config.models.learned(), learned);
            is_new.then(|| config.with_learned(learned)).transpose()
        })
        .map(drop)
    }

    /// Replaces the config with the one that `rebuild` makes of it, and returns whether it made one.
    /// Bots and MCP servers keep running.
    pub(super) fn rebuild(
        &self,
        rebuild: impl FnOnce(&Config) -> Result<Option<Config>, ConfigError>,
    ) -> Result<bool, ConfigError> {
        let mut outcome = Ok(false);
        self.0.send_if_modified(|snapshot| {
            outcome = rebuild(&snapshot.config).map(|config| {
                config.map(|config| Arc::make_mut(snapshot).config = Arc::new(config)).is_some()
            });
            outcome == Ok(true)
        });
        outcome
    }

    /// Waits while a local model server that has never listed its models is being asked, so that no
    /// request gets a wrong model or wrong levels in that moment.
    pub(super) async fn wait_for_models(&self) {
        let ready = |snapshot: &Arc<ConfigSnapshot>| !snapshot.config.models.awaits_listing();
        if !ready(&self.snapshot()) {
            let mut snapshots = self.subscribe();
            let _ = tokio::time::timeout(LISTING_WAIT, snapshots.wait_for(ready)).await;
        }
    }

    /// Waits until the config has the bot `account`, and returns the bot with that config.
    pub(super) async fn wait_for_bot(
        &self,
        account: &Account,
    ) -> (Arc<ConfigSnapshot>, Arc<BotHandle>) {
        let mut snapshots = self.subscribe();
        loop {
            let snapshot = snapshots.borrow_and_update().clone();
            if let Some(bot) = snapshot.bot(account).cloned() {
                return (snapshot, bot);
            }
            tracing::warn!(bot = %account, "messages wait for a bot that the config does not have");
            // `self` is a sender, so the channel stays open.
            let _ = snapshots.changed().await;
        }
    }
}

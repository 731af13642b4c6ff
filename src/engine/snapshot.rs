//! The config in force, with everything that is built from it.

use std::sync::Arc;

use thinkd_channel::Account;
use tokio::sync::watch;

use super::BotHandle;
use crate::{
    access::Rooms,
    agent::AgentRunner,
    config::{Config, Person},
    session::{Chat, SessionKey},
    settings::SettingsScope,
};

/// A reload replaces the snapshot. A turn keeps the one that it began with.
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
        let rooms = chat.and_then(|chat| {
            Some(Rooms::new(&config.bot(&chat.address.account)?.config, &chat.rooms))
        });
        let chat = rooms.map(|rooms| rooms.defaults()).unwrap_or_default();
        SettingsScope { config, agent, chat, owner }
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

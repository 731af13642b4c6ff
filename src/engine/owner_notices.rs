//! Writes to the owners, each in their own language.

use thinkd_channel::Account;

use super::{SharedConfig, outbox::Outbox};
use crate::{people::People, present::Notice, session::Chat, store::StoreError, text::Language};

#[derive(Clone)]
pub struct OwnerNotices {
    pub(super) config: SharedConfig,
    pub(super) people: People,
    pub(super) outbox: Outbox,
}

impl OwnerNotices {
    /// Sends `notice` to the direct chat of each owner whom a bot can reach.
    pub async fn send(&self, notice: impl Into<Notice>) -> Result<(), StoreError> {
        self.send_through(None, notice.into()).await
    }

    /// Does the same, with the bot `preferred` if that is on the owner's platform.
    pub(super) async fn send_through(
        &self,
        preferred: Option<&Account>,
        notice: Notice,
    ) -> Result<(), StoreError> {
        let snapshot = self.config.snapshot();
        let config = &*snapshot.config;
        for owner in self.people.owners.all(config).await? {
            let bot = snapshot.bots_for(&owner).min_by_key(|bot| Some(&bot.account) != preferred);
            let Some(bot) = bot else { continue };
            let chat = Chat::direct(bot.direct_address(&owner.id));
            let language =
                self.people.languages.of(&config.people.identity(&owner), config).await?;
            self.outbox.notify(&chat, language, notice.clone(), None, Vec::new()).await?;
        }
        Ok(())
    }

    /// The language in which to ask the owners in a group of `bot`: that of the first owner on its
    /// platform.
    pub(super) async fn language_in_group(&self, bot: &Account) -> Result<Language, StoreError> {
        let config = self.config.snapshot().config.clone();
        let owners = self.people.owners.all(&config).await?;
        match owners.iter().find(|owner| owner.channel == bot.channel) {
            Some(owner) => self.people.languages.of(&config.people.identity(owner), &config).await,
            None => Ok(config.messages.language),
        }
    }
}

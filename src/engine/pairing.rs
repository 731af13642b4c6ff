//! Sends the messages of the pairing process, to the stranger and to the owners.

use thinkd_channel::Account;

use super::{ConfigSnapshot, SharedConfig, outbox::Outbox};
use crate::{
    config::Person,
    people::{Owners, PairingRequest, People},
    present,
    session::Chat,
    store::StoreError,
    text,
};

#[derive(Clone)]
pub struct PairingService {
    pub(super) config: SharedConfig,
    pub(super) people: People,
    pub(super) outbox: Outbox,
}

impl PairingService {
    /// Gives a stranger a code and tells the owners. Returns `false` if the stranger already has a
    /// code, or if too many requests are open.
    pub(super) async fn request(
        &self,
        person: Person,
        name: &str,
        chat: &Chat,
    ) -> Result<bool, StoreError> {
        let request = PairingRequest::new(person, name, chat.address.clone());
        let Some(changes) = self.people.pairings.prepare(&request).await? else { return Ok(false) };
        let PairingRequest { person, code, address, .. } = &request;
        self.outbox
            .notify(chat, text::pairing_code(person.to_string(), code), None, changes)
            .await?;
        tracing::info!(%person, "asks for access; see `thinkd pairing list`");
        let snapshot = self.config.snapshot();
        for owner in owner_chats(&snapshot, &self.people.owners, Some(&address.account)).await? {
            let notice = present::access::pairing_request(person, name, code);
            self.outbox.notify(&owner, notice, None, Vec::new()).await?;
        }
        Ok(true)
    }

    /// Pairs the holder of `code` and tells them. Returns `None` if the code is unknown or expired.
    pub async fn approve(&self, code: &str) -> Result<Option<PairingRequest>, StoreError> {
        let approved = self.people.pairings.approve(code).await?;
        if let Some(request) = &approved {
            let chat = Chat::direct(request.address.clone());
            self.outbox.notify(&chat, text::paired(), None, Vec::new()).await?;
        }
        Ok(approved)
    }
}

/// A direct chat for each owner, with the bot `preferred` if that is on the owner's platform.
pub(super) async fn owner_chats(
    snapshot: &ConfigSnapshot,
    owners: &Owners,
    preferred: Option<&Account>,
) -> Result<Vec<Chat>, StoreError> {
    let chat = |owner: &Person| {
        let bot = snapshot.bots_for(owner).min_by_key(|bot| Some(&bot.account) != preferred)?;
        Some(Chat::direct(bot.direct_address(&owner.id)))
    };
    Ok(owners.all(&snapshot.config).await?.iter().filter_map(chat).collect())
}

//! Sends the messages of the pairing process, to the stranger and to the owners.

use super::{SharedConfig, outbox::Outbox, request_notices::RequestNotices};
use crate::{
    config::Person,
    people::{PairingRequest, People},
    present,
    session::{Chat, Name},
    store::StoreError,
    text::{self, Language},
};

#[derive(Clone)]
pub struct PairingService {
    pub(super) config: SharedConfig,
    pub(super) people: People,
    pub(super) notices: RequestNotices,
    pub(super) outbox: Outbox,
}

impl PairingService {
    /// Gives a stranger a code and tells the owners. Returns `false` if the stranger already has a
    /// code, or was denied.
    pub(super) async fn request(
        &self,
        person: Person,
        name: Name,
        chat: &Chat,
        language: Language,
    ) -> Result<bool, StoreError> {
        let request = PairingRequest::new(person, name, chat.address.clone());
        let Some(changes) = self.people.pairings.prepare(&request).await? else { return Ok(false) };
        let PairingRequest { person, code, address, .. } = &request;
        self.outbox
            .notify(chat, language, text::pairing_code(person.to_string(), code), None, changes)
            .await?;
        tracing::info!(%person, "asks for access; see `thinkd pairing list`");
        let notice = present::access::pairing_request(person, &request.full_name(), code);
        self.notices.send(&address.account, notice).await?;
        Ok(true)
    }

    /// Pairs the holder of `code` and tells them. Returns `None` if the code is unknown or expired.
    pub async fn approve(&self, code: &str) -> Result<Option<PairingRequest>, StoreError> {
        let approved = self.people.pairings.decide(code, true).await?;
        if let Some(request) = &approved {
            let chat = Chat::direct(request.address.clone());
            let config = self.config.snapshot().config.clone();
            let language =
                self.people.languages.of(&config.people.identity(&request.person), &config).await?;
            self.outbox.notify(&chat, language, text::paired(), None, Vec::new()).await?;
        }
        Ok(approved)
    }

    /// Denies the holder of `code`, who is not told. Returns `None` as [`Self::approve`] does.
    pub async fn deny(&self, code: &str) -> Result<Option<PairingRequest>, StoreError> {
        self.people.pairings.decide(code, false).await
    }
}

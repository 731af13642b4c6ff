//! Tells the owners about the daemon itself.

use super::{SharedConfig, outbox::Outbox, owner_chats};
use crate::{people::Owners, store::StoreError, text::Text};

#[derive(Clone)]
pub struct OwnerNotices {
    pub(super) config: SharedConfig,
    pub(super) owners: Owners,
    pub(super) outbox: Outbox,
}

impl OwnerNotices {
    /// Sends `text` to the direct chat of each owner whom a bot can reach.
    pub async fn send(&self, text: Text) -> Result<(), StoreError> {
        for chat in owner_chats(&self.config.snapshot(), &self.owners, None).await? {
            self.outbox.notify(&chat, text.clone(), None, Vec::new()).await?;
        }
        Ok(())
    }
}

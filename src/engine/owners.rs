//! Who the owners are, and how the first one is made.

use subtle::ConstantTimeEq;
use thinkd_channel::Account;

use super::{
    Engine, Grant,
    pairing::{OWNERS, code},
    values::{expect, put},
};
use crate::{
    config::Person,
    session::Chat,
    store::{StoreError, ValueChange},
};

/// The code that makes the first owner.
const CLAIM: &str = "owner-code";
const CLAIM_LENGTH: usize = 20;

impl Engine {
    /// The owners: those of the config, then the one who used the owner link.
    pub async fn owners(&self) -> Result<Vec<Person>, StoreError> {
        let mut owners = self.setup().config.people.owners.clone();
        for (_, grant) in self.values::<Grant>(OWNERS).await? {
            if !owners.contains(&grant.person) {
                owners.push(grant.person);
            }
        }
        Ok(owners)
    }

    /// The direct chat of each owner, with the bot `preferred` where that is on their platform.
    pub async fn owner_chats(&self, preferred: Option<&Account>) -> Result<Vec<Chat>, StoreError> {
        let setup = self.setup();
        let chat = |owner: Person| {
            let theirs = setup.links.iter().filter(|link| link.account.channel == owner.channel);
            let link = theirs.min_by_key(|link| Some(&link.account) != preferred)?;
            Some(Chat::direct(link.direct_address(&owner.id)))
        };
        Ok(self.owners().await?.into_iter().filter_map(chat).collect())
    }

    /// The code that makes whoever sends it the owner, while there is none.
    pub async fn owner_code(&self) -> Result<Option<String>, StoreError> {
        if !self.owners().await?.is_empty() {
            return Ok(None);
        }
        self.write(vec![expect::<String>(CLAIM, None), put(CLAIM, &code(CLAIM_LENGTH))]).await?;
        self.value(CLAIM).await
    }

    /// Makes `grant` an owner if `text` ends in the owner code, which is then used up.
    pub(super) async fn claim(
        &self,
        text: &str,
        grant: impl FnOnce() -> Grant,
    ) -> Result<bool, StoreError> {
        let typed = text.split_whitespace().next_back().unwrap_or_default();
        if typed.len() != CLAIM_LENGTH {
            return Ok(false);
        }
        let Some(code) = self.value::<String>(CLAIM).await? else { return Ok(false) };
        if !bool::from(typed.to_ascii_uppercase().as_bytes().ct_eq(code.as_bytes()))
            || !self.owners().await?.is_empty()
        {
            return Ok(false);
        }
        let grant = grant();
        self.write(vec![
            expect(CLAIM, Some(&code)),
            ValueChange::Remove(CLAIM.into()),
            put(grant.key(), &grant),
        ])
        .await
    }
}

//! What the store knows about people: their names and preferences, and who has access in addition to
//! or in spite of the config.

mod blocks;
mod directory;
mod groups;
mod languages;
mod names;
mod owners;
mod pairings;
mod zones;

pub use blocks::Blocks;
pub use directory::{Directory, DirectoryEntry};
pub use groups::{GroupAccess, Groups};
pub use languages::{LanguagePreference, Languages};
pub use names::Names;
pub use owners::Owners;
pub use pairings::{PairingRequest, Pairings};
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use thinkd_channel::{Account, ChatKind, Origin};
pub use zones::TimeZones;

use crate::{
    access::{self, AccessDecision, SenderStatus},
    config::{Config, Person},
    session::Chat,
    store::{StoreError, table::Tables},
};

/// Access that a person got through a pairing code or the owner code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub person: Person,
    /// The name that they had chosen on the platform at the time.
    pub name: String,
    /// The bot that they wrote to.
    pub account: Account,
    pub owner: bool,
}

#[derive(Clone)]
pub struct People {
    pub names: Names,
    pub blocks: Blocks,
    pub zones: TimeZones,
    pub groups: Groups,
    pub owners: Owners,
    pub pairings: Pairings,
    pub languages: Languages,
    tables: Tables,
}

impl People {
    pub fn new(tables: &Tables) -> Self {
        Self {
            names: Names::new(tables),
            blocks: Blocks::new(tables),
            zones: TimeZones::new(tables),
            groups: Groups::new(tables),
            owners: Owners::new(tables),
            pairings: Pairings::new(tables),
            languages: Languages::new(tables),
            tables: tables.clone(),
        }
    }

    /// Looks up the sender of `origin`, and their group.
    pub async fn status(
        &self,
        config: &Config,
        origin: &Origin,
    ) -> Result<SenderStatus, StoreError> {
        let (account, mut status) = (&origin.address.account, SenderStatus::default());
        if let ChatKind::Group { rooms } = &origin.place
            && let Some(group) = rooms.first()
        {
            status.in_allowed_group = self.groups.is_allowed(account, group).await?;
        }
        let Some(id) = &origin.sender.id else { return Ok(status) };
        let person = Person::new(&account.channel, id);
        status.owner = self.owners.contains(config, &person).await?;
        if !status.owner {
            status.paired = self.pairings.is_paired(account, id).await?;
            status.blocked = self.blocks.contains(config, &config.people.identity(&person)).await?;
        }
        Ok(status)
    }

    /// Blocks `ids`, and withdraws their pairing requests.
    pub async fn block(&self, ids: &[Person]) -> Result<(), StoreError> {
        let mut changes = self.pairings.withdraw(ids).await?;
        changes.extend(ids.iter().map(|id| self.blocks.add(id)));
        self.tables.commit(changes).await.map(drop)
    }

    /// Lifts the blocks and denials of `ids`.
    pub async fn unblock(&self, ids: &[Person]) -> Result<(), StoreError> {
        let changes =
            ids.iter().flat_map(|id| [self.blocks.remove(id), self.pairings.lift_denial(id)]);
        self.tables.commit(changes.collect()).await.map(drop)
    }

    /// Removes the names, preferences and pairings of `identity`, who has the `ids`. Ownership, a block
    /// and a denial stay.
    pub async fn forget(&self, identity: &str, ids: &[Person]) -> Result<(), StoreError> {
        let mut changes = self.pairings.withdraw(ids).await?;
        changes.extend(self.owners.forget(identity, ids).await?);
        let grants = self.pairings.grants().await?;
        let theirs = grants.iter().filter(|grant| ids.contains(&grant.person));
        changes.extend(theirs.map(|grant| self.pairings.removal(grant)));
        for key in ids.iter().map(Person::to_string).chain([identity.into()]) {
            changes.push(self.names.remove(&key));
            changes.push(self.languages.set(&key, LanguagePreference::default()));
            changes.push(self.zones.set(&key, None));
        }
        self.tables.commit(changes).await.map(drop)
    }

    /// Whether `identity` may write in `chat`, under any of their ids.
    pub async fn may_write_in(
        &self,
        config: &Config,
        chat: &Chat,
        identity: &str,
    ) -> Result<bool, StoreError> {
        let Some(bot) = config.bot(&chat.address.account) else { return Ok(false) };
        for id in
            config.people.ids_of(identity).iter().filter(|id| id.channel == bot.account.channel)
        {
            let origin = chat.origin(Some(&id.id));
            let status = self.status(config, &origin).await?;
            if matches!(access::admit(bot, &origin, status), AccessDecision::Admitted { .. }) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Everyone who was let in by a code, owners first.
    pub async fn grants(&self) -> Result<Vec<Grant>, StoreError> {
        Ok([self.owners.grants().await?, self.pairings.grants().await?].concat())
    }

    /// Revokes every grant of `person`, written as `telegram:123`. Returns `false` if they had none.
    pub async fn revoke(&self, person: &str) -> Result<bool, StoreError> {
        let removal = |grant: &Grant| match grant.owner {
            true => self.owners.removal(grant),
            false => self.pairings.removal(grant),
        };
        let is_theirs =
            |grant: &&Grant| grant.person.to_string().eq_ignore_ascii_case(person.trim());
        let removals: Vec<_> = self.grants().await?.iter().filter(is_theirs).map(removal).collect();
        Ok(!removals.is_empty() && self.tables.commit(removals).await?)
    }
}

/// A random code without characters that look alike.
pub fn random_code(length: usize) -> String {
    let alphabet = b"ABCDEFGHJKLMNPQRSTUVWXYZ23456789";
    (0..length).filter_map(|_| alphabet.choose(&mut rand::rng()).copied().map(char::from)).collect()
}

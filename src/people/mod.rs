//! The people whom the store lets in, in addition to those that the config names.

mod languages;
mod names;
mod owners;
mod pairings;
mod zones;

pub use languages::{LanguagePreference, Languages};
pub use names::Names;
pub use owners::Owners;
pub use pairings::{PairingRequest, Pairings};
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use thinkd_channel::Account;
pub use zones::TimeZones;

use crate::{
    access::SenderStatus,
    config::{Config, Person},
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

/// Owners and paired people.
#[derive(Clone)]
pub struct People {
    pub names: Names,
    pub owners: Owners,
    pub pairings: Pairings,
    pub languages: Languages,
    tables: Tables,
}

impl People {
    pub fn new(tables: &Tables) -> Self {
        Self {
            names: Names::new(tables),
            owners: Owners::new(tables),
            pairings: Pairings::new(tables),
            languages: Languages::new(tables),
            tables: tables.clone(),
        }
    }

    /// Looks up the sender `id` of the bot `account`. An anonymous sender has no id.
    pub async fn status(
        &self,
        config: &Config,
        account: &Account,
        id: Option<&str>,
    ) -> Result<SenderStatus, StoreError> {
        let Some(id) = id else { return Ok(SenderStatus::default()) };
        let owner = self.owners.contains(config, &Person::new(&account.channel, id)).await?;
        Ok(SenderStatus { owner, paired: !owner && self.pairings.is_paired(account, id).await? })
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

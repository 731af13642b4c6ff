//! Strangers' requests for access, and the people whose requests an owner has approved.

use serde::{Deserialize, Serialize};
use thinkd_channel::{Account, Address};

use super::{Grant, random_code};
use crate::{
    clock::now_ms,
    config::Person,
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
};

const CODE_LENGTH: usize = 8;
const CODE_LIFETIME_MS: u64 = 3600 * 1000;
/// While this many requests are open, strangers get no code.
const MAX_OPEN_REQUESTS: usize = 50;

/// A stranger's request to use a bot.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PairingRequest {
    /// The code that an owner approves.
    pub code: String,
    pub person: Person,
    /// The name that they have chosen on the platform.
    pub name: String,
    /// Their direct chat.
    pub address: Address,
    pub expires_at: u64,
}

impl PairingRequest {
    pub fn new(person: Person, name: &str, address: Address) -> Self {
        let expires_at = now_ms() + CODE_LIFETIME_MS;
        Self { code: random_code(CODE_LENGTH), person, name: name.into(), address, expires_at }
    }

    fn key(&self) -> String {
        key(&self.address.account, &self.person.id)
    }

    fn is_open(&self) -> bool {
        self.expires_at > now_ms()
    }
}

/// Both tables are keyed by bot and person.
fn key(account: &Account, id: &str) -> String {
    format!("{account}/{id}")
}

#[derive(Clone)]
pub struct Pairings {
    requests: Table<PairingRequest>,
    paired: Table<Grant>,
}

impl Pairings {
    pub(super) fn new(tables: &Tables) -> Self {
        Self {
            requests: tables.table(TableId::PairingRequests),
            paired: tables.table(TableId::PairedPeople),
        }
    }

    pub async fn open_requests(&self) -> Result<Vec<PairingRequest>, StoreError> {
        Ok(self.requests.all().await?.into_iter().filter(PairingRequest::is_open).collect())
    }

    /// The changes that store `new` and remove expired requests. Returns `None` if this person
    /// already has an open request, or if too many are open.
    pub async fn prepare(
        &self,
        new: &PairingRequest,
    ) -> Result<Option<Vec<ValueChange>>, StoreError> {
        let (open, expired): (Vec<_>, Vec<_>) =
            self.requests.all().await?.into_iter().partition(PairingRequest::is_open);
        if open.len() >= MAX_OPEN_REQUESTS || open.iter().any(|other| other.key() == new.key()) {
            return Ok(None);
        }
        let removals = expired.iter().map(|request| self.requests.remove(&request.key()));
        Ok(Some(removals.chain([self.requests.put(&new.key(), new)]).collect()))
    }

    /// Pairs the person who holds `code`. Returns `None` if the code is unknown or has expired.
    pub async fn approve(&self, code: &str) -> Result<Option<PairingRequest>, StoreError> {
        let mut open = self.open_requests().await?.into_iter();
        let Some(request) = open.find(|open| open.code.eq_ignore_ascii_case(code.trim())) else {
            return Ok(None);
        };
        let PairingRequest { person, name, address, .. } = request.clone();
        let (key, grant) =
            (request.key(), Grant { person, name, account: address.account, owner: false });
        self.paired.commit([self.requests.remove(&key), self.paired.put(&key, &grant)]).await?;
        Ok(Some(request))
    }

    pub(super) async fn is_paired(&self, account: &Account, id: &str) -> Result<bool, StoreError> {
        Ok(self.paired.get(&key(account, id)).await?.is_some())
    }

    pub(super) async fn grants(&self) -> Result<Vec<Grant>, StoreError> {
        self.paired.all().await
    }

    pub(super) fn removal(&self, grant: &Grant) -> ValueChange {
        self.paired.remove(&key(&grant.account, &grant.person.id))
    }
}

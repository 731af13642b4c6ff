//! Strangers' requests for access, and the people whose requests an owner has approved or denied.

use std::{cmp::Reverse, collections::BTreeSet};

use serde::{Deserialize, Serialize};
use thinkd_channel::{Account, Address};

use super::{Grant, random_code};
use crate::{
    clock::now_ms,
    config::Person,
    session::Name,
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
};

const CODE_LENGTH: usize = 8;
const CODE_LIFETIME_MS: u64 = 3600 * 1000;
/// Past this many open requests, the oldest gives way, so that a newcomer always gets a code.
const MAX_OPEN_REQUESTS: usize = 200;
/// For this long, somebody who was denied gets no code and no reply.
const DENIAL_MS: u64 = 7 * 86_400_000;

/// A stranger's request to use a bot.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PairingRequest {
    /// The code that an owner approves.
    pub code: String,
    pub person: Person,
    /// The name that they have chosen on the platform.
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub username: String,
    /// Their direct chat.
    pub address: Address,
    pub expires_at: u64,
}

impl PairingRequest {
    pub fn new(person: Person, Name { name, username }: Name, address: Address) -> Self {
        let expires_at = now_ms() + CODE_LIFETIME_MS;
        Self { code: random_code(CODE_LENGTH), person, name, username, address, expires_at }
    }

    pub fn full_name(&self) -> Name {
        Name::new(&self.name, Some(&self.username))
    }

    /// See [`Name::with_id`].
    pub fn label(&self) -> String {
        self.full_name().with_id(&self.person.to_string())
    }

    fn key(&self) -> String {
        key(&self.address.account, &self.person.id)
    }

    fn is_open(&self) -> bool {
        self.expires_at > now_ms()
    }
}

/// Requests and pairings are keyed by bot and person.
fn key(account: &Account, id: &str) -> String {
    format!("{account}/{id}")
}

#[derive(Clone)]
pub struct Pairings {
    requests: Table<PairingRequest>,
    paired: Table<Grant>,
    /// When each denial ends, keyed by person.
    denials: Table<u64>,
}

impl Pairings {
    pub(super) fn new(tables: &Tables) -> Self {
        Self {
            requests: tables.table(TableId::PairingRequests),
            paired: tables.table(TableId::PairedPeople),
            denials: tables.table(TableId::DeniedPeople),
        }
    }

    /// The oldest first.
    pub async fn open_requests(&self) -> Result<Vec<PairingRequest>, StoreError> {
        let mut requests = self.requests.all().await?;
        requests.retain(PairingRequest::is_open);
        requests.sort_by_key(|request| request.expires_at);
        Ok(requests)
    }

    /// The changes that store `new` and make room for it. Returns `None` if this person already has
    /// an open request, or was denied.
    pub async fn prepare(
        &self,
        new: &PairingRequest,
    ) -> Result<Option<Vec<ValueChange>>, StoreError> {
        if self.requests.get(&new.key()).await?.is_some_and(|old| old.is_open())
            || self.denials.get(&new.person.to_string()).await?.is_some_and(|end| now_ms() < end)
        {
            return Ok(None);
        }
        let mut others = self.requests.all().await?;
        others.sort_by_key(|request| Reverse(request.expires_at));
        let kept = others.partition_point(PairingRequest::is_open).min(MAX_OPEN_REQUESTS - 1);
        let removals = others[kept..].iter().map(|request| self.requests.remove(&request.key()));
        Ok(Some(removals.chain([self.requests.put(&new.key(), new)]).collect()))
    }

    /// Pairs or denies the person who holds `code`. Returns `None` if the code is unknown, has
    /// expired, or has just been decided on.
    pub async fn decide(
        &self,
        code: &str,
        approve: bool,
    ) -> Result<Option<PairingRequest>, StoreError> {
        let mut open = self.open_requests().await?.into_iter();
        let Some(request) = open.find(|open| open.code.eq_ignore_ascii_case(code.trim())) else {
            return Ok(None);
        };
        let (key, id) = (request.key(), request.person.to_string());
        let mut changes =
            vec![self.requests.expect(&key, Some(&request)), self.requests.remove(&key)];
        let denials = self.denials.scan("").await?.into_iter();
        let ended = denials.filter(|(_, end)| end.as_ref().is_ok_and(|end| *end <= now_ms()));
        changes.extend(ended.map(|(person, _)| self.denials.remove(&person)));
        changes.push(TableId::Names.put(&id, &request.full_name()));
        changes.push(if approve {
            let PairingRequest { person, name, address, .. } = request.clone();
            self.paired.put(&key, &Grant { person, name, account: address.account, owner: false })
        } else {
            self.denials.put(&id, &(now_ms() + DENIAL_MS))
        });
        Ok(self.paired.commit(changes).await?.then_some(request))
    }

    /// Those who may not ask at the moment.
    pub(super) async fn denied(&self) -> Result<BTreeSet<Person>, StoreError> {
        let denials = self.denials.scan("").await?.into_iter();
        let current = denials.filter(|(_, end)| end.as_ref().is_ok_and(|end| now_ms() < *end));
        Ok(current.filter_map(|(person, _)| Person::parse(&person)).collect())
    }

    pub(super) fn lift_denial(&self, id: &Person) -> ValueChange {
        self.denials.remove(&id.to_string())
    }

    /// The changes that remove the requests of `ids`.
    pub(super) async fn withdraw(&self, ids: &[Person]) -> Result<Vec<ValueChange>, StoreError> {
        let requests = self.requests.all().await?.into_iter();
        let theirs = requests.filter(|request| ids.contains(&request.person));
        Ok(theirs.map(|request| self.requests.remove(&request.key())).collect())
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

//! Who the owners are, how the first one is made, and where an owner last wrote.

use subtle::ConstantTimeEq;

use super::{Grant, random_code};
use crate::{
    config::{Config, Person},
    session::{Recipient, Requester},
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
};

const CODE_LENGTH: usize = 20;

#[derive(Clone)]
pub struct Owners {
    /// Keyed by person.
    grants: Table<Grant>,
    code: Table<String>,
    last_chat: Table<Recipient>,
}

impl Owners {
    pub(super) fn new(tables: &Tables) -> Self {
        Self {
            grants: tables.table(TableId::Owners),
            code: tables.table(TableId::OwnerCode),
            last_chat: tables.table(TableId::LastOwner),
        }
    }

    /// The owners that the config names, followed by the one who used the owner code.
    pub async fn all(&self, config: &Config) -> Result<Vec<Person>, StoreError> {
        let mut owners = config.people.owners.clone();
        for grant in self.grants().await? {
            if !owners.contains(&grant.person) {
                owners.push(grant.person);
            }
        }
        Ok(owners)
    }

    pub async fn contains(&self, config: &Config, person: &Person) -> Result<bool, StoreError> {
        Ok(config.people.owners.contains(person)
            || self.grants.get(&person.to_string()).await?.is_some())
    }

    /// Whether `identity`, which is `telegram:123` or the name of a linked identity, is an owner's.
    pub async fn has_identity(&self, config: &Config, identity: &str) -> Result<bool, StoreError> {
        // An id may have been stored before it was linked.
        let linked = Person::parse(identity).map(|id| config.people.identity(&id));
        let identity = linked.as_deref().unwrap_or(identity);
        Ok(self.all(config).await?.iter().any(|owner| config.people.identity(owner) == identity))
    }

    /// Whose notes and time zone `person` uses. Admin clients, and the schedules that report to the
    /// page or to nobody, stand for the first owner, or for the admin while there is none.
    pub async fn stands_for(&self, config: &Config, person: &str) -> Result<String, StoreError> {
        if ![Requester::ADMIN, Requester::SCHEDULE].contains(&person) {
            return Ok(person.into());
        }
        let first = self.all(config).await?.first().map(|owner| config.people.identity(owner));
        Ok(first.unwrap_or_else(|| Requester::ADMIN.into()))
    }

    /// The code that makes its sender the owner. There is one only while there is no owner.
    pub async fn code(&self, config: &Config) -> Result<Option<String>, StoreError> {
        if !self.all(config).await?.is_empty() {
            return Ok(None);
        }
        if let Some(code) = self.code.get("").await? {
            return Ok(Some(code));
        }
        self.code.update("", &[], |code| code.or_else(|| Some(random_code(CODE_LENGTH)))).await
    }

    /// Stores `grant` and uses up the owner code, if `text` ends in that code.
    pub async fn claim(
        &self,
        config: &Config,
        text: &str,
        grant: impl FnOnce() -> Grant,
    ) -> Result<bool, StoreError> {
        let typed = text.split_whitespace().next_back().unwrap_or_default();
        if typed.len() != CODE_LENGTH {
            return Ok(false);
        }
        let Some(code) = self.code.get("").await? else { return Ok(false) };
        let matches = bool::from(typed.to_ascii_uppercase().as_bytes().ct_eq(code.as_bytes()));
        if !matches || !self.all(config).await?.is_empty() {
            return Ok(false);
        }
        let grant = grant();
        let store_grant = self.grants.put(&grant.person.to_string(), &grant);
        self.code
            .commit([self.code.expect("", Some(&code)), self.code.remove(""), store_grant])
            .await
    }

    /// The direct chat in which an owner last wrote.
    pub async fn last_chat(&self) -> Result<Option<Recipient>, StoreError> {
        self.last_chat.get("").await
    }

    pub fn set_last_chat(&self, owner: &Recipient) -> ValueChange {
        self.last_chat.put("", owner)
    }

    /// The changes that remove the names of `ids`, who stay owners, and the last chat of `identity`.
    pub(super) async fn forget(
        &self,
        identity: &str,
        ids: &[Person],
    ) -> Result<Vec<ValueChange>, StoreError> {
        let theirs = self.grants().await?.into_iter().filter(|grant| ids.contains(&grant.person));
        let nameless = |grant: Grant| {
            self.grants.put(&grant.person.to_string(), &Grant { name: String::new(), ..grant })
        };
        let last_chat = self.last_chat().await?.filter(|last| last.requester.person == identity);
        Ok(theirs.map(nameless).chain(last_chat.map(|_| self.last_chat.remove(""))).collect())
    }

    pub(super) async fn grants(&self) -> Result<Vec<Grant>, StoreError> {
        self.grants.all().await
    }

    pub(super) fn removal(&self, grant: &Grant) -> ValueChange {
        self.grants.remove(&grant.person.to_string())
    }
}

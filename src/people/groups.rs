//! The groups and servers that a bot was added to, and what an owner has decided about each.

use serde::{Deserialize, Serialize};
use thinkd_channel::Account;

use super::random_code;
use crate::{
    clock::now_ms,
    protocol::GroupState,
    session::Name,
    store::{
        CachedTable, StoreError,
        table::{TableId, Tables},
    },
};

const CODE_LENGTH: usize = 8;
/// For this long, a group that is not allowed stays in the list and causes no second request.
const RETENTION_MS: u64 = 7 * 86_400_000;
/// Past this many groups that are not allowed, the oldest leave the list.
const MAX_NOT_ALLOWED: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GroupAccess {
    pub account: Account,
    /// The platform's id of the group or server.
    pub id: String,
    pub title: String,
    /// Names it in a button.
    pub code: String,
    pub state: GroupState,
    /// When the state last changed.
    pub since: u64,
}

impl GroupAccess {
    /// As in `telegram:-100123`, or `telegram:work:-100123` for the bot `work`.
    pub fn key(&self) -> String {
        key(&self.account, &self.id)
    }

    /// The title, with the id beside it.
    pub fn label(&self) -> String {
        Name::new(&self.title, None).with_id(&self.key())
    }

    fn is_current(&self) -> bool {
        self.state == GroupState::Allowed || now_ms() < self.since.saturating_add(RETENTION_MS)
    }
}

fn key(account: &Account, id: &str) -> String {
    format!("{account}:{id}")
}

/// Keyed by [`GroupAccess::key`].
#[derive(Clone)]
pub struct Groups(CachedTable<GroupAccess>);

impl Groups {
    pub(super) fn new(tables: &Tables) -> Self {
        Self(CachedTable::new(tables, TableId::GroupAccess))
    }

    pub(super) async fn is_allowed(&self, account: &Account, id: &str) -> Result<bool, StoreError> {
        let groups = self.0.rows().await?;
        let is_allowed = |group: &GroupAccess| group.state == GroupState::Allowed;
        Ok(!groups.is_empty() && groups.get(&key(account, id)).is_some_and(is_allowed))
    }

    /// The latest first.
    pub async fn list(&self) -> Result<Vec<GroupAccess>, StoreError> {
        let mut groups = self.0.table.all().await?;
        groups.retain(GroupAccess::is_current);
        groups.sort_by_key(|group| std::cmp::Reverse(group.since));
        Ok(groups)
    }

    /// Lists a group as waiting. Returns `None` if it is already in the list.
    pub async fn request(
        &self,
        account: &Account,
        id: &str,
        title: &str,
    ) -> Result<Option<GroupAccess>, StoreError> {
        let (table, key) = (&self.0.table, key(account, id));
        let mut others = table.all().await?;
        if others.iter().any(|other| other.key() == key && other.is_current()) {
            return Ok(None);
        }
        others.retain(|other| other.state != GroupState::Allowed);
        others.sort_by_key(|other| std::cmp::Reverse(other.since));
        let kept = others.partition_point(GroupAccess::is_current).min(MAX_NOT_ALLOWED - 1);
        let mut changes: Vec<_> =
            others[kept..].iter().map(|old| table.remove(&old.key())).collect();
        let group = GroupAccess {
            account: account.clone(),
            id: id.into(),
            title: Name::new(title, None).name,
            code: random_code(CODE_LENGTH),
            state: GroupState::Waiting,
            since: now_ms(),
        };
        changes.push(table.put(&key, &group));
        table.commit(changes).await?;
        Ok(Some(group))
    }

    /// Allows or denies the listed group that `matches`, if there is one.
    pub async fn decide(
        &self,
        matches: impl Fn(&GroupAccess) -> bool,
        allow: bool,
    ) -> Result<Option<GroupAccess>, StoreError> {
        let Some(old) = self.list().await?.into_iter().find(matches) else { return Ok(None) };
        let state = if allow { GroupState::Allowed } else { GroupState::Denied };
        let (table, key) = (&self.0.table, old.key());
        let new = GroupAccess { state, since: now_ms(), ..old.clone() };
        let changes = [table.expect(&key, Some(&old)), table.put(&key, &new)];
        Ok(table.commit(changes).await?.then_some(new))
    }
}

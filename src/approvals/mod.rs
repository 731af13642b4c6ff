//! Commands, fetches and changes to instruction files that wait until an owner allows or denies them.

mod standing;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::standing::StandingApproval;
use crate::{
    agent::{ApprovalDecision, ApprovalRequest},
    clock::now_ms,
    people::random_code,
    session::SessionKey,
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
};

const ID_LENGTH: usize = 12;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub id: String,
    /// The session whose turn waits.
    pub session_key: SessionKey,
    /// Who requested that turn.
    pub person: String,
    /// The command, the URL if there is a `host`, or the diff if there is a `file`.
    pub command: String,
    /// The instruction file that would change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The host that would be fetched from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Whether an owner may answer "Always".
    #[serde(default)]
    pub offers_always: bool,
    pub expires_at: u64,
    /// The owner's decision, once there is one.
    pub allowed: Option<bool>,
}

impl Approval {
    fn is_pending(&self) -> bool {
        self.allowed.is_none() && self.expires_at > now_ms()
    }
}

const READ_RETRY_DELAY: Duration = Duration::from_secs(1);

/// The stored approvals. They are in the store so that any replica can take the decision.
#[derive(Clone)]
pub struct Approvals {
    /// Keyed by id.
    table: Table<Approval>,
    /// Keyed by id.
    standing: Table<StandingApproval>,
}

impl Approvals {
    pub fn new(tables: &Tables) -> Self {
        Self {
            table: tables.table(TableId::Approvals),
            standing: tables.table(TableId::StandingApprovals),
        }
    }

    pub async fn pending(&self) -> Result<Vec<Approval>, StoreError> {
        Ok(self.table.all().await?.into_iter().filter(Approval::is_pending).collect())
    }

    /// Stores a pending approval, and removes the expired ones that a crash left behind.
    pub async fn open(
        &self,
        session: &SessionKey,
        person: &str,
        request: ApprovalRequest<'_>,
        offers_always: bool,
        timeout: Duration,
    ) -> Result<Approval, StoreError> {
        let approval = Approval {
            id: random_code(ID_LENGTH),
            session_key: session.clone(),
            person: person.into(),
            command: request.text.into(),
            file: request.file.map(String::from),
            host: request.host.map(String::from),
            offers_always,
            expires_at: now_ms() + timeout.as_secs() * 1000,
            allowed: None,
        };
        let expired = self.table.all().await?.into_iter().filter(|old| old.expires_at < now_ms());
        let mut changes: Vec<_> = expired.map(|old| self.table.remove(&old.id)).collect();
        changes.push(self.table.put(&approval.id, &approval));
        self.table.commit(changes).await?;
        Ok(approval)
    }

    /// Stores an owner's decision. Returns `None` if the approval is no longer pending.
    pub async fn decide(&self, id: &str, allowed: bool) -> Result<Option<Approval>, StoreError> {
        self.settle(id, allowed, false).await
    }

    /// Allows a request, and every later one with the same command or host. Returns `None` if the
    /// approval is no longer pending or does not offer that.
    pub async fn allow_always(&self, id: &str) -> Result<Option<Approval>, StoreError> {
        self.settle(id, true, true).await
    }

    async fn settle(
        &self,
        id: &str,
        allowed: bool,
        always: bool,
    ) -> Result<Option<Approval>, StoreError> {
        let is_open =
            |approval: &Approval| approval.is_pending() && (approval.offers_always || !always);
        let Some(pending) = self.table.get(id).await?.filter(is_open) else {
            return Ok(None);
        };
        let decided = Approval { allowed: Some(allowed), ..pending.clone() };
        let mut changes = vec![self.table.expect(id, Some(&pending)), self.table.put(id, &decided)];
        if always {
            let standing = StandingApproval::new(&decided.command, decided.host.as_deref());
            changes.push(self.standing.put(&standing.id, &standing));
        }
        Ok(self.table.commit(changes).await?.then_some(decided))
    }

    /// The newest comes first.
    pub async fn standing(&self) -> Result<Vec<StandingApproval>, StoreError> {
        let mut all = self.standing.all().await?;
        all.sort_by_key(|approval| std::cmp::Reverse(approval.created_at));
        Ok(all)
    }

    /// Whether an owner has always allowed fetches from `host` or, without one, `command`.
    pub async fn is_always_allowed(
        &self,
        command: &str,
        host: Option<&str>,
    ) -> Result<bool, StoreError> {
        let wanted = StandingApproval::new(command, host);
        // An id is short enough to type, and so too short to rule out a collision.
        let stored = self.standing.get(&wanted.id).await?;
        Ok(stored.is_some_and(|row| row.tool == wanted.tool && row.subject == wanted.subject))
    }

    /// Removes a standing approval. Returns whether it existed.
    pub async fn revoke(&self, id: &str) -> Result<bool, StoreError> {
        Ok(self.standing.get(id).await?.is_some()
            && self.standing.commit([self.revocation(id)]).await?)
    }

    /// The change that removes a standing approval.
    pub fn revocation(&self, id: &str) -> ValueChange {
        self.standing.remove(id)
    }

    /// An "Always" for another request with the same command or host allows this one too.
    pub async fn wait_for_decision(
        &self,
        approval: &Approval,
        timeout: Duration,
    ) -> ApprovalDecision {
        let Approval { id, command, host, offers_always, .. } = approval;
        let mut events = self.table.subscribe();
        let is_covered = async || {
            *offers_always
                && self.is_always_allowed(command, host.as_deref()).await.unwrap_or(false)
        };
        let decision = async {
            loop {
                let Ok(row) = self.table.get(id).await else {
                    tokio::time::sleep(READ_RETRY_DELAY).await;
                    continue;
                };
                match row.and_then(|row| row.allowed) {
                    Some(true) => return ApprovalDecision::Allowed,
                    None if is_covered().await => return ApprovalDecision::Allowed,
                    Some(false) => return ApprovalDecision::Denied,
                    None => events.changed(TableId::Approvals).await,
                }
            }
        };
        tokio::time::timeout(timeout, decision).await.unwrap_or(ApprovalDecision::Expired)
    }

    /// Removes an approval, so that its buttons stop working.
    pub async fn close(&self, id: &str) {
        if let Err(error) = self.table.commit([self.table.remove(id)]).await {
            tracing::warn!("an approval stays until it expires: {error}");
        }
    }

    /// Closes the approvals that a process left pending for `session` when it died.
    pub async fn close_all_of(&self, session: &SessionKey) -> Result<(), StoreError> {
        for approval in self.pending().await? {
            if approval.session_key == *session {
                self.close(&approval.id).await;
            }
        }
        Ok(())
    }
}

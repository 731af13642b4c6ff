//! Commands and changes to instruction files that wait until an owner allows or denies them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{
    agent::{ApprovalDecision, ApprovalRequest},
    clock::now_ms,
    people::random_code,
    session::SessionKey,
    store::{
        StoreError,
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
    /// The command or, if there is a `file`, the diff.
    pub command: String,
    /// The instruction file that would change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub expires_at: u64,
    /// The owner's decision, once there is one.
    pub allowed: Option<bool>,
}

impl Approval {
    fn is_pending(&self) -> bool {
        self.allowed.is_none() && self.expires_at > now_ms()
    }
}

/// The stored approvals. They are in the store so that any replica can take the decision.
#[derive(Clone)]
pub struct Approvals {
    /// Keyed by id.
    table: Table<Approval>,
}

impl Approvals {
    pub fn new(tables: &Tables) -> Self {
        Self { table: tables.table(TableId::Approvals) }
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
        timeout: Duration,
    ) -> Result<Approval, StoreError> {
        let approval = Approval {
            id: random_code(ID_LENGTH),
            session_key: session.clone(),
            person: person.into(),
            command: request.text.into(),
            file: request.file.map(String::from),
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
        let Some(pending) = self.table.get(id).await?.filter(Approval::is_pending) else {
            return Ok(None);
        };
        let decided = Approval { allowed: Some(allowed), ..pending.clone() };
        let changes = [self.table.expect(id, Some(&pending)), self.table.put(id, &decided)];
        Ok(self.table.commit(changes).await?.then_some(decided))
    }

    pub async fn wait_for_decision(&self, id: &str, timeout: Duration) -> ApprovalDecision {
        let mut events = self.table.subscribe();
        let decision = async {
            loop {
                match self.table.get(id).await.ok().flatten().and_then(|row| row.allowed) {
                    Some(true) => return ApprovalDecision::Allowed,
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

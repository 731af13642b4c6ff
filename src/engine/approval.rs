//! Commands that wait for an owner's word.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::broadcast::error::RecvError;

use super::{
    Engine, now_ms, pairing,
    values::{expect, put},
};
use crate::{
    agent::ApprovalDecision,
    session::SessionKey,
    store::{StoreError, ValueChange},
};

/// `approvals/<id>`: an [`Approval`].
const APPROVALS: &str = "approvals/";

/// A command that waits for an owner's word.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    /// What a verdict names.
    pub id: String,
    /// The session whose turn waits.
    pub session_key: SessionKey,
    /// Who asked for that turn.
    pub person: String,
    /// The command, whole.
    pub command: String,
    /// When it expires, in milliseconds since 1970.
    pub expires_at: u64,
    /// The verdict, once there is one.
    pub allowed: Option<bool>,
}

impl Approval {
    fn is_open(&self) -> bool {
        self.allowed.is_none() && self.expires_at > now_ms()
    }
}

fn key(id: &str) -> String {
    format!("{APPROVALS}{id}")
}

impl Engine {
    /// The commands that wait.
    pub async fn approvals(&self) -> Result<Vec<Approval>, StoreError> {
        let all =
            self.values::<Approval>(APPROVALS).await?.into_iter().map(|(_, approval)| approval);
        Ok(all.filter(Approval::is_open).collect())
    }

    /// Gives an owner's verdict; `None` if the command no longer waits for one.
    pub async fn decide(&self, id: &str, allowed: bool) -> Result<Option<Approval>, StoreError> {
        let Some(open) = self.value::<Approval>(&key(id)).await?.filter(Approval::is_open) else {
            return Ok(None);
        };
        let decided = Approval { allowed: Some(allowed), ..open.clone() };
        Ok(self
            .write(vec![expect(key(id), Some(&open)), put(key(id), &decided)])
            .await?
            .then_some(decided))
    }

    /// Stores a command to be decided, and removes those that a crash has left behind.
    pub(super) async fn open_approval(
        &self,
        session: &SessionKey,
        person: &str,
        command: &str,
        life: Duration,
    ) -> Result<Approval, StoreError> {
        let approval = Approval {
            id: pairing::code(12),
            session_key: session.clone(),
            person: person.into(),
            command: command.into(),
            expires_at: now_ms() + life.as_secs() * 1000,
            allowed: None,
        };
        let expired = self
            .values::<Approval>(APPROVALS)
            .await?
            .into_iter()
            .filter(|(_, old)| old.expires_at < now_ms());
        let removals = expired.map(|(id, _)| ValueChange::Remove(key(&id)));
        self.write(removals.chain([put(key(&approval.id), &approval)]).collect()).await?;
        Ok(approval)
    }

    /// Waits for the verdict on `id`, or for its expiry.
    pub(super) async fn verdict(&self, id: &str, life: Duration) -> ApprovalDecision {
        let (key, mut changes) = (key(id), self.changed_values());
        let decided = async {
            loop {
                if let Ok(Some(Approval { allowed: Some(allowed), .. })) = self.value(&key).await {
                    return if allowed {
                        ApprovalDecision::Allowed
                    } else {
                        ApprovalDecision::Denied
                    };
                }
                while match changes.recv().await {
                    Ok(changed) => !changed.is_empty() && changed != key,
                    Err(RecvError::Lagged(_)) => false,
                    Err(RecvError::Closed) => return ApprovalDecision::Expired,
                } {}
            }
        };
        tokio::time::timeout(life, decided).await.unwrap_or(ApprovalDecision::Expired)
    }

    /// Closes what a process left open for `session` when it died.
    pub(super) async fn close_approvals_of(&self, session: &SessionKey) -> Result<(), StoreError> {
        for open in self.approvals().await?.iter().filter(|open| open.session_key == *session) {
            self.close_approval(&open.id).await;
        }
        Ok(())
    }

    /// Makes the buttons of `id` stop working.
    pub(super) async fn close_approval(&self, id: &str) {
        if let Err(fault) = self.write(vec![ValueChange::Remove(key(id))]).await {
            tracing::warn!("an approval stays until it expires: {fault}");
        }
    }
}

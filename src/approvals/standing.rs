//! The commands and hosts that an owner has allowed with "Always".

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::clock::now_ms;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StandingApproval {
    /// Follows from the subject, so allowing it twice leaves one row.
    pub id: String,
    /// The tool's name: `exec` or `web_fetch`.
    pub tool: String,
    /// The exact command, or the host.
    pub subject: String,
    pub created_at: u64,
}

impl StandingApproval {
    /// The approval that covers fetches from `host` or, without one, `command`.
    pub(super) fn new(command: &str, host: Option<&str>) -> Self {
        let (tool, subject) = host.map_or(("exec", command), |host| ("web_fetch", host));
        let id = hex::encode(&Sha256::digest(format!("{tool} {subject}"))[..6]);
        Self { id, tool: tool.into(), subject: subject.into(), created_at: now_ms() }
    }
}

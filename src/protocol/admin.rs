//! Invite links, pairing, command approvals, export and import.

use serde::{Deserialize, Serialize};

/// Requests the links for becoming the owner and for adding each bot to a server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GetLinks {}

/// The owner code and the owner links are secrets until one of them is used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Links {
    /// Whoever sends this code to a bot becomes the owner. It is absent once there is an owner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner_code: Option<String>,
    pub bots: Vec<BotLinks>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BotLinks {
    /// The bot's platform.
    pub channel: String,
    /// The bot's id in the config.
    pub account: String,
    /// The bot's name on the platform. The name and the links are absent until the bot has
    /// connected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A link that sends the owner code to the bot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner_link: Option<String>,
    /// A link that adds the bot to a server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invite_link: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListPairings {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PairingList {
    /// The requests that wait for approval.
    pub requests: Vec<PairingRequestInfo>,
    pub paired: Vec<PairedPerson>,
}

/// An unknown person's request to use a bot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PairingRequestInfo {
    /// The code that an owner approves.
    pub code: String,
    /// The person's id, such as `telegram:123`.
    pub person: String,
    /// The name and user name, which the person chose.
    pub name: String,
    /// The bot that the person wrote to.
    pub account: String,
    pub expires_at: u64,
}

/// A person who gained access with a pairing code or the owner code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PairedPerson {
    /// The person's id, such as `telegram:123`.
    pub person: String,
    /// The display name at the time of pairing.
    pub name: String,
    /// The bot that the person wrote to.
    pub account: String,
    pub owner: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ApprovePairing {
    pub code: String,
}

/// Denies a request. Its person gets no reply and no new code for a week.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DenyPairing {
    pub code: String,
}

/// Revokes all access that a person gained with a pairing code or the owner code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RevokePairing {
    /// The person's id, such as `telegram:123`.
    pub person: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListApprovals {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ApprovalList {
    pub approvals: Vec<ApprovalInfo>,
}

/// A shell command that waits for an owner's approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ApprovalInfo {
    pub id: String,
    /// The session whose turn is waiting.
    pub session_key: String,
    /// The person who requested that turn.
    pub person: String,
    /// Their name and user name, which they chose. It is empty for a client.
    #[serde(default)]
    pub name: String,
    /// The command, the URL if there is a `host`, or a unified diff if there is a `file`.
    pub command: String,
    /// The instruction file that would change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The host that would be fetched from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Whether the decision may have `always`.
    #[serde(default)]
    pub offers_always: bool,
    /// When the command is denied if nobody has decided.
    pub expires_at: u64,
}

/// Allows or denies a command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DecideApproval {
    pub id: String,
    pub allow: bool,
    /// With `allow`, also allows this exact command or host from now on.
    #[serde(default)]
    pub always: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListStandingApprovals {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StandingApprovalList {
    pub approvals: Vec<StandingApprovalInfo>,
}

/// A command or a host that is always allowed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StandingApprovalInfo {
    pub id: String,
    /// `exec` or `web_fetch`.
    pub tool: String,
    /// The command or the host.
    pub subject: String,
    pub created_at: u64,
}

/// Removes a standing approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RevokeApproval {
    pub id: String,
}

/// Requests the next page of this socket's export.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ExportSessions {
    /// Whether to start a new export.
    #[serde(default)]
    pub start: bool,
}

/// A page of an export, or its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ExportPage {
    /// The page, which may end in the middle of a line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The totals, which are sent after the last page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<CountsInfo>,
    /// Sent with each page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<ExportProgress>,
    /// Sent with the totals, if the export lacks something that cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub losses: Option<Vec<String>>,
}

/// How many sessions an export has read, and about how many there are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ExportProgress {
    pub done: u64,
    pub total: u64,
}

/// Compacts the store, or goes on waiting for the compaction that this socket has started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CompactStore {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CompactionState {
    /// If it is false, the compaction is still running, and the client calls again.
    pub finished: bool,
}

/// Sends the next chunk of an import. Any error ends the import.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ImportSessions {
    /// Whether to start a new import.
    #[serde(default)]
    pub start: bool,
    /// The chunk, in standard base64. It may end at any byte.
    #[serde(default)]
    pub data: String,
    /// Whether this is the last chunk.
    #[serde(default)]
    pub end: bool,
}

/// Acknowledges one chunk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ImportPage {
    /// The result, which is sent after the last chunk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported: Option<ImportResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ImportResult {
    pub added: CountsInfo,
    /// How many sessions and values were skipped because the store has them with different content.
    pub differing: u64,
    /// The keys of the first hundred that were skipped.
    pub differing_keys: Vec<String>,
}

/// How many records were exported or imported.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CountsInfo {
    /// Sessions, each with its history.
    pub sessions: u64,
    /// Other records, such as pairings, jobs and counters.
    pub values: u64,
    /// Request ids, which are kept for deduplication.
    pub seen: u64,
}

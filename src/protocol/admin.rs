//! Letting people in, allowing commands, and moving the store.

use serde::{Deserialize, Serialize};

/// Asks how to become the owner, and how to add each bot to a server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GetLinks {}

/// The ways in. The owner's are secrets until they are used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Links {
    /// What makes its sender the owner, while there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner_code: Option<String>,
    /// The bots.
    pub bots: Vec<BotLinks>,
}

/// The ways to one bot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BotLinks {
    /// Its platform.
    pub channel: String,
    /// Its id in the config.
    pub account: String,
    /// Its name there; unknown, like its links, until it has connected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Sends the owner code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner_link: Option<String>,
    /// Adds it to a server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invite_link: Option<String>,
}

/// Asks who wants to be let in, and who has been.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListPairings {}

/// Who wants to be let in, and who has been.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PairingList {
    /// The open codes.
    pub requests: Vec<PairingRequest>,
    /// Those who were let in by a code.
    pub paired: Vec<PairedPerson>,
}

/// A stranger's wish to use a bot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PairingRequest {
    /// What an owner approves.
    pub code: String,
    /// Who they are, as `telegram:123`.
    pub person: String,
    /// What they call themselves.
    pub name: String,
    /// The bot that they wrote to.
    pub account: String,
    /// When the code expires.
    pub expires_at: u64,
}

/// Somebody who was let in by a code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PairedPerson {
    /// Who they are, as `telegram:123`.
    pub person: String,
    /// What they called themselves.
    pub name: String,
    /// The bot that they wrote to.
    pub account: String,
    /// Whether they are an owner.
    pub owner: bool,
}

/// Lets a stranger in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ApprovePairing {
    /// Their code.
    pub code: String,
}

/// Takes back all that codes gave somebody.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RevokePairing {
    /// Who, as `telegram:123`.
    pub person: String,
}

/// Asks for the commands that wait for an owner's word.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListApprovals {}

/// The commands that wait for an owner's word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ApprovalList {
    /// The commands.
    pub approvals: Vec<ApprovalInfo>,
}

/// A command that waits for an owner's word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ApprovalInfo {
    /// What a verdict names.
    pub id: String,
    /// The session whose turn waits.
    pub session_key: String,
    /// Who asked for that turn.
    pub person: String,
    /// The command, whole.
    pub command: String,
    /// When it counts as denied.
    pub expires_at: u64,
}

/// Gives the verdict on a command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DecideApproval {
    /// Its [`ApprovalInfo::id`].
    pub id: String,
    /// Whether it may run.
    pub allow: bool,
}

/// Asks for the next page of this socket's export.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ExportSessions {
    /// Whether to begin a new export.
    #[serde(default)]
    pub start: bool,
}

/// A page of an export, or its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ExportPage {
    /// The page, which may end inside a line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// After the last page, how much there was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<CountsInfo>,
}

/// Hands over the next piece of an export. An error ends the import.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ImportSessions {
    /// Whether to begin a new import.
    #[serde(default)]
    pub start: bool,
    /// The piece, cut anywhere, in standard base64.
    #[serde(default)]
    pub data: String,
    /// Whether it is the last.
    #[serde(default)]
    pub end: bool,
}

/// The receipt for a piece.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ImportPage {
    /// After the last, what the import did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported: Option<ImportResult>,
}

/// What an import did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ImportResult {
    /// What is new in the store.
    pub added: CountsInfo,
    /// How many sessions and values the store had with other content, which it keeps.
    pub differing: u64,
    /// The keys of the first hundred of those.
    pub differing_keys: Vec<String>,
}

/// How much was moved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CountsInfo {
    /// Sessions, each with its history.
    pub sessions: u64,
    /// Pairings, jobs, counters and the like.
    pub values: u64,
    /// Ids of requests.
    pub seen: u64,
}

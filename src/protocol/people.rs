//! People, and the groups that a bot was added to.

use serde::{Deserialize, Serialize};

use super::UsageAmounts;

/// What [`ForgetPerson`] does not erase.
pub const FORGET_KEEPS: &str = "What they wrote in groups and other shared chats stays in those \
    histories, with their name, until somebody sends /new there. A block, a denial or ownership \
    stays, with their id alone. So do the config, and the messages on the platform itself.";

/// Asks for a page of people: owners first, and then by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListPeople {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    /// Text that an id, a name or a user name must hold, in any letter case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<String>,
    /// Where the page before ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PeopleList {
    /// How many there are in all, whatever the search.
    pub total: usize,
    /// Where the next page starts, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    /// How many days `spent` covers.
    pub days: u16,
    pub people: Vec<PersonInfo>,
}

/// One id of a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PersonInfo {
    /// The id, such as `telegram:123`.
    pub person: String,
    /// The name and user name, which the person chose. It is empty until they write.
    pub name: String,
    /// The name in `session.identityLinks`. Its ids are blocked, forgotten and counted together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<String>,
    pub access: PersonAccess,
    /// Why they have that access, as a sentence.
    pub reason: String,
    /// Whether `pairing.revoke` has anything to revoke.
    pub revocable: bool,
    pub spent: UsageAmounts,
}

// The variants are ordered from the most access to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum PersonAccess {
    Owner,
    Listed,
    Paired,
    Open,
    GroupsOnly,
    Denied,
    Blocked,
}

/// Asks for one person, who need not have written yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DescribePerson {
    /// An id such as `telegram:123`, or a name or user name that only one person has.
    pub person: String,
}

/// Makes every bot ignore a person, and stops their turns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct BlockPerson {
    /// An id such as `telegram:123`, or a name or user name that only one person has.
    pub person: String,
}

/// Lifts a block, or the denial of a pairing request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct UnblockPerson {
    /// An id such as `telegram:123`, or a name or user name that only one person has.
    pub person: String,
}

/// Erases what is stored of a person. It is safe to repeat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ForgetPerson {
    /// An id such as `telegram:123`, or a name or user name that only one person has.
    pub person: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Forgotten {
    /// The id, such as `telegram:123`.
    pub person: String,
    /// How many direct sessions were deleted.
    pub sessions: usize,
    /// How many jobs were removed.
    pub jobs: usize,
    /// What stays, in sentences.
    pub stays: String,
}

/// Asks for the groups and servers that a bot was added to and that the config does not admit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListGroups {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GroupList {
    pub groups: Vec<GroupInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GroupInfo {
    /// The bot and the group's id, such as `telegram:-100123`.
    pub group: String,
    /// The title when the bot was added, which the group chose.
    pub title: String,
    pub state: GroupState,
    /// When the state last changed.
    pub since: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum GroupState {
    Waiting,
    Allowed,
    Denied,
}

/// Allows or denies a listed group, whatever was decided before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DecideGroup {
    /// As the list names it.
    pub group: String,
    pub allow: bool,
}

//! Durable storage of opaque bytes: a versioned record and a few lists for each session, and a
//! small key-value space.

#[cfg(debug_assertions)]
mod crash;
mod cursor;
mod lead;
mod limits;
pub mod postgres;
pub mod sled;
pub mod transfer;

use std::ops::Range;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

pub use self::lead::Leadership;
pub use self::limits::{MAX_COMMIT_BYTES, MAX_KEY_BYTES, MAX_PAGE, SEEN_IDS};

/// A store backend. Every backend passes the same suite.
///
/// No call shows the effect of a commit before that commit is as safe as it asked to be.
#[async_trait]
pub trait Store: Send + Sync + 'static {
    /// A session's record.
    async fn load(&self, session: &str) -> Result<Option<Record>, StoreError>;

    /// The items of a session's list whose index is in `range`, in order.
    async fn items(
        &self,
        session: &str,
        list: List,
        range: Range<u64>,
    ) -> Result<Vec<Vec<u8>>, StoreError>;

    /// Applies all of `commit` or none of it, and returns once it is as safe as it asks to be.
    /// Dropping the future leaves that open, but never applies a part.
    async fn commit(&self, commit: Commit) -> Result<CommitOutcome, StoreError>;

    /// Whether a commit with this [`Commit::seen`] id is remembered.
    async fn seen(&self, id: &str) -> Result<bool, StoreError>;

    /// Listed sessions, the latest first.
    async fn list(&self, query: &SessionQuery) -> Result<SessionPage, StoreError>;

    /// A value.
    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError>;

    /// The values whose keys start with `prefix`, in the order of their keys.
    async fn scan(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, StoreError>;

    /// The name of this process among all that have opened the store, now or before.
    fn replica(&self) -> &str;

    /// A live replica to hold new work; each gets its share.
    fn next_holder(&self) -> String;

    /// Waits for the next thing that this replica should look at. Only one task calls it.
    /// Dropping the future loses no hint.
    async fn next_event(&self) -> StoreEvent;

    /// Waits until this replica alone has `role`.
    async fn lead(&self, role: &str) -> Leadership;

    /// False as soon as others may take this replica for dead. It must then send nothing.
    fn holds_lease(&self) -> bool;

    /// Why commits fail just now, if they do.
    fn health(&self) -> Result<(), StoreError>;

    /// Makes all commits safe, refuses later ones, and hands this replica's work and roles over.
    async fn close(&self);

    /// The session whose key comes next after `after`, whole and as it was at one moment, in the
    /// form of the change that would create it. `""` is before every key.
    async fn session_after(&self, after: &str) -> Result<Option<SessionChange>, StoreError>;

    /// The value whose key comes next after `after`.
    async fn value_after(&self, after: &str) -> Result<Option<(String, Vec<u8>)>, StoreError>;

    /// Up to [`MAX_PAGE`] remembered ids with their numbers, which are above `after` and rise.
    async fn seen_after(&self, after: u64) -> Result<Vec<(u64, String)>, StoreError>;
}

/// A session's record as it is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// How many commits have changed it; never 0.
    pub version: u64,
    /// Its content.
    pub bytes: Vec<u8>,
}

/// The lists that a session has beside its record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum List {
    /// The conversation.
    Log,
    /// Summaries of the conversation.
    Summaries,
    /// Messages that wait for an answer.
    Queue,
    /// Messages that wait to be sent.
    Outbox,
}

impl List {
    /// Every list. Its place here is the number that it is stored under, so new ones go last.
    pub const ALL: [Self; 4] = [Self::Log, Self::Summaries, Self::Queue, Self::Outbox];
}

/// Changes that are stored together or not at all.
#[derive(Clone, Debug, Default)]
pub struct Commit {
    /// A change to one session.
    pub session: Option<SessionChange>,
    /// The id of the request that causes it. A commit with an id among the latest
    /// [`SEEN_IDS`] is a [`CommitOutcome::Repeat`].
    pub seen: Option<String>,
    /// Changes to values, in order.
    pub values: Vec<ValueChange>,
}

/// A change to one session.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionChange {
    /// The session's key.
    pub key: String,
    /// The version that the change builds on; 0 if there was no record.
    pub version: u64,
    /// The new record, whose version is one higher. `None` removes the session with its lists.
    pub record: Option<Vec<u8>>,
    /// Items to remove, before `put` is applied.
    pub remove: Vec<(List, Range<u64>)>,
    /// Items to write, each at its index.
    pub put: Vec<(List, u64, Vec<u8>)>,
    /// When it was last used, in milliseconds since 1970; `None` keeps it out of listings.
    pub updated_at: Option<u64>,
    /// The replica that sees to its unfinished work, if it has any.
    pub holder: Option<String>,
}

/// A change to the key-value space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueChange {
    /// Writes a value.
    Put(String, Vec<u8>),
    /// Removes a value.
    Remove(String),
    /// Adds to a counter, which is a value in decimal digits and starts at 0.
    Add(String, u64),
    /// Makes the commit a [`CommitOutcome::Conflict`] unless the key has this value, or none.
    Expect(String, Option<Vec<u8>>),
}

/// What became of a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommitOutcome {
    /// It is stored.
    Done,
    /// What it builds on has changed; load again.
    Conflict,
    /// Its request was stored before. This outranks a conflict.
    Repeat,
}

/// Which sessions to list.
#[derive(Clone, Debug, Default)]
pub struct SessionQuery {
    /// Text that the key must hold, in any ASCII letter case.
    pub search: String,
    /// Where an earlier page ended.
    pub cursor: Option<String>,
    /// The most sessions to give; no more than [`MAX_PAGE`] are.
    pub limit: usize,
}

/// Some of the listed sessions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionPage {
    /// Their keys and records.
    pub sessions: Vec<(String, Record)>,
    /// Where the next page starts, if there may be one.
    pub cursor: Option<String>,
    /// How many sessions are listed in all, whatever the search.
    pub total: u64,
}

/// Something that a replica should look at.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StoreEvent {
    /// A session has unfinished work, and its holder is gone. After opening a store, each session
    /// that an earlier process left unfinished is given; among replicas, until one takes it.
    Abandoned {
        /// The session's key.
        session: String,
        /// The holder that is gone.
        holder: String,
    },
    /// Another replica has changed this session.
    Session(String),
    /// Another replica has changed this value.
    Value(String),
    /// Hints may have been lost: load again whatever is kept in memory.
    Missed,
}

/// Why a store call failed. The text names the cause and holds no password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// The disk or the database cannot be used at the moment. The same call may succeed later.
    #[error("{0}")]
    Unavailable(String),
    /// Stored data is damaged or cannot be decoded. Retrying does not help.
    #[error("{0}")]
    Corrupt(String),
    /// The call or the store's settings are wrong. Retrying does not help.
    #[error("{0}")]
    Invalid(String),
}

impl StoreError {
    fn closed() -> Self {
        Self::Unavailable("the store is closed".into())
    }
}

fn new_replica_name() -> String {
    format!("{:016x}", rand::random::<u64>())
}

//! Durable storage of opaque bytes: a versioned record and a few lists for each session, and a
//! small key-value space.

mod attachments;
mod cached;
#[cfg(debug_assertions)]
mod crash;
mod cursor;
mod lead;
mod limits;
pub mod postgres;
mod search;
pub mod sled;
pub mod table;
pub mod transfer;
mod unreadable;

use std::ops::Range;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

pub use self::attachments::AttachmentStore;
pub use self::cached::CachedTable;
pub use self::lead::Leadership;
pub use self::limits::{MAX_COMMIT_BYTES, MAX_KEY_BYTES, MAX_PAGE, SEEN_IDS};
pub use self::search::fold;
pub use self::unreadable::UnreadableKeys;

/// A storage backend. Every backend passes the suite in `tests/store`.
///
/// A commit becomes visible to reads only after it is durable.
#[async_trait]
pub trait Store: Send + Sync + 'static {
    /// Loads a session's record.
    async fn load(&self, session: &str) -> Result<Option<Record>, StoreError>;

    /// The items of a session's list whose index is in `range`, in order.
    async fn items(
        &self,
        session: &str,
        list: List,
        range: Range<u64>,
    ) -> Result<Vec<Vec<u8>>, StoreError>;

    /// Applies `commit` atomically and returns once it is durable. If the future is dropped, the
    /// commit may or may not be applied, but never in part.
    async fn commit(&self, commit: Commit) -> Result<CommitOutcome, StoreError>;

    /// Whether a commit with this [`Commit::seen`] id is remembered.
    async fn seen(&self, id: &str) -> Result<bool, StoreError>;

    /// Returns a page of the sessions that have an `updated_at`, most recently used first.
    async fn list(&self, query: &SessionQuery) -> Result<SessionPage, StoreError>;

    /// Reads one value from the key-value space.
    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError>;

    /// The values whose keys start with `prefix`, in the order of their keys.
    async fn scan(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, StoreError>;

    /// The bytes of the sessions' photos and other media.
    fn attachments(&self) -> &dyn AttachmentStore;

    /// This process's name, which is unique among all processes that have ever opened the store.
    fn replica(&self) -> &str;

    /// Picks a live replica to own new work, in round-robin order.
    fn next_holder(&self) -> String;

    /// Waits for the next [`StoreEvent`]. Only one task may call this. It is cancellation safe.
    async fn next_event(&self) -> StoreEvent;

    /// Waits until this replica is elected the only leader for `role`.
    async fn lead(&self, role: &str) -> Leadership;

    /// Whether this replica's lease is valid. While it is not, other replicas may be taking over
    /// its work, so it must not send any message.
    fn holds_lease(&self) -> bool;

    /// Returns the error that currently prevents commits, if there is one.
    fn health(&self) -> Result<(), StoreError>;

    /// Finishes pending commits, rejects later ones, and releases this replica's sessions and
    /// roles.
    async fn close(&self);

    /// Erases what has been removed from the disk, as far as the backend can, and frees its space.
    /// Other calls go on meanwhile.
    async fn compact(&self) -> Result<(), StoreError>;

    /// Reads a consistent snapshot of the first session whose key is greater than `after`. Pass `""`
    /// to get the first session. Of its log, it reads a part that starts at `log_from`.
    async fn session_after(
        &self,
        after: &str,
        log_from: u64,
    ) -> Result<Option<SessionPart>, StoreError>;

    /// Reads the first value whose key is greater than `after`.
    async fn value_after(&self, after: &str) -> Result<Option<(String, Vec<u8>)>, StoreError>;

    /// Reads up to [`MAX_PAGE`] remembered request ids whose sequence numbers are greater than
    /// `after`, in ascending order.
    async fn seen_after(&self, after: u64) -> Result<Vec<(u64, String)>, StoreError>;
}

/// A session's record as it is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// How many commits have changed it; never 0.
    pub version: u64,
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
    /// Questions that got no answer, which `/retry` can ask again.
    Unanswered,
}

impl List {
    /// Every list. The position here is the stored number of the list, so add new ones at the end.
    pub const ALL: [Self; 5] =
        [Self::Log, Self::Summaries, Self::Queue, Self::Outbox, Self::Unanswered];
}

/// Changes that are stored together or not at all.
#[derive(Clone, Debug, Default)]
pub struct Commit {
    pub session: Option<SessionChange>,
    /// The id of the request behind this commit, for deduplication. If it is among the latest
    /// [`SEEN_IDS`] ids, the outcome is [`CommitOutcome::Repeat`].
    pub seen: Option<String>,
    /// Changes to values, in order.
    pub values: Vec<ValueChange>,
}

/// A change to one session.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionChange {
    pub key: String,
    /// The version that the stored record must have, or 0 if there must be no record.
    pub version: u64,
    /// The new record, whose version is one higher. `None` removes the session with its lists.
    pub record: Option<Vec<u8>>,
    /// Items to remove, before `put` is applied.
    pub remove: Vec<(List, Range<u64>)>,
    /// Items to write, each at its index.
    pub put: Vec<(List, u64, Vec<u8>)>,
    /// When it was last used, in milliseconds since 1970; `None` keeps it out of listings.
    pub updated_at: Option<u64>,
    /// What a search finds it by, apart from its key. It is never read back.
    pub names: String,
    /// The replica that is responsible for the session's unfinished work, if there is any.
    pub holder: Option<String>,
}

/// A session with a part of its log, and all of its other lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionPart {
    /// The change that would create it.
    pub session: SessionChange,
    /// Whether the part reaches the end of the log. If not, it has at least two entries.
    pub is_last: bool,
}

/// A change to the key-value space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueChange {
    Put(String, Vec<u8>),
    Remove(String),
    /// Adds to a counter, which is a value in decimal digits and starts at 0.
    Add(String, u64),
    /// Makes the commit a [`CommitOutcome::Conflict`] unless the key has this value, or none.
    Expect(String, Option<Vec<u8>>),
}

/// The result of a commit that did not fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommitOutcome {
    /// The commit was applied.
    Done,
    /// A version or an expected value did not match. Load it again and retry.
    Conflict,
    /// A commit with the same request id was applied earlier. This takes precedence over a
    /// conflict.
    Repeat,
}

/// Which sessions to list.
#[derive(Clone, Debug, Default)]
pub struct SessionQuery {
    /// A substring that the key or the names must contain, once all are [`fold`]ed.
    pub search: String,
    /// The [`SessionPage::cursor`] of the previous page.
    pub cursor: Option<String>,
    /// The page size, which is capped at [`MAX_PAGE`].
    pub limit: usize,
}

/// One page of a session listing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionPage {
    /// Each session's key and record.
    pub sessions: Vec<(String, Record)>,
    /// Where the next page starts, if there may be one.
    pub cursor: Option<String>,
    /// The number of listed sessions, including those that the search does not match.
    pub total: u64,
}

/// A change that this replica did not make and may have to act on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StoreEvent {
    /// A session has unfinished work, and the replica that held it is gone. This is reported after
    /// the store opens for each session that an earlier process left unfinished. With several
    /// replicas, it is repeated until one of them takes the session over.
    Abandoned {
        session: String,
        /// The name of the replica that is gone.
        holder: String,
    },
    /// Another replica has changed this session.
    Session(String),
    /// Another replica has changed this value.
    Value(String),
    /// Events may have been lost, so anything that is cached in memory must be loaded again.
    Missed,
}

/// Why a store call failed. The message names the cause and never contains a password.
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

//! What is stored under which key. Numbers are big-endian.
//!
//! | Key | Content |
//! |---|---|
//! | `s` session | its [`SessionEntry`] |
//! | `i` length, session, list, index | an item |
//! | `u` inverted time, session | its folded names; the keys are the index for listings |
//! | `f` number | a bucket of the index for searches |
//! | `w` session | the holder of its unfinished work |
//! | `v` key | a value |
//! | `n` id | nothing; the key marks the request id as seen |
//! | `r` slot | the id that is forgotten when this slot of the ring is next needed |
//! | `#` name | a count, or [`LAST_WRITE`] |
//! | `p` key, number | an extra chunk of any of the entries above |

use std::ops::Range;

use super::error::damaged;
use crate::store::cursor::PageCursor;
use crate::store::{List, SEEN_IDS};

pub(super) type TreeKey = Vec<u8>;

/// How many sessions are listed.
pub(super) const LISTED: &[u8] = b"#listed";

/// How many ids were ever seen.
pub(super) const SEEN: &[u8] = b"#seen";

/// The tree's summary, which is written just before it is closed. It shows that sled has read its
/// log to the end.
pub(super) const LAST_WRITE: &[u8] = b"#closed";

/// Entries are tallied in groups, so that a salvage can say what kind of data is missing.
#[derive(Clone, Copy)]
pub(super) enum EntryGroup {
    Sessions,
    Items,
    Values,
    RequestIds,
}

impl EntryGroup {
    pub(super) const ALL: [Self; 4] = [Self::Sessions, Self::Items, Self::Values, Self::RequestIds];

    pub(super) fn of(key: &[u8]) -> Option<Self> {
        match key {
            LAST_WRITE => None,
            [b'p', owner @ ..] => Self::of(owner),
            LISTED | [b's' | b'u' | b'w' | b'f', ..] => Some(Self::Sessions),
            [b'i', ..] => Some(Self::Items),
            SEEN | [b'n' | b'r', ..] => Some(Self::RequestIds),
            _ => Some(Self::Values),
        }
    }

    /// Each member of the group has one key that starts with this.
    pub(super) fn counted_prefix(self) -> u8 {
        b"sivr"[self as usize]
    }

    pub(super) fn plural_name(self) -> &'static str {
        ["sessions", "messages", "other values", "request ids"][self as usize]
    }
}

/// Whether the entry only repeats what another has.
pub(super) fn is_index(key: &[u8]) -> bool {
    matches!(key, [b'u' | b'w' | b'n' | b'f', ..] | [b'p', b'f', ..])
}

pub(super) fn is_chunk(key: &[u8]) -> bool {
    key.starts_with(b"p")
}

/// The session that an entry belongs to, if any.
pub(super) fn session_name(key: &[u8]) -> Option<String> {
    let name = match key {
        [b's' | b'w', name @ ..] => name,
        [b'u', rest @ ..] => rest.get(8..)?,
        [b'i', _, _, rest @ ..] => rest.split_last_chunk::<9>()?.0,
        _ => return None,
    };
    text(name).ok()
}

/// The session, if `key` is that of a log entry.
pub(super) fn log_owner(key: &[u8]) -> Option<String> {
    let is_log = key.starts_with(b"i") && key.last_chunk::<9>()?[0] == List::Log as u8;
    session_name(key).filter(|_| is_log)
}

pub(super) fn value_name(key: &[u8]) -> Option<String> {
    text(key.strip_prefix(b"v")?).ok()
}

/// The time in a key, if [`listed`] made it.
pub(super) fn listed_time(key: &[u8]) -> Option<u64> {
    Some(cursor_of(key).ok().filter(|_| key.starts_with(b"u"))?.updated_at)
}

pub(super) fn session(key: &str) -> TreeKey {
    [b"s", key.as_bytes()].concat()
}

pub(super) fn item(session: &str, list: List, index: u64) -> TreeKey {
    let length = u16::try_from(session.len()).unwrap_or(u16::MAX).to_be_bytes();
    [&b"i"[..], &length, session.as_bytes(), &[list as u8], &index.to_be_bytes()].concat()
}

pub(super) fn items(session: &str, list: List, range: Range<u64>) -> Range<TreeKey> {
    item(session, list, range.start)..item(session, list, range.end.max(range.start))
}

pub(super) fn index_of(item: &[u8]) -> sled::Result<u64> {
    item.last_chunk().map(|index| u64::from_be_bytes(*index)).ok_or_else(malformed)
}

pub(super) fn listed(updated_at: u64, session: &str) -> TreeKey {
    [&b"u"[..], &(!updated_at).to_be_bytes(), session.as_bytes()].concat()
}

/// All keys that [`listed`] makes.
pub(super) fn listing() -> Range<TreeKey> {
    b"u".to_vec()..b"v".to_vec()
}

/// With 100,000 sessions, a bucket still fits one chunk.
pub(super) fn search_bucket(session: &str) -> TreeKey {
    const BUCKETS: u32 = 2048;
    [&b"f"[..], &(crc32fast::hash(session.as_bytes()) % BUCKETS).to_be_bytes()].concat()
}

pub(super) fn search_buckets() -> Range<TreeKey> {
    b"f".to_vec()..b"g".to_vec()
}

/// The time and the session in a key made by [`listed`].
pub(super) fn cursor_of(listed: &[u8]) -> sled::Result<PageCursor> {
    let (time, session) = listed[1..].split_first_chunk().ok_or_else(malformed)?;
    Ok(PageCursor { updated_at: !u64::from_be_bytes(*time), key: text(session)? })
}

pub(super) fn unfinished(session: &str) -> TreeKey {
    [b"w", session.as_bytes()].concat()
}

pub(super) fn value(key: &str) -> TreeKey {
    [b"v", key.as_bytes()].concat()
}

pub(super) fn seen(id: &str) -> TreeKey {
    [b"n", id.as_bytes()].concat()
}

/// The key of the ring buffer slot for the request id with this sequence number.
pub(super) fn ring(number: u64) -> TreeKey {
    [&b"r"[..], &(number % SEEN_IDS).to_be_bytes()].concat()
}

pub(super) fn chunk(key: &[u8], number: u32) -> TreeKey {
    [b"p", key, &number.to_be_bytes()].concat()
}

/// The range of keys that start with `prefix`. The rest of a key is UTF-8, which has no byte 0xff.
pub(super) fn with_prefix(prefix: TreeKey) -> Range<TreeKey> {
    let end = [&prefix[..], &[0xff]].concat();
    prefix..end
}

/// The keys of the same kind that come after `key`.
pub(super) fn after(mut key: TreeKey) -> Range<TreeKey> {
    let end = vec![key[0] + 1];
    key.push(0);
    key..end
}

/// A session's record, and the fields from which its index entries were built.
pub(super) struct SessionEntry {
    pub(super) version: u64,
    pub(super) updated_at: Option<u64>,
    pub(super) holder: Option<String>,
    pub(super) record: Vec<u8>,
}

/// The stored number for a missing time or holder.
const ABSENT: u64 = u64::MAX;

impl SessionEntry {
    pub(super) fn encode(&self) -> Vec<u8> {
        let holder = self.holder.as_deref();
        let length = holder.map_or(ABSENT, |holder| holder.len() as u64);
        let numbers =
            [self.version, self.updated_at.unwrap_or(ABSENT), length].map(u64::to_be_bytes);
        [numbers.as_flattened(), holder.unwrap_or_default().as_bytes(), &self.record].concat()
    }

    pub(super) fn decode(mut bytes: &[u8]) -> sled::Result<Self> {
        let mut take = |length: u64| bytes.split_off(..length as usize).ok_or_else(malformed);
        let present = |number: u64| (number != ABSENT).then_some(number);
        let version = number(take(8)?)?;
        let updated_at = present(number(take(8)?)?);
        let length = present(number(take(8)?)?);
        let holder = length.map(|length| text(take(length)?)).transpose()?;
        Ok(Self { version, updated_at, holder, record: bytes.to_vec() })
    }
}

/// Decodes a count. A missing count is 0.
pub(super) fn count(stored: Option<Vec<u8>>) -> sled::Result<u64> {
    stored.map_or(Ok(0), |bytes| number(&bytes))
}

fn number(bytes: &[u8]) -> sled::Result<u64> {
    bytes.try_into().map(u64::from_be_bytes).map_err(|_| malformed())
}

pub(super) fn text(bytes: &[u8]) -> sled::Result<String> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|_| malformed())
}

pub(super) fn malformed() -> sled::Error {
    damaged("an entry is malformed")
}

//! What a transfer knows about the meaning of the stored bytes.

use serde::de::DeserializeOwned;

use crate::conversation::{AttachmentId, Entry, extract_inline_images};
use crate::session::{OutboxEntry, QueuedTurn, Session};
use crate::store::List;

/// What a piece of stored content is.
#[derive(Clone, Copy)]
pub enum RecordKind<'a> {
    Session,
    Item(List),
    /// A value, with its key.
    Value(&'a str),
}

/// Says whether content can be read. An export leaves out what fails it, and an import refuses that.
#[derive(Clone, Copy)]
pub struct RecordCheck(pub fn(RecordKind<'_>, &[u8]) -> bool);

impl RecordCheck {
    /// Accepts what this version can decode.
    pub const READABLE: Self = Self(is_readable);

    pub(super) fn accepts(self, kind: RecordKind<'_>, content: &[u8]) -> bool {
        self.0(kind, content)
    }
}

impl Default for RecordCheck {
    /// Accepts any bytes.
    fn default() -> Self {
        Self(|_, _| true)
    }
}

fn is_readable(kind: RecordKind<'_>, content: &[u8]) -> bool {
    match kind {
        RecordKind::Session => Session::from_record(content).is_some(),
        RecordKind::Item(List::Log) => {
            let converted = || decode::<Entry>(&extract_inline_images(content)?.entry);
            decode::<Entry>(content).or_else(converted).is_some()
        }
        RecordKind::Item(List::Unanswered) => decode::<Entry>(content).is_some(),
        RecordKind::Item(List::Summaries) => decode::<String>(content).is_some(),
        RecordKind::Item(List::Queue) => decode::<QueuedTurn>(content).is_some(),
        RecordKind::Item(List::Outbox) => decode::<OutboxEntry>(content).is_some(),
        RecordKind::Value(_) => true,
    }
}

/// The attachments that a log entry refers to.
pub(super) fn attachment_ids(entry: &[u8]) -> Vec<AttachmentId> {
    decode(entry).map(|entry: Entry| entry.attachment_ids().collect()).unwrap_or_default()
}

/// How many entries the log of a session has at least.
pub(super) fn log_length(record: &[u8]) -> u64 {
    decode(record).map_or(0, |session: Session| session.log.end)
}

/// See [`SessionChange::names`](crate::store::SessionChange::names).
pub(super) fn names(record: &[u8]) -> String {
    decode(record).map(|session: Session| session.names.searchable()).unwrap_or_default()
}

fn decode<T: DeserializeOwned>(content: &[u8]) -> Option<T> {
    serde_json::from_slice(content).ok()
}

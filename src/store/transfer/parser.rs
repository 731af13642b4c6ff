//! Splits an export into lines, and checks each line and their order.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;

use super::line::{ExportLine, FORMAT};
use super::{Counts, RecordCheck, RecordKind, records};
use crate::conversation::AttachmentId;
use crate::store::{Commit, List, MAX_COMMIT_BYTES, SessionChange, ValueChange};

pub(super) const TRUNCATED: &str = "the export is cut short here";
const NOT_AN_EXPORT: &str = "this is not how an export from thinkd starts";

/// What a line asks for. Items and attachments belong to the session that was last named.
pub(super) enum ImportStep {
    /// Add a value or a request id.
    Commit(Commit),
    /// Start this session, or start it again.
    Begin(String),
    /// The session's record, and how many more items it has.
    Record(SessionChange, usize),
    Item((List, u64, Vec<u8>)),
    Attachment(Bytes),
    End,
}

#[derive(Default)]
pub(super) struct ExportParser {
    pub(super) check: RecordCheck,
    /// How many lines are done.
    pub(super) lines: u64,
    /// The start of a line whose end has not arrived yet.
    pub(super) partial: Vec<u8>,
    next: ParserState,
    read: Counts,
}

/// What the next line must be.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum ParserState {
    #[default]
    Header,
    Entry,
    /// An entry, or an item or attachment of the session that has begun.
    SessionStart,
    /// This many more items.
    Items(usize),
    Finished,
}

impl ExportParser {
    pub(super) fn is_finished(&self) -> bool {
        self.next == ParserState::Finished
    }

    /// Takes part of one line. An error has none of the line's content.
    pub(super) fn push(&mut self, fragment: &[u8]) -> Result<Option<ImportStep>, String> {
        if self.partial.len() + fragment.len() > MAX_COMMIT_BYTES {
            return Err(format!("a line may have at most {} MiB", MAX_COMMIT_BYTES >> 20));
        }
        self.partial.extend_from_slice(fragment);
        if !fragment.ends_with(b"\n") {
            return Ok(None);
        }
        let text = std::mem::take(&mut self.partial);
        let line = (!text.trim_ascii_end().is_empty()).then(|| self.parse(text.trim_ascii_end()));
        drop(text);
        let step = line.transpose()?.map(|line| self.step(line)).transpose()?.flatten();
        self.lines += 1;
        Ok(step)
    }

    /// serde's own wording is left out, because it may quote a message.
    fn parse(&self, text: &[u8]) -> Result<ExportLine, String> {
        serde_json::from_slice(text).map_err(|error| match self.next {
            ParserState::Header => NOT_AN_EXPORT.into(),
            _ if error.is_eof() => TRUNCATED.into(),
            _ if error.is_syntax() => format!("it is not JSON, from column {}", error.column()),
            _ => format!("it has a missing, unknown or wrong field at column {}", error.column()),
        })
    }

    fn step(&mut self, line: ExportLine) -> Result<Option<ImportStep>, String> {
        self.next = self.state_after(&line)?;
        self.read.add(&line);
        let readable =
            |kind: RecordKind<'_>, content: Vec<u8>| match self.check.accepts(kind, &content) {
                true => Ok(content),
                false => Err("its content is not a record that this thinkd can read"),
            };
        let within_limits =
            |commit: Commit| commit.check().map(|()| commit).map_err(|it| it.to_string());
        Ok(Some(match line {
            ExportLine::Value { key, content } => {
                let value = readable(RecordKind::Value(&key), content.into_bytes()?)?;
                let values =
                    vec![ValueChange::Expect(key.clone(), None), ValueChange::Put(key, value)];
                ImportStep::Commit(within_limits(Commit { values, ..Commit::default() })?)
            }
            ExportLine::Seen(id) => {
                ImportStep::Commit(within_limits(Commit { seen: Some(id), ..Commit::default() })?)
            }
            ExportLine::Begin(key) => ImportStep::Begin(key),
            ExportLine::Session { key, updated_at, holder, items, content } => {
                let record = readable(RecordKind::Session, content.into_bytes()?)?;
                let (names, record) = (records::names(&record), Some(record));
                let session = Some(SessionChange {
                    key,
                    record,
                    updated_at,
                    names,
                    holder,
                    ..<_>::default()
                });
                let commit = within_limits(Commit { session, ..Commit::default() })?;
                ImportStep::Record(commit.session.unwrap_or_default(), items)
            }
            ExportLine::Item { list, index, content } => {
                let item = readable(RecordKind::Item(list), content.into_bytes()?)?;
                ImportStep::Item((list, index, item))
            }
            ExportLine::Attachment { id, base64 } => {
                let content = BASE64_STANDARD.decode(base64).ok();
                let content = content.filter(|content| AttachmentId::of(content) == id);
                ImportStep::Attachment(
                    content.ok_or("the attachment does not match its id")?.into(),
                )
            }
            ExportLine::End(_) => ImportStep::End,
            ExportLine::ThinkdExport(_) => return Ok(None),
        }))
    }

    fn state_after(&self, line: &ExportLine) -> Result<ParserState, String> {
        use ParserState::{Entry, Finished, Header, Items, SessionStart};
        let items = |count| if count == 0 { Entry } else { Items(count) };
        let reason = match (self.next, line) {
            (Header, ExportLine::ThinkdExport(1..=FORMAT)) => return Ok(Entry),
            (Header, ExportLine::ThinkdExport(other)) => {
                return Err(format!(
                    "it has format {other}; this thinkd reads up to format {FORMAT}"
                ));
            }
            (Header, _) => NOT_AN_EXPORT,
            (Finished, _) => "it comes after the export's end",
            (Items(left), ExportLine::Item { .. }) => return Ok(items(left - 1)),
            (Items(_), _) => "the session before it lacks items",
            (SessionStart, ExportLine::Item { .. } | ExportLine::Attachment { .. })
            | (_, ExportLine::Begin(_)) => return Ok(SessionStart),
            (_, ExportLine::Item { .. }) => "it is an item of no session",
            (_, ExportLine::Attachment { .. }) => "it is an attachment of no session",
            (_, ExportLine::Session { items: count, .. }) => return Ok(items(*count)),
            (_, ExportLine::Value { .. } | ExportLine::Seen(_)) => return Ok(Entry),
            (_, ExportLine::End(counts)) if *counts == self.read => return Ok(Finished),
            (_, ExportLine::End(_)) => "its counts differ from the lines before it",
            (_, ExportLine::ThinkdExport(_)) => "a second export starts inside the first",
        };
        Err(reason.into())
    }
}

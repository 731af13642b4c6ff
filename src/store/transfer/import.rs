//! An import, a page at a time.

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::line::{ExportLine, FORMAT};
use super::{Counts, TransferError};
use crate::store::{
    Commit, CommitOutcome, MAX_COMMIT_BYTES, SessionChange, Store, StoreError, ValueChange,
};

/// How many commits run concurrently, so that they share disk syncs.
const CONCURRENT_COMMITS: usize = 256;

/// How many keys [`Imported::differing_keys`] names.
const MAX_REPORTED_KEYS: usize = 100;

/// The estimated memory that an item needs in addition to its content.
const ITEM_OVERHEAD_BYTES: usize = 64;

/// An import in progress. It cannot be used again after an error.
#[derive(Default)]
pub struct Import {
    next: ImportState,
    /// How many lines are done.
    lines: u64,
    /// The start of a line whose end has not arrived yet.
    partial: Vec<u8>,
    read: Counts,
    imported: Imported,
}

/// What the next line must be.
#[derive(Default)]
enum ImportState {
    #[default]
    Header,
    Entry,
    Item {
        session: SessionChange,
        items: usize,
        bytes: usize,
    },
    Finished,
}

/// What an import did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    /// What is new in the store.
    pub added: Counts,
    /// How many sessions and values already existed with different content. The store keeps its own
    /// versions, and the user must be told so.
    pub differing: u64,
    /// The keys of the first hundred of those.
    pub differing_keys: Vec<String>,
}

impl Import {
    /// Takes the next page of an export, which may end anywhere, and stores the entries that it
    /// completes.
    pub async fn page(&mut self, store: &dyn Store, page: &[u8]) -> Result<(), TransferError> {
        let mut commits = Vec::new();
        for fragment in page.split_inclusive(|byte| *byte == b'\n') {
            let commit = self.push_fragment(fragment);
            let line = self.lines + 1;
            commits.extend(commit.map_err(|reason| TransferError::Line { line, reason })?);
            if commits.len() == CONCURRENT_COMMITS {
                self.store(store, std::mem::take(&mut commits)).await?;
            }
        }
        Ok(self.store(store, commits).await?)
    }

    /// Ends the import. Fails if the export was incomplete.
    pub async fn finish(mut self, store: &dyn Store) -> Result<Imported, TransferError> {
        if !self.partial.is_empty() {
            self.page(store, b"\n").await?;
        }
        match self.next {
            ImportState::Finished => Ok(self.imported),
            _ => Err(TransferError::Line { line: self.lines + 1, reason: TRUNCATED.into() }),
        }
    }

    /// Takes part of one line, and returns the commit that it completes, if any.
    fn push_fragment(&mut self, fragment: &[u8]) -> Result<Option<Commit>, String> {
        if self.partial.len() + fragment.len() > MAX_COMMIT_BYTES {
            return Err(too_large("line"));
        }
        self.partial.extend_from_slice(fragment);
        if !fragment.ends_with(b"\n") {
            return Ok(None);
        }
        let text = std::mem::take(&mut self.partial);
        let commit = match text.trim_ascii_end() {
            [] => None,
            text => self.handle_line(self.parse(text)?)?,
        };
        commit.iter().try_for_each(Commit::check).map_err(|error| error.to_string())?;
        self.lines += 1;
        Ok(commit)
    }

    /// serde's own wording is left out, because it may quote a message.
    fn parse(&self, text: &[u8]) -> Result<ExportLine, String> {
        serde_json::from_slice(text).map_err(|error| match self.next {
            ImportState::Header => NOT_AN_EXPORT.into(),
            _ if error.is_eof() => TRUNCATED.into(),
            _ if error.is_syntax() => format!("it is not JSON, from column {}", error.column()),
            _ => format!("it has a missing, unknown or wrong field at column {}", error.column()),
        })
    }

    fn handle_line(&mut self, line: ExportLine) -> Result<Option<Commit>, String> {
        match (&mut self.next, line) {
            (ImportState::Header, ExportLine::ThinkdExport(FORMAT)) => {
                self.next = ImportState::Entry
            }
            (ImportState::Header, ExportLine::ThinkdExport(other)) => {
                return Err(format!("it has format {other}; this thinkd reads format {FORMAT}"));
            }
            (ImportState::Header, _) => return Err(NOT_AN_EXPORT.into()),
            (ImportState::Entry, line) => return self.entry(line),
            (
                ImportState::Item { session, bytes, .. },
                ExportLine::Item { list, index, content },
            ) => {
                let item = content.into_bytes()?;
                *bytes += item.len() + ITEM_OVERHEAD_BYTES;
                if *bytes > MAX_COMMIT_BYTES {
                    return Err(too_large("session"));
                }
                if session.put.last().is_some_and(|last| (last.0, last.1) >= (list, index)) {
                    return Err("the item is repeated or out of order".into());
                }
                session.put.push((list, index, item));
            }
            (ImportState::Item { .. }, _) => return Err("the session before it lacks items".into()),
            (ImportState::Finished, _) => return Err("it comes after the export's end".into()),
        }
        Ok(self.take_complete_session())
    }

    fn entry(&mut self, line: ExportLine) -> Result<Option<Commit>, String> {
        match line {
            ExportLine::Value { key, content } => {
                self.read.values += 1;
                let absent = ValueChange::Expect(key.clone(), None);
                let values = vec![absent, ValueChange::Put(key, content.into_bytes()?)];
                Ok(Some(Commit { values, ..Commit::default() }))
            }
            ExportLine::Seen(id) => {
                self.read.seen += 1;
                Ok(Some(Commit { seen: Some(id), ..Commit::default() }))
            }
            ExportLine::Session { key, updated_at, holder, items, content } => {
                self.read.sessions += 1;
                let record = Some(content.into_bytes()?);
                let session = SessionChange { key, record, updated_at, holder, ..<_>::default() };
                self.next = ImportState::Item { session, items, bytes: 0 };
                Ok(self.take_complete_session())
            }
            ExportLine::End(counts) if counts == self.read => {
                self.next = ImportState::Finished;
                Ok(None)
            }
            ExportLine::End(_) => Err("its counts differ from the lines before it".into()),
            ExportLine::Item { .. } => Err("it is an item of no session".into()),
            ExportLine::ThinkdExport(_) => Err("a second export starts inside the first".into()),
        }
    }

    /// Returns the commit for the current session once all its items have been read.
    fn take_complete_session(&mut self) -> Option<Commit> {
        let ImportState::Item { session, items, .. } = &mut self.next else { return None };
        let session = (session.put.len() == *items).then(|| std::mem::take(session))?;
        self.next = ImportState::Entry;
        Some(Commit { session: Some(session), ..Commit::default() })
    }

    async fn store(&mut self, store: &dyn Store, commits: Vec<Commit>) -> Result<(), StoreError> {
        let Imported { added, differing, differing_keys } = &mut self.imported;
        for outcome in try_join_all(commits.into_iter().map(|commit| add(store, commit))).await? {
            match outcome {
                EntryOutcome::Session => added.sessions += 1,
                EntryOutcome::Value => added.values += 1,
                EntryOutcome::Seen => added.seen += 1,
                EntryOutcome::Same => {}
                EntryOutcome::Differs(key) => {
                    *differing += 1;
                    differing_keys
                        .extend((differing_keys.len() < MAX_REPORTED_KEYS).then_some(key));
                }
            }
        }
        Ok(())
    }
}

const TRUNCATED: &str = "the export is cut short here";
const NOT_AN_EXPORT: &str = "this is not how an export from thinkd starts";

fn too_large(what: &str) -> String {
    format!("a {what} may have at most {} MiB", MAX_COMMIT_BYTES >> 20)
}

/// What was added, or why not.
enum EntryOutcome {
    Session,
    Value,
    Seen,
    Same,
    Differs(String),
}

async fn add(store: &dyn Store, commit: Commit) -> Result<EntryOutcome, StoreError> {
    let session = commit.session.as_ref().map(|it| (it.key.clone(), it.record.clone()));
    let value = commit.values.last().cloned();
    let done = store.commit(commit).await? == CommitOutcome::Done;
    let (same, key) = match (session, value) {
        (Some(_), _) if done => return Ok(EntryOutcome::Session),
        (_, Some(_)) if done => return Ok(EntryOutcome::Value),
        (Some((key, record)), _) => (store.load(&key).await?.map(|it| it.bytes) == record, key),
        (_, Some(ValueChange::Put(key, value))) => (store.get(&key).await? == Some(value), key),
        _ => return Ok(if done { EntryOutcome::Seen } else { EntryOutcome::Same }),
    };
    Ok(if same { EntryOutcome::Same } else { EntryOutcome::Differs(key) })
}

//! An import, a page at a time.

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::line::{FORMAT, Line};
use super::{Counts, TransferError};
use crate::store::{
    Commit, CommitOutcome, MAX_COMMIT_BYTES, SessionChange, Store, StoreError, ValueChange,
};

/// How many commits are made at once, so that they share the waits for the disk.
const AT_ONCE: usize = 256;

/// How many keys [`Imported::differing_keys`] names.
const NAMED_KEYS: usize = 100;

/// What an item is taken to need in memory beside its content.
const ITEM_BYTES: usize = 64;

/// An import in progress. After an error it is of no further use.
#[derive(Default)]
pub struct Import {
    next: Next,
    /// How many lines are done.
    lines: u64,
    /// The start of a line whose end is yet to come.
    partial: Vec<u8>,
    read: Counts,
    imported: Imported,
}

/// What the next line must be.
#[derive(Default)]
enum Next {
    #[default]
    Header,
    Entry,
    Item {
        session: SessionChange,
        items: usize,
        bytes: usize,
    },
    Nothing,
}

/// What an import did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    /// What is new in the store.
    pub added: Counts,
    /// How many sessions and values the store had with other content, which it keeps. The person
    /// who imports must be told.
    pub differing: u64,
    /// The keys of the first hundred of those.
    pub differing_keys: Vec<String>,
}

impl Import {
    /// Takes the next piece of an export, cut anywhere, and stores the entries that it completes.
    pub async fn page(&mut self, store: &dyn Store, page: &[u8]) -> Result<(), TransferError> {
        let mut commits = Vec::new();
        for piece in page.split_inclusive(|byte| *byte == b'\n') {
            let commit = self.take(piece);
            let line = self.lines + 1;
            commits.extend(commit.map_err(|fault| TransferError::Line { line, fault })?);
            if commits.len() == AT_ONCE {
                self.store(store, std::mem::take(&mut commits)).await?;
            }
        }
        Ok(self.store(store, commits).await?)
    }

    /// Ends the import; an error unless the export was whole.
    pub async fn finish(mut self, store: &dyn Store) -> Result<Imported, TransferError> {
        if !self.partial.is_empty() {
            self.page(store, b"\n").await?;
        }
        match self.next {
            Next::Nothing => Ok(self.imported),
            _ => Err(TransferError::Line { line: self.lines + 1, fault: CUT.into() }),
        }
    }

    /// Takes a piece of one line, and returns the commit that it completes.
    fn take(&mut self, piece: &[u8]) -> Result<Option<Commit>, String> {
        if self.partial.len() + piece.len() > MAX_COMMIT_BYTES {
            return Err(too_large("line"));
        }
        self.partial.extend_from_slice(piece);
        if !piece.ends_with(b"\n") {
            return Ok(None);
        }
        let text = std::mem::take(&mut self.partial);
        let commit = match text.trim_ascii_end() {
            [] => None,
            text => self.follow(self.parse(text)?)?,
        };
        commit.iter().try_for_each(Commit::check).map_err(|error| error.to_string())?;
        self.lines += 1;
        Ok(commit)
    }

    /// serde's own wording is left out, because it may quote a message.
    fn parse(&self, text: &[u8]) -> Result<Line, String> {
        serde_json::from_slice(text).map_err(|error| match self.next {
            Next::Header => FOREIGN.into(),
            _ if error.is_eof() => CUT.into(),
            _ if error.is_syntax() => format!("it is not JSON, from column {}", error.column()),
            _ => format!("it has a missing, unknown or wrong field at column {}", error.column()),
        })
    }

    fn follow(&mut self, line: Line) -> Result<Option<Commit>, String> {
        match (&mut self.next, line) {
            (Next::Header, Line::ThinkdExport(FORMAT)) => self.next = Next::Entry,
            (Next::Header, Line::ThinkdExport(other)) => {
                return Err(format!("it has format {other}; this thinkd reads format {FORMAT}"));
            }
            (Next::Header, _) => return Err(FOREIGN.into()),
            (Next::Entry, line) => return self.entry(line),
            (Next::Item { session, bytes, .. }, Line::Item { list, index, content }) => {
                let item = content.into_bytes()?;
                *bytes += item.len() + ITEM_BYTES;
                if *bytes > MAX_COMMIT_BYTES {
                    return Err(too_large("session"));
                }
                if session.put.last().is_some_and(|last| (last.0, last.1) >= (list, index)) {
                    return Err("the item is repeated or out of order".into());
                }
                session.put.push((list, index, item));
            }
            (Next::Item { .. }, _) => return Err("the session before it lacks items".into()),
            (Next::Nothing, _) => return Err("it comes after the export's end".into()),
        }
        Ok(self.whole_session())
    }

    fn entry(&mut self, line: Line) -> Result<Option<Commit>, String> {
        match line {
            Line::Value { key, content } => {
                self.read.values += 1;
                let absent = ValueChange::Expect(key.clone(), None);
                let values = vec![absent, ValueChange::Put(key, content.into_bytes()?)];
                Ok(Some(Commit { values, ..Commit::default() }))
            }
            Line::Seen(id) => {
                self.read.seen += 1;
                Ok(Some(Commit { seen: Some(id), ..Commit::default() }))
            }
            Line::Session { key, updated_at, holder, items, content } => {
                self.read.sessions += 1;
                let record = Some(content.into_bytes()?);
                let session = SessionChange { key, record, updated_at, holder, ..<_>::default() };
                self.next = Next::Item { session, items, bytes: 0 };
                Ok(self.whole_session())
            }
            Line::End(counts) if counts == self.read => {
                self.next = Next::Nothing;
                Ok(None)
            }
            Line::End(_) => Err("its counts differ from the lines before it".into()),
            Line::Item { .. } => Err("it is an item of no session".into()),
            Line::ThinkdExport(_) => Err("a second export starts inside the first".into()),
        }
    }

    /// The commit of the session at hand, once it has all its items.
    fn whole_session(&mut self) -> Option<Commit> {
        let Next::Item { session, items, .. } = &mut self.next else { return None };
        let session = (session.put.len() == *items).then(|| std::mem::take(session))?;
        self.next = Next::Entry;
        Some(Commit { session: Some(session), ..Commit::default() })
    }

    async fn store(&mut self, store: &dyn Store, commits: Vec<Commit>) -> Result<(), StoreError> {
        let Imported { added, differing, differing_keys } = &mut self.imported;
        for outcome in try_join_all(commits.into_iter().map(|commit| add(store, commit))).await? {
            match outcome {
                Outcome::Session => added.sessions += 1,
                Outcome::Value => added.values += 1,
                Outcome::Seen => added.seen += 1,
                Outcome::Same => {}
                Outcome::Differs(key) => {
                    *differing += 1;
                    differing_keys.extend((differing_keys.len() < NAMED_KEYS).then_some(key));
                }
            }
        }
        Ok(())
    }
}

const CUT: &str = "the export is cut short here";
const FOREIGN: &str = "this is not how an export from thinkd starts";

fn too_large(what: &str) -> String {
    format!("a {what} may have at most {} MiB", MAX_COMMIT_BYTES >> 20)
}

/// What was added, or why not.
enum Outcome {
    Session,
    Value,
    Seen,
    Same,
    Differs(String),
}

async fn add(store: &dyn Store, commit: Commit) -> Result<Outcome, StoreError> {
    let session = commit.session.as_ref().map(|it| (it.key.clone(), it.record.clone()));
    let value = commit.values.last().cloned();
    let done = store.commit(commit).await? == CommitOutcome::Done;
    let (same, key) = match (session, value) {
        (Some(_), _) if done => return Ok(Outcome::Session),
        (_, Some(_)) if done => return Ok(Outcome::Value),
        (Some((key, record)), _) => (store.load(&key).await?.map(|it| it.bytes) == record, key),
        (_, Some(ValueChange::Put(key, value))) => (store.get(&key).await? == Some(value), key),
        _ => return Ok(if done { Outcome::Seen } else { Outcome::Same }),
    };
    Ok(if same { Outcome::Same } else { Outcome::Differs(key) })
}

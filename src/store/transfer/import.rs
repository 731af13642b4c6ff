//! An import, a page at a time.

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::parser::{ExportParser, ImportStep, TRUNCATED};
use super::session_import::SessionImport;
use super::{Counts, RecordCheck, TransferError};
use crate::store::{Commit, CommitOutcome, SessionChange, Store, StoreError, ValueChange};

/// How many entries are stored concurrently, so that they share disk syncs.
const CONCURRENT_ENTRIES: usize = 256;

/// How many keys [`Imported::differing_keys`] names.
const MAX_REPORTED_KEYS: usize = 100;

/// An import in progress, which adds to the store and overwrites nothing.
///
/// It cannot be used after an error. The store then has some of the sessions, each of them complete,
/// and it is safe to import again.
#[derive(Default)]
pub struct Import {
    parser: ExportParser,
    session: Option<SessionImport>,
    /// The record of `session` once it has been read, and how many more items it has.
    record: Option<(SessionChange, usize)>,
    complete: Vec<CompleteEntry>,
    imported: Imported,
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
    pub fn new(check: RecordCheck) -> Self {
        let mut import = Self::default();
        import.parser.check = check;
        import
    }

    /// Takes the next page of an export, which may end anywhere, and stores the entries that it
    /// completes.
    pub async fn page(&mut self, store: &dyn Store, page: &[u8]) -> Result<(), TransferError> {
        let read = self.read_lines(store, page).await;
        let stored = self.store_complete(store).await;
        if read.is_err() || stored.is_err() {
            // If this fails too, the next import replaces what is left.
            let _ = self.discard_session(store).await;
        }
        read.and(stored.map_err(Into::into))
    }

    /// Ends the import. Fails if the export was incomplete.
    pub async fn finish(mut self, store: &dyn Store) -> Result<Imported, TransferError> {
        if !self.parser.partial.is_empty() {
            self.page(store, b"\n").await?;
        }
        self.discard_session(store).await?;
        match self.parser.is_finished() {
            true => Ok(self.imported),
            false => {
                Err(TransferError::Line { line: self.parser.lines + 1, reason: TRUNCATED.into() })
            }
        }
    }

    async fn read_lines(&mut self, store: &dyn Store, page: &[u8]) -> Result<(), TransferError> {
        for fragment in page.split_inclusive(|byte| *byte == b'\n') {
            let line = self.parser.lines + 1;
            let step = self.parser.push(fragment);
            if let Some(step) = step.map_err(|reason| TransferError::Line { line, reason })? {
                self.apply(store, step).await.map_err(|error| match error {
                    StoreError::Invalid(reason) => TransferError::Line { line, reason },
                    error => error.into(),
                })?;
            }
            if self.complete.len() == CONCURRENT_ENTRIES {
                self.store_complete(store).await?;
            }
        }
        Ok(())
    }

    async fn apply(&mut self, store: &dyn Store, step: ImportStep) -> Result<(), StoreError> {
        match (step, &mut self.session) {
            (ImportStep::Commit(commit), _) => self.complete.push(CompleteEntry::Other(commit)),
            (ImportStep::Begin(key), _) => self.begin_session(store, key).await?,
            (ImportStep::Record(record, items), session) => {
                if session.as_ref().is_none_or(|session| session.key != record.key) {
                    self.begin_session(store, record.key.clone()).await?;
                }
                self.record = Some((record, items));
            }
            (ImportStep::Item(item), Some(session)) => {
                if session.last_item >= Some((item.0, item.1)) {
                    return Err(StoreError::Invalid("the item is repeated or out of order".into()));
                }
                session.add_item(store, item).await?;
                self.record.iter_mut().for_each(|(_, items)| *items -= 1);
            }
            (ImportStep::Attachment(content), Some(session)) => {
                session.add_attachment(store, content).await?;
            }
            // The parser allows no item or attachment outside a session.
            (ImportStep::End | ImportStep::Item(_) | ImportStep::Attachment(_), _) => {}
        }
        if let Some((record, _)) = self.record.take_if(|(_, items)| *items == 0) {
            self.complete.extend(self.session.take().map(|it| CompleteEntry::Session(it, record)));
        }
        Ok(())
    }

    async fn begin_session(&mut self, store: &dyn Store, key: String) -> Result<(), StoreError> {
        self.discard_session(store).await?;
        self.session = Some(SessionImport::new(key));
        Ok(())
    }

    async fn discard_session(&mut self, store: &dyn Store) -> Result<(), StoreError> {
        match self.session.take() {
            Some(session) => session.discard(store).await,
            None => Ok(()),
        }
    }

    async fn store_complete(&mut self, store: &dyn Store) -> Result<(), StoreError> {
        let Imported { added, differing, differing_keys } = &mut self.imported;
        for outcome in try_join_all(self.complete.drain(..).map(|entry| entry.add(store))).await? {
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

/// An entry of which every line has been read.
enum CompleteEntry {
    Session(SessionImport, SessionChange),
    Other(Commit),
}

/// What was added, or why not.
enum EntryOutcome {
    Session,
    Value,
    Seen,
    Same,
    Differs(String),
}

impl CompleteEntry {
    async fn add(self, store: &dyn Store) -> Result<EntryOutcome, StoreError> {
        let (is_same, key) = match self {
            Self::Session(session, change) => {
                let (key, record) = (change.key.clone(), change.record.clone());
                if session.finish(store, change).await? {
                    return Ok(EntryOutcome::Session);
                }
                (store.load(&key).await?.map(|stored| stored.bytes) == record, key)
            }
            Self::Other(commit) => {
                let value = commit.values.last().cloned();
                match (store.commit(commit).await? == CommitOutcome::Done, value) {
                    (true, Some(_)) => return Ok(EntryOutcome::Value),
                    (true, None) => return Ok(EntryOutcome::Seen),
                    (false, Some(ValueChange::Put(key, value))) => {
                        (store.get(&key).await? == Some(value), key)
                    }
                    (false, _) => return Ok(EntryOutcome::Same),
                }
            }
        };
        Ok(if is_same { EntryOutcome::Same } else { EntryOutcome::Differs(key) })
    }
}

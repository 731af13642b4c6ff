//! An export, a page at a time.

use super::line::{ExportLine, FORMAT};
use super::output::ExportOutput;
use super::session_export::SessionExport;
use super::{Counts, RecordCheck, RecordKind};
use crate::store::{SessionQuery, Store, StoreError};

/// An export in progress. The store may be in use meanwhile. Each session is a consistent snapshot,
/// and sessions are read after the request ids, so a request that is marked as seen is never
/// missing from its session.
#[derive(Default)]
pub struct Export {
    check: RecordCheck,
    next: ExportState,
    output: ExportOutput,
    listed_sessions: u64,
}

/// What is read next, and after which key or number.
#[derive(Default)]
enum ExportState {
    #[default]
    Header,
    Value(String),
    Seen(u64),
    Sessions(Box<SessionExport>),
    Finished,
}

impl Export {
    pub fn new(check: RecordCheck) -> Self {
        Self { check, ..Self::default() }
    }

    /// Returns the next page of at most [`PAGE_BYTES`](super::PAGE_BYTES), which may end in the
    /// middle of a line, or `None` after the last page. It may be called again after an error.
    pub async fn page(&mut self, store: &dyn Store) -> Result<Option<String>, StoreError> {
        while !self.output.has_full_page() && !matches!(self.next, ExportState::Finished) {
            self.read(store).await?;
        }
        Ok(self.output.take_page())
    }

    /// How much has been read from the store.
    pub fn counts(&self) -> Counts {
        self.output.counts
    }

    /// How many sessions have been read, and about how many there are.
    pub fn progress(&self) -> (u64, u64) {
        (self.counts().sessions, self.listed_sessions.max(self.counts().sessions))
    }

    /// A sentence for each thing that is missing from the export, because it cannot be read.
    pub fn losses(&self) -> Vec<String> {
        self.output.losses()
    }

    async fn read(&mut self, store: &dyn Store) -> Result<(), StoreError> {
        let output = &mut self.output;
        match &mut self.next {
            ExportState::Header => {
                self.listed_sessions = store.list(&SessionQuery::default()).await?.total;
                output.push(&ExportLine::ThinkdExport(FORMAT));
                self.next = ExportState::Value(String::new());
            }
            ExportState::Value(after) => match store.value_after(after).await? {
                Some((key, value)) => {
                    after.clone_from(&key);
                    if self.check.accepts(RecordKind::Value(&key), &value) {
                        output.push(&ExportLine::Value { key, content: value.into() });
                    } else {
                        output.report(format!("The value {key} cannot be read."));
                    }
                }
                None => self.next = ExportState::Seen(0),
            },
            ExportState::Seen(after) => {
                let ids = store.seen_after(*after).await?;
                self.next = match ids.last() {
                    Some((number, _)) => ExportState::Seen(*number),
                    None => ExportState::Sessions(SessionExport::new(self.check).into()),
                };
                ids.into_iter().for_each(|(_, id)| output.push(&ExportLine::Seen(id)));
            }
            ExportState::Sessions(sessions) => {
                if !sessions.advance(store, output).await? {
                    output.push(&ExportLine::End(output.counts));
                    self.next = ExportState::Finished;
                }
            }
            ExportState::Finished => {}
        }
        Ok(())
    }
}

//! An export, a page at a time.

use super::line::{ExportLine, FORMAT};
use super::{Counts, PAGE_BYTES};
use crate::store::{SessionChange, Store, StoreError};

/// An export in progress. The store may be in use meanwhile. Each session is a consistent snapshot,
/// and sessions are read after the request ids, so a request that is marked as seen is never
/// missing from its session.
#[derive(Default)]
pub struct Export {
    next: ExportState,
    counts: Counts,
    text: String,
    /// How many bytes of `text` have been returned.
    returned: usize,
}

/// What is read next, and after which key or number.
#[derive(Default)]
enum ExportState {
    #[default]
    Header,
    Value(String),
    Seen(u64),
    Session(String),
    Finished,
}

impl Export {
    /// Returns the next page of at most [`PAGE_BYTES`], which may end in the middle of a line, or
    /// `None` after the last page. It may be called again after an error.
    pub async fn page(&mut self, store: &dyn Store) -> Result<Option<String>, StoreError> {
        while self.text.len() - self.returned < PAGE_BYTES
            && !matches!(self.next, ExportState::Finished)
        {
            self.text.drain(..std::mem::take(&mut self.returned));
            self.read(store).await?;
        }
        let rest = &self.text[self.returned..];
        let page = &rest[..rest.floor_char_boundary(PAGE_BYTES)];
        self.returned += page.len();
        Ok((!page.is_empty()).then(|| page.to_owned()))
    }

    /// How much has been read from the store.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    async fn read(&mut self, store: &dyn Store) -> Result<(), StoreError> {
        match &self.next {
            ExportState::Header => {
                self.write(&ExportLine::ThinkdExport(FORMAT), ExportState::Value(String::new()))
            }
            ExportState::Value(after) => match store.value_after(after).await? {
                Some((key, value)) => {
                    self.counts.values += 1;
                    let next = ExportState::Value(key.clone());
                    self.write(&ExportLine::Value { key, content: value.into() }, next);
                }
                None => self.next = ExportState::Seen(0),
            },
            ExportState::Seen(after) => {
                let ids = store.seen_after(*after).await?;
                self.next = ExportState::Session(String::new());
                for (number, id) in ids {
                    self.counts.seen += 1;
                    self.write(&ExportLine::Seen(id), ExportState::Seen(number));
                }
            }
            ExportState::Session(after) => match store.session_after(after).await? {
                Some(session) => self.write_session(session),
                None => self.write(&ExportLine::End(self.counts), ExportState::Finished),
            },
            ExportState::Finished => {}
        }
        Ok(())
    }

    fn write_session(&mut self, session: SessionChange) {
        let SessionChange { key, record, put, updated_at, holder, .. } = session;
        let (next, items) = (ExportState::Session(key.clone()), put.len());
        let content = record.unwrap_or_default().into();
        self.counts.sessions += 1;
        self.write(&ExportLine::Session { key, updated_at, holder, items, content }, next);
        for (list, index, item) in put {
            self.push(&ExportLine::Item { list, index, content: item.into() });
        }
    }

    fn write(&mut self, line: &ExportLine, next: ExportState) {
        self.push(line);
        self.next = next;
    }

    fn push(&mut self, line: &ExportLine) {
        self.text += &serde_json::to_string(line).expect("a line holds only text and numbers");
        self.text.push('\n');
    }
}

//! An export, a page at a time.

use super::line::{FORMAT, Line};
use super::{Counts, PAGE_BYTES};
use crate::store::{SessionChange, Store, StoreError};

/// An export in progress. The store may be in use meanwhile: each session is as it was at one
/// moment, which is later than that of the ids and values, so no request is marked seen and missing.
#[derive(Default)]
pub struct Export {
    next: Next,
    counts: Counts,
    text: String,
    /// How much of `text` was given out.
    given: usize,
}

/// What is read next, and after which key or number.
#[derive(Default)]
enum Next {
    #[default]
    Header,
    Value(String),
    Seen(u64),
    Session(String),
    Nothing,
}

impl Export {
    /// The next piece of text, of at most [`PAGE_BYTES`], which may end inside a line; `None`
    /// after the last. After an error it may be called again.
    pub async fn page(&mut self, store: &dyn Store) -> Result<Option<String>, StoreError> {
        while self.text.len() - self.given < PAGE_BYTES && !matches!(self.next, Next::Nothing) {
            self.text.drain(..std::mem::take(&mut self.given));
            self.read(store).await?;
        }
        let rest = &self.text[self.given..];
        let page = &rest[..rest.floor_char_boundary(PAGE_BYTES)];
        self.given += page.len();
        Ok((!page.is_empty()).then(|| page.to_owned()))
    }

    /// How much has been read from the store.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    async fn read(&mut self, store: &dyn Store) -> Result<(), StoreError> {
        match &self.next {
            Next::Header => self.write(&Line::ThinkdExport(FORMAT), Next::Value(String::new())),
            Next::Value(after) => match store.value_after(after).await? {
                Some((key, value)) => {
                    self.counts.values += 1;
                    let next = Next::Value(key.clone());
                    self.write(&Line::Value { key, content: value.into() }, next);
                }
                None => self.next = Next::Seen(0),
            },
            Next::Seen(after) => {
                let ids = store.seen_after(*after).await?;
                self.next = Next::Session(String::new());
                for (number, id) in ids {
                    self.counts.seen += 1;
                    self.write(&Line::Seen(id), Next::Seen(number));
                }
            }
            Next::Session(after) => match store.session_after(after).await? {
                Some(session) => self.write_session(session),
                None => self.write(&Line::End(self.counts), Next::Nothing),
            },
            Next::Nothing => {}
        }
        Ok(())
    }

    fn write_session(&mut self, session: SessionChange) {
        let SessionChange { key, record, put, updated_at, holder, .. } = session;
        let (next, items) = (Next::Session(key.clone()), put.len());
        let content = record.unwrap_or_default().into();
        self.counts.sessions += 1;
        self.write(&Line::Session { key, updated_at, holder, items, content }, next);
        for (list, index, item) in put {
            self.push(&Line::Item { list, index, content: item.into() });
        }
    }

    fn write(&mut self, line: &Line, next: Next) {
        self.push(line);
        self.next = next;
    }

    fn push(&mut self, line: &Line) {
        self.text += &serde_json::to_string(line).expect("a line holds only text and numbers");
        self.text.push('\n');
    }
}

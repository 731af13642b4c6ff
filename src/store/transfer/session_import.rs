//! Imports one session of any size.
//!
//! A small session is stored in one commit. A large one, or one with attachments, first gets a
//! placeholder as its record. Its items and attachments are stored in steps, and the real record
//! comes last. A later import replaces a placeholder that an interrupted one has left.

use bytes::Bytes;

use crate::conversation::extract_inline_images;
use crate::store::{Commit, CommitOutcome, List, SessionChange, Store, StoreError};

/// To the engine, this is the record of an empty session.
pub(super) const PLACEHOLDER: &[u8] = br#"{"importing":true}"#;

/// Items are stored once they take this much memory.
const MAX_BUFFERED_BYTES: usize = 2 << 20;

/// The estimated memory that an item needs in addition to its content.
const ITEM_OVERHEAD_BYTES: usize = 64;

pub(super) struct SessionImport {
    pub(super) key: String,
    /// The position of the latest item.
    pub(super) last_item: Option<(List, u64)>,
    target: Target,
    items: Vec<(List, u64, Vec<u8>)>,
    bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    /// Nothing has been stored yet.
    Unclaimed,
    /// The store has our placeholder, with this version.
    Placeholder(u64),
    /// The store has a session of its own with this key, which it keeps.
    Taken,
}

impl SessionImport {
    pub(super) fn new(key: String) -> Self {
        Self { key, last_item: None, target: Target::Unclaimed, items: Vec::new(), bytes: 0 }
    }

    pub(super) async fn add_item(
        &mut self,
        store: &dyn Store,
        (list, index, mut item): (List, u64, Vec<u8>),
    ) -> Result<(), StoreError> {
        self.last_item = Some((list, index));
        if let Some(converted) = (list == List::Log).then(|| extract_inline_images(&item)).flatten()
        {
            item = converted.entry;
            for attachment in converted.attachments {
                self.add_attachment(store, attachment).await?;
            }
        }
        self.bytes += item.len() + ITEM_OVERHEAD_BYTES;
        self.items.push((list, index, item));
        if self.bytes >= MAX_BUFFERED_BYTES {
            self.claim(store).await?;
            let put = std::mem::take(&mut self.items);
            self.bytes = 0;
            self.commit_placeholder(store, SessionChange { put, ..<_>::default() }).await?;
        }
        Ok(())
    }

    pub(super) async fn add_attachment(
        &mut self,
        store: &dyn Store,
        content: Bytes,
    ) -> Result<(), StoreError> {
        self.claim(store).await?;
        if self.target != Target::Taken {
            store.attachments().put(&self.key, content).await?;
        }
        Ok(())
    }

    /// Stores the record and the remaining items. Returns `false` if the store has its own session.
    pub(super) async fn finish(
        mut self,
        store: &dyn Store,
        mut session: SessionChange,
    ) -> Result<bool, StoreError> {
        session.put = std::mem::take(&mut self.items);
        if self.target == Target::Unclaimed {
            if commit(store, session.clone()).await? {
                return Ok(true);
            }
            self.claim(store).await?;
        }
        match self.target {
            Target::Placeholder(version) => {
                commit(store, SessionChange { version, ..session }).await
            }
            _ => Ok(false),
        }
    }

    /// Removes what has been stored of the session.
    pub(super) async fn discard(self, store: &dyn Store) -> Result<(), StoreError> {
        if let Target::Placeholder(version) = self.target
            && commit(store, SessionChange { key: self.key.clone(), version, ..<_>::default() })
                .await?
        {
            store.attachments().retain(&self.key, &[]).await?;
        }
        Ok(())
    }

    async fn claim(&mut self, store: &dyn Store) -> Result<(), StoreError> {
        if self.target != Target::Unclaimed {
            return Ok(());
        }
        self.target = match store.load(&self.key).await? {
            Some(record) if record.bytes != PLACEHOLDER => Target::Taken,
            record => Target::Placeholder(record.map_or(0, |record| record.version)),
        };
        let remove = List::ALL.map(|list| (list, 0..u64::MAX)).into();
        self.commit_placeholder(store, SessionChange { remove, ..<_>::default() }).await?;
        if self.target != Target::Taken {
            store.attachments().retain(&self.key, &[]).await?;
        }
        Ok(())
    }

    async fn commit_placeholder(
        &mut self,
        store: &dyn Store,
        change: SessionChange,
    ) -> Result<(), StoreError> {
        if let Target::Placeholder(version) = self.target {
            let (key, record) = (self.key.clone(), Some(PLACEHOLDER.into()));
            let is_done = commit(store, SessionChange { key, version, record, ..change }).await?;
            self.target = if is_done { Target::Placeholder(version + 1) } else { Target::Taken };
        }
        Ok(())
    }
}

async fn commit(store: &dyn Store, session: SessionChange) -> Result<bool, StoreError> {
    let commit = Commit { session: Some(session), ..Commit::default() };
    Ok(store.commit(commit).await? == CommitOutcome::Done)
}

//! Reads a session's log as a model may see it.

use std::ops::Range;

use super::Engine;
use crate::{
    conversation::{Entry, History},
    session::{Session, SessionKey},
    store::{List, StoreError},
};

impl Engine {
    /// The finished turns of `session`.
    pub(super) async fn history(
        &self,
        key: &SessionKey,
        session: &Session,
    ) -> Result<History, StoreError> {
        let log = &session.log;
        Ok(History {
            summary: self.items(key, List::Summaries, 0..log.summarised.into()).await?.pop(),
            entries: self
                .entries(key, session, log.context_from..log.end - session.head.saved)
                .await?,
        })
    }

    /// Entries of the log, without the raw blocks that no longer hold.
    pub(super) async fn entries(
        &self,
        key: &SessionKey,
        session: &Session,
        range: Range<u64>,
    ) -> Result<Vec<Entry>, StoreError> {
        let plain = session.log.plain_before.saturating_sub(range.start);
        let mut entries: Vec<Entry> = self.items(key, List::Log, range).await?;
        entries.iter_mut().take(plain as usize).for_each(|entry| drop(entry.take_raw()));
        Ok(entries)
    }
}

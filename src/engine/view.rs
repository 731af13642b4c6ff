//! Reads sessions for those who show them.

use std::sync::Weak;

use super::{ConfigSnapshot, Engine, Progress, live::decode};
use crate::{
    conversation::Entry,
    session::{Queued, Session, SessionKey},
    settings::SettingsScope,
    store::{List, SessionQuery, StoreError},
};

/// A session at one moment. One that was never used is empty.
#[derive(Clone, Debug)]
pub struct SessionView {
    /// Its key.
    pub key: SessionKey,
    /// Its record.
    pub session: Session,
}

impl SessionView {
    /// What decides its settings, for an owner or for anyone else.
    pub fn scope<'a>(&self, setup: &'a ConfigSnapshot, owner: bool) -> SettingsScope<'a> {
        setup.scope(&self.key, self.session.chat.as_ref(), owner)
    }
}

/// A page of sessions, the latest first.
#[derive(Clone, Debug)]
pub struct Views {
    /// The sessions.
    pub views: Vec<SessionView>,
    /// Where the next page starts, if there may be one.
    pub cursor: Option<String>,
    /// How many sessions there are in all.
    pub total: u64,
}

/// The end of a conversation, or an earlier stretch of it.
#[derive(Clone, Debug)]
pub struct Transcript {
    /// The session.
    pub view: SessionView,
    /// The index of the first of `entries`; earlier ones exist unless it is 0.
    pub first: u64,
    /// The finished turns' entries, oldest first.
    pub entries: Vec<Entry>,
    /// The messages that wait for an answer; the first is being answered.
    pub queue: Vec<Queued>,
    /// That answer so far, if this replica is writing it.
    pub progress: Option<Progress>,
}

impl Engine {
    /// One session.
    pub async fn view(&self, key: &SessionKey) -> Result<SessionView, StoreError> {
        let record = self.store.load(key.as_str()).await?;
        let session = record.map(|record| decode(&record.bytes, key.as_str())).transpose()?;
        Ok(SessionView { key: key.clone(), session: session.unwrap_or_default() })
    }

    /// A page of sessions.
    pub async fn views(&self, query: &SessionQuery) -> Result<Views, StoreError> {
        let page = self.store.list(query).await?;
        let views = page.sessions.into_iter().map(|(key, record)| {
            Ok(SessionView { session: decode(&record.bytes, &key)?, key: SessionKey::stored(key) })
        });
        Ok(Views {
            views: views.collect::<Result<_, StoreError>>()?,
            cursor: page.cursor,
            total: page.total,
        })
    }

    /// Up to `limit` entries before the index `before`, or before the end.
    pub async fn transcript(
        &self,
        key: &SessionKey,
        before: Option<u64>,
        limit: u64,
    ) -> Result<Transcript, StoreError> {
        let (view, queue) = self.view_with_queue(key).await?;
        let finished = view.session.log.end - view.session.head.saved;
        let end = before.map_or(finished, |before| before.min(finished));
        let first = end.saturating_sub(limit);
        let entries = self.items(key, List::Log, first..end).await?;
        let live = self.live.lock().get(key).and_then(Weak::upgrade);
        let progress = live.and_then(|live| live.feed.lock().upgrade()).map(|feed| {
            feed.publish(self);
            feed.progress()
        });
        Ok(Transcript { view, first, entries, queue, progress })
    }

    /// Reads again if a turn ends between the two reads, or it would be in neither queue nor log.
    async fn view_with_queue(
        &self,
        key: &SessionKey,
    ) -> Result<(SessionView, Vec<Queued>), StoreError> {
        let mut view = self.view(key).await?;
        loop {
            let range = view.session.queue.clone();
            let queue = self.items(key, List::Queue, range.clone()).await?;
            if queue.len() as u64 == range.end - range.start {
                return Ok((view, queue));
            }
            view = self.view(key).await?;
            if view.session.queue == range {
                return Ok((view, queue));
            }
        }
    }

    /// How many turns are running here.
    pub fn running_turns(&self) -> usize {
        super::MAX_TURNS - self.turns.available_permits()
    }
}

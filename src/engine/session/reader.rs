//! Reads sessions without changing them.

use std::{ops::Range, sync::Arc, time::Duration};

use serde::de::DeserializeOwned;

use super::ActiveSessions;
use crate::{
    clock::now_ms,
    conversation::{Entry, History, Question, Reply},
    engine::{ConfigSnapshot, ReplyProgress},
    session::{QueuedTurn, Session, SessionKey},
    settings::SettingsScope,
    store::{List, SessionQuery, StoreError, table::decode},
    text,
};

const MAX_POLLS: usize = 1000;
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A session at one moment. One that was never used is empty.
#[derive(Clone, Debug)]
pub struct SessionView {
    pub key: SessionKey,
    pub session: Session,
}

impl SessionView {
    /// A temporary level stays in the stored record until the session's next request.
    fn new(key: SessionKey, mut session: Session) -> Self {
        session.expire_levels(now_ms());
        Self { key, session }
    }

    /// Its defaults and caps, for an owner or for anyone else.
    pub fn scope<'a>(&self, snapshot: &'a ConfigSnapshot, owner: bool) -> SettingsScope<'a> {
        snapshot.scope(&self.key, self.session.chat.as_ref(), owner)
    }
}

/// A page of sessions, the most recently used first.
#[derive(Clone, Debug)]
pub struct SessionViews {
    pub views: Vec<SessionView>,
    /// Where the next page starts, if there may be one.
    pub cursor: Option<String>,
    /// How many sessions there are in all.
    pub total: u64,
}

/// A range of a conversation, with the turns that are not finished.
#[derive(Clone, Debug)]
pub struct Transcript {
    pub view: SessionView,
    /// The index of the first of `entries`. Earlier entries exist unless it is 0.
    pub first: u64,
    /// Entries of finished turns, oldest first.
    pub entries: Vec<Entry>,
    /// The first of these is running.
    pub queue: Vec<QueuedTurn>,
    /// The running turn's reply so far, if this replica is writing it.
    pub progress: Option<ReplyProgress>,
}

#[derive(Clone)]
pub struct SessionReader(pub(in crate::engine) Arc<ActiveSessions>);

impl SessionReader {
    pub async fn view(&self, key: &SessionKey) -> Result<SessionView, StoreError> {
        let record = self.0.store().load(key.as_str()).await?;
        let session = record.map(|record| self.session(key.as_str(), &record.bytes));
        Ok(SessionView::new(key.clone(), session.unwrap_or_default()))
    }

    /// Waits until `holds` for a session. Returns `false` if that takes more than some ten seconds.
    pub async fn wait_until(
        &self,
        key: &SessionKey,
        holds: impl Fn(&Session) -> bool,
    ) -> Result<bool, StoreError> {
        // The session may be another replica's, whose commits no local handle would show.
        for _ in 0..MAX_POLLS {
            if holds(&self.view(key).await?.session) {
                return Ok(true);
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        Ok(false)
    }

    pub async fn list(&self, query: &SessionQuery) -> Result<SessionViews, StoreError> {
        let page = self.0.store().list(query).await?;
        let views = page.sessions.into_iter().map(|(key, record)| {
            let session = self.session(&key, &record.bytes);
            SessionView::new(SessionKey::stored(key), session)
        });
        Ok(SessionViews { views: views.collect(), cursor: page.cursor, total: page.total })
    }

    fn session(&self, key: &str, record: &[u8]) -> Session {
        let session = Session::from_record(record).unwrap_or_else(|| Session::in_place_of(record));
        if session.unreadable_record.is_some() {
            self.0.unreadable().insert(key);
        }
        session
    }

    /// Up to `limit` entries before the index `before`, or before the end.
    pub async fn transcript(
        &self,
        key: &SessionKey,
        before: Option<u64>,
        limit: u64,
    ) -> Result<Transcript, StoreError> {
        let (view, queue) = self.view_with_queue(key).await?;
        let end = view.session.finished_log_end().min(before.unwrap_or(u64::MAX));
        let first = end.saturating_sub(limit);
        let note = |_| {
            Entry::Reply(Reply {
                text: text::history_entry_damaged().to_string(),
                ..Reply::default()
            })
        };
        let entries = self.each_item(key, List::Log, first..end).await?;
        let entries = entries.into_iter().map(|entry| entry.unwrap_or_else(note)).collect();
        let reply = self.0.find(key).and_then(|handle| handle.reply.lock().upgrade());
        Ok(Transcript {
            view,
            first,
            entries,
            queue,
            progress: reply.map(|reply| reply.progress()),
        })
    }

    /// The questions that got no answer and came before one of the entries at `positions`, each with
    /// its position.
    pub async fn unanswered(
        &self,
        view: &SessionView,
        positions: Range<u64>,
    ) -> Result<Vec<(u64, Question)>, StoreError> {
        let mut found = Vec::new();
        for kept in view.session.log.unanswered.iter().filter(|it| positions.contains(&it.position))
        {
            let item = self.each_item(&view.key, List::Unanswered, kept.index..kept.index + 1);
            if let Some(Ok(Entry::Question(question))) = item.await?.pop() {
                found.push((kept.position, question));
            }
        }
        Ok(found)
    }

    /// A session with its queued turns. If a turn ends between the two reads, both are repeated,
    /// because that turn would be in neither the queue nor the log.
    pub async fn view_with_queue(
        &self,
        key: &SessionKey,
    ) -> Result<(SessionView, Vec<QueuedTurn>), StoreError> {
        let mut view = self.view(key).await?;
        loop {
            let range = view.session.queue.clone();
            let queue = self.each_item(key, List::Queue, range.clone()).await?;
            if queue.len() as u64 == range.end - range.start {
                let kept =
                    range.zip(queue).filter(|(index, _)| !view.session.withdrawn.contains(index));
                let queue = kept.filter_map(|(_, turn)| turn.ok()).collect();
                return Ok((view, queue));
            }
            view = self.view(key).await?;
            if view.session.queue == range {
                return Ok((view, queue.into_iter().flatten().collect()));
            }
        }
    }

    /// The finished turns, as a model sees them.
    pub(in crate::engine) async fn history(
        &self,
        key: &SessionKey,
        session: &Session,
    ) -> Result<History, StoreError> {
        if session.unreadable_record.is_some() {
            self.0.unreadable().insert(key.as_str());
            return Err(StoreError::Corrupt(format!("the record of {key} could not be read")));
        }
        let summaries = 0..session.log.summarised.into();
        let entries = session.log.context_from..session.finished_log_end();
        let mut history = History {
            summary: self.items(key, List::Summaries, summaries).await?.pop(),
            entries: self.entries(key, session, entries).await?,
        };
        history.withhold(&session.log.withheld);
        Ok(history)
    }

    /// Entries of the log, without the raw blocks that are no longer valid.
    pub(in crate::engine) async fn entries(
        &self,
        key: &SessionKey,
        session: &Session,
        range: Range<u64>,
    ) -> Result<Vec<Entry>, StoreError> {
        let without_raw = session.log.raw_blocks_from.saturating_sub(range.start) as usize;
        let mut entries: Vec<Entry> = self.items(key, List::Log, range).await?;
        entries.iter_mut().take(without_raw).for_each(|entry| drop(entry.take_raw()));
        Ok(entries)
    }

    async fn items<T: DeserializeOwned>(
        &self,
        key: &SessionKey,
        list: List,
        range: Range<u64>,
    ) -> Result<Vec<T>, StoreError> {
        self.each_item(key, list, range).await?.into_iter().collect()
    }

    /// An item that cannot be decoded is an error of its own.
    async fn each_item<T: DeserializeOwned>(
        &self,
        key: &SessionKey,
        list: List,
        range: Range<u64>,
    ) -> Result<Vec<Result<T, StoreError>>, StoreError> {
        if range.is_empty() {
            return Ok(Vec::new());
        }
        let items = self.0.store().items(key.as_str(), list, range).await?;
        let report = |_: &StoreError| self.0.unreadable().insert(key.as_str());
        Ok(items.iter().map(|item| decode(item, key.as_str()).inspect_err(report)).collect())
    }
}

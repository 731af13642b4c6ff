//! Keeps a group's messages that did not address the bot, for its next question.
//!
//! Each message is a row under `<session>/<position>`, and the session's record only says up to which
//! position questions have used them. A row stays after its use, until newer ones push it out or it
//! expires. So a redelivery changes nothing, and a turn that fails loses nothing.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};
use thinkd_channel::Message;

use crate::{
    clock::now_ms,
    session::SessionKey,
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
    text::{single_line, truncate},
};

const LIFETIME_MS: u64 = 86_400_000;
const SWEEP_INTERVAL: Duration = Duration::from_secs(3600);
const MAX_MESSAGE_CHARS: usize = 2000;
/// The most text that is kept for one session.
pub(super) const MAX_BYTES: usize = 32_000;
/// How many digits of a position are the time of sending. The message's id follows.
const TIME_DIGITS: usize = 15;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BackgroundMessage {
    /// As in [`Requester`](crate::session::Requester).
    pub(super) person: String,
    pub(super) name: String,
    pub(super) text: String,
    pub(super) sent_at: u64,
    pub(super) received_at: u64,
}

impl BackgroundMessage {
    fn has_expired(&self, now: u64) -> bool {
        self.received_at.saturating_add(LIFETIME_MS) <= now
    }
}

/// The messages and edits of one batch of events, which share a commit.
#[derive(Default)]
pub(super) struct BackgroundBatch(Vec<SessionBatch>);

struct SessionBatch {
    session: SessionKey,
    limit: usize,
    messages: Vec<Incoming>,
}

struct Incoming {
    /// Padded, so that numbers sort as text.
    id: String,
    is_edit: bool,
    row: BackgroundMessage,
}

/// The session that a message belongs to, how many it keeps, and who wrote the message.
pub(super) struct BackgroundOrigin<'a> {
    pub(super) session: &'a SessionKey,
    pub(super) limit: usize,
    pub(super) person: &'a str,
    pub(super) name: &'a str,
}

impl BackgroundBatch {
    pub(super) fn add(&mut self, origin: &BackgroundOrigin<'_>, message: &Message, is_edit: bool) {
        let Some(id) = message.id.as_ref().filter(|_| origin.limit > 0) else { return };
        let files = message.attachments.iter();
        let files = files.map(|file| format!("[Not shown: {}]\n", single_line(&file.name, 80)));
        let text = files.collect::<String>() + &message.with_extras(&message.text);
        let received_at = now_ms();
        let row = BackgroundMessage {
            person: origin.person.into(),
            name: single_line(origin.name, 64),
            text: truncate(text.trim(), MAX_MESSAGE_CHARS),
            sent_at: message.sent_at.unwrap_or(received_at),
            received_at,
        };
        let incoming = Incoming { id: format!("{:0>20}", id.0), is_edit, row };
        match self.0.iter_mut().find(|batch| batch.session == *origin.session) {
            Some(batch) => batch.messages.push(incoming),
            None => self.0.push(SessionBatch {
                session: origin.session.clone(),
                limit: origin.limit,
                messages: vec![incoming],
            }),
        }
    }
}

#[derive(Clone)]
pub(super) struct BackgroundMessages(Table<BackgroundMessage>);

impl BackgroundMessages {
    pub(super) fn new(tables: &Tables) -> Self {
        Self(tables.table(TableId::BackgroundMessages))
    }

    /// Empties `batch` into the store. A failure only loses the batch, because on a full disk the
    /// questions and commands behind it must still get through.
    pub(super) async fn store(&self, batch: &mut BackgroundBatch) {
        let stored = async {
            let mut changes = Vec::new();
            for session in std::mem::take(&mut batch.0) {
                changes.extend(self.changes(session).await?);
            }
            Ok::<_, StoreError>(changes.is_empty() || self.0.commit(changes).await?)
        };
        if let Err(error) = stored.await {
            tracing::warn!("a group's messages were not kept as context: {error}");
        }
    }

    async fn changes(&self, batch: SessionBatch) -> Result<Vec<ValueChange>, StoreError> {
        let stored = self.of(&batch.session).await?;
        // Each row says whether it has changed.
        let mut rows: BTreeMap<_, _> =
            stored.into_iter().map(|(position, row)| (position, (row, false))).collect();
        for Incoming { id, is_edit, row } in batch.messages {
            let known =
                rows.iter_mut().find(|(position, _)| position.get(TIME_DIGITS..) == Some(&id));
            match known {
                Some((_, (old, changed))) if is_edit && old.text != row.text => {
                    (old.text, *changed) = (row.text, true);
                }
                None if !is_edit && !row.text.is_empty() => {
                    rows.insert(format!("{:0TIME_DIGITS$}{id}", row.sent_at), (row, true));
                }
                _ => {}
            }
        }
        let mut bytes = 0;
        let changes =
            rows.iter().rev().enumerate().filter_map(|(newer, (position, (row, changed)))| {
                bytes += row.text.len();
                let key = || format!("{}/{position}", batch.session);
                match newer < batch.limit && bytes <= MAX_BYTES {
                    true => changed.then(|| self.0.put(&key(), row)),
                    false => Some(self.0.remove(&key())),
                }
            });
        Ok(changes.collect())
    }

    /// The messages of `session` that come after the position `used` and have not expired, oldest
    /// first, each with its position.
    pub(super) async fn unused(
        &self,
        session: &SessionKey,
        used: &str,
    ) -> Result<Vec<(String, BackgroundMessage)>, StoreError> {
        let (mut rows, now) = (self.of(session).await?, now_ms());
        rows.retain(|(position, row)| position.as_str() > used && !row.has_expired(now));
        Ok(rows)
    }

    /// The changes that remove all messages of `session`, and the position of the last one.
    pub(super) async fn removal(
        &self,
        session: &SessionKey,
    ) -> Result<(Vec<ValueChange>, String), StoreError> {
        let mut rows = self.of(session).await?;
        let changes =
            rows.iter().map(|(position, _)| self.0.remove(&format!("{session}/{position}")));
        Ok((changes.collect(), rows.pop().map(|(position, _)| position).unwrap_or_default()))
    }

    async fn of(
        &self,
        session: &SessionKey,
    ) -> Result<Vec<(String, BackgroundMessage)>, StoreError> {
        let rows = self.0.scan(&format!("{session}/")).await?.into_iter();
        Ok(rows.filter_map(|(position, row)| Some((position, row.ok()?))).collect())
    }

    /// Removes the messages that have expired, until the future is dropped.
    pub(super) async fn expire(self) {
        loop {
            let now = now_ms();
            if let Err(error) = self.remove_where(|row| row.has_expired(now)).await {
                tracing::warn!("old group messages were not removed: {error}");
            }
            tokio::time::sleep(SWEEP_INTERVAL).await;
        }
    }

    /// Removes the matching messages of all sessions, and any that cannot be read.
    pub(super) async fn remove_where(
        &self,
        matches: impl Fn(&BackgroundMessage) -> bool,
    ) -> Result<(), StoreError> {
        let rows = self.0.scan("").await?.into_iter();
        let found = rows.filter(|(_, row)| row.as_ref().ok().is_none_or(&matches));
        let changes: Vec<_> = found.map(|(key, _)| self.0.remove(&key)).collect();
        for changes in changes.chunks(1000) {
            self.0.commit(changes).await?;
        }
        Ok(())
    }
}

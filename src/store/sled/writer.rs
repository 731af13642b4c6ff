//! The one thread that writes. Commits that come while it waits for the disk share the next wait.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use super::draft::Draft;
use super::shared::Shared;
use crate::store::{Commit, Committed, Hint, StoreError};

/// A group takes no further commit once it has this many, or this much content.
const GROUP_COMMITS: usize = 512;
const GROUP_BYTES: usize = 1 << 20;

type Outcome = Result<Committed, StoreError>;
type Reply = oneshot::Sender<Outcome>;

pub(super) enum Job {
    Commit(Box<Commit>, Reply),
    Close(oneshot::Sender<()>),
}

pub(super) struct Writer {
    shared: Arc<Shared>,
    hints: mpsc::UnboundedSender<Hint>,
    /// Whether anything was written since the last sync.
    dirty: bool,
}

/// A commit that has been judged and waits for the disk.
struct Judged {
    outcome: Outcome,
    reply: Reply,
    unsynced: bool,
    /// Set if it leaves unfinished work with an earlier process, as an import does.
    abandoned: Option<Hint>,
    #[cfg(debug_assertions)]
    crash_after: bool,
}

impl Writer {
    pub(super) fn new(shared: Arc<Shared>, hints: mpsc::UnboundedSender<Hint>) -> Self {
        Self { shared, hints, dirty: false }
    }

    pub(super) fn run(mut self, mut jobs: mpsc::Receiver<Job>) {
        let mut closers = Vec::new();
        while let Some(first) = jobs.blocking_recv() {
            let (mut group, mut bytes, mut next) = (Vec::new(), 0, Some(first));
            while let Some(job) = next {
                match job {
                    Job::Commit(commit, reply) => {
                        bytes += commit.bytes();
                        group.push((*commit, reply));
                    }
                    Job::Close(reply) => {
                        jobs.close();
                        closers.push(reply);
                    }
                }
                let has_room = group.len() < GROUP_COMMITS && bytes < GROUP_BYTES;
                next = has_room.then(|| jobs.try_recv().ok()).flatten();
            }
            self.write(group, bytes);
        }
        if let Err(error) = self.sync() {
            tracing::error!("{}", self.shared.folder.explain(&error));
        }
        self.shared.settle(Err(StoreError::closed()));
        drop(closers);
    }

    fn write(&mut self, group: Vec<(Commit, Reply)>, bytes: usize) {
        let shared = self.shared.clone();
        if let Err(error) = shared.health().and_then(|()| shared.folder.room_for(bytes)) {
            return group.into_iter().for_each(|(_, reply)| drop(reply.send(Err(error.clone()))));
        }
        let mut draft = Draft::new(&shared.db);
        let mut judged = group.into_iter().map(|job| self.judge(&mut draft, job)).collect();
        // After a failed write or sync nobody knows what the disk holds, until it is read afresh.
        let stored = self.store(draft, &mut judged).map_err(|error| {
            let error =
                StoreError(format!("{}; then restart thinkd", shared.folder.explain(&error)));
            tracing::error!("{error}");
            error
        });
        shared.settle(stored.clone());
        for commit in judged {
            self.answer(commit, stored.clone());
        }
    }

    fn judge(&self, draft: &mut Draft, (commit, reply): (Commit, Reply)) -> Judged {
        let abandoned = commit.session.as_ref().and_then(|change| {
            let created = change.version == 0 && change.record.is_some();
            let holder =
                change.holder.as_ref().filter(|it| created && **it != self.shared.replica)?;
            Some(Hint::Abandoned { session: change.key.clone(), holder: holder.clone() })
        });
        let unsynced = commit.unsynced;
        #[cfg(debug_assertions)]
        let counts = commit.session.is_some();
        let outcome = draft.add(commit).map_err(|error| self.shared.folder.explain(&error));
        let done = outcome == Ok(Committed::Done);
        Judged {
            outcome,
            reply,
            unsynced,
            abandoned: abandoned.filter(|_| done),
            #[cfg(debug_assertions)]
            crash_after: counts && done && crate::store::crash::before_write(),
        }
    }

    /// Writes the group. Commits that need no sync are answered before it, and leave `judged`.
    fn store(&mut self, draft: Draft, judged: &mut Vec<Judged>) -> sled::Result<()> {
        let (batch, keys) = draft.finish()?;
        if !keys.is_empty() {
            self.dirty = true;
            self.shared.apply(batch, keys)?;
            self.shared.db.flush()?;
        }
        #[cfg(debug_assertions)]
        if judged.iter().any(|commit| commit.crash_after) {
            self.sync()?;
            std::process::abort();
        }
        let needs_sync = |commit: &Judged| match commit.outcome {
            Ok(Committed::Done) => !commit.unsynced,
            Ok(Committed::Repeat) => true,
            Ok(Committed::Conflict) | Err(_) => false,
        };
        if judged.iter().any(needs_sync) {
            for commit in judged.extract_if(.., |commit| !needs_sync(commit)) {
                self.answer(commit, Ok(()));
            }
            self.sync()?;
        }
        Ok(())
    }

    fn sync(&mut self) -> sled::Result<()> {
        if std::mem::take(&mut self.dirty) {
            self.shared.folder.sync()?;
        }
        Ok(())
    }

    fn answer(&self, commit: Judged, stored: Result<(), StoreError>) {
        if let (Some(hint), Ok(())) = (commit.abandoned, &stored) {
            let _ = self.hints.send(hint);
        }
        let _ = commit.reply.send(stored.and(commit.outcome));
    }
}

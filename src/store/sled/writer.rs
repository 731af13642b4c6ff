//! The writer thread. Commits that arrive while it waits for the disk are synced together in the
//! next batch.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use super::batch::CommitBatch;
use super::journal::Journal;
use super::shared::SharedDb;
use crate::store::{Commit, CommitOutcome, StoreError, StoreEvent};

/// A batch is closed once it has this many commits or this many bytes.
const MAX_BATCH_COMMITS: usize = 512;
const MAX_BATCH_BYTES: usize = 1 << 20;

type CommitResult = Result<CommitOutcome, StoreError>;
type ResultSender = oneshot::Sender<CommitResult>;

pub(super) enum WriterCommand {
    Commit(Box<Commit>, ResultSender),
    Close(oneshot::Sender<()>),
}

pub(super) struct CommitWriter {
    shared: Arc<SharedDb>,
    events: mpsc::UnboundedSender<StoreEvent>,
    journal: Journal,
}

/// A commit whose outcome is known, but whose batch is not on disk yet.
struct PendingCommit {
    outcome: CommitResult,
    reply: ResultSender,
    /// Set if the commit creates a session that an earlier process holds, as an import can.
    abandoned: Option<StoreEvent>,
    #[cfg(debug_assertions)]
    crash_after: bool,
}

impl CommitWriter {
    pub(super) fn new(
        shared: Arc<SharedDb>,
        journal: Journal,
        events: mpsc::UnboundedSender<StoreEvent>,
    ) -> Self {
        Self { shared, events, journal }
    }

    pub(super) fn run(mut self, mut commands: mpsc::Receiver<WriterCommand>) {
        let mut close_waiters = Vec::new();
        while let Some(first) = commands.blocking_recv() {
            let (mut commits, mut bytes, mut next) = (Vec::new(), 0, Some(first));
            while let Some(command) = next {
                match command {
                    WriterCommand::Commit(commit, reply) => {
                        bytes += commit.bytes();
                        commits.push((*commit, reply));
                    }
                    WriterCommand::Close(reply) => {
                        commands.close();
                        close_waiters.push(reply);
                    }
                }
                let has_room = commits.len() < MAX_BATCH_COMMITS && bytes < MAX_BATCH_BYTES;
                next = has_room.then(|| commands.try_recv().ok()).flatten();
            }
            self.write(commits, bytes);
            if self.journal.is_full() {
                self.start_generation();
            }
        }
        self.start_generation();
        self.shared.close();
        drop(close_waiters);
    }

    fn write(&mut self, commits: Vec<(Commit, ResultSender)>, bytes: usize) {
        let shared = self.shared.clone();
        if let Err(error) = shared.health().and_then(|()| shared.folder.check_free_space(bytes)) {
            return commits.into_iter().for_each(|(_, reply)| drop(reply.send(Err(error.clone()))));
        }
        let mut batch = CommitBatch::new(&shared.db);
        let pending: Vec<_> =
            commits.into_iter().map(|command| self.prepare(&mut batch, command)).collect();
        let written = batch.finish().and_then(|writes| {
            if !writes.is_empty() {
                self.journal.append(&writes)?;
            }
            Ok(writes)
        });
        #[cfg(debug_assertions)]
        if pending.iter().any(|commit| commit.crash_after) {
            std::process::abort();
        }
        let stored = written
            .map_err(|error| shared.fail(&error))
            .and_then(|writes| shared.apply(&mut self.journal, writes));
        for commit in pending {
            self.respond(commit, stored.clone());
        }
    }

    fn prepare(
        &self,
        batch: &mut CommitBatch,
        (commit, reply): (Commit, ResultSender),
    ) -> PendingCommit {
        let abandoned = commit.session.as_ref().and_then(|change| {
            let created = change.version == 0 && change.record.is_some();
            let holder =
                change.holder.as_ref().filter(|it| created && **it != self.shared.replica)?;
            Some(StoreEvent::Abandoned { session: change.key.clone(), holder: holder.clone() })
        });
        #[cfg(debug_assertions)]
        let counts = commit.session.is_some();
        let outcome = batch.add(commit).map_err(|error| self.shared.folder.store_error(&error));
        let done = outcome == Ok(CommitOutcome::Done);
        PendingCommit {
            outcome,
            reply,
            abandoned: abandoned.filter(|_| done),
            #[cfg(debug_assertions)]
            crash_after: counts && done && crate::store::crash::before_write(),
        }
    }

    /// After a failure the tree may lack some journal records, so the journal must be kept.
    fn start_generation(&mut self) {
        if self.shared.health().is_ok()
            && let Err(error) = self.journal.start_generation(&self.shared.db)
        {
            self.shared.fail(&error);
        }
    }

    fn respond(&self, commit: PendingCommit, stored: Result<(), StoreError>) {
        if let (Some(event), Ok(())) = (commit.abandoned, &stored) {
            let _ = self.events.send(event);
        }
        let _ = commit.reply.send(stored.and(commit.outcome));
    }
}

//! The writer thread. Commits that arrive while it waits for the disk are synced together in the
//! next batch. Between batches it lets the [`TreeKeeper`] do its background work.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};

use tokio::sync::{mpsc, oneshot};

use super::batch::CommitBatch;
use super::compactor::CompactionReply;
use super::keeper::TreeKeeper;
use super::shared::SharedDb;
use super::space::BatchSpace;
use crate::store::{Commit, CommitOutcome, StoreError, StoreEvent};

/// A batch is closed once it has this many commits or this many bytes.
const MAX_BATCH_COMMITS: usize = 512;
const MAX_BATCH_BYTES: usize = 1 << 20;

type CommitResult = Result<CommitOutcome, StoreError>;
type ResultSender = oneshot::Sender<CommitResult>;

pub(super) enum WriterCommand {
    Commit(Box<Commit>, ResultSender),
    Compact(CompactionReply),
    Close(oneshot::Sender<()>),
}

pub(super) struct CommitWriter {
    pub(super) shared: Arc<SharedDb>,
    pub(super) events: mpsc::UnboundedSender<StoreEvent>,
    pub(super) keeper: TreeKeeper,
}

/// A commit whose outcome is known, but whose batch is not on disk yet.
struct PendingCommit {
    outcome: CommitResult,
    reply: ResultSender,
    /// Set if the commit stores a session that an earlier process holds, as an import can.
    abandoned: Option<StoreEvent>,
    #[cfg(debug_assertions)]
    crash_after: bool,
}

impl CommitWriter {
    pub(super) fn run(mut self, commands: Receiver<WriterCommand>) {
        let mut close_waiter = None;
        while close_waiter.is_none() {
            let mut next = match commands.recv_timeout(self.keeper.maintain()) {
                Ok(first) => Some(first),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            let (mut commits, mut bytes) = (Vec::new(), 0);
            while let Some(command) = next {
                match command {
                    WriterCommand::Commit(commit, reply) => {
                        bytes += commit.bytes();
                        commits.push((*commit, reply));
                    }
                    WriterCommand::Compact(reply) => self.keeper.compact(reply),
                    WriterCommand::Close(reply) => {
                        close_waiter = Some(reply);
                        break;
                    }
                }
                let has_room = commits.len() < MAX_BATCH_COMMITS && bytes < MAX_BATCH_BYTES;
                next = has_room.then(|| commands.try_recv().ok()).flatten();
            }
            self.write(commits);
        }
        self.keeper.close();
        drop((commands, close_waiter));
    }

    fn write(&mut self, commits: Vec<(Commit, ResultSender)>) {
        let shared = self.shared.clone();
        let space = BatchSpace::measure(&shared.folder, shared.buffered_bytes())
            .map_err(|it| shared.store_error(&it.into()));
        let (tree, mut space) = match self.keeper.tree().and_then(|tree| Ok((tree, space?))) {
            Ok(ready) => ready,
            Err(error) => {
                return commits.into_iter().for_each(|(_, it)| drop(it.send(Err(error.clone()))));
            }
        };
        let (pending, writes) = shared.view(&tree.database.db, |view| {
            let mut batch = CommitBatch::new(view);
            let prepare = |command| self.prepare(&mut batch, &mut space, command);
            let pending: Vec<_> = commits.into_iter().map(prepare).collect();
            (pending, batch.finish(tree.journal.summary().tally))
        });
        let stored = self.keeper.write(writes);
        #[cfg(debug_assertions)]
        if pending.iter().any(|commit| commit.crash_after) {
            std::process::abort();
        }
        for commit in pending {
            self.respond(commit, stored.clone());
        }
    }

    fn prepare(
        &self,
        batch: &mut CommitBatch,
        space: &mut BatchSpace,
        (commit, reply): (Commit, ResultSender),
    ) -> PendingCommit {
        let abandoned = commit.session.as_ref().and_then(|change| {
            let holder = change.holder.as_ref().filter(|it| **it != self.shared.replica)?;
            let is_new = change.record.is_some() && !batch.is_held(&change.key);
            is_new.then(|| StoreEvent::Abandoned {
                session: change.key.clone(),
                holder: holder.clone(),
            })
        });
        #[cfg(debug_assertions)]
        let counts = commit.session.is_some();
        let outcome = space.claim(&commit).map_err(Into::into).and_then(|()| batch.add(commit));
        let outcome = outcome.map_err(|error| self.shared.store_error(&error));
        let done = outcome == Ok(CommitOutcome::Done);
        PendingCommit {
            outcome,
            reply,
            abandoned: abandoned.filter(|_| done),
            #[cfg(debug_assertions)]
            crash_after: counts && done && crate::store::crash::before_write(),
        }
    }

    fn respond(&self, commit: PendingCommit, stored: Result<(), StoreError>) {
        if let (Some(event), Ok(())) = (commit.abandoned, &stored) {
            let _ = self.events.send(event);
        }
        let _ = commit.reply.send(stored.and(commit.outcome));
    }
}

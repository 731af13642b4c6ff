//! The one thread that writes. Commits that come while it waits for the disk share the next wait.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use super::draft::Draft;
use super::journal::Journal;
use super::shared::Shared;
use crate::store::{Commit, CommitOutcome, StoreError, StoreEvent};

/// A group takes no further commit once it has this many, or this much content.
const GROUP_COMMITS: usize = 512;
const GROUP_BYTES: usize = 1 << 20;

type Outcome = Result<CommitOutcome, StoreError>;
type Reply = oneshot::Sender<Outcome>;

pub(super) enum Job {
    Commit(Box<Commit>, Reply),
    Close(oneshot::Sender<()>),
}

pub(super) struct Writer {
    shared: Arc<Shared>,
    hints: mpsc::UnboundedSender<StoreEvent>,
    journal: Journal,
}

/// A commit that has been judged and waits for the disk.
struct Judged {
    outcome: Outcome,
    reply: Reply,
    /// Set if it leaves unfinished work with an earlier process, as an import does.
    abandoned: Option<StoreEvent>,
    #[cfg(debug_assertions)]
    crash_after: bool,
}

impl Writer {
    pub(super) fn new(
        shared: Arc<Shared>,
        journal: Journal,
        hints: mpsc::UnboundedSender<StoreEvent>,
    ) -> Self {
        Self { shared, hints, journal }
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
            if self.journal.is_full() {
                self.start_round();
            }
        }
        self.start_round();
        self.shared.close();
        drop(closers);
    }

    fn write(&mut self, group: Vec<(Commit, Reply)>, bytes: usize) {
        let shared = self.shared.clone();
        if let Err(error) = shared.health().and_then(|()| shared.folder.room_for(bytes)) {
            return group.into_iter().for_each(|(_, reply)| drop(reply.send(Err(error.clone()))));
        }
        let mut draft = Draft::new(&shared.db);
        let judged: Vec<_> = group.into_iter().map(|job| self.judge(&mut draft, job)).collect();
        let written = draft.finish().and_then(|writes| {
            if !writes.is_empty() {
                self.journal.append(&writes)?;
            }
            Ok(writes)
        });
        #[cfg(debug_assertions)]
        if judged.iter().any(|commit| commit.crash_after) {
            std::process::abort();
        }
        let stored = written
            .map_err(|error| shared.fail(&error))
            .and_then(|writes| shared.apply(&mut self.journal, writes));
        for commit in judged {
            self.answer(commit, stored.clone());
        }
    }

    fn judge(&self, draft: &mut Draft, (commit, reply): (Commit, Reply)) -> Judged {
        let abandoned = commit.session.as_ref().and_then(|change| {
            let created = change.version == 0 && change.record.is_some();
            let holder =
                change.holder.as_ref().filter(|it| created && **it != self.shared.replica)?;
            Some(StoreEvent::Abandoned { session: change.key.clone(), holder: holder.clone() })
        });
        #[cfg(debug_assertions)]
        let counts = commit.session.is_some();
        let outcome = draft.add(commit).map_err(|error| self.shared.folder.explain(&error));
        let done = outcome == Ok(CommitOutcome::Done);
        Judged {
            outcome,
            reply,
            abandoned: abandoned.filter(|_| done),
            #[cfg(debug_assertions)]
            crash_after: counts && done && crate::store::crash::before_write(),
        }
    }

    /// After a failure the tree may lack some of the journal, which must then stay.
    fn start_round(&mut self) {
        if self.shared.health().is_ok()
            && let Err(error) = self.journal.start_round(&self.shared.db)
        {
            self.shared.fail(&error);
        }
    }

    fn answer(&self, commit: Judged, stored: Result<(), StoreError>) {
        if let (Some(next_event), Ok(())) = (commit.abandoned, &stored) {
            let _ = self.hints.send(next_event);
        }
        let _ = commit.reply.send(stored.and(commit.outcome));
    }
}

//! Keeps the tree usable: writes to it, opens it again after a failure, and compacts it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::batch::BatchWrites;
use super::compactor::{CompactionReply, Compactor};
use super::folder::StoreFolder;
use super::shared::SharedDb;
use super::space;
use super::summary::TreeSummary;
use super::tree::OpenTree;
use crate::{clock, store::StoreError};

/// How often the write buffer is flushed, and the disk's space, the log's size and a failed store
/// are looked at.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// How long closing waits for a compaction. The next start begins an unfinished one again.
const MAX_COMPACTION_AT_CLOSE: Duration = Duration::from_secs(2);

pub(super) struct TreeKeeper {
    shared: Arc<SharedDb>,
    /// After a failed write, the content of the disk is unknown until the tree is opened again.
    tree: Result<OpenTree, StoreError>,
    compactor: Compactor,
    next_check: Instant,
    folder: StoreFolder,
}

impl TreeKeeper {
    pub(super) fn new(shared: Arc<SharedDb>, folder: StoreFolder, tree: OpenTree) -> Self {
        let compactor = Compactor::new(shared.clone(), &tree.journal.summary());
        Self { shared, tree: Ok(tree), compactor, next_check: Instant::now(), folder }
    }

    pub(super) fn tree(&self) -> Result<&OpenTree, StoreError> {
        self.tree.as_ref().map_err(Clone::clone)
    }

    /// Returns once `batch` is on disk and visible to readers.
    pub(super) fn write(&mut self, batch: sled::Result<BatchWrites>) -> Result<(), StoreError> {
        let tree = self.tree.as_mut().map_err(|error| error.clone())?;
        let written = batch.and_then(|BatchWrites { writes, tally, clears_conversation }| {
            if writes.is_empty() {
                return Ok(());
            }
            let mut summary = TreeSummary { tally, ..tree.journal.summary() };
            let cleared_at = clears_conversation.then(clock::now_ms);
            summary.cleared_at = summary.cleared_at.or(cleared_at);
            let started = Instant::now();
            tree.journal.append(summary, &writes)?;
            self.shared.record_sync(started.elapsed());
            self.compactor.follow(&writes, cleared_at);
            self.shared.buffer(writes);
            Ok(())
        });
        written.map_err(|error| self.fail(&error))
    }

    pub(super) fn compact(&mut self, reply: CompactionReply) {
        self.compactor.request(reply);
    }

    /// Does a short piece of background work, and returns how long the next can wait.
    pub(super) fn maintain(&mut self) -> Duration {
        let is_check_due = Instant::now() >= self.next_check;
        if is_check_due {
            space::take_reserve(&self.folder.path);
            if self.tree.as_ref().is_err_and(|error| !matches!(error, StoreError::Corrupt(_))) {
                self.reopen();
            }
            self.next_check = Instant::now() + CHECK_INTERVAL;
        }
        if let Err(error) = self.maintain_tree(is_check_due) {
            self.fail(&error);
        }
        match self.compactor.is_busy() {
            true => Duration::ZERO,
            false => self.next_check.saturating_duration_since(Instant::now()),
        }
    }

    fn maintain_tree(&mut self, is_check_due: bool) -> sled::Result<()> {
        let tree = match &mut self.tree {
            Ok(tree) => tree,
            Err(error) => {
                self.compactor.stop(error);
                return Ok(());
            }
        };
        // sled writes in the background too, and refuses all work once such a write has failed.
        tree.database.db.context.global_error()?;
        if is_check_due || tree.journal.is_full() {
            self.shared.flush(|buffer| tree.database.apply_buffer(buffer))?;
        }
        if tree.journal.is_full() {
            tree.start_generation()?;
        }
        if is_check_due || self.compactor.is_busy() {
            self.compactor.start_if_due(&self.folder, tree);
        }
        self.compactor.step(tree)
    }

    fn fail(&mut self, error: &sled::Error) -> StoreError {
        let error = self.shared.store_error(error);
        tracing::error!("{error}");
        if let Ok(tree) = self.take_tree(error.clone()) {
            let _ = tree.database.close();
        }
        error
    }

    fn take_tree(&mut self, reason: StoreError) -> Result<OpenTree, StoreError> {
        self.shared.publish(Err(reason.clone()));
        self.compactor.stop(&reason);
        std::mem::replace(&mut self.tree, Err(reason))
    }

    fn reopen(&mut self) {
        self.tree = OpenTree::open(&self.folder).map_err(|error| self.shared.store_error(&error));
        self.shared.publish(self.tree().map(|tree| tree.database.db.clone()));
        match &self.tree {
            Ok(_) => tracing::info!("the store works again"),
            Err(error @ StoreError::Corrupt(_)) => tracing::error!("{error}"),
            Err(_) => {}
        }
    }

    pub(super) fn close(mut self) {
        let deadline = Instant::now() + MAX_COMPACTION_AT_CLOSE;
        while Instant::now() < deadline {
            if !self.compactor.is_busy() {
                self.compactor.hurry();
                if let Ok(tree) = &self.tree {
                    self.compactor.start_if_due(&self.folder, tree);
                }
            }
            if !self.compactor.is_busy() || self.shared.damage().is_some() {
                break;
            }
            if let Err(error) = self.maintain_tree(false) {
                self.fail(&error);
            }
        }
        space::release_reserve(&self.folder.path);
        if let Ok(tree) = &mut self.tree
            && let Err(error) = self.shared.flush(|buffer| tree.database.apply_buffer(buffer))
        {
            self.fail(&error);
        }
        // A tree with known damage gets no seal, so the next start verifies all of it.
        if let (Ok(tree), None) = (self.take_tree(StoreError::closed()), self.shared.damage())
            && let Err(error) = tree.close()
        {
            tracing::error!("{}", self.shared.store_error(&error));
        }
    }
}

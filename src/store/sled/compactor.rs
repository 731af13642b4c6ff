//! Decides when the tree is rebuilt, and replaces it with the result.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::database::Database;
use super::folder::StoreFolder;
use super::journal::Writes;
use super::rebuild::Rebuild;
use super::shared::SharedDb;
use super::summary::TreeSummary;
use super::tree::{self, OpenTree};
use crate::{clock, store::StoreError};

/// How long the text of a cleared conversation may stay in the files of a running daemon.
const ERASE_AFTER_MS: u64 = 12 * 60 * 60 * 1000;

/// While commits keep coming, the pause after a rebuild is this many times as long as the rebuild.
const PAUSE_FACTOR: u32 = 5;
/// The store counts as idle after this long without a commit.
const IDLE_AFTER: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(300);

pub(super) type CompactionReply = oneshot::Sender<Result<(), StoreError>>;

struct RunningRebuild {
    rebuild: Rebuild,
    started: Instant,
    replies: Vec<CompactionReply>,
}

pub(super) struct Compactor {
    shared: Arc<SharedDb>,
    running: Option<RunningRebuild>,
    /// Requests that wait for the next rebuild, since a running one may have copied too early.
    requests: Vec<CompactionReply>,
    /// No rebuild starts unrequested before this.
    paused_until: Instant,
    /// Nor before this, unless the store is idle.
    throttled_until: Instant,
    last_commit: Instant,
    /// Whether cleared text is to be erased without the usual delay.
    erase_now: bool,
    /// The thread that removes the previous tree, which can take seconds.
    removal: Option<JoinHandle<()>>,
}

impl Compactor {
    pub(super) fn new(shared: Arc<SharedDb>, opened: &TreeSummary) -> Self {
        let now = Instant::now();
        Self {
            shared,
            running: None,
            requests: Vec::new(),
            paused_until: now,
            throttled_until: now,
            last_commit: now,
            erase_now: opened.cleared_at.is_some(),
            removal: None,
        }
    }

    pub(super) fn request(&mut self, reply: CompactionReply) {
        self.requests.push(reply);
    }

    /// Makes any pending work due, because the store is about to close.
    pub(super) fn hurry(&mut self) {
        (self.paused_until, self.throttled_until) = (Instant::now(), Instant::now());
        self.erase_now = true;
    }

    pub(super) fn is_busy(&self) -> bool {
        self.running.is_some() || !self.requests.is_empty()
    }

    pub(super) fn start_if_due(&mut self, folder: &StoreFolder, tree: &OpenTree) {
        if self.running.is_some() || self.requests.is_empty() && !self.is_due(tree) {
            return;
        }
        let replies = std::mem::take(&mut self.requests);
        match Rebuild::start(folder, &tree.journal.summary().tally) {
            Ok(rebuild) => {
                self.running = Some(RunningRebuild { rebuild, started: Instant::now(), replies });
            }
            Err(error) => self.report_failure(replies, self.shared.store_error(&error)),
        }
    }

    fn is_due(&self, tree: &OpenTree) -> bool {
        let TreeSummary { tally, cleared_at, built_log_bytes, built_content_bytes } =
            tree.journal.summary();
        let must_erase = cleared_at
            .is_some_and(|time| self.erase_now || clock::now_ms().abs_diff(time) >= ERASE_AFTER_MS);
        let log_bytes = tree.database.log_bytes().unwrap_or_default();
        let is_idle = self.last_commit.elapsed() >= IDLE_AFTER;
        let limit = max_log_bytes(tally.content_bytes, is_idle || self.erase_now);
        // A rebuild helps only if the log has grown since the last one, or the content has shrunk.
        let would_help = log_bytes > built_log_bytes / 8 * 9
            || tally.content_bytes < built_content_bytes / 8 * 7;
        let now = Instant::now();
        let is_throttled = now < self.throttled_until && !is_idle;
        now >= self.paused_until && !is_throttled && (must_erase || log_bytes > limit && would_help)
    }

    /// See [`Rebuild::follow`].
    pub(super) fn follow(&mut self, writes: &Writes, cleared_at: Option<u64>) {
        self.last_commit = Instant::now();
        if let Some(running) = &mut self.running
            && let Err(error) = running.rebuild.follow(writes, cleared_at)
        {
            self.abandon(self.shared.store_error(&error));
        }
    }

    /// Advances a running rebuild, and replaces `tree` after the last step. After an error it is
    /// unknown which of the two is current on disk, so the store must be opened again.
    pub(super) fn step(&mut self, tree: &mut OpenTree) -> sled::Result<()> {
        let Some(RunningRebuild { rebuild, .. }) = &mut self.running else { return Ok(()) };
        let finished = self.shared.view(&tree.database.db, |source| rebuild.step(source)).and_then(
            |is_done| match is_done.then(|| rebuild.summary()).transpose()? {
                Some(new) if new.tally != tree.journal.summary().tally => Err(tree::incomplete()),
                summary => Ok(summary),
            },
        );
        match finished {
            Ok(Some(summary)) => return self.replace(tree, summary),
            Ok(None) => {}
            Err(error) => self.abandon(self.shared.store_error(&error)),
        }
        Ok(())
    }

    fn replace(&mut self, tree: &mut OpenTree, summary: TreeSummary) -> sled::Result<()> {
        let Some(RunningRebuild { rebuild, started, replies }) = self.running.take() else {
            return Ok(());
        };
        let old = std::mem::replace(tree, OpenTree::adopt(rebuild.target, summary)?);
        self.shared.publish(Ok(tree.database.db.clone()));
        self.throttled_until = Instant::now() + PAUSE_FACTOR * started.elapsed();
        self.erase_now = false;
        tracing::debug!(bytes = summary.built_log_bytes, "the store was compacted");
        self.remove(old.database, replies);
        Ok(())
    }

    fn remove(&mut self, database: Database, replies: Vec<CompactionReply>) {
        let (shared, earlier) = (self.shared.clone(), self.removal.take());
        self.removal = Some(std::thread::spawn(move || {
            let _ = earlier.map(JoinHandle::join);
            let removed = database.discard().map_err(|error| shared.store_error(&error.into()));
            if let Err(error) = &removed {
                tracing::warn!("the store's old files were not removed: {error}");
            }
            replies.into_iter().for_each(|reply| drop(reply.send(removed.clone())));
        }));
    }

    fn abandon(&mut self, error: StoreError) {
        if let Some(RunningRebuild { rebuild, replies, .. }) = self.running.take() {
            self.remove(rebuild.target, Vec::new());
            self.report_failure(replies, error);
        }
    }

    fn report_failure(&mut self, replies: Vec<CompactionReply>, error: StoreError) {
        tracing::warn!("the store was not compacted: {error}");
        self.paused_until = Instant::now() + PAUSE_AFTER_FAILURE;
        replies.into_iter().for_each(|reply| drop(reply.send(Err(error.clone()))));
    }

    /// Ends all work, and answers the requests with `error`.
    pub(super) fn stop(&mut self, error: &StoreError) {
        if let Some(RunningRebuild { rebuild, replies, .. }) = self.running.take() {
            self.remove(rebuild.target, Vec::new());
            self.requests.extend(replies);
        }
        self.requests.drain(..).for_each(|reply| drop(reply.send(Err(error.clone()))));
        let _ = self.removal.take().map(JoinHandle::join);
    }
}

/// The size of log past which the tree is rebuilt. A new log has about twice the content. A rebuild
/// takes time and memory, so a busy store puts it off for as long as the promised size allows.
fn max_log_bytes(content_bytes: u64, is_idle: bool) -> u64 {
    if is_idle { content_bytes * 5 / 2 + (5 << 20) } else { content_bytes * 3 + (6 << 20) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_store_waits_longer_but_stays_within_three_times_its_content_and_10_mb() {
        let reserve_and_journal = (3 << 20) + (256 << 10);
        for content in [0, 2_000_000, 1 << 30] {
            assert!(max_log_bytes(content, true) < max_log_bytes(content, false));
            assert!(
                max_log_bytes(content, false) + reserve_and_journal <= 3 * content + 10_000_000
            );
        }
    }
}

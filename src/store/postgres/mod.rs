//! The backend for several replicas: one PostgreSQL database that they share.
//!
//! Reads and commits use a small pool. The coordinator has one more connection, on which it renews
//! this replica's lease and exchanges notifications. Commits are always synchronous, because a
//! database crash must not roll a session back to a version older than one that a running replica
//! has seen.

mod attachments;
mod commit;
mod connection;
mod coordinator;
mod error;
mod lease;
mod migrate;
mod peers;
mod pool;
mod read;
mod tls;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use self::connection::Connector;
use self::coordinator::Coordinator;
use self::lease::Lease;
use self::peers::PeerEvents;
use self::pool::ConnectionPool;
use super::{
    AttachmentStore, Commit, CommitOutcome, Leadership, List, Record, SessionPage, SessionPart,
    SessionQuery, Store, StoreError, StoreEvent,
};

const VACUUM_TIMEOUT: Duration = Duration::from_secs(3600);

/// A store in a PostgreSQL database. If it is dropped without being closed, the other replicas see
/// a crash.
pub struct PostgresStore {
    replica: Arc<ReplicaState>,
    commits: TaskTracker,
    /// Cancelled once the coordinator has stopped.
    stopped: CancellationToken,
    _coordinator: AbortOnDropHandle<()>,
}

/// The state that the store's methods share with the coordinator.
struct ReplicaState {
    name: String,
    connector: Connector,
    pool: ConnectionPool,
    lease: Lease,
    peers: PeerEvents,
    /// Tells the coordinator to release the lease and stop.
    leave: CancellationToken,
}

impl PostgresStore {
    /// Connects to a `postgres://` URL, creates or migrates the tables, and registers as a replica.
    ///
    /// `sslmode` and `sslrootcert` have the same meaning as in `psql`.
    pub async fn open(url: &str) -> Result<Self, StoreError> {
        let connector = Connector::from_url(url)?;
        migrate::run(&connector).await?;
        let replica = Arc::new(ReplicaState {
            name: super::new_replica_name(),
            pool: ConnectionPool::new(&connector),
            connector,
            lease: Lease::default(),
            peers: PeerEvents::default(),
            leave: CancellationToken::new(),
        });
        let (coordinator, connection) = Coordinator::join(replica.clone()).await?;
        let stopped = CancellationToken::new();
        let stopping = stopped.clone().drop_guard();
        let coordinator = AbortOnDropHandle::new(tokio::spawn(async move {
            coordinator.run(connection).await;
            drop(stopping);
        }));
        Ok(Self { replica, commits: TaskTracker::new(), stopped, _coordinator: coordinator })
    }
}

#[async_trait]
impl Store for PostgresStore {
    async fn load(&self, session: &str) -> Result<Option<Record>, StoreError> {
        self.replica.pool.load(session).await
    }

    async fn items(
        &self,
        session: &str,
        list: List,
        range: Range<u64>,
    ) -> Result<Vec<Vec<u8>>, StoreError> {
        self.replica.pool.items(session, list, range).await
    }

    async fn commit(&self, commit: Commit) -> Result<CommitOutcome, StoreError> {
        commit.check()?;
        if self.commits.is_closed() {
            return Err(StoreError::closed());
        }
        // The commit runs in its own task, so that the other replicas are notified even if the
        // caller is cancelled.
        let task = self.commits.spawn(commit::run(self.replica.clone(), commit));
        task.await.unwrap_or_else(|_| Err(StoreError::closed()))
    }

    async fn seen(&self, id: &str) -> Result<bool, StoreError> {
        self.replica.pool.seen(id).await
    }

    async fn list(&self, query: &SessionQuery) -> Result<SessionPage, StoreError> {
        self.replica.pool.list(query).await
    }

    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.replica.pool.get(key).await
    }

    async fn scan(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        self.replica.pool.scan(prefix).await
    }

    fn attachments(&self) -> &dyn AttachmentStore {
        &*self.replica
    }

    fn replica(&self) -> &str {
        &self.replica.name
    }

    fn next_holder(&self) -> String {
        self.replica.lease.next_holder().unwrap_or_else(|| self.replica.name.clone())
    }

    async fn next_event(&self) -> StoreEvent {
        self.replica.peers.next().await
    }

    async fn lead(&self, role: &str) -> Leadership {
        self.replica.lease.lead(role).await
    }

    fn holds_lease(&self) -> bool {
        self.replica.lease.is_held()
    }

    fn health(&self) -> Result<(), StoreError> {
        self.replica.lease.health()
    }

    async fn close(&self) {
        self.commits.close();
        self.commits.wait().await;
        self.replica.leave.cancel();
        self.stopped.cancelled().await;
    }

    async fn compact(&self) -> Result<(), StoreError> {
        // `VACUUM FULL` would lock the tables for as long as it runs.
        let sql =
            "VACUUM thinkd_sessions, thinkd_items, thinkd_values, thinkd_seen, thinkd_attachments";
        self.replica.pool.query(VACUUM_TIMEOUT, sql, &[]).await.map(drop)
    }

    async fn session_after(
        &self,
        after: &str,
        log_from: u64,
    ) -> Result<Option<SessionPart>, StoreError> {
        self.replica.pool.session_after(after, log_from).await
    }

    async fn value_after(&self, after: &str) -> Result<Option<(String, Vec<u8>)>, StoreError> {
        self.replica.pool.value_after(after).await
    }

    async fn seen_after(&self, after: u64) -> Result<Vec<(u64, String)>, StoreError> {
        self.replica.pool.seen_after(after).await
    }
}

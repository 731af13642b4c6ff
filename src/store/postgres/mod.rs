//! The backend for several replicas: one PostgreSQL database that they share.
//!
//! Calls go through a small pool. One more connection, the keeper's, renews this replica's lease
//! and carries hints. Every commit is synced, whether it asks to be or not, since a crash of the
//! database must not turn a session's version back under a replica that lives on.

mod commit;
mod connection;
mod hints;
mod keeper;
mod lease;
mod migrate;
mod pool;
mod read;
mod tls;

use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use self::connection::Server;
use self::hints::Hints;
use self::keeper::Keeper;
use self::lease::Lease;
use self::pool::Pool;
use super::{
    Commit, CommitOutcome, Leadership, List, Record, SessionChange, SessionPage, SessionQuery,
    Store, StoreError, StoreEvent,
};

/// A store in a PostgreSQL database. Dropping it without closing it looks like a crash to others.
pub struct PostgresStore {
    replica: Arc<Replica>,
    commits: TaskTracker,
    /// Cancelled once the keeper has stopped.
    stopped: CancellationToken,
    _keeper: AbortOnDropHandle<()>,
}

/// What calls share with the keeper.
struct Replica {
    name: String,
    pool: Pool,
    lease: Lease,
    hints: Hints,
    /// Tells the keeper to hand over and stop.
    leave: CancellationToken,
}

impl PostgresStore {
    /// Joins the replicas at a `postgres://` URL, and makes or updates the tables if need be.
    ///
    /// `sslmode` and `sslrootcert` mean what they do to `psql`.
    pub async fn open(url: &str) -> Result<Self, StoreError> {
        let server = Server::at(url)?;
        migrate::run(&server).await?;
        let replica = Arc::new(Replica {
            name: super::new_replica_name(),
            pool: Pool::new(server),
            lease: Lease::default(),
            hints: Hints::default(),
            leave: CancellationToken::new(),
        });
        let (keeper, connection) = Keeper::join(replica.clone()).await?;
        let stopped = CancellationToken::new();
        let stopping = stopped.clone().drop_guard();
        let keeper = AbortOnDropHandle::new(tokio::spawn(async move {
            keeper.run(connection).await;
            drop(stopping);
        }));
        Ok(Self { replica, commits: TaskTracker::new(), stopped, _keeper: keeper })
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
        // A task of its own tells the other replicas even if the caller goes away.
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

    fn replica(&self) -> &str {
        &self.replica.name
    }

    fn next_holder(&self) -> String {
        self.replica.lease.next_holder().unwrap_or_else(|| self.replica.name.clone())
    }

    async fn next_event(&self) -> StoreEvent {
        self.replica.hints.next().await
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

    async fn session_after(&self, after: &str) -> Result<Option<SessionChange>, StoreError> {
        self.replica.pool.session_after(after).await
    }

    async fn value_after(&self, after: &str) -> Result<Option<(String, Vec<u8>)>, StoreError> {
        self.replica.pool.value_after(after).await
    }

    async fn seen_after(&self, after: u64) -> Result<Vec<(u64, String)>, StoreError> {
        self.replica.pool.seen_after(after).await
    }
}

//! The background task that renews this replica's lease and exchanges notifications with the other
//! replicas.

use std::sync::Arc;
use std::time::Duration;

use deadpool_postgres::ClientWrapper;
use tokio::time::{Instant, sleep, sleep_until};

use super::ReplicaState;
use super::connection::{QUERY_TIMEOUT, QueryParams, query, single_row, with_timeout};
use super::lease::{LEASE_DURATION, Renewal, RenewalTime};
use super::peers::PeerNotification;
use super::read::key;
use crate::store::{StoreError, StoreEvent};

const RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

/// The delay does not grow, because the lease expires unless it is renewed within seconds.
const RECONNECT_DELAY: Duration = Duration::from_millis(250);

/// By the time a call has taken this long, the lease has expired anyway.
const CALL_TIMEOUT: Duration = LEASE_DURATION;

/// After a database outage every lease has expired. A replica therefore evicts others only after it
/// has been connected for this long, which gives them time to reconnect too.
const EVICTION_GRACE: Duration = Duration::from_secs(3);

/// Each replica reads a batch per renewal, in random order, so that the survivors share the work.
const ABANDONED: &str = "SELECT key, holder FROM thinkd_sessions
    WHERE holder IS NOT NULL AND holder NOT IN (SELECT name FROM thinkd_replicas)
    ORDER BY random() LIMIT 4096";

pub(super) struct Coordinator {
    replica: Arc<ReplicaState>,
    renewals: i64,
    next_renewal: Instant,
    /// The start of the current unbroken period of contact with the database.
    connected_since: Instant,
}

impl Coordinator {
    /// Connects and acquires the first lease.
    pub(super) async fn join(
        replica: Arc<ReplicaState>,
    ) -> Result<(Self, ClientWrapper), StoreError> {
        let now = Instant::now();
        let mut coordinator =
            Self { replica, renewals: 0, next_renewal: now, connected_since: now };
        let connection = with_timeout(QUERY_TIMEOUT, coordinator.listen()).await?;
        with_timeout(QUERY_TIMEOUT, coordinator.renew(&connection)).await?;
        Ok((coordinator, connection))
    }

    /// Runs until the store is closed, and then releases this replica's lease.
    pub(super) async fn run(mut self, connection: ClientWrapper) {
        let replica = self.replica.clone();
        let mut connection = Some(connection);
        tokio::select! {
            () = self.stay_connected(&mut connection) => {}
            () = replica.lease.watch() => {}
            () = replica.leave.cancelled() => {}
        }
        replica.lease.end();
        if let Err(error) = with_timeout(CALL_TIMEOUT, self.leave(connection)).await {
            tracing::warn!("other replicas must wait for this one's lease to run out: {error}");
        }
        replica.pool.close();
    }

    /// Renews the lease and sends notifications, reconnecting after any error. Never returns.
    async fn stay_connected(&mut self, connection: &mut Option<ClientWrapper>) {
        loop {
            let step = match connection {
                Some(connection) => self.step(connection).await,
                None => self.reconnect().await.map(|fresh| *connection = Some(fresh)),
            };
            if let Err(error) = step {
                self.replica.lease.report(error);
                *connection = None;
                sleep(RECONNECT_DELAY).await;
            }
        }
    }

    async fn step(&mut self, connection: &ClientWrapper) -> Result<(), StoreError> {
        let ReplicaState { lease, peers, .. } = &*self.replica;
        tokio::select! {
            () = sleep_until(self.next_renewal) => {}
            () = lease.claimed.notified() => {}
            () = peers.resync_now.notified() => {}
            () = peers.announced.notified() => {
                return with_timeout(CALL_TIMEOUT, self.notify(connection)).await;
            }
        }
        with_timeout(CALL_TIMEOUT, self.renew(connection)).await
    }

    async fn reconnect(&mut self) -> Result<ClientWrapper, StoreError> {
        let connection = with_timeout(CALL_TIMEOUT, self.listen()).await?;
        self.replica.pool.clear();
        // Notifications may have been lost in both directions. This one also reaches its sender.
        self.replica.peers.announce([PeerNotification::Missed]);
        (self.connected_since, self.next_renewal) = (Instant::now(), Instant::now());
        Ok(connection)
    }

    async fn listen(&self) -> Result<ClientWrapper, StoreError> {
        let replica = self.replica.clone();
        let receive = move |payload: &str| replica.peers.receive(&replica.name, payload);
        let connection = self.replica.connector.connect(receive).await?;
        connection.batch_execute("LISTEN thinkd").await?;
        Ok(connection)
    }

    async fn renew(&mut self, connection: &ClientWrapper) -> Result<(), StoreError> {
        let ReplicaState { name, lease, peers, .. } = &*self.replica;
        let is_first = self.renewals == 0;
        if !is_first && lease.has_expired() {
            self.connected_since = Instant::now();
            peers.request_resync();
        }
        self.renewals += 1;
        self.next_renewal = Instant::now() + RENEWAL_INTERVAL;
        let (requested_at, wanted_roles) = (RenewalTime::now(), lease.wanted_roles());
        let (may_evict, missed) = (
            self.connected_since.elapsed() >= EVICTION_GRACE,
            PeerNotification::Missed.payload(name),
        );
        let params: QueryParams = &[
            name,
            &self.renewals,
            &wanted_roles,
            &LEASE_DURATION.as_secs_f64(),
            &may_evict,
            &missed,
        ];
        let sql = "SELECT * FROM thinkd_beat($1, $2, $3, $4, $5, $6)";
        let rows = query(connection, sql, params).await?;
        let row = single_row(&rows)?;
        lease.renew(Renewal {
            requested_at,
            was_evicted: !is_first && !row.try_get("known")?,
            roles: row.try_get("roles")?,
            live: row.try_get("live")?,
        });
        if peers.take_resync_request() {
            let sql = "SELECT key FROM thinkd_sessions WHERE holder = $1";
            let held = query(connection, sql, &[name]).await?;
            let held: Vec<_> = held.iter().map(key).collect::<Result<_, _>>()?;
            peers.push(
                [StoreEvent::Missed].into_iter().chain(held.into_iter().map(StoreEvent::Session)),
            );
        }
        let abandoned = query(connection, ABANDONED, &[]).await?;
        let abandoned = abandoned.iter().map(|row| {
            Ok(StoreEvent::Abandoned { session: key(row)?, holder: row.try_get("holder")? })
        });
        peers.replace_abandoned(abandoned.collect::<Result<_, StoreError>>()?);
        Ok(())
    }

    async fn notify(&self, connection: &ClientWrapper) -> Result<(), StoreError> {
        let ReplicaState { name, peers, .. } = &*self.replica;
        let payloads: Vec<_> = peers.take_outgoing().iter().map(|it| it.payload(name)).collect();
        if !payloads.is_empty() {
            let sql = "SELECT count(pg_notify('thinkd', payload)) FROM unnest($1::text[]) payload";
            query(connection, sql, &[&payloads]).await?;
        }
        Ok(())
    }

    /// Removes this replica from the database. It uses the coordinator's connection if that is
    /// still open, so that the removal comes after any renewal that is in flight.
    async fn leave(&self, connection: Option<ClientWrapper>) -> Result<(), StoreError> {
        let connection = match connection.filter(|it| !it.is_closed()) {
            Some(connection) => connection,
            None => self.listen().await?,
        };
        let name = &self.replica.name;
        let sql = "WITH gone AS (DELETE FROM thinkd_replicas WHERE name = $1)
            SELECT pg_notify('thinkd', $2)";
        query(&connection, sql, &[name, &PeerNotification::Missed.payload(name)]).await.map(drop)
    }
}

impl Drop for Coordinator {
    fn drop(&mut self) {
        self.replica.lease.end();
    }
}

//! The task that keeps this replica among the living: it beats, listens and notifies.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

use super::Replica;
use super::connection::{Connection, DEADLINE, Params, only, within};
use super::hints::Notice;
use super::lease::{LEASE, Moment, Renewal};
use super::read::key;
use crate::store::{StoreError, StoreEvent};

const BEAT: Duration = Duration::from_secs(1);
const RECONNECT_PAUSE: Duration = Duration::from_millis(250);

/// A call that takes longer has cost the lease anyway.
const CALL_DEADLINE: Duration = LEASE;

/// After the database was away every lease is over, so a replica judges others only once they too
/// have had this long to come back.
const GRACE: Duration = Duration::from_secs(3);

/// Each survivor tries a few thousand a beat, in an order of its own, so that they share the work.
const ABANDONED: &str = "SELECT key, holder FROM thinkd_sessions
    WHERE holder IS NOT NULL AND holder NOT IN (SELECT name FROM thinkd_replicas)
    ORDER BY random() LIMIT 4096";

pub(super) struct Keeper {
    replica: Arc<Replica>,
    beats: i64,
    next_beat: Instant,
    /// Since when it has been in touch with the database without a break.
    steady_since: Instant,
}

impl Keeper {
    /// Takes out the first lease.
    pub(super) async fn join(replica: Arc<Replica>) -> Result<(Self, Connection), StoreError> {
        let now = Instant::now();
        let mut keeper = Self { replica, beats: 0, next_beat: now, steady_since: now };
        let mut connection = within(DEADLINE, keeper.listen()).await?;
        within(DEADLINE, keeper.beat(&mut connection)).await?;
        Ok((keeper, connection))
    }

    /// Runs until told to leave.
    pub(super) async fn run(mut self, connection: Connection) {
        let replica = self.replica.clone();
        let mut connection = Some(connection);
        tokio::select! {
            () = self.keep(&mut connection) => {}
            () = replica.lease.watch() => {}
            () = replica.leave.cancelled() => {}
        }
        replica.lease.end();
        if let Err(error) = within(CALL_DEADLINE, self.leave(connection)).await {
            tracing::warn!("other replicas must wait for this one's lease to run out: {error}");
        }
        replica.pool.close();
    }

    /// Never returns.
    async fn keep(&mut self, connection: &mut Option<Connection>) {
        loop {
            let step = match connection {
                Some(connection) => self.step(connection).await,
                None => self.reconnect().await.map(|fresh| *connection = Some(fresh)),
            };
            if let Err(error) = step {
                self.replica.lease.report(error);
                *connection = None;
                sleep(RECONNECT_PAUSE).await;
            }
        }
    }

    async fn step(&mut self, connection: &mut Connection) -> Result<(), StoreError> {
        let Replica { lease, hints, .. } = &*self.replica;
        tokio::select! {
            () = sleep_until(self.next_beat) => {}
            () = lease.claimed.notified() => {}
            () = hints.fell_behind.notified() => {}
            () = hints.announced.notified() => {
                return within(CALL_DEADLINE, self.notify(connection)).await;
            }
        }
        within(CALL_DEADLINE, self.beat(connection)).await
    }

    async fn reconnect(&mut self) -> Result<Connection, StoreError> {
        let connection = within(CALL_DEADLINE, self.listen()).await?;
        self.replica.pool.clear();
        // Notices were lost in both directions, and this one comes back to its sender too.
        self.replica.hints.announce([Notice::Missed]);
        (self.steady_since, self.next_beat) = (Instant::now(), Instant::now());
        Ok(connection)
    }

    async fn listen(&self) -> Result<Connection, StoreError> {
        let replica = self.replica.clone();
        let hear = move |payload: &str| replica.hints.hear(&replica.name, payload);
        let connection = self.replica.pool.server.connect(hear).await?;
        connection.client.batch_execute("LISTEN thinkd").await?;
        Ok(connection)
    }

    async fn beat(&mut self, connection: &mut Connection) -> Result<(), StoreError> {
        let Replica { name, lease, hints, .. } = &*self.replica;
        let is_first = self.beats == 0;
        if !is_first && lease.has_run_out() {
            self.steady_since = Instant::now();
            hints.fall_behind();
        }
        self.beats += 1;
        self.next_beat = Instant::now() + BEAT;
        let (asked, wanted) = (Moment::now(), lease.wanted());
        let (judge, missed) = (self.steady_since.elapsed() >= GRACE, Notice::Missed.payload(name));
        let params: Params = &[name, &self.beats, &wanted, &LEASE.as_secs_f64(), &judge, &missed];
        let sql = "SELECT * FROM thinkd_beat($1, $2, $3, $4, $5, $6)";
        let rows = connection.query(sql, params).await?;
        let row = only(&rows)?;
        lease.renew(Renewal {
            asked,
            was_taken_for_dead: !is_first && !row.try_get("known")?,
            roles: row.try_get("roles")?,
            live: row.try_get("live")?,
        });
        if hints.take_behind() {
            let sql = "SELECT key FROM thinkd_sessions WHERE holder = $1";
            let held = connection.query(sql, &[name]).await?;
            let held: Vec<_> = held.iter().map(key).collect::<Result<_, _>>()?;
            hints.push(
                [StoreEvent::Missed].into_iter().chain(held.into_iter().map(StoreEvent::Session)),
            );
        }
        let abandoned = connection.query(ABANDONED, &[]).await?;
        let abandoned = abandoned.iter().map(|row| {
            Ok(StoreEvent::Abandoned { session: key(row)?, holder: row.try_get("holder")? })
        });
        hints.replace_abandoned(abandoned.collect::<Result<_, StoreError>>()?);
        Ok(())
    }

    async fn notify(&self, connection: &mut Connection) -> Result<(), StoreError> {
        let Replica { name, hints, .. } = &*self.replica;
        let payloads: Vec<_> = hints.take_outgoing().iter().map(|it| it.payload(name)).collect();
        if !payloads.is_empty() {
            let sql = "SELECT count(pg_notify('thinkd', payload)) FROM unnest($1::text[]) payload";
            connection.query(sql, &[&payloads]).await?;
        }
        Ok(())
    }

    /// On the keeper's own connection if there is one, so as to come after a beat under way.
    async fn leave(&self, connection: Option<Connection>) -> Result<(), StoreError> {
        let mut connection = match connection.filter(|it| !it.client.is_closed()) {
            Some(connection) => connection,
            None => self.listen().await?,
        };
        let name = &self.replica.name;
        let sql = "WITH gone AS (DELETE FROM thinkd_replicas WHERE name = $1)
            SELECT pg_notify('thinkd', $2)";
        connection.query(sql, &[name, &Notice::Missed.payload(name)]).await.map(drop)
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.replica.lease.end();
    }
}

//! This replica's view of its lease and of the leader roles that depend on it.

use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::store::{Leadership, StoreError};

/// How long after its last renewal a replica may be evicted by the others.
pub(super) const LEASE_DURATION: Duration = Duration::from_secs(5);

/// How long a replica relies on its own lease, counted from before it requested the renewal. This
/// is shorter than [`LEASE_DURATION`], so that it stops before others can evict it.
const LOCAL_LEASE_DURATION: Duration = Duration::from_secs(4);

/// An evicted replica waits this long after it rejoins before it sends messages again. By then,
/// takeovers of its sessions have finished and it has been notified of them.
const REJOIN_DELAY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Lease {
    state: Mutex<LeaseState>,
    /// Wakes the coordinator to request a role.
    pub(super) claimed: Notify,
}

#[derive(Default)]
struct LeaseState {
    renewed: Option<RenewalTime>,
    rejoin_at: Option<Instant>,
    error: Option<StoreError>,
    claims: Vec<RoleClaim>,
    live: Vec<String>,
    next_index: usize,
}

/// A time on both the monotonic and the wall clock, because the monotonic clock stops while the
/// machine is suspended.
#[derive(Clone, Copy)]
pub(super) struct RenewalTime(Instant, SystemTime);

impl RenewalTime {
    pub(super) fn now() -> Self {
        Self(Instant::now(), SystemTime::now())
    }

    fn lease_left(self) -> Duration {
        LOCAL_LEASE_DURATION
            .saturating_sub(self.0.elapsed().max(self.1.elapsed().unwrap_or_default()))
    }
}

/// A role that this replica holds or is waiting for.
struct RoleClaim {
    role: String,
    /// `None` once the role is held.
    waiter: Option<oneshot::Sender<Leadership>>,
    revoked: CancellationToken,
}

/// The database's response to a lease renewal.
pub(super) struct Renewal {
    pub(super) requested_at: RenewalTime,
    pub(super) was_evicted: bool,
    pub(super) roles: Vec<String>,
    pub(super) live: Vec<String>,
}

impl Lease {
    pub(super) fn is_held(&self) -> bool {
        let state = self.state.lock();
        !state.left().is_zero() && state.rejoin_at.is_none_or(|end| end <= Instant::now())
    }

    pub(super) fn has_expired(&self) -> bool {
        self.state.lock().left().is_zero()
    }

    pub(super) fn health(&self) -> Result<(), StoreError> {
        let state = self.state.lock();
        let expired =
            || StoreError::Unavailable("this replica's lease in PostgreSQL has run out".into());
        state.error.clone().or_else(|| state.left().is_zero().then(expired)).map_or(Ok(()), Err)
    }

    pub(super) fn next_holder(&self) -> Option<String> {
        let mut state = self.state.lock();
        state.next_index = state.next_index.wrapping_add(1);
        Some(state.live[state.next_index.checked_rem(state.live.len())?].clone())
    }

    pub(super) async fn lead(&self, role: &str) -> Leadership {
        let (waiter, granted) = oneshot::channel();
        let revoked = CancellationToken::new();
        self.state.lock().claims.push(RoleClaim {
            role: role.to_owned(),
            waiter: Some(waiter),
            revoked,
        });
        self.claimed.notify_one();
        match granted.await {
            Ok(lead) => lead,
            Err(_) => std::future::pending().await,
        }
    }

    /// The roles that this replica holds or is waiting for.
    pub(super) fn wanted_roles(&self) -> Vec<String> {
        let claims = &mut self.state.lock().claims;
        claims.retain(|claim| match &claim.waiter {
            Some(waiter) => !waiter.is_closed(),
            None => !claim.revoked.is_cancelled(),
        });
        claims.iter().map(|claim| claim.role.clone()).collect()
    }

    pub(super) fn renew(&self, renewal: Renewal) {
        let mut state = self.state.lock();
        if renewal.was_evicted {
            state.rejoin_at = Some(Instant::now() + REJOIN_DELAY);
        }
        if renewal.was_evicted || state.left().is_zero() {
            state.lose_roles();
        }
        if state.error.take().is_some() {
            tracing::info!("PostgreSQL answers again");
        }
        (state.renewed, state.live) = (Some(renewal.requested_at), renewal.live);
        if !state.left().is_zero() {
            renewal.roles.iter().for_each(|role| state.grant(role));
        }
    }

    pub(super) fn report(&self, error: StoreError) {
        if self.state.lock().error.replace(error.clone()).is_none() {
            tracing::warn!("{error}");
        }
    }

    /// Revokes the roles whenever the lease expires. Never returns.
    pub(super) async fn watch(&self) {
        loop {
            let left = self.state.lock().expire();
            tokio::time::sleep(left.unwrap_or(LOCAL_LEASE_DURATION / 8)).await;
        }
    }

    pub(super) fn end(&self) {
        let mut state = self.state.lock();
        (state.renewed, state.error) = (None, Some(StoreError::closed()));
        state.lose_roles();
    }
}

impl LeaseState {
    fn left(&self) -> Duration {
        self.renewed.map_or(Duration::ZERO, RenewalTime::lease_left)
    }

    /// Revokes the roles if the lease has expired. Otherwise returns the time that it has left.
    fn expire(&mut self) -> Option<Duration> {
        let left = self.left();
        if left.is_zero() {
            self.lose_roles();
        }
        (!left.is_zero()).then_some(left)
    }

    fn lose_roles(&mut self) {
        self.claims
            .iter()
            .filter(|claim| claim.waiter.is_none())
            .for_each(|it| it.revoked.cancel());
    }

    /// Gives `role` to the oldest claim, which may have it already.
    fn grant(&mut self, role: &str) {
        let mut claims = self.claims.iter_mut();
        if let Some(claim) =
            claims.find(|claim| claim.role == role && !claim.revoked.is_cancelled())
            && let Some(waiter) = claim.waiter.take()
        {
            let _ = waiter.send(Leadership::until(claim.revoked.clone()));
        }
    }
}

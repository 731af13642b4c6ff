//! This replica's own view of its lease, and the roles that hang on it.

use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::store::{Leadership, StoreError};

/// How long after a renewal others may take a replica for dead.
pub(super) const LEASE: Duration = Duration::from_secs(5);

/// How long it counts on that itself, from before it asked.
const OWN_LEASE: Duration = Duration::from_secs(4);

/// A replica that was taken for dead waits this long once it is back, so that takeovers that were
/// under way have ended, and it has heard of them, before it sends anything.
const PROBATION: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Lease {
    state: Mutex<State>,
    /// Wakes the keeper to ask for a role.
    pub(super) claimed: Notify,
}

#[derive(Default)]
struct State {
    renewed: Option<Moment>,
    probation_ends: Option<Instant>,
    fault: Option<StoreError>,
    claims: Vec<Claim>,
    live: Vec<String>,
    turn: usize,
}

/// A time on two clocks: the steady one stands still while the machine sleeps.
#[derive(Clone, Copy)]
pub(super) struct Moment(Instant, SystemTime);

impl Moment {
    pub(super) fn now() -> Self {
        Self(Instant::now(), SystemTime::now())
    }

    fn lease_left(self) -> Duration {
        OWN_LEASE.saturating_sub(self.0.elapsed().max(self.1.elapsed().unwrap_or_default()))
    }
}

/// A role that is wanted or held here.
struct Claim {
    role: String,
    /// `None` once the role is held.
    waiter: Option<oneshot::Sender<Leadership>>,
    over: CancellationToken,
}

/// What the database answers to a renewal.
pub(super) struct Renewal {
    /// When it was asked for.
    pub(super) asked: Moment,
    pub(super) was_taken_for_dead: bool,
    pub(super) roles: Vec<String>,
    pub(super) live: Vec<String>,
}

impl Lease {
    pub(super) fn is_held(&self) -> bool {
        let state = self.state.lock();
        !state.left().is_zero() && state.probation_ends.is_none_or(|end| end <= Instant::now())
    }

    pub(super) fn has_run_out(&self) -> bool {
        self.state.lock().left().is_zero()
    }

    pub(super) fn health(&self) -> Result<(), StoreError> {
        let state = self.state.lock();
        let lapse =
            || StoreError::Unavailable("this replica's lease in PostgreSQL has run out".into());
        state.fault.clone().or_else(|| state.left().is_zero().then(lapse)).map_or(Ok(()), Err)
    }

    pub(super) fn next_holder(&self) -> Option<String> {
        let mut state = self.state.lock();
        state.turn = state.turn.wrapping_add(1);
        Some(state.live[state.turn.checked_rem(state.live.len())?].clone())
    }

    pub(super) async fn lead(&self, role: &str) -> Leadership {
        let (waiter, granted) = oneshot::channel();
        let over = CancellationToken::new();
        self.state.lock().claims.push(Claim { role: role.to_owned(), waiter: Some(waiter), over });
        self.claimed.notify_one();
        match granted.await {
            Ok(lead) => lead,
            Err(_) => std::future::pending().await,
        }
    }

    /// The roles to keep or to get.
    pub(super) fn wanted(&self) -> Vec<String> {
        let claims = &mut self.state.lock().claims;
        claims.retain(|claim| match &claim.waiter {
            Some(waiter) => !waiter.is_closed(),
            None => !claim.over.is_cancelled(),
        });
        claims.iter().map(|claim| claim.role.clone()).collect()
    }

    pub(super) fn renew(&self, renewal: Renewal) {
        let mut state = self.state.lock();
        if renewal.was_taken_for_dead {
            state.probation_ends = Some(Instant::now() + PROBATION);
        }
        if renewal.was_taken_for_dead || state.left().is_zero() {
            state.lose_roles();
        }
        if state.fault.take().is_some() {
            tracing::info!("PostgreSQL answers again");
        }
        (state.renewed, state.live) = (Some(renewal.asked), renewal.live);
        if !state.left().is_zero() {
            renewal.roles.iter().for_each(|role| state.grant(role));
        }
    }

    pub(super) fn report(&self, fault: StoreError) {
        if self.state.lock().fault.replace(fault.clone()).is_none() {
            tracing::warn!("{fault}");
        }
    }

    /// Takes the roles away whenever the lease runs out. Never returns.
    pub(super) async fn watch(&self) {
        loop {
            let left = self.state.lock().expire();
            tokio::time::sleep(left.unwrap_or(OWN_LEASE / 8)).await;
        }
    }

    pub(super) fn end(&self) {
        let mut state = self.state.lock();
        (state.renewed, state.fault) = (None, Some(StoreError::closed()));
        state.lose_roles();
    }
}

impl State {
    fn left(&self) -> Duration {
        self.renewed.map_or(Duration::ZERO, Moment::lease_left)
    }

    /// How long the lease still lasts, if it does.
    fn expire(&mut self) -> Option<Duration> {
        let left = self.left();
        if left.is_zero() {
            self.lose_roles();
        }
        (!left.is_zero()).then_some(left)
    }

    fn lose_roles(&mut self) {
        self.claims.iter().filter(|claim| claim.waiter.is_none()).for_each(|it| it.over.cancel());
    }

    /// Gives `role` to the oldest claim, which may have it already.
    fn grant(&mut self, role: &str) {
        let mut claims = self.claims.iter_mut();
        if let Some(claim) = claims.find(|claim| claim.role == role && !claim.over.is_cancelled())
            && let Some(waiter) = claim.waiter.take()
        {
            let _ = waiter.send(Leadership::until(claim.over.clone()));
        }
    }
}

//! The calls of this process that budgets must count although the store does not have them yet.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::Counters;
use crate::{
    budget::{Balance, Limit, Payer, Unit},
    config::Config,
    money::Usd,
    store::StoreError,
};

/// How long a check waits for a commit whose outcome decides it.
const COMMIT_WAIT: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct PendingCalls(Mutex<Vec<Weak<PendingCall>>>);

/// A call counts as pending for as long as somebody holds this.
pub(super) struct PendingCall {
    payer: Arc<Payer>,
    pub(super) state: Mutex<PendingState>,
}

#[derive(Clone, Copy)]
pub(super) struct PendingState {
    tokens: u64,
    usd: Usd,
    pub(super) stage: Stage,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Unstored,
    /// A commit with the call is under way, so the counters may or may not include it.
    Committing,
    /// That commit had succeeded by this time.
    Stored(Instant),
}

impl Stage {
    fn was_stored_before(self, time: Instant) -> bool {
        matches!(self, Self::Stored(stored) if stored < time)
    }
}

impl PendingCall {
    pub(super) fn new(payer: &Arc<Payer>, tokens: u64, usd: Option<Usd>) -> Arc<Self> {
        let state = PendingState { tokens, usd: usd.unwrap_or_default(), stage: Stage::Unstored };
        Arc::new(Self { payer: payer.clone(), state: Mutex::new(state) })
    }

    /// Sets what the call has used so far.
    pub(super) fn set(&self, tokens: u64, usd: Option<Usd>) {
        let mut state = self.state.lock();
        (state.tokens, state.usd) = (tokens, usd.unwrap_or_default());
    }
}

impl PendingCalls {
    /// Adds a call that no budget could refuse, since it has already happened.
    pub(super) fn add(&self, call: &Arc<PendingCall>) {
        register(&mut self.0.lock(), call);
    }

    /// Adds `call` if what is spent and pending is under each of `limits`. Otherwise it returns the
    /// first limit that is reached. Of two simultaneous calls, one always sees the other.
    pub(super) async fn admit(
        &self,
        call: &Arc<PendingCall>,
        limits: &[Limit],
        counters: &Counters,
        config: &Config,
    ) -> Result<Result<(), Balance>, StoreError> {
        if limits.is_empty() {
            self.add(call);
            return Ok(Ok(()));
        }
        loop {
            // Holding the calls keeps those that are stored during the read from being missed.
            let read_began = Instant::now();
            let mut held = live(&self.0.lock());
            held.retain(|call| !call.state.lock().stage.was_stored_before(read_began));
            let stored = counters.balances(config, &call.payer, limits).await?;
            if let Some(verdict) = self.decide(call, &stored, read_began) {
                return Ok(verdict);
            }
            tokio::time::sleep(COMMIT_WAIT).await;
        }
    }

    /// Returns `None` if the verdict depends on whether `stored` includes a call.
    fn decide(
        &self,
        call: &Arc<PendingCall>,
        stored: &[Balance],
        read_began: Instant,
    ) -> Option<Result<(), Balance>> {
        let mut calls = self.0.lock();
        let (others, mut is_certain) = (live(&calls), true);
        for &Balance { limit, mut spent } in stored {
            let mut in_doubt = 0_u64;
            for other in others.iter().filter(|it| limit.spenders.include(&call.payer, &it.payer)) {
                let PendingState { tokens, usd, stage } = *other.state.lock();
                let sum = match stage {
                    Stage::Unstored => &mut spent,
                    _ if stage.was_stored_before(read_began) => continue,
                    Stage::Committing | Stage::Stored(_) => &mut in_doubt,
                };
                *sum = sum.saturating_add(if limit.unit == Unit::Usd { usd.0 } else { tokens });
            }
            if spent >= limit.usable {
                return Some(Err(Balance { limit, spent }));
            }
            is_certain &= spent.saturating_add(in_doubt) < limit.usable;
        }
        is_certain.then(|| {
            register(&mut calls, call);
            Ok(())
        })
    }
}

fn live(calls: &[Weak<PendingCall>]) -> Vec<Arc<PendingCall>> {
    calls.iter().filter_map(Weak::upgrade).collect()
}

fn register(calls: &mut Vec<Weak<PendingCall>>, call: &Arc<PendingCall>) {
    calls.retain(|call| call.strong_count() > 0);
    calls.push(Arc::downgrade(call));
}

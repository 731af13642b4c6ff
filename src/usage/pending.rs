//! The calls of this process that budgets must count although the store does not have them yet.
//!
//! Each call adds to running totals, so that a check takes the same time however many calls run.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;

use super::Counters;
use crate::{
    budget::{Balance, Limit, Payer, Spenders, Unit},
    config::Config,
    money::Usd,
    store::StoreError,
};

/// How long a check waits for a commit whose outcome decides it.
const COMMIT_WAIT: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// No budget has admitted the call yet.
    Proposed,
    Unstored,
    /// A commit with the call is under way, so the counters may or may not include it.
    Committing,
    /// That commit has succeeded. This stage is final.
    Stored,
}

/// The calls of one group of spenders, summed by [`Stage`] and then by [`Unit`]. The sums of stored
/// calls only grow.
#[derive(Default)]
struct StageTotals([[u128; 2]; 4]);

impl StageTotals {
    fn of(&mut self, stage: Stage, unit: Unit) -> &mut u128 {
        &mut self.0[stage as usize][unit as usize]
    }
}

/// A kind of spenders, with the agent and the person that it depends on.
type GroupKey = (Spenders, String, String);

#[derive(Default)]
pub(super) struct PendingCalls(Mutex<HashMap<GroupKey, Weak<Mutex<StageTotals>>>>);

impl PendingCalls {
    /// A call at [`Stage::Proposed`].
    pub(super) fn propose(
        &self,
        payer: &Arc<Payer>,
        tokens: u64,
        usd: Option<Usd>,
    ) -> Arc<PendingCall> {
        let mut groups = self.0.lock();
        // Groups without a call are removed only when the map would otherwise grow.
        if groups.len() + Spenders::ALL.len() > groups.capacity() {
            groups.retain(|_, totals| totals.strong_count() > 0);
            let room = groups.len() + 64;
            groups.reserve(room);
        }
        let totals = Spenders::ALL.iter().map(|&spenders| {
            let (agent, person) = spenders.agent_and_person(payer);
            let known = groups.entry((spenders, agent.into(), person.into())).or_default();
            let totals = known.upgrade().unwrap_or_default();
            *known = Arc::downgrade(&totals);
            totals
        });
        let state = Mutex::new(CallState { tokens: 0, usd: 0, stage: Stage::Proposed });
        let call = PendingCall { payer: payer.clone(), totals: totals.collect(), state };
        call.set(tokens, usd);
        Arc::new(call)
    }

    /// Admits `call` if what is spent and pending is under each of `limits`. Otherwise it returns the
    /// first limit that is reached. Of two simultaneous calls, one always sees the other.
    pub(super) async fn admit(
        &self,
        call: &PendingCall,
        limits: &[Limit],
        counters: &Counters,
        config: &Config,
    ) -> Result<Result<(), Balance>, StoreError> {
        loop {
            let stored_before: Vec<_> = limits.iter().map(|limit| call.stored(limit)).collect();
            let balances = counters.balances(config, &call.payer, limits).await?;
            if let Some(verdict) = self.decide(call, &balances, &stored_before) {
                return Ok(verdict);
            }
            tokio::time::sleep(COMMIT_WAIT).await;
        }
    }

    /// Returns `None` if the verdict depends on whether `balances` include a call. `stored_before`
    /// has the sums of the stored calls from before each balance was read.
    fn decide(
        &self,
        call: &PendingCall,
        balances: &[Balance],
        stored_before: &[u128],
    ) -> Option<Result<(), Balance>> {
        let (_one_at_a_time, mut is_certain) = (self.0.lock(), true);
        for (&Balance { limit, spent }, stored_before) in balances.iter().zip(stored_before) {
            let mut totals = call.totals[limit.spenders as usize].lock();
            let [unstored, committing, stored] =
                [Stage::Unstored, Stage::Committing, Stage::Stored]
                    .map(|stage| *totals.of(stage, limit.unit));
            let (spent, usable) = (u128::from(spent) + unstored, u128::from(limit.usable));
            if spent >= usable {
                return Some(Err(Balance { limit, spent: spent.try_into().unwrap_or(u64::MAX) }));
            }
            is_certain &= spent + committing + (stored - stored_before) < usable;
        }
        is_certain.then(|| {
            call.set_stage(Stage::Unstored);
            Ok(())
        })
    }
}

/// A call counts as pending for as long as somebody holds this.
pub(super) struct PendingCall {
    payer: Arc<Payer>,
    /// The totals that the payer's limits look at, in the order of [`Spenders::ALL`].
    totals: Vec<Arc<Mutex<StageTotals>>>,
    state: Mutex<CallState>,
}

#[derive(Clone, Copy)]
struct CallState {
    tokens: u64,
    usd: u64,
    stage: Stage,
}

impl PendingCall {
    /// Sets what the call has used so far.
    pub(super) fn set(&self, tokens: u64, usd: Option<Usd>) {
        self.change(|old| CallState { tokens, usd: usd.unwrap_or_default().0, ..old });
    }

    pub(super) fn set_stage(&self, stage: Stage) {
        self.change(|old| CallState { stage, ..old });
    }

    fn stored(&self, limit: &Limit) -> u128 {
        *self.totals[limit.spenders as usize].lock().of(Stage::Stored, limit.unit)
    }

    fn change(&self, change: impl FnOnce(CallState) -> CallState) {
        let mut state = self.state.lock();
        if state.stage == Stage::Stored {
            return;
        }
        let (old, new) = (*state, change(*state));
        for (&spenders, totals) in Spenders::ALL.iter().zip(&self.totals) {
            if spenders != Spenders::Public || self.payer.public {
                let mut totals = totals.lock();
                *totals.of(old.stage, Unit::Tokens) -= u128::from(old.tokens);
                *totals.of(old.stage, Unit::Usd) -= u128::from(old.usd);
                *totals.of(new.stage, Unit::Tokens) += u128::from(new.tokens);
                *totals.of(new.stage, Unit::Usd) += u128::from(new.usd);
            }
        }
        *state = new;
    }
}

impl Drop for PendingCall {
    fn drop(&mut self) {
        self.set(0, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Period;

    fn call(all: &PendingCalls, agent: &str, person: &str, tokens: u64) -> Arc<PendingCall> {
        let (agent, public, person) = (agent.into(), person != "owner", person.into());
        all.propose(&Arc::new(Payer { agent, person, owner: !public, public }), tokens, None)
    }

    fn limit(spenders: Spenders, usable: u64) -> Limit {
        Limit { unit: Unit::Tokens, period: Period::Day, spenders, amount: usable, usable }
    }

    #[test]
    fn a_limit_counts_the_admitted_calls_of_its_own_spenders_until_they_are_dropped() {
        let all = PendingCalls::default();
        let others = [("a", "ann", 1), ("b", "ann", 10), ("a", "bob", 100), ("a", "owner", 1000)];
        let others = others.map(|(agent, person, tokens)| call(&all, agent, person, tokens));
        others.iter().for_each(|other| other.set_stage(Stage::Unstored));
        (0..500).for_each(|number| drop(call(&all, "a", &number.to_string(), 7)));
        let own = call(&all, "a", "ann", 10_000);
        let spent = |spenders| {
            let verdict =
                all.decide(&own, &[Balance { limit: limit(spenders, 0), spent: 0 }], &[0]);
            verdict.unwrap().unwrap_err().spent
        };
        let kinds = [Spenders::Person, Spenders::PersonOnAgent, Spenders::Agent, Spenders::Public];
        assert_eq!(kinds.map(spent), [11, 1, 1101, 111]);
        drop(others);
        assert_eq!(kinds.map(spent), [0; 4]);
        assert!(all.0.lock().len() < 500);
    }

    #[test]
    fn a_call_that_is_stored_while_the_balance_is_read_leaves_the_verdict_open() {
        let (all, limit) = (PendingCalls::default(), limit(Spenders::Agent, 10));
        let (other, own) = (call(&all, "a", "bob", 10), call(&all, "a", "ann", 1));
        let admits = |spent, before| {
            all.decide(&own, &[Balance { limit, spent }], &[before]).map(|it| it.is_ok())
        };
        let before = own.stored(&limit);
        other.set_stage(Stage::Committing);
        assert_eq!(admits(0, before), None);
        other.set_stage(Stage::Stored);
        drop(other);
        assert_eq!(admits(0, before), None);
        assert_eq!(admits(10, own.stored(&limit)), Some(false));
        // On the next day, the stored call is in no balance.
        assert_eq!(admits(0, own.stored(&limit)), Some(true));
    }
}

//! The model calls of one turn, from their admission until they are stored.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use parking_lot::Mutex;

use super::{
    Accounting, Call, CallStatus, Group, Purpose, RunningCall, Totals,
    pending::{PendingCall, Stage},
};
use crate::{
    budget::{Balance, Limit, Payer},
    catalog::Model,
    clock::now_ms,
    config::Config,
    conversation::Usage,
    level::Level,
    store::{StoreError, ValueChange},
};

/// What all calls of a turn have in common.
pub struct TurnIdentity {
    pub payer: Arc<Payer>,
    /// See [`Call::name`].
    pub name: String,
    pub session: String,
    pub run: String,
}

/// A call that is about to be made.
#[derive(Clone)]
pub struct CallStart {
    pub model: Arc<Model>,
    pub level: Level,
    pub fast: Option<bool>,
    pub purpose: Purpose,
    /// The estimated size of the prompt in tokens.
    pub input: u64,
}

pub struct TurnAccount {
    accounting: Arc<Accounting>,
    pub identity: TurnIdentity,
    pub limits: Vec<Limit>,
    ended: Mutex<Vec<EndedCall>>,
    /// Whether a provider has reported its output without saying how much of it was thinking.
    pub(super) estimated_thinking: AtomicBool,
}

struct EndedCall {
    totals: Totals,
    changes: Vec<ValueChange>,
    /// `None` once the call is stored.
    pending: Option<Arc<PendingCall>>,
}

impl TurnAccount {
    pub fn new(
        accounting: &Arc<Accounting>,
        identity: TurnIdentity,
        limits: Vec<Limit>,
    ) -> Arc<Self> {
        Arc::new(Self {
            accounting: accounting.clone(),
            identity,
            limits,
            ended: Mutex::default(),
            estimated_thinking: AtomicBool::new(false),
        })
    }

    /// Lets a call start, or returns the budget that is used up.
    pub async fn start_call(
        self: &Arc<Self>,
        config: &Config,
        start: &CallStart,
    ) -> Result<Result<RunningCall, Balance>, StoreError> {
        let (pending, Accounting { pending: all, counters, .. }) =
            (self.pending(start, start.prompt()), &*self.accounting);
        let admitted = all.admit(&pending, &self.limits, counters, config).await?;
        Ok(admitted.map(|()| RunningCall::new(self.clone(), start.clone(), pending)))
    }

    /// Lets a call start without a look at the budgets. It still counts against them.
    pub fn start_unchecked(self: &Arc<Self>, start: CallStart) -> RunningCall {
        let pending = self.pending(&start, start.prompt());
        pending.set_stage(Stage::Unstored);
        RunningCall::new(self.clone(), start, pending)
    }

    pub fn has_estimated_thinking(&self) -> bool {
        self.estimated_thinking.load(Ordering::Relaxed)
    }

    /// Records that a process died during a call like `start`. Its output is unknown.
    pub fn record_interrupted(&self, start: &CallStart) {
        self.record_past(start, CallStatus::Interrupted, start.prompt());
    }

    pub(super) fn record_past(&self, start: &CallStart, status: CallStatus, usage: Usage) {
        let (pending, estimated) = (self.pending(start, usage), status != CallStatus::Completed);
        pending.set_stage(Stage::Unstored);
        self.record(Call { estimated, ..self.entry(start, status, usage) }, pending);
    }

    fn pending(&self, start: &CallStart, usage: Usage) -> Arc<PendingCall> {
        let cost = start.model.cost(usage, start.fast);
        self.accounting.pending.propose(&self.identity.payer, usage.total(), cost)
    }

    pub(super) fn entry(&self, start: &CallStart, status: CallStatus, usage: Usage) -> Call {
        let TurnIdentity { payer, name, session, run } = &self.identity;
        let group = Group {
            agent: payer.agent.clone(),
            person: payer.person.clone(),
            model: start.model.id.to_string(),
            level: start.level.word().into(),
            purpose: Some(start.purpose),
        };
        let (name, session, run) = (name.clone(), session.clone(), run.clone());
        let cost = start.model.cost(usage, start.fast);
        Call {
            at: now_ms(),
            group,
            name,
            session,
            run,
            status,
            estimated: false,
            usage,
            ms: 0,
            cost,
        }
    }

    pub(super) fn record(&self, call: Call, pending: Arc<PendingCall>) {
        pending.set(call.usage.total(), call.cost);
        let mut changes = self.accounting.counters.add(&self.identity.payer, &call);
        changes.push(self.accounting.ledger.add(&call));
        self.ended.lock().push(EndedCall {
            totals: call.totals(),
            changes,
            pending: Some(pending),
        });
    }

    /// The sum of the calls that have ended.
    pub fn totals(&self) -> Totals {
        let mut sum = Totals::default();
        self.ended.lock().iter().for_each(|call| sum += call.totals);
        sum
    }

    /// Begins to store the calls that have ended so far.
    pub fn begin_commit(&self) -> CallsInCommit<'_> {
        let commit = CallsInCommit { account: self, count: self.ended.lock().len() };
        commit.set_stage(Stage::Committing);
        commit
    }
}

/// The first `count` calls of an account, while a commit stores them. If it is dropped without
/// [`CallsInCommit::confirm`], they count as pending again.
pub struct CallsInCommit<'a> {
    account: &'a TurnAccount,
    pub count: usize,
}

impl CallsInCommit<'_> {
    /// The changes that store all but the first `stored` calls.
    pub fn changes(&self, stored: usize) -> Vec<ValueChange> {
        let ended = self.account.ended.lock();
        ended[..self.count].iter().skip(stored).flat_map(|call| call.changes.clone()).collect()
    }

    /// Records that the commit has succeeded. Returns whether it stored any new call.
    pub fn confirm(self) -> bool {
        self.set_stage(Stage::Stored);
        let mut ended = self.account.ended.lock();
        ended[..self.count].iter_mut().filter_map(|call| call.pending.take()).count() > 0
    }

    fn set_stage(&self, stage: Stage) {
        let ended = self.account.ended.lock();
        let pending = ended[..self.count].iter().filter_map(|call| call.pending.as_ref());
        pending.for_each(|call| call.set_stage(stage));
    }
}

impl Drop for CallsInCommit<'_> {
    fn drop(&mut self) {
        self.set_stage(Stage::Unstored);
    }
}

impl CallStart {
    pub(super) fn prompt(&self) -> Usage {
        Usage { input: self.input, ..Usage::default() }
    }
}

//! Checks a turn's model calls against its budgets, and stores them with the turn's commits.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use super::{TurnServices, context::TurnContext};
use crate::{
    agent::{Abandoned, TurnError},
    budget::{self, Balance, Limit, Payer},
    config::{Agent, Config},
    conversation::Usage,
    engine::{
        OwnerNotices,
        session::{SessionHandle, SessionUpdate, StoreRetry, TurnClaim},
    },
    present::costs,
    session::{QueuedTurn, Task},
    store::StoreError,
    usage::{
        Accounting, CallStart, Purpose, RunningCall, Totals, TurnAccount, TurnIdentity, until_reset,
    },
};

pub(super) struct TurnMeter {
    account: Arc<TurnAccount>,
    /// The purpose of the calls that make the turn's own answer.
    purpose: Purpose,
    /// How many calls of this turn earlier attempts have stored.
    stored_before: usize,
    /// Whether the next call repeats one during which a process died.
    repeats_lost_call: AtomicBool,
    /// Whether the next call takes the place of one that the budgets had admitted.
    replaces_call: AtomicBool,
}

impl TurnMeter {
    pub(super) fn new(
        services: &TurnServices,
        agent: &Agent,
        session: &SessionHandle,
        queued: &QueuedTurn,
    ) -> Self {
        let (purpose, name) = match &queued.task {
            Task::Scheduled(_) if session.key.is_heartbeat() => (Purpose::Heartbeat, String::new()),
            Task::Scheduled(_) => (Purpose::Job, String::new()),
            _ => (Purpose::Answer, queued.requester.name.clone()),
        };
        let payer = Arc::new(Payer::new(agent, &queued.requester, queued.owner));
        let (limits, run) = (budget::limits(agent, &payer), queued.run.clone());
        let identity = TurnIdentity { payer, name, session: session.key.to_string(), run };
        Self {
            account: TurnAccount::new(&services.accounting, identity, limits),
            purpose,
            stored_before: session.current().running.stored_calls,
            repeats_lost_call: AtomicBool::new(false),
            replaces_call: AtomicBool::new(false),
        }
    }

    /// The sum of the calls that have ended.
    pub(super) fn totals(&self) -> Totals {
        self.account.totals()
    }

    /// The tokens of the calls that have ended, without an estimate of the thinking among them.
    pub(super) fn reported_usage(&self) -> Usage {
        let usage = self.totals().usage;
        Usage {
            thinking: if self.account.has_estimated_thinking() { 0 } else { usage.thinking },
            ..usage
        }
    }

    /// Lets the next call start whatever the budgets say, since steering must not cost a person the
    /// answer that they would have had.
    pub(super) fn allow_replacement(&self) {
        self.replaces_call.store(true, Ordering::Relaxed);
    }

    /// Notes that a process died while it was calling a model for this turn. That call is estimated
    /// from the one that repeats it.
    pub(super) fn note_lost_call(&self) {
        self.repeats_lost_call.store(true, Ordering::Relaxed);
    }
}

/// Lets a call of `turn` start unless a budget is used up. It waits for as long as the store fails.
pub(super) async fn start_call(
    turn: &TurnContext<'_>,
    mut start: CallStart,
) -> Result<RunningCall, TurnError> {
    let (meter, shutdown) = (&turn.meter, &turn.services.shutdown);
    if start.purpose == Purpose::Answer {
        start.purpose = meter.purpose;
    }
    if !matches!(start.purpose, Purpose::Grade | Purpose::Transcription)
        && meter.repeats_lost_call.swap(false, Ordering::Relaxed)
    {
        meter.account.record_interrupted(&start);
    }
    if start.purpose == meter.purpose && meter.replaces_call.swap(false, Ordering::Relaxed) {
        return Ok(meter.account.start_unchecked(start));
    }
    let mut retry = StoreRetry::default();
    while !shutdown.closed.is_cancelled() {
        match meter.account.start_call(&turn.snapshot.config, &start).await {
            Ok(Ok(call)) => return Ok(call),
            Ok(Err(used)) => return Err(over_budget(used)),
            Err(error) => retry.wait(turn.session, shutdown, &error).await,
        }
    }
    Err(Abandoned.into())
}

/// The error of a call that the budget `used` has no room for.
pub(in crate::engine) fn over_budget(used: Balance) -> TurnError {
    TurnError::OverBudget(costs::over_budget(used, until_reset(used.limit.period)))
}

/// Commits `transition` together with the calls of `turn` that have ended. The session counts the
/// stored calls, so a commit that is retried stores none of them twice.
pub(super) async fn commit<T>(
    turn: &TurnContext<'_>,
    transition: impl FnMut(&mut SessionUpdate) -> T,
) -> Result<T, Abandoned> {
    let result = commit_under(&turn.output.claim, turn, transition).await;
    turn.services.outbox.start_workers(&turn.output.claim.session);
    result
}

/// Stores the calls of an attempt that a revision has ended, since their provider bills them.
pub(super) async fn store_replaced_calls(turn: &TurnContext<'_>) {
    let _ = commit_under(&turn.output.claim.for_any_revision(), turn, |_| ()).await;
}

async fn commit_under<T>(
    claim: &TurnClaim,
    turn: &TurnContext<'_>,
    mut transition: impl FnMut(&mut SessionUpdate) -> T,
) -> Result<T, Abandoned> {
    let (meter, calls) = (&turn.meter, turn.meter.account.begin_commit());
    let committed = claim.commit(|update| {
        let stored = &mut update.session.running.stored_calls;
        update.values.extend(calls.changes(stored.saturating_sub(meter.stored_before)));
        *stored = (*stored).max(meter.stored_before + calls.count);
        transition(update)
    });
    let result = committed.await?;
    if calls.confirm() {
        check_shared_budgets(turn);
    }
    Ok(result)
}

/// Tells the owners, in the background, if a shared budget is running out.
fn check_shared_budgets(TurnContext { services, snapshot, meter, .. }: &TurnContext<'_>) {
    let shared = meter.account.limits.iter().copied().filter(|limit| limit.spenders.is_shared());
    let limits: Vec<_> = shared.collect();
    if limits.is_empty() {
        return;
    }
    let (accounting, owners) = (services.accounting.clone(), services.owner_notices.clone());
    let (config, payer) = (snapshot.config.clone(), meter.account.identity.payer.clone());
    services.shutdown.tasks.spawn(async move {
        if let Err(error) = warn_owners(&accounting, &owners, &config, &payer, &limits).await {
            tracing::warn!("a budget was not checked for a warning to the owners: {error}");
        }
    });
}

async fn warn_owners(
    Accounting { counters, .. }: &Accounting,
    owners: &OwnerNotices,
    config: &Config,
    payer: &Payer,
    limits: &[Limit],
) -> Result<(), StoreError> {
    for balance in counters.balances(config, payer, limits).await? {
        if let Some(percent) = counters.claim_warning(&payer.agent, balance).await? {
            let warning = costs::warning(&payer.agent, balance, percent);
            tracing::warn!("{warning}");
            owners.send(warning).await?;
        }
    }
    Ok(())
}

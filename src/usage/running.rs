//! Measures one model call, however it ends.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{Call, CallStart, CallStatus, TurnAccount, pending::PendingCall};
use crate::{
    conversation::{Reply, Usage, estimate_tokens},
    money::Usd,
    provider::StreamDelta,
};

/// A call that fails sooner than this, with no output, was refused and costs nothing. A slower one
/// may have been thinking in silence.
const MAX_REFUSAL_TIME: Duration = Duration::from_secs(30);

/// A call that a budget has admitted. It is recorded when this is dropped, as stopped unless it has
/// completed or failed before.
pub struct RunningCall {
    account: Arc<TurnAccount>,
    start: CallStart,
    began: Instant,
    pending: Arc<PendingCall>,
    /// The bytes of reasoning, and of other output, so far.
    streamed: Mutex<(usize, usize)>,
    /// With the usage that the provider has reported.
    outcome: (CallStatus, Option<Usage>),
    /// The search service that is called in place of the model.
    service: Option<&'static str>,
    /// What the call costs on top of its tokens.
    fee: Usd,
}

impl RunningCall {
    pub(super) fn new(
        account: Arc<TurnAccount>,
        start: CallStart,
        pending: Arc<PendingCall>,
    ) -> Self {
        let (began, outcome) = (Instant::now(), (CallStatus::Stopped, None));
        Self {
            account,
            start,
            began,
            pending,
            streamed: Mutex::default(),
            outcome,
            service: None,
            fee: Usd::default(),
        }
    }

    /// Records the call under the name of a search service, and not of the model.
    pub fn for_service(mut self, name: &'static str) -> Self {
        self.service = Some(name);
        self
    }

    pub fn with_fee(mut self, fee: Usd) -> Self {
        self.fee = fee;
        self
    }

    pub fn count(&self, delta: StreamDelta<'_>) {
        match delta {
            StreamDelta::Reasoning(more) => self.streamed.lock().0 += more.len(),
            StreamDelta::Text(more) => self.streamed.lock().1 += more.len(),
        }
        let usage = self.estimate();
        self.pending.set(usage.total(), self.start.model.cost(usage, self.start.fast));
    }

    /// Records a call that a runtime has made by itself during this one.
    pub fn record_inner(&self, usage: Usage) {
        if usage.total() > 0 {
            self.account.record_past(&self.start, CallStatus::Completed, usage);
        }
    }

    /// Ends the call, and returns its usage. That is an estimate if the provider `reported` none.
    pub fn complete(mut self, reported: Usage, reply: &Reply) -> Usage {
        let arguments: usize = reply.calls.iter().map(|call| call.arguments.len()).sum();
        *self.streamed.get_mut() = (reply.reasoning.len(), reply.text.len() + arguments);
        let reported = (reported.total() > 0).then_some(reported);
        self.outcome = (CallStatus::Completed, reported);
        reported.unwrap_or_else(|| self.estimate())
    }

    pub fn fail(mut self) {
        let was_refused = self.estimate().output == 0 && self.began.elapsed() < MAX_REFUSAL_TIME;
        self.outcome = (CallStatus::Failed, was_refused.then(Usage::default));
    }

    fn estimate(&self) -> Usage {
        let (reasoning, other) = *self.streamed.lock();
        let thinking = estimate_tokens(reasoning);
        Usage { output: thinking + estimate_tokens(other), thinking, ..self.start.prompt() }
    }
}

impl Drop for RunningCall {
    fn drop(&mut self) {
        let (status, reported) = self.outcome;
        let mut usage = reported.unwrap_or_else(|| self.estimate());
        let (reasoning, other) = *self.streamed.lock();
        if usage.thinking == 0 && reasoning > 0 {
            usage.thinking = usage.output.saturating_sub(estimate_tokens(other));
            self.account.estimated_thinking.store(true, Ordering::Relaxed);
        }
        let mut call = Call {
            estimated: reported.is_none(),
            ms: self.began.elapsed().as_millis() as u64,
            ..self.account.entry(&self.start, status, usage)
        };
        if let Some(service) = self.service {
            (call.group.model, call.group.level) = (service.into(), String::new());
            (call.cost, call.estimated) = (Some(Usd::default()), false);
        }
        call.cost = call.cost.map(|cost| Usd(cost.0.saturating_add(self.fee.0)));
        self.account.record(call, self.pending.clone());
    }
}

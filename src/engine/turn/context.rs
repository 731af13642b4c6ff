//! The state that the stages of one turn share.

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{TurnServices, meter::TurnMeter, output::TurnOutput};
use crate::{
    engine::{
        ConfigSnapshot,
        session::{SessionHandle, SessionUpdate},
    },
    session::QueuedTurn,
    settings::{Resolved, SettingsScope},
};

pub(super) struct TurnContext<'a> {
    pub(super) services: &'a TurnServices,
    /// The config that the turn began with.
    pub(super) snapshot: &'a ConfigSnapshot,
    pub(super) scope: SettingsScope<'a>,
    pub(super) session: &'a SessionHandle,
    pub(super) queued: &'a QueuedTurn,
    pub(super) output: TurnOutput<'a>,
    pub(super) meter: Mutex<TurnMeter>,
    pub(super) began: Instant,
}

impl TurnContext<'_> {
    /// The turn's settings at this moment. What is shown follows the session's later directives.
    /// What the model is asked does not.
    pub(super) fn settings(&self) -> Resolved {
        let QueuedTurn { overrides, inline, requester, .. } = self.queued;
        let current = self.session.current().overrides_for(&requester.person);
        self.scope.resolve(&overrides.with_live(&current, inline))
    }

    /// Adds the tokens that are not stored yet to the counters, and returns the turn's total.
    pub(super) fn count_tokens(&self, update: &mut SessionUpdate) -> u64 {
        let meter = self.meter.lock();
        let level = meter.level.unwrap_or_else(|| self.settings().effort.level);
        let (person, total) = (&self.queued.requester.person, meter.usage.total());
        let new = total.saturating_sub(meter.stored_tokens);
        update.values.extend(self.services.tokens.add(self.scope.agent, person, level, new));
        total
    }
}

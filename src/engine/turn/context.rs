//! The state that the stages of one turn share.

use std::sync::OnceLock;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{TurnServices, meter::TurnMeter, output::TurnOutput, trace::Trace};
use crate::{
    engine::{ConfigSnapshot, session::SessionHandle},
    level::Level,
    session::{QueuedTurn, Steering, Task},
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
    pub(super) meter: &'a TurnMeter,
    pub(super) trace: Mutex<Trace>,
    pub(super) began: Instant,
    /// How the turn had been steered when it last started.
    pub(super) steering: Steering,
    /// Whether this process has already made an attempt at the turn.
    pub(super) is_restart: bool,
    /// The level of this attempt, once that has been chosen.
    pub(super) level: OnceLock<Level>,
}

impl TurnContext<'_> {
    /// The turn's settings at this moment. What is shown follows the session's later directives.
    /// What the model is asked does not.
    pub(super) fn settings(&self) -> Resolved {
        let QueuedTurn { overrides, inline, requester, .. } = self.queued;
        let current = self.session.current().overrides_for(&requester.person);
        self.scope.resolve(&overrides.with_live(&current, inline))
    }

    /// Whether answering now would make the model think less than it is doing.
    pub(super) fn can_hurry(&self) -> bool {
        let settings = self.settings();
        let level = self.level.get().copied().unwrap_or(settings.effort.level);
        !self.steering.hurry
            && !matches!(self.queued.task, Task::Compact)
            && settings.model.value.is_some_and(|model| model.can_hurry(level))
    }
}

//! The state that the stages of one turn share.

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{TurnServices, meter::TurnMeter, output::TurnOutput, trace::Trace};
use crate::{
    engine::{ConfigSnapshot, session::SessionHandle},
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
    pub(super) meter: TurnMeter,
    pub(super) trace: Mutex<Trace>,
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
}

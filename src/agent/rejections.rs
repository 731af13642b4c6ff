//! Changes a request that a provider has rejected into the nearest one that it may accept.

use std::sync::Arc;

use super::TurnHost;
use crate::{
    catalog::{Model, Offer, Rejected},
    level::Level,
    provider::{RejectionCause, ToolSpec},
};

/// The most changes that are tried with one model in one turn.
const MAX_REJECTIONS: usize = 32;

/// What the current model has rejected during a turn.
#[derive(Clone, Debug, Default)]
pub struct Rejections {
    count: usize,
    tools: Vec<String>,
    /// What is stored once a request without it has succeeded.
    unconfirmed: Vec<Rejected>,
    /// The level that the turn had before the model rejected it.
    pub(super) asked_level: Option<Level>,
}

impl Rejections {
    /// Changes `model` and `level` for the next attempt. Returns `false` if no other request is
    /// possible at or below `ceiling`.
    pub(super) fn adjust(
        &mut self,
        cause: RejectionCause,
        model: &mut Arc<Model>,
        level: &mut Level,
        ceiling: Option<Level>,
    ) -> bool {
        self.count += 1;
        let (rejected, may_be_echo) = match cause {
            _ if self.count > MAX_REJECTIONS => return false,
            RejectionCause::Settings { rejected, may_be_echo } => (rejected, may_be_echo),
            RejectionCause::Images => return false,
            RejectionCause::Tool(name) => {
                tracing::warn!(model = %model.id, tool = name, "the provider rejected a tool");
                self.tools.push(name);
                return true;
            }
        };
        let changed = rejected.iter().fold(Model::clone(model), Model::without);
        let (asked, profile) = (self.asked_level.unwrap_or(*level), &changed.profile);
        let (before, after) = (model.profile.remap(*level), profile.remap(*level));
        let is_empty = |offer: &Offer| offer.fields.as_object().is_some_and(|all| all.is_empty());
        let next = if rejected.contains(&Rejected::Level(*level)) {
            let next = profile.remap_within(asked, ceiling);
            // A profile keeps its last level, even if that is rejected or above the ceiling.
            if next.fields == before.fields || !next.level.is_within(ceiling) {
                return false;
            }
            next.level
        } else if is_empty(after) && !is_empty(before) {
            profile.lowest().level
        } else {
            *level
        };
        if next != *level {
            self.asked_level = Some(asked);
        }
        if !may_be_echo {
            self.unconfirmed.extend(rejected);
        }
        (*model, *level) = (Arc::new(changed), next);
        true
    }

    /// `tools`, without those that the provider has rejected.
    pub(super) fn accepted_tools<'a>(&self, tools: &[&'a ToolSpec]) -> Vec<&'a ToolSpec> {
        tools.iter().filter(|tool| !self.tools.contains(&tool.name)).copied().collect()
    }

    /// Has `host` remember the rejections, now that a request without them has succeeded.
    pub(super) async fn confirm(&mut self, model: &Model, host: &dyn TurnHost) {
        for rejected in std::mem::take(&mut self.unconfirmed) {
            host.remember_rejected(model, rejected).await;
        }
    }
}

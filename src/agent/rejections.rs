//! Changes a request that a provider has rejected into the nearest one that it may accept.

use std::{borrow::Cow, sync::Arc};

use super::TurnHost;
use crate::{
    catalog::{Model, Rejected},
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
            RejectionCause::Tool(name) => {
                tracing::warn!(model = %model.id, tool = name, "the provider rejected a tool");
                self.tools.push(name);
                return true;
            }
        };
        let changed = rejected.iter().fold(Model::clone(model), Model::without);
        let (asked, profile) = (self.asked_level.unwrap_or(*level), &changed.profile);
        let is_level_rejected = rejected.contains(&Rejected::Level(*level));
        let next = match profile.remap(*level) {
            _ if is_level_rejected => profile.remap_within(asked, ceiling).level,
            // Without its field, a level no longer differs from the lowest one.
            offer if offer.fields == profile.lowest().fields => {
                let before = &model.profile;
                let differed = before.remap(*level).fields != before.lowest().fields;
                if differed { profile.lowest().level } else { *level }
            }
            _ => *level,
        };
        let is_same_request = profile.remap(next).fields == model.profile.remap(*level).fields;
        if is_level_rejected && (is_same_request || !next.is_within(ceiling)) {
            return false;
        }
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
    pub(super) fn accepted_tools<'a>(&self, tools: &'a [ToolSpec]) -> Cow<'a, [ToolSpec]> {
        if self.tools.is_empty() {
            return tools.into();
        }
        tools.iter().filter(|tool| !self.tools.contains(&tool.name)).cloned().collect()
    }

    /// Has `host` remember the rejections, now that a request without them has succeeded.
    pub(super) async fn confirm(&mut self, model: &Model, host: &dyn TurnHost) {
        for rejected in std::mem::take(&mut self.unconfirmed) {
            host.remember_rejected(model, rejected).await;
        }
    }
}

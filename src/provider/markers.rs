//! Plans where a request gets [effort markers](crate::catalog::markers).
//!
//! The top-level fields stay those of the conversation's first level. A marker goes wherever the
//! level changed, so each request repeats the one before it and the prompt cache holds.

use super::ModelRequest;
use crate::{config::models::Api, conversation::Entry, level::Level};

pub(super) struct MarkerPlan {
    /// The level whose fields go at the top of the request.
    pub(super) first_level: Level,
    /// Each marker's effort, with the index of the entry that it goes before.
    markers: Vec<(usize, String)>,
}

impl MarkerPlan {
    pub(super) fn is_empty(&self) -> bool {
        self.markers.is_empty()
    }

    /// The effort to state before the entry at `index`, which may be one past the last.
    pub(super) fn before(&self, index: usize) -> Option<&str> {
        let found = self.markers.binary_search_by_key(&index, |(index, _)| *index).ok()?;
        Some(&self.markers[found].1)
    }
}

impl ModelRequest<'_> {
    pub(super) fn marker_plan(&self) -> MarkerPlan {
        let plan = self.plan_markers().filter(|plan| !plan.is_empty());
        plan.unwrap_or(MarkerPlan { first_level: self.level, markers: Vec::new() })
    }

    fn plan_markers(&self) -> Option<MarkerPlan> {
        let wanted = self.model.marked_effort(self.level)?;
        let earlier = self.entries.iter().enumerate().filter_map(|(index, entry)| match entry {
            Entry::Reply(reply) => Some((index, reply.level?)),
            _ => None,
        });
        let (mut first, mut markers) = (None::<(Level, String)>, Vec::<(usize, String)>::new());
        for (index, level) in earlier.chain([(self.entries.len(), self.level)]) {
            let marked = self.model.marked_effort(level);
            let Some(marked) = marked.filter(|it| it.other_fields == wanted.other_fields) else {
                continue;
            };
            let (_, first_effort) = first.get_or_insert_with(|| (level, marked.effort.clone()));
            if markers.last().map_or(&*first_effort, |(_, effort)| effort) != &marked.effort {
                markers.push((self.marker_position(index)?, marked.effort));
            }
        }
        Some(MarkerPlan { first_level: first?.0, markers })
    }

    /// Where the marker for the reply at `index` goes: before its question or, in the middle of a
    /// turn, before the reply itself. OpenRouter takes a marker only before a question.
    fn marker_position(&self, index: usize) -> Option<usize> {
        match self.entries.get(index.checked_sub(1)?)? {
            Entry::Question(_) => Some(index - 1),
            _ => (self.model.endpoint.as_ref()?.api != Api::Completions).then_some(index),
        }
    }
}

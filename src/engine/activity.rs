//! What a running turn has shown besides its streaming text. A client that comes late is sent it,
//! and the history keeps the lasting part.

use super::EventKind;
use crate::{conversation::ShownStep, text::Language};

#[derive(Default)]
pub(super) struct TurnActivity {
    /// The events that are still on the screen, oldest first.
    events: Vec<EventKind>,
    /// The calls that are running, each with whether an approval was given meanwhile.
    running: Vec<(String, bool)>,
}

impl TurnActivity {
    pub(super) fn events(&self) -> &[EventKind] {
        &self.events
    }

    pub(super) fn record(&mut self, event: &EventKind) {
        // A turn that starts again repeats what it said about its question.
        self.events.retain(|old| match (old, event) {
            (EventKind::Tool { id, lasting: false, .. }, EventKind::Tool { id: new, .. }) => {
                id != new
            }
            (EventKind::Notice(old), EventKind::Notice(new)) => old != new,
            (EventKind::FilesRead(_), EventKind::FilesRead(_))
            | (EventKind::Replaces { .. }, EventKind::Replaces { .. }) => false,
            _ => true,
        });
        match event {
            EventKind::Tool { id, ended: false, .. } => self.running.push((id.clone(), false)),
            EventKind::Tool { lasting: false, .. } => return,
            _ => {}
        }
        self.events.push(event.clone());
    }

    /// An approval does not name its call, so it counts for every call that is running.
    pub(super) fn note_approval(&mut self) {
        self.running.iter_mut().for_each(|(_, approved)| *approved = true);
    }

    /// Returns whether an approval was given during the call.
    pub(super) fn end_call(&mut self, id: &str) -> bool {
        self.running.extract_if(.., |(call, _)| call == id).last().is_some_and(|call| call.1)
    }

    pub(super) fn end_wait(&mut self) {
        self.events.retain(|event| !matches!(event, EventKind::Waiting { .. }));
    }

    pub(super) fn lasting_steps(&self, language: Language) -> Vec<ShownStep> {
        let step = |event: &EventKind| match event {
            EventKind::Remark(text) => Some(ShownStep::Remark(text.clone())),
            EventKind::Notice(text) => Some(ShownStep::Notice(text.render(language))),
            EventKind::Tool { text, lasting: true, .. } => {
                Some(ShownStep::Tool(text.render(language)))
            }
            _ => None,
        };
        self.events.iter().filter_map(step).collect()
    }
}

//! Active Memory: the `memory` tool, and recall before each turn. Both exist only where nobody but
//! the person reads the answer.

mod index;
mod notes;

use std::{sync::Arc, time::Instant};

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use self::{
    index::Index,
    notes::{Change, Notes},
};
use super::{Label, Plugin, Scope, Tool, ToolError, read_arguments, text, tool_spec, tools::shown};
use crate::{conversation::Entry, provider::ToolSpec};

/// The most characters in a note.
const NOTE_LENGTH: usize = 1_000;
/// How many notes are recalled before a turn.
const RECALLED: usize = 5;
/// How many notes the tool gives.
const LISTED: usize = 20;

/// Recalls the notes that bear on a message.
pub(super) struct ActiveMemory(Arc<Memory>);

impl ActiveMemory {
    pub(super) fn new() -> Self {
        let about = "This person's private notes, which outlast the chat. Save lasting facts and \
            wishes, one to a note. Notes that match a message are recalled for you.";
        let spec = tool_spec::<Action>("memory", about);
        Self(Arc::new(Memory { spec, notes: Notes::default() }))
    }
}

#[async_trait]
impl Plugin for ActiveMemory {
    async fn context(&self, scope: &Scope<'_>) -> Option<String> {
        let Some(Entry::Question(question)) = scope.turn.steps.first() else { return None };
        if !scope.run.agent.rights.permit(scope.turn.privilege, &self.0.spec.name) {
            return None;
        }
        if !scope.turn.private {
            scope.trace("Active Memory: skipped, as this chat is shared");
            return None;
        }
        let began = Instant::now();
        let recall = |index: &Index| (index.search(&question.text, RECALLED), index.notes.len());
        let recalled = self.0.notes.read(scope, recall).await;
        let (found, total) = recalled
            .inspect_err(|error| scope.trace(format!("Active Memory: failed, as {error}")))
            .ok()?;
        let (count, time) = (found.len(), began.elapsed().as_millis());
        scope.trace(format!("Active Memory: recalled {count} of {total} notes in {time} ms"));
        (count > 0).then(|| format!("Your notes on this person that may help:\n{}", listed(found)))
    }

    async fn tools(&self, scope: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        if scope.turn.private { vec![self.0.clone()] } else { Vec::new() }
    }
}

struct Memory {
    spec: ToolSpec,
    notes: Notes,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "camelCase")]
enum Action {
    Save {
        /// The note to save, or words to search for
        text: String,
    },
    Search {
        #[serde(alias = "query")]
        text: String,
    },
    List,
    Forget {
        /// The note to forget
        id: u32,
    },
}

#[async_trait]
impl Tool for Memory {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn label(&self, arguments: &Value) -> Label {
        let text = arguments["text"].as_str().unwrap_or_default();
        Label::new("🧠", "Memory", format!("{} {text}", shown(arguments, "action")))
    }

    fn runs_alone(&self) -> bool {
        true
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        let report = |found: Vec<_>, index: &Index| {
            format!("{} of {} notes:\n{}", found.len(), index.notes.len(), listed(found))
        };
        let latest = |index: &Index| {
            index.notes.iter().rev().take(LISTED).map(|(id, note)| (*id, note.clone())).collect()
        };
        Ok(match read_arguments(arguments)? {
            Action::Save { text } => {
                if !(1..=NOTE_LENGTH).contains(&text.trim().chars().count()) {
                    let rule = format!("text: must have 1 to {NOTE_LENGTH} characters");
                    return Err(ToolError::bad_arguments(rule));
                }
                let note = text::one_line(&text, NOTE_LENGTH);
                format!("Saved as note {}.", self.notes.change(scope, Change::Save(&note)).await?)
            }
            Action::Forget { id } => {
                format!("Forgot note {}.", self.notes.change(scope, Change::Forget(id)).await?)
            }
            Action::Search { text } => {
                self.notes.read(scope, |index| report(index.search(&text, LISTED), index)).await?
            }
            Action::List => self.notes.read(scope, |index| report(latest(index), index)).await?,
        })
    }
}

fn listed(notes: Vec<(u32, String)>) -> String {
    notes.iter().map(|(id, note)| format!("[{id}] {note}")).collect::<Vec<_>>().join("\n")
}

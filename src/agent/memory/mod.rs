//! Active Memory: the `memory` tool, and recall before each turn. Both are available only in
//! private chats.

mod index;
mod migrate;
mod notes;

use std::{collections::HashSet, sync::Arc, time::Instant};

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use self::{
    index::NoteIndex,
    notes::{NoteChange, Notes},
};
pub use self::{migrate::distribute_notes, notes::StoredNotes};
use super::{
    Label, Plugin, Scope, Tool, ToolError, read_arguments, text, tool_spec, tools::label_argument,
};
use crate::{conversation::Entry, provider::ToolSpec};

/// The most characters in a note.
const NOTE_LENGTH: usize = 1_000;
/// How much of the latest notes the model always has.
const ALWAYS_KNOWN_BYTES: usize = 2048;
const RECALL_HEADING: &str = "Your notes on this person that may help:";
/// How many notes that match a message are recalled besides.
const RECALLED: usize = 5;
/// The most notes that the tool returns.
const LISTED: usize = 20;

/// Recalls the notes that are relevant to a message.
pub(super) struct ActiveMemory(Arc<Memory>);

impl ActiveMemory {
    pub(super) fn new() -> Self {
        let about = "This person's private notes, which outlast the chat. Save lasting facts and \
            wishes, one to a note. The latest, and those that match a message, are recalled for you.";
        let spec = tool_spec::<MemoryAction>("memory", about);
        Self(Arc::new(Memory { spec, notes: Notes::default() }))
    }
}

#[async_trait]
impl Plugin for ActiveMemory {
    async fn context(&self, scope: &Scope<'_>) -> Option<String> {
        let Some(Entry::Question(question)) = scope.turn.steps.first() else { return None };
        if !scope.context.policy.allows(scope.turn.privilege, &self.0.spec.name) {
            return None;
        }
        if !scope.turn.private {
            scope.trace(crate::text::memory_skipped());
            return None;
        }
        let began = Instant::now();
        let recall = |index: &NoteIndex| {
            let mut found = index.latest(ALWAYS_KNOWN_BYTES);
            found.extend(index.search(&question.text, RECALLED));
            (found, index.notes.len())
        };
        let recalled = self.0.notes.read(scope, recall).await;
        let (found, total) = recalled
            .inspect_err(|error| scope.trace(crate::text::memory_failed(error.to_string())))
            .ok()?;
        let (count, time) = (found.len(), began.elapsed().as_millis());
        scope.trace(crate::text::memory_recalled(count as u64, total as u64, time.to_string()));
        let known = recalled_lines(&scope.turn.history.entries);
        let mut lines =
            found.into_iter().map(line).filter(|line| !known.contains(line.as_str())).peekable();
        lines
            .peek()
            .is_some()
            .then(|| lines.fold(RECALL_HEADING.into(), |text: String, line| text + "\n" + &line))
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
enum MemoryAction {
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
        Label::new(
            "🧠",
            crate::text::title_memory(),
            format!("{} {text}", label_argument(arguments, "action")),
        )
    }

    fn runs_alone(&self) -> bool {
        true
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        let report = |found: Vec<_>, index: &NoteIndex| {
            format!("{} of {} notes:\n{}", found.len(), index.notes.len(), listed(found))
        };
        let latest = |index: &NoteIndex| {
            index.notes.iter().rev().take(LISTED).map(|(id, note)| (*id, note.clone())).collect()
        };
        Ok(match read_arguments(arguments)? {
            MemoryAction::Save { text } => {
                if !(1..=NOTE_LENGTH).contains(&text.trim().chars().count()) {
                    let rule = format!("text: must have 1 to {NOTE_LENGTH} characters");
                    return Err(ToolError::bad_arguments(rule));
                }
                let note = text::one_line(&text, NOTE_LENGTH);
                format!(
                    "Saved as note {}.",
                    self.notes.change(scope, NoteChange::Save(&note)).await?
                )
            }
            MemoryAction::Forget { id } => {
                format!("Forgot note {}.", self.notes.change(scope, NoteChange::Forget(id)).await?)
            }
            MemoryAction::Search { text } => {
                self.notes.read(scope, |index| report(index.search(&text, LISTED), index)).await?
            }
            MemoryAction::List => {
                self.notes.read(scope, |index| report(latest(index), index)).await?
            }
        })
    }
}

fn listed(notes: Vec<(u32, String)>) -> String {
    notes.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

fn line((id, note): (u32, String)) -> String {
    format!("[{id}] {note}")
}

/// The notes that earlier messages of the conversation already carry.
fn recalled_lines(history: &[Entry]) -> HashSet<&str> {
    let contexts =
        history.iter().filter_map(Entry::as_question).flat_map(|question| &question.context);
    contexts
        .filter_map(|context| context.strip_prefix(RECALL_HEADING))
        .flat_map(str::lines)
        .collect()
}

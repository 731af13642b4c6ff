//! A conversation, showing no more than the session's settings allow.

use super::{Client, row};
use crate::{
    conversation::{Entry, Reply, ToolResult},
    frames::{Fault, GetHistory, History, Message, Numbered, Part, Progress, Role, Waiting},
    gateway::relay::run_id,
    present::{clip, turn as words},
    session::{Queued, Task},
    settings::{Reasoning, Resolved, Setting, Verbose},
};

const USUAL_LIMIT: u64 = 200;
const MAX_LIMIT: u64 = 2000;
/// The most characters of a tool's arguments.
const ARGUMENTS: usize = 500;
const TOOL: &str = "🛠️";

impl Client<'_> {
    pub(super) async fn history(&self, params: GetHistory) -> Result<History, Fault> {
        let (engine, key) = (&self.gateway.engine, self.key(&params.session_key)?);
        let limit = params.limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT);
        let transcript = engine.transcript(&key, params.before, limit).await?;
        let (view, setup) = (transcript.view, engine.setup());
        let now = view.scope(&setup, self.is_admin()).resolve(&view.session.overrides);
        let messages = (transcript.first..)
            .zip(transcript.entries)
            .map(|(index, entry)| Numbered { index, message: message(entry, &now) })
            .filter(|numbered| !numbered.message.content.is_empty());
        Ok(History {
            session_key: key.to_string(),
            messages: messages.collect(),
            thinking_level: row::in_force(Setting::Thinking, &now).0,
            has_more: transcript.first > 0,
            first: transcript.first,
            queue: transcript.queue.into_iter().filter_map(waiting).collect(),
            progress: transcript.progress.map(|progress| Progress {
                run_id: run_id(&progress.run).into(),
                seq: progress.step,
                reasoning: progress.reasoning,
                answer: progress.answer,
            }),
        })
    }
}

fn message(entry: Entry, now: &Resolved) -> Message {
    let said = |text: String| (!text.is_empty()).then_some(Part::Text(text));
    let verbose = now.verbose.value;
    let (role, content) = match entry {
        Entry::Question(question) => {
            let images = question.images.into_iter().map(|image| Part::Image(image.mime));
            (Role::User, said(question.text).into_iter().chain(images).collect())
        }
        Entry::Reply(Reply { text, reasoning, calls, .. }) => {
            let shown = now.reasoning.value == Reasoning::On && !reasoning.is_empty();
            let thinking = shown.then_some(Part::Thinking(reasoning));
            let tools = calls.into_iter().filter_map(|call| match verbose {
                Verbose::Off => None,
                Verbose::On => Some(format!("{TOOL} {}", call.name)),
                Verbose::Full => {
                    Some(format!("{TOOL} {}: {}", call.name, clip(&call.arguments, ARGUMENTS)))
                }
            });
            let parts = thinking.into_iter().chain(said(text)).chain(tools.map(Part::Tool));
            (Role::Assistant, parts.collect())
        }
        Entry::Results(results) => {
            let shown = results.iter().filter_map(|result| outcome(result, verbose));
            (Role::Tool, shown.map(Part::Tool).collect())
        }
    };
    Message { role, content }
}

fn outcome(result: &ToolResult, verbose: Verbose) -> Option<String> {
    match verbose {
        Verbose::Full => Some(words::tool_output(TOOL, &result.name, &result.output)),
        _ if result.failed => {
            Some(words::tool_failure(&result.name, "/verbose full shows why", None))
        }
        _ => None,
    }
}

/// What a schedule has queued is nobody's message.
fn waiting(queued: Queued) -> Option<Waiting> {
    let text = match queued.task {
        Task::Ask { text, .. } => text,
        Task::Retry => "/retry".into(),
        Task::Compact => "/compact".into(),
        Task::Errand(_) | Task::Relay(_) => return None,
    };
    Some(Waiting { run_id: run_id(&queued.run).into(), text, at: queued.at })
}

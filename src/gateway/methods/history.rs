//! A conversation, showing no more than the session's settings allow.

use super::ClientState;
use crate::{
    conversation::{ContentPart, Entry, Reply, ReplyStatus, StoredFile, ToolResult},
    gateway::events::{file_infos, run_id},
    present::tools,
    protocol::{
        ChatMessage, ChatPart, ChatRole, FileInfo, GatewayError, GetHistory, HistoryMessage,
        HistoryPage, QueuedMessage, RunProgress,
    },
    session::{QueuedTurn, Task},
    settings::{Reasoning, Resolved, Setting, Verbose},
    text::{self, Language, Text, truncate},
};

const USUAL_LIMIT: u64 = 200;
const MAX_LIMIT: u64 = 2000;
/// A page takes no more messages once their text is this long.
const MAX_BYTES: usize = 3 << 20;
/// How many entries are in memory at once. Each may hold ten text files.
const STRETCH: u64 = 100;
/// The most characters of a tool's arguments.
const ARGUMENTS: usize = 500;
const TOOL: &str = "🛠️";

impl ClientState<'_> {
    pub(super) async fn history(&self, params: GetHistory) -> Result<HistoryPage, GatewayError> {
        let (engine, key) = (&self.gateway.engine, self.key(&params.session_key)?);
        let limit = params.limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT);
        let transcript =
            engine.sessions.transcript(&key, params.before, limit.min(STRETCH)).await?;
        let (view, snapshot) = (transcript.view, engine.config.snapshot());
        let now = view.scope(&snapshot, self.is_admin()).resolve(&view.session.overrides);
        let mut first = transcript.first + transcript.entries.len() as u64;
        let oldest = first.saturating_sub(limit);
        let (mut entries, mut messages, mut bytes) = (transcript.entries, Vec::new(), 0);
        while first > oldest && bytes < MAX_BYTES {
            if entries.is_empty() {
                let earlier =
                    engine.sessions.transcript(&key, Some(first), STRETCH.min(first - oldest));
                entries = earlier.await?.entries;
            }
            let Some(entry) = entries.pop() else { break };
            first -= 1;
            let message = message(entry, &now, self.language);
            bytes += message.content.iter().map(length).sum::<usize>();
            bytes +=
                message.files.iter().flat_map(|it| &it.transcript).map(String::len).sum::<usize>();
            if !message.content.is_empty() || !message.files.is_empty() {
                messages.push(HistoryMessage { index: first, message });
            }
        }
        messages.reverse();
        Ok(HistoryPage {
            session_key: key.to_string(),
            messages,
            thinking_level: now.get(Setting::Thinking).value,
            has_more: first > 0,
            first,
            queue: transcript.queue.into_iter().filter_map(waiting).collect(),
            progress: transcript.progress.map(|progress| RunProgress {
                run_id: run_id(&progress.run).into(),
                seq: progress.sequence,
                reasoning: progress.reasoning,
                answer: progress.answer,
                files: file_infos(&view.session.running.sent_files),
            }),
        })
    }
}

fn message(entry: Entry, now: &Resolved, language: Language) -> ChatMessage {
    let said = |text: String| (!text.is_empty()).then_some(ChatPart::Text(text));
    let (verbose, files) = (now.verbose.value, files(&entry));
    let (role, content) = match entry {
        Entry::Question(question) => {
            let attachments = question.parts.into_iter().map(|part| match part {
                ContentPart::Text(text) => ChatPart::Text(text),
                ContentPart::Image(image) => ChatPart::Image(image.mime),
            });
            (ChatRole::User, said(question.text).into_iter().chain(attachments).collect())
        }
        Entry::Reply(Reply { status: ReplyStatus::Joined, .. }) => {
            (ChatRole::Assistant, Vec::new())
        }
        Entry::Reply(Reply { text, reasoning, calls, .. }) => {
            let shown = now.reasoning.value == Reasoning::On && !reasoning.is_empty();
            let thinking = shown.then_some(ChatPart::Thinking(reasoning));
            let tools = calls.into_iter().filter_map(|call| match verbose {
                Verbose::Off => None,
                Verbose::On => Some(format!("{TOOL} {}", call.name)),
                Verbose::Full => {
                    Some(format!("{TOOL} {}: {}", call.name, truncate(&call.arguments, ARGUMENTS)))
                }
            });
            let parts = thinking.into_iter().chain(said(text)).chain(tools.map(ChatPart::Tool));
            (ChatRole::Assistant, parts.collect())
        }
        Entry::Results(results) => {
            let shown = results.iter().filter_map(|result| outcome(result, verbose));
            (ChatRole::Tool, shown.map(|text| ChatPart::Tool(text.render(language))).collect())
        }
    };
    ChatMessage { role, content, files }
}

/// A question from store format 1 has only its photos.
fn files(entry: &Entry) -> Vec<FileInfo> {
    let Some(old) = entry.as_question().filter(|question| question.files.is_empty()) else {
        return file_infos(entry.files());
    };
    let photos = old.parts.iter().filter_map(ContentPart::media).map(|photo| StoredFile {
        name: "photo".into(),
        mime: photo.mime.clone(),
        id: photo.id,
        size: photo.size,
        transcript: None,
        caption: None,
    });
    file_infos(&photos.collect::<Vec<_>>())
}

fn length(part: &ChatPart) -> usize {
    let (ChatPart::Text(text)
    | ChatPart::Thinking(text)
    | ChatPart::Tool(text)
    | ChatPart::Image(text)) = part;
    text.len()
}

fn outcome(result: &ToolResult, verbose: Verbose) -> Option<Text> {
    match verbose {
        Verbose::Full => Some(tools::output(TOOL, result.name.as_str().into(), &result.text())),
        _ if result.failed => Some(text::tool_failed(&result.name, text::tool_failure_hidden())),
        _ => None,
    }
}

/// What a schedule has queued is nobody's message.
fn waiting(queued: QueuedTurn) -> Option<QueuedMessage> {
    let files = file_infos(&queued.uploads().collect::<Vec<_>>());
    let text = match queued.task {
        Task::Ask { text, .. } => text,
        Task::Retry => "/retry".into(),
        Task::Harder { .. } => "/harder".into(),
        Task::Compact => "/compact".into(),
        Task::Scheduled(_) | Task::LegacySend(_) => return None,
    };
    Some(QueuedMessage { run_id: run_id(&queued.run).into(), text, at: queued.received_at, files })
}

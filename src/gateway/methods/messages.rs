//! Turns the entries of a log into the messages that a client shows.
//!
//! A turn looks as it did when it ran. If `/verbose` has changed since, its tool calls are described
//! from its entries instead, in as much detail as is now set.

use crate::{
    conversation::{
        ContentPart, Entry, Question, Reply, ReplyStatus, Shown, ShownStep, StoredFile, ToolResult,
        Turns,
    },
    gateway::events::{file_infos, run_id},
    present::tools,
    protocol::{ChatMessage, ChatPart, ChatRole, HistoryMessage, RunOutcome},
    settings::{Reasoning, Verbose},
    text::{self, Language, Text, truncate},
};

/// The most characters of a tool's arguments.
const ARGUMENTS: usize = 500;
const TOOL: &str = "🛠️";

/// The session's settings now, and the client's language.
#[derive(Clone, Copy)]
pub(super) struct MessageView {
    pub(super) verbose: Verbose,
    pub(super) reasoning: Reasoning,
    pub(super) language: Language,
}

impl MessageView {
    /// The messages of a turn whose first entry has the index `start`.
    pub(super) fn turn(self, start: u64, mut entries: Vec<Entry>) -> Vec<HistoryMessage> {
        let run = entries.first().and_then(|entry| entry.as_question()?.run.as_deref());
        let run = run.map(|run| run_id(run).to_owned());
        let mut shown = match entries.last_mut() {
            Some(Entry::Reply(reply)) => *reply.shown.take().unwrap_or_default(),
            _ => Shown::default(),
        };
        let keeps_reasoning = shown.keeps_reasoning.unwrap_or(self.reasoning == Reasoning::On);
        let mut reasoning = keeps_reasoning.then(|| Turns(&entries).reasoning()).flatten();
        let (is_as_shown, has_calls) = (shown.verbose == Some(self.verbose), entries.len() > 2);
        let step = |step| match step {
            ShownStep::Remark(text) => (is_as_shown || !has_calls).then_some(ChatPart::Text(text)),
            ShownStep::Tool(text) => is_as_shown.then_some(ChatPart::Tool(text)),
            ShownStep::Notice(text) => Some(ChatPart::Notice(text)),
        };
        let mut steps: Vec<_> = shown.steps.drain(..).filter_map(step).collect();

        let messages = entries.into_iter().zip(start..).map(|(entry, index)| {
            let (mut outcome, mut error, ends_turn) = (None, None, entry.ends_turn());
            let mut message = match entry {
                Entry::Question(question) => asked(question),
                Entry::Reply(reply) if ends_turn => {
                    (outcome, error) = (Some(outcome_of(reply.status)), shown.error.take());
                    last_reply(reply, reasoning.take(), std::mem::take(&mut shown))
                }
                _ if is_as_shown => without_files(ChatRole::Assistant, Vec::new()),
                Entry::Reply(reply) => self.calls(reply),
                Entry::Results(results) => self.results(&results),
            };
            if message.role == ChatRole::Assistant {
                message.content.splice(..0, steps.drain(..));
            }
            HistoryMessage { index, run_id: run.clone(), outcome, error, message }
        });
        let is_empty =
            |message: &ChatMessage| message.content.is_empty() && message.files.is_empty();
        messages.filter(|it| it.outcome.is_some() || !is_empty(&it.message)).collect()
    }

    /// The messages of a turn that is not in the log, and came before the entry at `position`.
    pub(super) fn unanswered(self, position: u64, mut question: Question) -> Vec<HistoryMessage> {
        let Some(shown) = question.shown.take() else { return Vec::new() };
        let status = if shown.error.is_some() { ReplyStatus::Failed } else { ReplyStatus::Stopped };
        let reply = Reply { status, shown: Some(shown), ..Reply::default() };
        let messages = self.turn(position, vec![Entry::Question(question), Entry::Reply(reply)]);
        messages.into_iter().map(|message| HistoryMessage { index: position, ..message }).collect()
    }

    fn calls(self, Reply { text, calls, .. }: Reply) -> ChatMessage {
        let tools = calls.into_iter().filter_map(|call| match self.verbose {
            Verbose::Off => None,
            Verbose::On => Some(format!("{TOOL} {}", call.name)),
            Verbose::Full => {
                Some(format!("{TOOL} {}: {}", call.name, truncate(&call.arguments, ARGUMENTS)))
            }
        });
        let content = said(text).into_iter().chain(tools.map(ChatPart::Tool));
        without_files(ChatRole::Assistant, content.collect())
    }

    fn results(self, results: &[ToolResult]) -> ChatMessage {
        let describe = |result: &ToolResult| -> Option<Text> {
            match self.verbose {
                Verbose::Full => {
                    Some(tools::output(TOOL, result.name.as_str().into(), &result.text()))
                }
                _ => result
                    .failed
                    .then(|| text::tool_failed(&result.name, text::tool_failure_hidden())),
            }
        };
        let texts = results.iter().filter_map(describe).map(|text| text.render(self.language));
        without_files(ChatRole::Tool, texts.map(ChatPart::Tool).collect())
    }
}

fn asked(Question { text, parts, mut files, .. }: Question) -> ChatMessage {
    // A question from store format 1 has only its photos.
    if files.is_empty() {
        files.extend(parts.iter().filter_map(ContentPart::media).map(|photo| StoredFile {
            name: "photo".into(),
            mime: photo.mime.clone(),
            id: photo.id,
            size: photo.size,
            transcript: None,
            caption: None,
        }));
    }
    let attachments = parts.into_iter().filter_map(|part| match part {
        ContentPart::Text(text) => Some(ChatPart::Text(text)),
        ContentPart::Image(image) => Some(ChatPart::Image(image.mime)),
        ContentPart::Pdf(_) => None,
    });
    let content = said(text).into_iter().chain(attachments).collect();
    ChatMessage { role: ChatRole::User, content, files: file_infos(&files) }
}

/// The text of a reply that is not complete is a note for the model, and is left out.
fn last_reply(reply: Reply, reasoning: Option<String>, shown: Shown) -> ChatMessage {
    let (reasoning, text) = match reply.status {
        ReplyStatus::Complete => (reasoning, reply.text + &shown.footer),
        _ => (None, shown.partial_answer),
    };
    let notices = shown.notices.into_iter().map(ChatPart::Notice);
    let content = reasoning.map(ChatPart::Thinking).into_iter().chain(said(text)).chain(notices);
    let files = file_infos(&reply.files);
    ChatMessage { role: ChatRole::Assistant, content: content.collect(), files }
}

fn outcome_of(status: ReplyStatus) -> RunOutcome {
    match status {
        ReplyStatus::Complete => RunOutcome::Answered,
        ReplyStatus::Stopped => RunOutcome::Stopped,
        ReplyStatus::Failed => RunOutcome::Failed,
        ReplyStatus::Joined => RunOutcome::Joined,
    }
}

fn said(text: String) -> Option<ChatPart> {
    (!text.is_empty()).then_some(ChatPart::Text(text))
}

fn without_files(role: ChatRole, content: Vec<ChatPart>) -> ChatMessage {
    ChatMessage { role, content, files: Vec::new() }
}

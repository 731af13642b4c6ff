//! A page of a conversation, with the turns that have not ended.

use super::{ClientState, messages::MessageView};
use crate::{
    conversation::Entry,
    engine::{SessionReader, Transcript},
    gateway::events::{self, file_infos, run_id},
    protocol::{GatewayError, GetHistory, HistoryMessage, HistoryPage, QueuedMessage, RunProgress},
    session::{QueuedTurn, SessionKey, Task},
    settings::Setting,
    store::StoreError,
};

const USUAL_LIMIT: u64 = 200;
const MAX_LIMIT: u64 = 2000;
/// A page takes no more turns once their text is this long.
const MAX_BYTES: usize = 3 << 20;
/// The most entries that are read at once. Each may hold ten text files.
const MAX_READ: u64 = 100;
/// The fewest that are read to find the start of a turn.
const MIN_READ: u64 = 16;

impl ClientState<'_> {
    pub(super) async fn history(&self, params: GetHistory) -> Result<HistoryPage, GatewayError> {
        let (engine, key) = (&self.gateway.engine, self.key(&params.session_key)?);
        let (sessions, snapshot) = (&engine.sessions, engine.config.snapshot());
        let limit = params.limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT);
        let Transcript { view, first, entries, queue, progress } =
            sessions.transcript(&key, params.before, limit.min(MAX_READ)).await?;
        let now = view.scope(&snapshot, self.is_admin()).resolve(&view.session.overrides);
        let shown = MessageView {
            verbose: now.verbose.value,
            reasoning: now.reasoning.value,
            language: self.language,
        };
        let next = first + entries.len() as u64;
        let log =
            BackwardLog { sessions, key: &key, entries, next, oldest: next.saturating_sub(limit) };
        let (first, messages) = log.page(shown).await?;
        let positions = first..params.before.unwrap_or(u64::MAX);
        let unanswered = sessions.unanswered(&view, positions).await?.into_iter();
        Ok(HistoryPage {
            session_key: key.to_string(),
            messages,
            unanswered: unanswered
                .flat_map(|(at, question)| shown.unanswered(at, question))
                .collect(),
            thinking_level: now.get(Setting::Thinking).value,
            has_more: first > 0,
            first,
            queue: queue.into_iter().filter_map(waiting).collect(),
            progress: progress.map(|progress| RunProgress {
                run_id: run_id(&progress.run).into(),
                seq: progress.sequence,
                reasoning: progress.reasoning,
                answer: progress.answer,
                files: file_infos(&view.session.running.sent_files),
                updates: events::updates(progress.activity, self.language),
            }),
        })
    }
}

/// Reads a log from its end, turn by turn.
struct BackwardLog<'a> {
    sessions: &'a SessionReader,
    key: &'a SessionKey,
    /// The entries just before `next` that have been read.
    entries: Vec<Entry>,
    next: u64,
    /// The index at which the page should start.
    oldest: u64,
}

impl BackwardLog<'_> {
    /// The index at which the page starts, and its messages. A turn with tool steps is never split,
    /// because its last entry says how the others were shown.
    async fn page(mut self, view: MessageView) -> Result<(u64, Vec<HistoryMessage>), StoreError> {
        let (mut first, mut turns, mut bytes) = (self.next, Vec::new(), 0);
        while first > self.oldest && bytes < MAX_BYTES {
            let turn = self.previous_turn().await?;
            first = match turn.len() {
                0 => break,
                1 | 2 => self.next.max(self.oldest),
                _ => self.next,
            };
            let mut messages = view.turn(self.next, turn);
            messages.retain(|message| message.index >= first);
            bytes += messages.iter().map(length).sum::<usize>();
            turns.push(messages);
        }
        Ok((first, turns.into_iter().rev().flatten().collect()))
    }

    async fn previous_turn(&mut self) -> Result<Vec<Entry>, StoreError> {
        let mut turn = Vec::new();
        while self.next > 0 && !matches!(turn.last(), Some(Entry::Question(_))) {
            if self.entries.is_empty() {
                let count = self.next.saturating_sub(self.oldest).clamp(MIN_READ, MAX_READ);
                let read = self.sessions.transcript(self.key, Some(self.next), count).await?;
                // The log may have been cleared since the page was begun.
                if read.first + read.entries.len() as u64 == self.next {
                    self.entries = read.entries;
                }
            }
            let belongs = |entry: &mut Entry| turn.is_empty() || !entry.ends_turn();
            let Some(entry) = self.entries.pop_if(belongs) else { break };
            turn.push(entry);
            self.next -= 1;
        }
        turn.reverse();
        Ok(turn)
    }
}

fn length(HistoryMessage { message, .. }: &HistoryMessage) -> usize {
    let transcripts = message.files.iter().filter_map(|file| file.transcript.as_deref());
    message.content.iter().map(|part| part.text()).chain(transcripts).map(str::len).sum()
}

/// What a schedule has queued is nobody's message.
fn waiting(queued: QueuedTurn) -> Option<QueuedMessage> {
    let files = file_infos(&queued.uploads().collect::<Vec<_>>());
    let text = match queued.task {
        Task::Ask { text, .. } => text,
        Task::Retry => "/retry".into(),
        Task::Harder { .. } => "/harder".into(),
        Task::Undo { .. } => "/undo".into(),
        Task::Compact => "/compact".into(),
        Task::Scheduled(_) | Task::LegacySend(_) => return None,
    };
    Some(QueuedMessage { run_id: run_id(&queued.run).into(), text, at: queued.received_at, files })
}

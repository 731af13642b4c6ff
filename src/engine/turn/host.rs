//! Receives what the agent reports while a turn runs.

use std::ops::Range;

use async_trait::async_trait;
use bytes::Bytes;

use super::{approval, context::TurnContext, meter, restart, send_file};
use crate::{
    agent::{
        Abandoned, ApprovalDecision, ApprovalRequest, CallMeter, ToolError, ToolUse, TurnError,
        TurnEvent, TurnHost,
    },
    catalog::{Model, ReasoningTags, Rejected},
    clock::now_ms,
    config::ToolProgressDetail,
    conversation::{Entry, StoredFile},
    engine::{EventKind, stream::TurnPhase},
    present::tools,
    provider::StreamDelta,
    settings::Verbose,
    text::{self, Text},
    usage::{CallStart, RunningCall},
};

pub(super) struct AgentHost<'a> {
    pub(super) turn: &'a TurnContext<'a>,
    /// Whether the model reads this session's history. A summary of any other is not stored.
    pub(super) owns_history: bool,
    /// The entries of the log that the model does not get, because `/retry` is replacing them.
    pub(super) left_out: Option<Range<u64>>,
}

#[async_trait]
impl CallMeter for AgentHost<'_> {
    async fn start_call(&self, start: CallStart) -> Result<RunningCall, TurnError> {
        meter::start_call(self.turn, start).await
    }
}

#[async_trait]
impl TurnHost for AgentHost<'_> {
    fn begin_call(&self) {
        self.turn.output.stream.modify(|buffer| buffer.clear());
        self.turn.output.stream.activity().end_wait();
    }

    fn expect_reasoning_tags(&self, tags: ReasoningTags) {
        self.turn.output.stream.modify(|buffer| buffer.reasoning_tags = Some(tags));
    }

    fn on_delta(&self, delta: StreamDelta<'_>) {
        self.turn.output.stream.modify(|buffer| buffer.push(delta));
    }

    async fn save_calls(&self) -> Result<(), Abandoned> {
        meter::commit(self.turn, |_| ()).await
    }

    fn trace(&self, line: Text) {
        self.turn.trace.lock().push(&line.render(self.turn.queued.language));
    }

    async fn on_event(&self, event: TurnEvent) -> Result<(), Abandoned> {
        let verbose = self.turn.settings().verbose.value;
        match event {
            TurnEvent::Remark(text) => {
                self.begin_call();
                self.turn.output.send_remark(&text).await
            }
            TurnEvent::Notice(text) => self.turn.output.announce(text).await,
            TurnEvent::Waiting { cause, delay } => {
                let until = now_ms() + delay.as_millis() as u64;
                self.turn.output.show(EventKind::Waiting { cause, until });
                Ok(())
            }
            TurnEvent::ToolStarted(tool) => {
                let shows_raw =
                    self.turn.scope.agent.tool_progress_detail == ToolProgressDetail::Raw;
                let raw = tool.raw.as_deref().filter(|_| shows_raw);
                let line =
                    tools::line(tool.emoji, tool.title.clone(), tool.explanation.clone(), raw);
                if verbose == Verbose::Off {
                    let activity = line.render(self.turn.queued.language);
                    self.turn.output.stream.modify(|buffer| buffer.activity = activity);
                }
                self.show_tool(tool, ToolStatus::Started, line, verbose != Verbose::Off).await
            }
            TurnEvent::ToolEnded { tool, output, failure } => {
                let (title, full) = (tool.title.clone(), verbose == Verbose::Full);
                let was_approved = self.turn.output.stream.activity().end_call(&tool.id);
                let (phase, text) = match failure {
                    Some(brief) => {
                        (ToolStatus::Failed, tools::failure(title, brief, full.then_some(&output)))
                    }
                    None if full => {
                        (ToolStatus::Succeeded, tools::output(tool.emoji, title, &output))
                    }
                    // A chat has the approval's own message. On the page, its card goes away.
                    None if was_approved => {
                        let text = text::tool_finished(title, tool.explanation.clone());
                        self.emit_tool(tool, ToolStatus::Succeeded, text, true);
                        return Ok(());
                    }
                    None => (ToolStatus::Succeeded, Text::verbatim("")),
                };
                self.show_tool(tool, phase, text, full || phase == ToolStatus::Failed).await
            }
        }
    }

    async fn save(&self, steps: &[Entry]) -> Result<(), Abandoned> {
        let stream = &self.turn.output.stream;
        stream.set_phase(TurnPhase::Tools);
        meter::commit(self.turn, |update| update.log().save_steps(steps)).await?;
        if let Some(Entry::Results(_)) = steps.last() {
            let raised = restart::level_after_failures(self.turn, steps);
            if raised.is_some() || stream.is_pause_requested() {
                stream.set_phase(TurnPhase::Paused(raised));
                return std::future::pending().await;
            }
            self.begin_call();
            stream.set_phase(TurnPhase::Model);
        }
        Ok(())
    }

    async fn save_summary(&self, summary: &str, covered: usize) -> Result<(), Abandoned> {
        if !self.owns_history {
            return Ok(());
        }
        let first_seen = self.turn.session.current().log.context_from;
        let mut first_kept = first_seen + covered as u64;
        // The summary lacks the entries that were left out, which stay if the retry fails.
        if let Some(left_out) = self.left_out.as_ref().filter(|range| range.start >= first_seen) {
            first_kept = first_kept.min(left_out.start);
        }
        meter::commit(self.turn, |update| update.log().summarise(summary, first_kept)).await
    }

    async fn drop_raw_blocks(&self) -> Result<(), Abandoned> {
        self.turn.output.commit(|update| update.log().drop_raw_blocks()).await
    }

    async fn withhold(&self, checksums: &[u32]) -> Result<(), Abandoned> {
        if !self.owns_history {
            return Ok(());
        }
        self.turn.output.commit(|update| update.log().withhold(checksums)).await
    }

    async fn remember_rejected(&self, model: &Model, rejected: Rejected) {
        if let Err(error) = self.turn.services.model_facts.reject(&model.id, rejected).await {
            tracing::warn!("a provider's rejection was not stored: {error}");
        }
    }

    fn max_file_bytes(&self) -> Result<u64, ToolError> {
        send_file::max_bytes(self.turn)
    }

    async fn send_file(&self, file: StoredFile, content: Bytes) -> Result<(), ToolError> {
        send_file::send(self.turn, file, content).await
    }

    async fn store_attachment(&self, content: Bytes) -> Result<(), ToolError> {
        send_file::store(self.turn, content).await
    }

    async fn request_approval(
        &self,
        request: ApprovalRequest<'_>,
    ) -> Result<ApprovalDecision, Abandoned> {
        let decision = approval::request(self.turn, request).await?;
        if decision == ApprovalDecision::Allowed {
            self.turn.output.stream.activity().note_approval();
        }
        Ok(decision)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ToolStatus {
    Started,
    Succeeded,
    Failed,
}

impl AgentHost<'_> {
    /// Emits a tool event. A `lasting` text is also sent to the chat as a message.
    async fn show_tool(
        &self,
        tool: ToolUse,
        phase: ToolStatus,
        text: Text,
        lasting: bool,
    ) -> Result<(), Abandoned> {
        self.emit_tool(tool, phase, text.clone(), lasting);
        if lasting { self.turn.output.send_notice(text).await } else { Ok(()) }
    }

    fn emit_tool(&self, tool: ToolUse, phase: ToolStatus, text: Text, lasting: bool) {
        self.turn.output.show(EventKind::Tool {
            id: tool.id,
            title: tool.title,
            ended: phase != ToolStatus::Started,
            failed: phase == ToolStatus::Failed,
            text,
            lasting,
        });
    }
}

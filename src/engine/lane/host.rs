//! The engine as a running turn's host.

use std::time::Duration;

use async_trait::async_trait;
use thinkd_channel::Content;

use super::Run;
use crate::{
    agent::{Abandoned, ApprovalDecision, ToolUse, TurnEvent, TurnHost},
    config::ToolProgressDetail,
    conversation::{Entry, Usage, estimate_tokens},
    engine::{Approval, EventKind, budget, change::Change},
    present::{self, tools},
    provider::StreamDelta,
    settings::Verbose,
    store::StoreError,
};

/// How many trace lines a turn keeps, the latest ones.
const TRACE_LINES: usize = 20;
/// The most characters in each.
const TRACE_LINE: usize = 300;

#[async_trait]
impl TurnHost for Run<'_> {
    fn begin_call(&self) {
        self.feed.modify(|raw| raw.clear());
    }

    fn on_delta(&self, delta: StreamDelta<'_>) {
        let (StreamDelta::Reasoning(more) | StreamDelta::Text(more)) = delta;
        self.tally.lock().unreported += more.len();
        self.feed.modify(|raw| raw.push(delta));
    }

    fn record_usage(&self, usage: Usage) {
        let mut tally = self.tally.lock();
        tally.usage += usage;
        tally.unreported = 0;
    }

    fn trace(&self, line: crate::text::Text) {
        let trace = &mut self.tally.lock().trace;
        if trace.len() == TRACE_LINES {
            trace.remove(0);
        }
        trace.push(present::single_line(&line.to_string(), TRACE_LINE));
    }

    async fn on_event(&self, report: TurnEvent) -> Result<(), Abandoned> {
        let verbose = self.settings().verbose.value;
        match report {
            TurnEvent::Remark(text) => {
                self.begin_call();
                self.emit(|| EventKind::Remark(text.clone()));
                self.send(Content::Markdown(text)).await
            }
            TurnEvent::ToolStarted(tool) => {
                let line = self.tool_line(&tool);
                if verbose == Verbose::Off {
                    self.feed.modify(|raw| raw.activity.clone_from(&line));
                }
                self.tool_event(&tool, None, line, verbose != Verbose::Off).await
            }
            TurnEvent::ToolEnded { tool, output, failure } => {
                let full = verbose == Verbose::Full;
                let text = match &failure {
                    Some(brief) => {
                        tools::failure((&tool.title).into(), brief.into(), full.then_some(&output))
                            .to_string()
                    }
                    None if full => {
                        tools::output(tool.emoji, (&tool.title).into(), &output).to_string()
                    }
                    None => String::new(),
                };
                let failed = failure.is_some();
                self.tool_event(&tool, Some(failed), text, full || failed).await
            }
        }
    }

    async fn save(&self, steps: &[Entry]) -> Result<(), Abandoned> {
        let (context, spent) = {
            let tally = self.tally.lock();
            (tally.context, tally.usage.total())
        };
        self.commit(|change| {
            change.save(steps, context);
            self.count(change, spent);
        })
        .await?;
        self.tally.lock().counted = spent;
        Ok(())
    }

    async fn save_summary(&self, summary: &str, covered: usize) -> Result<(), Abandoned> {
        if self.errand().is_some() {
            // The history is somebody else's.
            return Ok(());
        }
        let kept = self.live.latest().log.context_from + covered as u64;
        self.commit(|change| change.summarise(summary, kept)).await
    }

    async fn drop_raw_blocks(&self) -> Result<(), Abandoned> {
        self.commit(|change| change.session.log.plain_before = change.session.log.end).await
    }

    async fn request_approval(&self, command: &str) -> Result<ApprovalDecision, Abandoned> {
        let engine = &self.live.engine;
        let unasked = |fault: StoreError| {
            tracing::error!("no owner could be asked about a command: {fault}");
            Ok(ApprovalDecision::Expired)
        };
        let life = self.approval_life();
        let approval = match engine
            .open_approval(&self.live.key, &self.queued.asker.person, command, life)
            .await
        {
            Ok(approval) => approval,
            Err(fault) => return unasked(fault),
        };
        let _closed_however_it_ends = Closing { run: self, id: &approval.id };
        match self.ask_owners(&approval).await? {
            Ok(()) => Ok(engine.verdict(&approval.id, life).await),
            Err(fault) => unasked(fault),
        }
    }
}

struct Closing<'a> {
    run: &'a Run<'a>,
    id: &'a str,
}

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        let (engine, id) = (self.run.live.engine.clone(), self.id.to_owned());
        self.run.live.engine.tasks.spawn(async move { engine.close_approval(&id).await });
    }
}

impl Run<'_> {
    /// Says something in the bot's own words while the turn goes on.
    pub(super) async fn tell(&self, text: String) -> Result<(), Abandoned> {
        self.emit(|| EventKind::Notice(text.clone()));
        self.send(Content::Plain(text)).await
    }

    async fn send(&self, content: Content) -> Result<(), Abandoned> {
        let _screen = self.screen.lock().await;
        self.commit(|change| self.post(change, &content)).await
    }

    /// Estimates a call that was stopped or broke off, since its provider bills it all the same.
    pub(super) fn spend_unreported(&self) {
        let streamed = self.tally.lock().unreported;
        if streamed > 0 {
            let input = self.live.latest().latest.context_tokens;
            self.record_usage(Usage { input, output: estimate_tokens(streamed), thinking: 0 });
        }
    }

    /// Puts the turn's tokens up to `spent` on the counters.
    pub(super) fn count(&self, change: &mut Change, spent: u64) {
        let tally = self.tally.lock();
        let level = tally.level.unwrap_or_else(|| self.settings().effort.level);
        let tokens = spent.saturating_sub(tally.counted);
        change.values.extend(budget::spend(
            self.scope().agent,
            &self.queued.asker.person,
            level,
            tokens,
        ));
    }

    fn tool_line(&self, tool: &ToolUse) -> String {
        let raw = tool
            .raw
            .as_deref()
            .filter(|_| self.scope().agent.tool_progress_detail == ToolProgressDetail::Raw);
        tools::line(tool.emoji, (&tool.title).into(), (&tool.explanation).into(), raw).to_string()
    }

    /// `failed` is known once the tool has ended.
    async fn tool_event(
        &self,
        tool: &ToolUse,
        failed: Option<bool>,
        text: String,
        lasting: bool,
    ) -> Result<(), Abandoned> {
        self.emit(|| EventKind::Tool {
            id: tool.id.clone(),
            title: tool.title.to_string(),
            ended: failed.is_some(),
            failed: failed == Some(true),
            text: text.clone(),
            lasting,
        });
        if lasting { self.send(Content::Plain(text)).await } else { Ok(()) }
    }

    fn approval_life(&self) -> Duration {
        Duration::from_secs(self.setup.config.tools.exec.ask_timeout_sec.get().into())
    }

    /// Shows the buttons in the turn's chat where an owner can be there, and else in the owners'
    /// own chats. An admin client sees every approval anyway.
    async fn ask_owners(&self, approval: &Approval) -> Result<Result<(), StoreError>, Abandoned> {
        let engine = &self.live.engine;
        let notice = present::access::approval_request(
            &approval.id,
            &approval.person,
            &approval.command,
            self.approval_life(),
        );
        if let Some((link, chat)) =
            self.chat().filter(|(_, chat)| self.queued.owner || !chat.is_direct())
        {
            let _screen = self.screen.lock().await;
            let post = |change: &mut Change| {
                change.replacing = change.session.head.preview.take();
                change.post_notice(link, chat, notice.clone());
            };
            return self.commit(post).await.map(Ok);
        }
        let ask_each = async {
            for chat in engine.owner_chats(self.link.as_ref().map(|link| &link.account)).await? {
                engine.notify(&chat, notice.clone(), None, Vec::new()).await?;
            }
            Ok(())
        };
        Ok(ask_each.await)
    }
}

//! Models that run through a CLI program: `claude` and `codex app-server`.
//!
//! A new process starts for each turn and receives the history, so nothing depends on the program's
//! own state. Its built-in tools are disabled and it is offered ours. When the model calls one, the
//! process waits while our tool loop saves, checks, approves and reports the call like any other.

mod child;
mod claude;
mod codex;

use serde_json::Value;
use tokio::time::timeout;

use self::{child::ChildProcess, claude::Claude, codex::Codex};
use super::{TurnEvent, TurnHost};
use crate::{
    catalog::{Model, ModelId, Program, Runtime},
    conversation::{Entry, ToolResult, Usage},
    level::Level,
    provider::{
        Completion, ModelRequest, ProviderError, StreamDelta,
        json::{count, text},
    },
    usage::RunningCall,
};

/// Holds a turn's runtime process while it waits for tool results. Dropping it kills the process.
#[derive(Default)]
pub(super) struct RuntimeProcess(Option<ActiveRuntime>);

struct ActiveRuntime {
    model: ModelId,
    patch: Value,
    child: ChildProcess,
    protocol: Box<dyn RuntimeProtocol>,
}

/// The client side of a runtime's protocol.
trait RuntimeProtocol: Send + Sync {
    /// Hands over the results of the calls in the last completion.
    fn send_results(
        &mut self,
        request: &ModelRequest<'_>,
        results: &[ToolResult],
        child: &ChildProcess,
    );

    /// Acts on one message from the program.
    fn handle_message<'a>(
        &mut self,
        message: &'a Value,
        child: &ChildProcess,
    ) -> Option<RuntimeEvent<'a>>;
}

/// The meaning of a message from a runtime.
enum RuntimeEvent<'a> {
    /// A model call starts or restarts, so earlier deltas are discarded.
    CallStarted,
    Delta(StreamDelta<'a>),
    /// Usage that is not included in any completion.
    Usage(Usage),
    TurnEvent(TurnEvent),
    Completed(Completion),
    Failed(ProviderError),
}

/// Whether `model` splits work among sub-agents of its own at `level`, and needs no guidance.
pub(super) fn delegates_natively(model: &Model, level: Level) -> bool {
    level == Level::Ultra
        && model.runtime.as_ref().is_some_and(|runtime| runtime.program == Program::Codex)
}

impl RuntimeProcess {
    /// Makes one model call, without retries. With no `host`, nothing is shown.
    pub(super) async fn call(
        &mut self,
        runtime: &Runtime,
        request: &ModelRequest<'_>,
        call: &RunningCall,
        host: Option<&dyn TurnHost>,
    ) -> Result<Completion, ProviderError> {
        let mut running = self.resume(request).map_or_else(|| start(runtime, request), Ok)?;
        let ActiveRuntime { child, protocol, .. } = &mut running;
        let done = loop {
            let message = match timeout(request.model.idle_timeout, child.receive()).await {
                Ok(Some(message)) => message,
                Ok(None) => return Err(running.child.early_exit_error().await),
                Err(_) => return Err(child.idle_timeout_error(request.model.idle_timeout)),
            };
            match (protocol.handle_message(&message, child), host) {
                (Some(RuntimeEvent::Completed(done)), _) => break done,
                (Some(RuntimeEvent::Failed(error)), _) => {
                    return Err(error.with_rejected_level(request));
                }
                (Some(RuntimeEvent::CallStarted), Some(host)) => host.begin_call(),
                (Some(RuntimeEvent::Delta(delta)), _) => {
                    call.count(delta);
                    host.iter().for_each(|host| host.on_delta(delta));
                }
                (Some(RuntimeEvent::Usage(usage)), _) => call.record_inner(usage),
                // If the host has abandoned the turn, the save before the next tool fails too.
                (Some(RuntimeEvent::TurnEvent(event)), Some(host)) => {
                    _ = host.on_event(event).await
                }
                (None, _) | (_, None) => {}
            }
        };
        if !done.reply.calls.is_empty() {
            self.0 = Some(running);
        } else if !done.cut {
            running.child.shut_down();
        }
        Ok(done)
    }

    /// Sends the tool results to the waiting process and returns it. Returns `None` if `request`
    /// needs another model or other settings. A process with native sub-agents keeps its settings,
    /// because a restart would end them.
    fn resume(&mut self, request: &ModelRequest<'_>) -> Option<ActiveRuntime> {
        let (mut running, model) = (self.0.take()?, &request.model);
        let Entry::Results(results) = request.entries.last()? else { return None };
        let unchanged = running.patch == model.patch(request.level, request.fast);
        if running.model != model.id || !(unchanged || delegates_natively(model, request.level)) {
            return None;
        }
        running.protocol.send_results(request, results, &running.child);
        Some(running)
    }
}

fn start(runtime: &Runtime, request: &ModelRequest<'_>) -> Result<ActiveRuntime, ProviderError> {
    let patch = request.model.patch(request.level, request.fast);
    let (child, protocol) = request.with_valid_call_ids(|request| match runtime.program {
        Program::Claude => Claude::start(runtime, request, &patch),
        Program::Codex => Codex::start(runtime, request, &patch),
    })?;
    Ok(ActiveRuntime { model: request.model.id.clone(), patch, child, protocol })
}

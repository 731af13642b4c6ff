//! Models that a program runs: `claude` and `codex app-server`.
//!
//! A program starts afresh for each turn and is given the history, so nothing depends on what it
//! remembers. Its own tools are off and it is offered ours. When the model calls one, the program
//! is left waiting and the call goes to our loop like any other, to be saved, checked, approved and
//! shown there.

mod child;
mod claude;
mod codex;

use serde_json::Value;
use tokio::time::timeout;

use self::{child::Child, claude::Claude, codex::Codex};
use super::{TurnEvent, TurnHost};
use crate::{
    catalog::{Model, ModelId, Program, Runtime},
    conversation::{Entry, ToolResult, Usage},
    level::Level,
    provider::{
        Completion, ProviderError, Request, StreamDelta,
        json::{count, text},
    },
};

/// The program of one turn, while it waits for tool results. Dropping it ends the program.
#[derive(Default)]
pub(super) struct Waiting(Option<Running>);

struct Running {
    model: ModelId,
    patch: Value,
    child: Child,
    protocol: Box<dyn Protocol>,
}

/// Our side of the talk with a program.
trait Protocol: Send + Sync {
    /// Hands over the results of the calls in the last completion.
    fn answer(&mut self, results: &[ToolResult], child: &Child);

    /// Acts on one message from the program.
    fn hear<'a>(&mut self, message: &'a Value, child: &Child) -> Option<Heard<'a>>;
}

/// What a program's message comes to.
enum Heard<'a> {
    /// A model call begins again, so what was shown is void.
    Begun,
    Shown(StreamDelta<'a>),
    /// Tokens that no completion will count.
    Spent(Usage),
    TurnEvent(TurnEvent),
    Completed(Completion),
    Failed(ProviderError),
}

/// Whether `model` splits work among sub-agents of its own at `level`, and needs no guidance.
pub(super) fn delegates_natively(model: &Model, level: Level) -> bool {
    level == Level::Ultra
        && model.runtime.as_ref().is_some_and(|runtime| runtime.program == Program::Codex)
}

impl Waiting {
    /// Makes one model call, without retries. With no `host`, nothing is shown.
    pub(super) async fn call(
        &mut self,
        runtime: &Runtime,
        request: &Request<'_>,
        host: Option<&dyn TurnHost>,
    ) -> Result<Completion, ProviderError> {
        let mut running = self.resume(request).map_or_else(|| start(runtime, request), Ok)?;
        let Running { child, protocol, .. } = &mut running;
        let done = loop {
            let message = match timeout(request.model.idle_timeout, child.receive()).await {
                Ok(Some(message)) => message,
                Ok(None) => return Err(running.child.departure().await),
                Err(_) => return Err(child.silence(request.model.idle_timeout)),
            };
            match (protocol.hear(&message, child), host) {
                (Some(Heard::Completed(done)), _) => break done,
                (Some(Heard::Failed(error)), _) => return Err(error),
                (Some(Heard::Begun), Some(host)) => host.begin_call(),
                (Some(Heard::Shown(delta)), Some(host)) => host.on_delta(delta),
                (Some(Heard::Spent(usage)), Some(host)) => host.record_usage(usage),
                // A host that has given the turn up says so again at the save before any tool.
                (Some(Heard::TurnEvent(report)), Some(host)) => _ = host.on_event(report).await,
                (None, _) | (_, None) => {}
            }
        };
        if !done.reply.calls.is_empty() {
            self.0 = Some(running);
        } else if !done.cut {
            running.child.dismiss();
        }
        Ok(done)
    }

    /// The waiting program with its results, unless `request` asks for something else than it was
    /// started with. Native sub-agents would end with their program, so that one keeps its tier.
    fn resume(&mut self, request: &Request<'_>) -> Option<Running> {
        let (mut running, model) = (self.0.take()?, &request.model);
        let Entry::Results(results) = request.entries.last()? else { return None };
        let unchanged = running.patch == model.patch(request.level, request.fast);
        if running.model != model.id || !(unchanged || delegates_natively(model, request.level)) {
            return None;
        }
        running.protocol.answer(results, &running.child);
        Some(running)
    }
}

fn start(runtime: &Runtime, request: &Request<'_>) -> Result<Running, ProviderError> {
    let patch = request.model.patch(request.level, request.fast);
    let (child, protocol) = match runtime.program {
        Program::Claude => Claude::start(runtime, request, &patch)?,
        Program::Codex => Codex::start(runtime, request, &patch)?,
    };
    Ok(Running { model: request.model.id.clone(), patch, child, protocol })
}

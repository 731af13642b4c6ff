//! The one way in which a model is called, so that every call is checked against the budgets and
//! recorded in the ledger.

use std::sync::Arc;

use super::{
    AgentRunner, CallMeter, TurnError, TurnHost, compaction::estimated_input,
    runtime::RuntimeProcess,
};
use crate::{
    catalog::Model,
    level::Level,
    provider::{Audio, Completion, ModelRequest, ProviderError, Providers, StreamDelta},
    text,
    usage::{CallStart, Purpose},
};

/// The providers, for calls with one purpose on behalf of one turn.
#[derive(Clone, Copy)]
pub(super) struct MeteredProviders<'a> {
    pub(super) providers: &'a Providers,
    pub(super) host: &'a dyn CallMeter,
    pub(super) purpose: Purpose,
}

impl MeteredProviders<'_> {
    /// Makes one attempt. The outer error means that the call was not allowed, and ends the turn.
    /// If the provider reports no usage, the completion has an estimate. A call whose future is
    /// dropped is recorded as stopped. `viewer` gets the reply while it is written.
    pub(super) async fn attempt(
        self,
        runtime_process: &mut RuntimeProcess,
        request: &ModelRequest<'_>,
        viewer: Option<&dyn TurnHost>,
    ) -> Result<Result<Completion, ProviderError>, TurnError> {
        let (model, input) = (request.model.clone(), estimated_input(request));
        let start = CallStart {
            model,
            level: request.level,
            fast: request.fast,
            purpose: self.purpose,
            input,
        };
        let call = self.host.start_call(start).await?;
        let result = match &request.model.runtime {
            Some(runtime) => runtime_process.call(runtime, request, &call, viewer).await,
            None => {
                let receive = |delta: StreamDelta<'_>| {
                    call.count(delta);
                    viewer.iter().for_each(|host| host.on_delta(delta));
                };
                self.providers.call(request, &receive).await
            }
        };
        self.providers.health.record(&request.model, result.as_ref().err());
        Ok(match result {
            Ok(done) => Ok(Completion { usage: call.complete(done.usage, &done.reply), ..done }),
            Err(error) => {
                call.fail();
                Err(error)
            }
        })
    }
}

impl AgentRunner {
    /// The transcript from the first of `models` that gives one. The error is the last model's.
    pub async fn transcribe(
        &self,
        models: &[Arc<Model>],
        audio: &Audio,
        meter: &dyn CallMeter,
    ) -> Result<String, TurnError> {
        let (purpose, input) = (Purpose::Transcription, audio.estimated_tokens());
        let mut cause = text::no_speech_model();
        for model in models {
            let start =
                CallStart { model: model.clone(), level: Level::Off, fast: None, purpose, input };
            let call = meter.start_call(start).await?;
            match self.providers.transcribe(model, audio).await {
                Ok(done) => {
                    call.complete(done.usage, &done.reply);
                    return Ok(done.reply.text);
                }
                Err(error) => {
                    call.fail();
                    cause = error.into_message();
                }
            }
        }
        Err(TurnError::Model(cause))
    }
}

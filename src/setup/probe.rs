//! Finds out whether a model answers.

use std::{process::Stdio, sync::Arc, time::Duration};

use tokio::{process::Command, sync::Notify, time::timeout};

use crate::{
    catalog::{Model, Runtime},
    conversation::{Entry, Question},
    provider::{ModelRequest, ProviderError, Providers},
};

/// Long enough for a local server to load a model.
const PROBE_TIMEOUT: Duration = Duration::from_secs(60);

/// Makes one call at the lowest level, and cancels it at the first delta. A CLI runtime is only
/// started. The error is a sentence that holds no key.
pub(super) async fn probe(model: &Arc<Model>) -> Result<(), String> {
    let probing = async {
        match &model.runtime {
            Some(runtime) => start(runtime).await,
            None => call(model).await,
        }
    };
    let timed_out = |_| format!("It gave no answer in {} seconds.", PROBE_TIMEOUT.as_secs());
    timeout(PROBE_TIMEOUT, probing).await.map_err(timed_out)?
}

async fn call(model: &Arc<Model>) -> Result<(), String> {
    let question = Entry::Question(Question { text: "Say OK.".into(), ..Question::default() });
    let request = ModelRequest {
        entries: vec![&question],
        ..ModelRequest::standalone(model, "Answer in one word.")
    };
    let (providers, first_delta) = (Providers::default(), Notify::new());
    let sink = |_: crate::provider::StreamDelta<'_>| first_delta.notify_one();
    tokio::select! {
        called = providers.call(&request, &sink) => match called {
            // The model exists and takes the key. A turn would go on without what it rejected.
            Ok(_) | Err(ProviderError::Rejected(..)) => Ok(()),
            Err(error) => Err(error.to_string()),
        },
        () = first_delta.notified() => Ok(()),
    }
}

async fn start(runtime: &Runtime) -> Result<(), String> {
    let mut command = Command::new(&runtime.command);
    command.arg("--version").env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let fix = "Install it, or give its path as the provider's `command`.";
    match command.stdin(Stdio::null()).kill_on_drop(true).output().await {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            Err(format!("`{} --version` failed ({}). {fix}", runtime.command, output.status))
        }
        Err(error) => Err(format!("`{}` cannot be started: {error}. {fix}", runtime.command)),
    }
}

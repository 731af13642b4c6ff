//! Asks one question without tools or history, so that a model's levels can be compared.

use std::sync::Arc;

use super::{CallMeter, TurnError, metered::MeteredProviders, model_call::ask, retries::Retries};
use crate::{
    catalog::Model,
    level::Level,
    provider::{ModelRequest, Providers},
    usage::Purpose,
};

const SYSTEM: &str =
    "Answer the question. If it has one short answer, end with a line that holds only that answer.";

pub(super) async fn answer(
    providers: &Providers,
    host: &dyn CallMeter,
    model: &Arc<Model>,
    level: Level,
    question: &str,
) -> Result<String, TurnError> {
    let providers = MeteredProviders { providers, host, purpose: Purpose::Compare };
    let mut retries = Retries::new();
    loop {
        let request = ModelRequest { level, ..ModelRequest::standalone(model, SYSTEM) };
        match ask(providers, request, Some(level), question.into()).await? {
            Ok(answer) => return Ok(answer),
            Err(error) => retries.wait(error).await?,
        }
    }
}

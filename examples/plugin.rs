//! thinkd with one plugin, for a company proxy that serves OpenAI's models under its own names.
//!
//! With `acme/team-gpt-5.2` among the configured models, `/think` offers the levels of GPT-5.2,
//! starting at low, and `/trace on` shows the level of each message.

use std::{process::ExitCode, sync::Arc};

use async_trait::async_trait;
use thinkd::{
    agent::{Plugin, Scope},
    catalog::{ModelId, Vendor},
    config::models::{ModelEntry, ProfileConfig},
    level::Level,
};

struct Acme;

#[async_trait]
impl Plugin for Acme {
    fn profile(&self, model: &ModelId, _: &ModelEntry) -> Option<ProfileConfig> {
        let original = model.name.strip_prefix("team-").filter(|_| model.provider == "acme")?;
        Some(ProfileConfig {
            extends: Some(Vendor::named("openai")?.profile_of(original)?.into()),
            default: Some(Level::Low),
            ..ProfileConfig::default()
        })
    }

    async fn context(&self, scope: &Scope<'_>) -> Option<String> {
        let model = &scope.turn.model;
        let label = model.profile.remap(scope.turn.level).label();
        scope.trace(format!("Acme: {} thinks at {label}", model.id));
        Some("Acme's help desk is open from 9 to 17.".into())
    }
}

fn main() -> ExitCode {
    thinkd::cli::main(vec![Arc::new(Acme)])
}

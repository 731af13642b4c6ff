//! `thinkd config`.

use std::path::PathBuf;

use serde_json::json;

use super::output::{self, Format, say};
use crate::{config::LoadContext, daemon, setup};

#[derive(clap::Subcommand)]
pub(super) enum ConfigCommand {
    /// Check that the config is valid
    Check {
        /// The file to check [default: the daemon's config file]
        file: Option<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
    /// Print the config's JSON Schema
    Schema,
}

pub(super) async fn run(
    command: ConfigCommand,
    default_path: Option<PathBuf>,
) -> anyhow::Result<()> {
    match command {
        ConfigCommand::Check { file, format } => {
            check(format, &daemon::load_context(file.or(default_path).as_deref())?).await
        }
        ConfigCommand::Schema => Ok(output::json(&setup::schema())?),
    }
}

async fn check(format: Format, load_context: &LoadContext) -> anyhow::Result<()> {
    let checked = daemon::load(load_context).await.and_then(setup::startable);
    let file = &load_context.file;
    if let (Err(error), true) = (&checked, format.json) {
        let error = json!({ "path": error.path, "problem": error.problem });
        output::json(&json!({ "ok": false, "file": file, "error": error }))?;
    }
    let config = checked?;
    let agents = config
        .agents
        .iter()
        .map(|agent| (&agent.id, agent.model.value.as_ref().map(|model| model.id.to_string())));
    let bots: Vec<_> = config.bots.iter().map(|bot| bot.account.to_string()).collect();
    let warnings = setup::cap_warnings(&config).into_iter().chain(setup::tool_warnings(&config));
    let warnings: Vec<_> = warnings.map(|(key, text)| format!("{key}: {text}")).collect();
    if format.json {
        let agents: Vec<_> =
            agents.map(|(id, model)| json!({ "id": id, "model": model })).collect();
        let summary = json!({ "ok": true, "file": file, "agents": agents, "bots": bots, "warnings": warnings });
        return Ok(output::json(&summary)?);
    }
    match file {
        Some(file) => say(format_args!("{} is valid.", file.display()))?,
        None => say("There is no config file, and none is needed. `thinkd init` writes one.")?,
    }
    for (id, model) in agents {
        say(format_args!("Agent {id}: {}", model.as_deref().unwrap_or("no model")))?;
    }
    bots.iter().try_for_each(|bot| say(format_args!("Bot {bot}")))?;
    Ok(warnings.iter().try_for_each(|warning| say(format_args!("Warning: {warning}")))?)
}

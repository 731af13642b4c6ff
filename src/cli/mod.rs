//! The command line.

mod logging;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use clap::{Parser, Subcommand};

use crate::{agent::Plugin, daemon};

/// Language models in Telegram, Discord and a web chat, with thinking that people can steer.
#[derive(Parser)]
#[command(name = "thinkd", version)]
struct Cli {
    /// The config file: TOML, JSON5 or YAML
    #[arg(long, short, global = true, env = "THINKD_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Start the daemon (the default)
    Run,
}

/// Runs the `thinkd` program, with `plugins` beside the built-in ones.
pub fn main(plugins: Vec<Arc<dyn Plugin>>) -> ExitCode {
    match run(Cli::parse(), plugins) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("thinkd: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli, plugins: Vec<Arc<dyn Plugin>>) -> anyhow::Result<()> {
    match cli.command.unwrap_or(Command::Run) {
        Command::Run => {
            logging::start()?;
            tokio::runtime::Runtime::new()?.block_on(daemon::run(cli.config, plugins))
        }
    }
}

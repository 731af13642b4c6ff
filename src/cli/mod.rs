//! The command line.

mod config;
mod logging;
mod output;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

use clap::{CommandFactory, Parser, Subcommand};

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
    /// Check the config, or print its schema
    #[command(subcommand)]
    Config(config::Command),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// What a shell reports for a program that SIGPIPE ended.
const PIPE_CLOSED: u8 = 141;

/// Runs the `thinkd` program, with `plugins` beside the built-in ones.
pub fn main(plugins: Vec<Arc<dyn Plugin>>) -> ExitCode {
    match run(Cli::parse(), plugins) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.chain().any(is_closed_pipe) => PIPE_CLOSED.into(),
        Err(error) => {
            output::remark(format_args!("thinkd: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn is_closed_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    cause.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn run(cli: Cli, plugins: Vec<Arc<dyn Plugin>>) -> anyhow::Result<()> {
    let command = cli.command.unwrap_or(Command::Run);
    let mut builder = match command {
        Command::Run => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = builder.enable_all().build()?;
    let result = runtime.block_on(dispatch(command, cli.config, plugins));
    // A thread may still be reading standard input, and would hold the exit up.
    runtime.shutdown_background();
    result
}

async fn dispatch(
    command: Command,
    file: Option<PathBuf>,
    plugins: Vec<Arc<dyn Plugin>>,
) -> anyhow::Result<()> {
    let here = || daemon::surroundings(file.as_deref());
    match command {
        Command::Run => {
            logging::start()?;
            daemon::run(file, plugins).await
        }
        Command::Config(command) => config::run(command, &here()?).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "thinkd", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

//! The command line.

mod agents;
mod approvals;
mod bot_flags;
mod chat;
mod compare;
mod config;
mod cron;
mod doctor;
mod files;
mod groups;
mod heartbeat;
mod import;
mod incoming;
mod init;
mod input;
mod logging;
mod models;
mod output;
mod pairing;
mod people;
mod progress;
mod prompt;
mod run;
mod screen;
mod service;
mod sessions;
mod status;
mod store;
mod target;
mod transfer;
mod typing;
mod usage;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

use clap::{CommandFactory, Parser, Subcommand};

use self::output::Format;
use crate::{acp, agent::Plugin, daemon, documents, images, setup};

/// Language models in Telegram, Discord and a web chat, with thinking that people can steer.
#[derive(Parser)]
#[command(name = "thinkd", version)]
struct Cli {
    /// The config file: TOML, JSON5 or YAML
    #[arg(long, short, global = true, env = "THINKD_CONFIG", value_name = "FILE")]
    #[arg(display_order = 100)]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<CliCommand>,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Start the daemon (the default)
    Run,
    /// Create a config, and test each key and token
    Init(init::InitArgs),
    /// Show the web chat's address, and how to become the owner
    Open(Format),
    /// Show the daemon's status
    Status(Format),
    /// Check the config, the store, the bots and the models
    Doctor(Format),
    /// Chat in the terminal
    Chat(chat::ChatArgs),
    /// Send one message, and print the answer
    Agent(chat::AgentArgs),
    /// Show and change the defaults of agents and groups
    Agents(agents::AgentsArgs),
    /// Show the models and their thinking levels
    Models(models::ModelsArgs),
    /// Compare a model's thinking levels on your own questions
    Compare(compare::CompareArgs),
    /// Show what has been spent, in tokens and dollars
    Usage(usage::UsageArgs),
    /// List, change, export and import sessions
    Sessions(sessions::SessionsArgs),
    /// Check, salvage or compact the store
    Store(store::StoreArgs),
    /// List, block and forget people
    People(people::PeopleArgs),
    /// List, allow and deny the groups that a bot was added to
    Groups(groups::GroupsArgs),
    /// List, approve, deny and revoke pairings
    Pairing(pairing::PairingArgs),
    /// List and revoke the commands and hosts that are always allowed
    Approvals(approvals::ApprovalsArgs),
    /// Run a heartbeat, see the last one, or edit its checklist
    Heartbeat(heartbeat::HeartbeatArgs),
    /// Add, list, run and remove scheduled jobs
    Cron(cron::CronArgs),
    /// Serve the Agent Client Protocol to an editor, on standard input and output
    Acp {
        /// The agent that answers, if not the default one
        #[arg(long, value_name = "ID")]
        agent: Option<String>,
    },
    /// Import another program's config
    #[command(subcommand)]
    Import(import::ImportCommand),
    /// Run the daemon under systemd
    #[command(subcommand)]
    Service(service::ServiceCommand),
    /// Check the config, or print its schema
    #[command(subcommand)]
    Config(config::ConfigCommand),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The exit status that a shell reports for a program killed by SIGPIPE.
const PIPE_CLOSED: u8 = 141;

/// Runs the `thinkd` program, with `plugins` in addition to the built-in ones.
pub fn main(plugins: Vec<Arc<dyn Plugin>>) -> ExitCode {
    match std::env::args_os().nth(1) {
        Some(first) if first == images::CHILD_ARGUMENT => return images::run_child(),
        Some(first) if first == documents::CHILD_ARGUMENT => return documents::run_child(),
        _ => {}
    }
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
    let command = cli.command.unwrap_or(CliCommand::Run);
    if matches!(command, CliCommand::Run) {
        daemon::allocator::tune();
    }
    let mut builder = match command {
        // The chat's prompt blocks this thread, and incoming messages need another.
        CliCommand::Run | CliCommand::Chat(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = builder.enable_all().build()?;
    let result = runtime.block_on(dispatch(command, cli.config, plugins));
    // A thread may still be reading standard input, and waiting for it would delay the exit.
    runtime.shutdown_background();
    result
}

async fn dispatch(
    command: CliCommand,
    file: Option<PathBuf>,
    plugins: Vec<Arc<dyn Plugin>>,
) -> anyhow::Result<()> {
    let load_context = || daemon::load_context(file.as_deref());
    match command {
        CliCommand::Run => {
            logging::start()?;
            daemon::run(file, plugins).await
        }
        CliCommand::Init(args) => init::run(args, &load_context()?).await,
        CliCommand::Open(format) => status::open(format, &load_context()?).await,
        CliCommand::Status(format) => status::status(format, &load_context()?).await,
        CliCommand::Doctor(format) => doctor::run(format, &load_context()?).await,
        CliCommand::Chat(args) => chat::chat(args, &load_context()?).await,
        CliCommand::Agent(message) => chat::agent(message, &load_context()?).await,
        CliCommand::Agents(args) => agents::run(args, &load_context()?).await,
        CliCommand::Models(args) => models::run(args, file).await,
        CliCommand::Compare(args) => compare::run(args, &load_context()?).await,
        CliCommand::Usage(args) => usage::run(args, &load_context()?).await,
        CliCommand::Sessions(args) => sessions::run(args, &load_context()?).await,
        CliCommand::Store(args) => store::run(args, &load_context()?).await,
        CliCommand::People(args) => people::run(args, &load_context()?).await,
        CliCommand::Groups(args) => groups::run(args, &load_context()?).await,
        CliCommand::Pairing(args) => pairing::run(args, &load_context()?).await,
        CliCommand::Approvals(args) => approvals::run(args, &load_context()?).await,
        CliCommand::Heartbeat(args) => heartbeat::run(args, &load_context()?).await,
        CliCommand::Cron(args) => cron::run(args, &load_context()?).await,
        CliCommand::Acp { agent } => {
            let load_context = load_context()?;
            setup::connect(&load_context).await?;
            let locate =
                move || setup::gateway(&load_context).map_err(|error| format!("{error:#}"));
            Ok(acp::serve(Box::new(locate), agent).await?)
        }
        CliCommand::Import(command) => import::run(command, load_context()?),
        CliCommand::Service(command) => service::run(command, &load_context()?).await,
        CliCommand::Config(command) => config::run(command, file).await,
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "thinkd", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

//! `thinkd heartbeat`.

use std::io;

use super::{
    input::text_or_input,
    output::{Format, remark, say, time},
    run::{report, show},
};
use crate::{
    config::LoadContext,
    protocol::{GetHeartbeats, HeartbeatInfo, RunHeartbeat, Scratch},
    setup::connect,
};

#[derive(clap::Args)]
pub(super) struct HeartbeatArgs {
    #[command(subcommand)]
    command: HeartbeatCommand,
    /// The agent, if not the default one
    #[arg(long, global = true, value_name = "ID")]
    agent: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum HeartbeatCommand {
    /// Run the heartbeat now, even outside its active hours
    Run,
    /// Show the result and cost of each agent's last heartbeat, and when the next is due
    Last,
    /// Show or replace the text that is added to the checklist
    Scratch {
        /// The new text; `-` reads standard input
        #[arg(allow_hyphen_values = true, value_parser = reject_flag)]
        text: Option<String>,
        /// Remove the text
        #[arg(long, conflicts_with = "text")]
        clear: bool,
    },
}

/// A checklist often starts with a dash, so dashes are allowed. This rejects a misspelt flag, which
/// would otherwise replace the text.
fn reject_flag(text: &str) -> Result<String, &'static str> {
    let flag = text.starts_with('-') && text != "-" && !text.contains(char::is_whitespace);
    if flag { Err("there is no such flag") } else { Ok(text.into()) }
}

pub(super) async fn run(
    HeartbeatArgs { command, agent, format }: HeartbeatArgs,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    match command {
        HeartbeatCommand::Run => {
            let run = connect(load_context).await?.call(RunHeartbeat { agent }).await?;
            report(&run, format, "thinkd heartbeat last")
        }
        HeartbeatCommand::Last => {
            let all = connect(load_context).await?.call(GetHeartbeats { agent }).await?;
            format.print(&all, |all| all.heartbeats.iter().try_for_each(last))
        }
        HeartbeatCommand::Scratch { text, clear } => {
            let text = text.map(text_or_input).transpose()?.or(clear.then(String::new));
            let replaces = text.is_some();
            let scratch = connect(load_context).await?.call(Scratch { agent, text }).await?;
            format.print(&scratch, |scratch| match scratch.text.trim_end() {
                "" => {
                    remark("The scratch text is empty.");
                    Ok(())
                }
                _ if replaces => say("The scratch text is saved."),
                text => say(text),
            })
        }
    }
}

fn last(HeartbeatInfo { agent, every, next, last }: &HeartbeatInfo) -> io::Result<()> {
    let interval = every.as_ref().map_or("off".into(), |every| format!("every {every}"));
    let next = next.map(|next| format!(", next {}", time(next))).unwrap_or_default();
    say(format_args!("Agent {agent}: {interval}{next}"))?;
    last.as_ref().map_or_else(|| say("It has not run yet."), show)
}

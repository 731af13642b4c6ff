//! `thinkd sessions`.

use std::{io, path::PathBuf};

use super::{
    output::{Format, more, say, table, time},
    transfer,
};
use crate::{
    config::LoadContext,
    protocol::{ListSessions, OverrideValue, PatchSession, SessionInfo, SessionList},
    setup::connect,
};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List sessions, the latest first
    List {
        /// Only those whose key holds this text
        #[arg(long)]
        search: Option<String>,
        /// The most to list
        #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=1000))]
        limit: u16,
        /// Go on where an earlier list ended
        #[arg(long, allow_hyphen_values = true)]
        cursor: Option<String>,
    },
    /// Store overrides in a session; the value `inherit` clears one
    Patch {
        /// The session: a name, or a full key
        key: String,
        #[command(flatten)]
        overrides: Overrides,
    },
    /// Write the whole store as JSON Lines, also with the daemon down
    Export {
        /// A new file; standard output unless named
        file: Option<PathBuf>,
    },
    /// Add an export to the store and overwrite nothing, also with the daemon down
    Import {
        /// The export; `-` reads standard input
        file: PathBuf,
    },
}

#[derive(clap::Args)]
#[group(required = true)]
struct Overrides {
    /// As /model
    #[arg(long)]
    model: Option<String>,
    /// As /think
    #[arg(long, short, value_name = "LEVEL")]
    thinking: Option<String>,
    /// As /fast: auto, on or off
    #[arg(long)]
    fast: Option<String>,
    /// As /reasoning: on, off or stream
    #[arg(long)]
    reasoning: Option<String>,
    /// As /verbose: on, full or off
    #[arg(long)]
    verbose: Option<String>,
    /// As /trace: on or off
    #[arg(long)]
    trace: Option<String>,
    /// As /usage: on or off
    #[arg(long)]
    usage: Option<String>,
}

pub(super) async fn run(
    Args { command, format }: Args,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    match command {
        Command::List { search, limit, cursor } => {
            let query = ListSessions { limit: Some(limit.into()), search, cursor };
            format.print(&connect(load_context).await?.call(query).await?, list)
        }
        Command::Patch { key, overrides } => {
            let word = |value: Option<String>| value.map(|text| Some(OverrideValue::Text(text)));
            let patch = PatchSession {
                key,
                model: word(overrides.model),
                thinking_level: word(overrides.thinking),
                fast_mode: word(overrides.fast),
                verbose_level: word(overrides.verbose),
                reasoning_level: word(overrides.reasoning),
                trace_level: word(overrides.trace),
                response_usage: word(overrides.usage),
            };
            format.print(&connect(load_context).await?.call(patch).await?, |patched| {
                say(&patched.text)
            })
        }
        Command::Export { file } => transfer::export(file, format, load_context).await,
        Command::Import { file } => transfer::import(&file, format, load_context).await,
    }
}

fn list(page: &SessionList) -> io::Result<()> {
    if page.sessions.is_empty() {
        return say("No session was found.");
    }
    let row = |row: &SessionInfo| {
        let value =
            |name| row.settings.get(name).map(|setting| setting.value.clone()).unwrap_or_default();
        let stored = row
            .settings
            .iter()
            .filter_map(|(name, setting)| Some(format!("{name}={}", setting.stored.as_ref()?)));
        let used = if row.running { "running".into() } else { time(row.updated_at) };
        [
            row.key.clone(),
            used,
            value("model"),
            value("think"),
            stored.collect::<Vec<_>>().join(" "),
        ]
    };
    table(["KEY", "USED", "MODEL", "THINKING", "OVERRIDES"], page.sessions.iter().map(row))?;
    more(page.total, page.cursor.as_deref());
    Ok(())
}

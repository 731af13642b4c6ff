//! `thinkd sessions`.

use std::{io, path::PathBuf};

use super::{
    output::{Format, more, say, table, time},
    transfer,
};
use crate::{
    config::LoadContext,
    overrides::Setting,
    protocol::{DeleteSession, ListSessions, PatchSession, SessionInfo, SessionList},
    setup::connect,
};

#[derive(clap::Args)]
pub(super) struct SessionsArgs {
    #[command(subcommand)]
    command: SessionsCommand,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum SessionsCommand {
    /// List sessions, the latest first
    List {
        /// Only those whose name or key holds this text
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
        overrides: OverrideFlags,
    },
    /// Give a session a name; an empty one brings its own name back
    Rename {
        /// The session: a name, or a full key
        key: String,
        name: String,
    },
    /// Remove a session with its history, files and settings
    Delete {
        /// The session: a name, or a full key
        key: String,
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

/// One flag for each setting. At least one must be given.
struct OverrideFlags(Vec<(Setting, String)>);

impl clap::Args for OverrideFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        let flags = Setting::ALL.iter().map(|&setting| {
            let help = match setting.suggestions().as_slice() {
                [others @ .., last] if !others.is_empty() => {
                    format!("As /{setting}: {} or {last}", others.join(", "))
                }
                _ => format!("As /{setting}"),
            };
            let (name, short) = (setting.field(), setting.descriptor().short_flag);
            let flag = clap::Arg::new(name).long(name).short(short).help(help);
            flag.value_name("VALUE").group("overrides")
        });
        command.group(clap::ArgGroup::new("overrides").required(true).multiple(true)).args(flags)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for OverrideFlags {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        let given =
            |&setting: &Setting| Some((setting, matches.get_one(setting.field()).cloned()?));
        Ok(Self(Setting::ALL.iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| self.0.extend(flags.0))
    }
}

pub(super) async fn run(
    SessionsArgs { command, format }: SessionsArgs,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    match command {
        SessionsCommand::List { search, limit, cursor } => {
            let query = ListSessions { limit: Some(limit.into()), search, cursor };
            format.print(&connect(load_context).await?.call(query).await?, list)
        }
        SessionsCommand::Patch { key, overrides } => {
            let patch = PatchSession::new(key, overrides.0);
            format.print(&connect(load_context).await?.call(patch).await?, |patched| {
                say(&patched.text)
            })
        }
        SessionsCommand::Rename { key, name } => {
            let patch = PatchSession { key, display_name: Some(Some(name)), ..Default::default() };
            format.print(&connect(load_context).await?.call(patch).await?, |patched| {
                let name = patched.entry.display_name.as_deref().unwrap_or(&patched.key);
                say(format_args!("The session is now called {name}."))
            })
        }
        SessionsCommand::Delete { key } => {
            let deleted = connect(load_context).await?.call(DeleteSession { key }).await?;
            format.print(&deleted, |_| say("The session is deleted."))
        }
        SessionsCommand::Export { file } => transfer::export(file, format, load_context).await,
        SessionsCommand::Import { file } => transfer::import(&file, format, load_context).await,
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
            row.display_name.clone().unwrap_or_default(),
            used,
            value("model"),
            value("think"),
            stored.collect::<Vec<_>>().join(" "),
        ]
    };
    table(
        ["KEY", "NAME", "USED", "MODEL", "THINKING", "OVERRIDES"],
        page.sessions.iter().map(row),
    )?;
    more(page.total, page.cursor.as_deref());
    Ok(())
}

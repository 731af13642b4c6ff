//! `thinkd import openclaw`.

use std::{io, path::PathBuf};

use anyhow::Context;
use serde::Serialize;

use super::{
    output::{Format, say},
    target::ConfigTarget,
};
use crate::{
    config::LoadContext,
    setup::openclaw::{self, ImportReport},
};

#[derive(clap::Subcommand)]
pub(super) enum ImportCommand {
    /// Convert an OpenClaw config to a thinkd config that grants no wider access
    Openclaw {
        /// The config to import [default: ~/.openclaw/openclaw.json]
        #[arg(env = "OPENCLAW_CONFIG_PATH")]
        file: Option<PathBuf>,
        /// Report what would be left out or changed, and write nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        target: ConfigTarget,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Serialize)]
struct ImportOutput {
    written: Option<PathBuf>,
    #[serde(flatten)]
    report: ImportReport,
}

pub(super) fn run(command: ImportCommand, mut load_context: LoadContext) -> anyhow::Result<()> {
    let ImportCommand::Openclaw { file, dry_run, target, format } = command;
    let default_path = || Some(dirs::home_dir()?.join(".openclaw/openclaw.json"));
    let source = file
        .or_else(default_path)
        .context("there is no home folder; give the path of openclaw.json")?;
    let path = ConfigTarget::path(&load_context)?;
    load_context.file = Some(path.clone());
    let (config, report) = openclaw::import(&source, &load_context)?;
    let text = format!("# Imported from OpenClaw.\n\n{}", toml::to_string(&config)?);
    if !dry_run {
        target.write(&path, &text)?;
    }
    format.print(&ImportOutput { written: (!dry_run).then_some(path), report }, show)
}

fn show(ImportOutput { written, report }: &ImportOutput) -> io::Result<()> {
    for (title, notes) in
        [("Left out:", &report.left_out), ("Changed:", &report.changed), ("Kept:", &report.kept)]
    {
        if !notes.is_empty() {
            say(title)?;
            notes.iter().try_for_each(|(path, note)| say(format_args!("  {path}: {note}")))?;
        }
    }
    if !report.next_steps.is_empty() {
        say("To do:")?;
        report.next_steps.iter().try_for_each(|step| say(format_args!("  {step}")))?;
    }
    if !report.variables.is_empty() {
        let names: Vec<_> = report.variables.iter().map(String::as_str).collect();
        say(format_args!("The config needs these variables: {}", names.join(", ")))?;
    }
    match written {
        Some(file) => {
            say(format_args!("Wrote {}. Stop OpenClaw, then run `thinkd doctor`.", file.display()))
        }
        None => say("Nothing was written."),
    }
}

//! `thinkd service install`.

use std::{fs, process};

use anyhow::{Context, ensure};

use super::output::{remark, say};
use crate::{
    config::LoadContext,
    daemon,
    setup::{PrivateFile, Service, startable},
};

#[derive(clap::Subcommand)]
pub(super) enum ServiceCommand {
    /// Install and start a systemd user service, with this shell's config, keys and tokens
    Install {
        /// Write the files, but do not call systemctl
        #[arg(long)]
        no_start: bool,
        /// Only print the unit
        #[arg(long)]
        print: bool,
    },
}

pub(super) async fn run(command: ServiceCommand, load_context: &LoadContext) -> anyhow::Result<()> {
    let ServiceCommand::Install { no_start, print } = command;
    let service = Service::new(&std::env::current_exe()?, load_context)?;
    if print {
        return Ok(say(service.unit.trim_end())?);
    }
    // If the file exists, the service has variables that this shell may lack, so skip the check.
    if !service.variables_file.exists() {
        daemon::load(load_context).await.and_then(startable)?;
    }
    let (unit, variables) = (service.unit_file.display(), service.variables_file.display());
    if fs::read_to_string(&service.unit_file).ok().as_ref() != Some(&service.unit)
        && let Some(old) = PrivateFile::replace(&service.unit_file, &service.unit)?
    {
        remark(format_args!("The old unit is now {}.", old.display()));
    }
    say(format_args!("The unit is {unit}."))?;
    if service.variables_file.exists() {
        say(format_args!("Its variables are in {variables}, which was left as it is."))?;
    } else if !service.variables.is_empty() {
        PrivateFile::replace(&service.variables_file, &service.variables_text())?;
        let names: Vec<_> = service.variables.iter().map(|(name, _)| name.as_str()).collect();
        say(format_args!("Copied {} to {variables}.", names.join(", ")))?;
    }
    if no_start {
        return Ok(say("`systemctl --user enable --now thinkd` starts it.")?);
    }
    for arguments in ["daemon-reload", "enable thinkd", "restart thinkd"] {
        let ran =
            process::Command::new("systemctl").arg("--user").args(arguments.split(' ')).status();
        let status = ran.context("systemctl cannot be run; does this machine use systemd?")?;
        ensure!(status.success(), "`systemctl --user {arguments}` failed");
    }
    say("It is started: see `thinkd status`, `thinkd open` and `journalctl --user -u thinkd`.")?;
    Ok(say("`loginctl enable-linger` keeps it running while you are logged out.")?)
}

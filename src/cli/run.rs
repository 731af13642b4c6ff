//! Prints the result of a heartbeat or job run.

use std::io;

use anyhow::ensure;

use super::output::{Format, remark, say, time};
use crate::protocol::{RunInfo, RunStatus};

/// Prints a manually started run, and returns an error if it failed. `later` is the command that
/// shows the result of a run that is still in progress.
pub(super) fn report(run: &RunInfo, format: Format, later: &str) -> anyhow::Result<()> {
    format.print(run, show)?;
    if run.status == RunStatus::Running {
        remark(format_args!("`{later}` will show how it ends."));
    }
    ensure!(run.status != RunStatus::Failed, "the run failed");
    Ok(())
}

pub(super) fn show(run: &RunInfo) -> io::Result<()> {
    let outcome = match run.status {
        RunStatus::Running => "still running",
        RunStatus::Quiet => "nothing needed attention",
        RunStatus::Waiting => "waiting to be delivered",
        RunStatus::Sent => "sent",
        RunStatus::Repeated => "not sent, since the same alert went out within a day",
        RunStatus::Unsent => "not sent",
        RunStatus::Skipped => "skipped",
        RunStatus::Missed => "missed",
        RunStatus::Failed => "failed",
    };
    let cost = run.model.as_ref().map(|model| {
        let level = run.level.as_ref().map(|level| format!(" at {level}")).unwrap_or_default();
        format!(" ({model}{level}, {} tokens)", run.tokens)
    });
    say(format_args!("{}: {outcome}{}", time(run.at), cost.unwrap_or_default()))?;
    run.detail.lines().try_for_each(|line| say(format_args!("  {line}")))
}

//! Tells what a beat or a run of a job did.

use std::io;

use anyhow::ensure;

use super::output::{Format, remark, say, time};
use crate::protocol::{RunInfo, RunStatus};

/// Prints a run that was started by hand, and fails if it did. `later` shows how it ends.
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
        RunStatus::Sent => "sent",
        RunStatus::Repeated => "not sent, since the same alert went out within a day",
        RunStatus::Unsent => "not sent, since the target is none",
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

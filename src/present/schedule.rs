//! What people read about heartbeats and jobs.

use super::single_line;

/// Refuses a prompt of nothing but directives, or a command.
pub const NO_QUESTION: &str =
    "The prompt needs words for the model, not only directives or a command.";
/// Why a beat or a run was skipped.
pub const STILL_RUNNING: &str = "The run before it had not ended.";
/// Why a beat was skipped.
pub const EMPTY_CHECKLIST: &str = "The checklist is empty. Write to HEARTBEAT.md in the workspace, or use `thinkd heartbeat scratch`.";
/// Why a beat was skipped.
pub const OUTSIDE_HOURS: &str = "It was outside the active hours.";
/// Why a beat was skipped.
pub const IDLE: &str = "Its recipient has not written for longer than pauseAfterIdle.";
/// Why a beat or a run was skipped.
pub const NO_OWNER: &str =
    "There is no owner to tell yet. Use the owner link from `thinkd open`, or set a target.";
/// Why a beat or a run was skipped.
pub const NO_BOT: &str = "The bot of its target is no longer set up.";
/// Why a run was skipped.
pub const NO_AGENT: &str = "Its agent is no longer in the config.";
/// Why a run was skipped.
pub const NO_ACCESS: &str = "Its creator may no longer write in its chat.";
/// Why a run was missed.
pub const TOO_LATE: &str = "thinkd was not running until more than an hour after it was due.";

/// Tells a heartbeat's recipient, once, that it keeps failing.
pub fn heartbeat_failing(cause: &str) -> String {
    format!("The heartbeat keeps failing, so it will beat less often until it works again. {cause}")
}

/// Tells a job's recipient that it has begun to fail.
pub fn job_failed(name: &str, cause: &str) -> String {
    format!("The scheduled job \"{}\" failed. {cause}", single_line(name, 80))
}

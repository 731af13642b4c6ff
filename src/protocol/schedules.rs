//! Cron jobs and heartbeats.

use serde::{Deserialize, Serialize};

use crate::keyword::keyword_enum;

/// Requests a page of jobs, ordered by when they run next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListJobs {
    pub limit: Option<usize>,
    /// The cursor from the previous page.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct JobPage {
    /// The number of jobs on all pages.
    pub total: usize,
    /// The cursor for the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    pub jobs: Vec<JobInfo>,
}

/// A cron job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JobInfo {
    pub id: String,
    pub name: String,
    pub agent: String,
    /// The prompt for each run.
    pub message: String,
    /// A short description of the schedule.
    pub schedule: String,
    /// The model override.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The thinking level override.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<String>,
    /// `admin`, or a person's id such as `telegram:123`.
    pub creator: String,
    /// The name that its creator had chosen at the time. It is empty for an admin.
    #[serde(default)]
    pub creator_name: String,
    /// A short description of where the answer is sent.
    pub target: String,
    /// When the job is next due. It is absent if the job has finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<u64>,
    /// The latest runs, oldest first.
    pub runs: Vec<RunInfo>,
}

/// Adds a job. Exactly one of `at`, `every` and `cron` must be set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AddJob {
    /// The prompt for each run.
    pub message: String,
    /// The default is the start of the message.
    pub name: Option<String>,
    /// Run once, at a time such as `2027-03-05T09:00` or after a delay such as `20m`.
    pub at: Option<String>,
    /// Run at an interval such as `2h`.
    pub every: Option<String>,
    /// Run on a five-field cron expression.
    pub cron: Option<String>,
    /// The time zone of `at` or `cron`. The default is the daemon's.
    pub tz: Option<String>,
    /// The default is the agent's model.
    pub model: Option<String>,
    pub thinking: Option<String>,
    pub agent: Option<String>,
    /// Who receives the answer: `owner` (the default), `last`, `none`, `web` or a channel.
    pub target: Option<String>,
    /// The chat on that channel, or the web session.
    pub to: Option<String>,
    /// The bot on that channel.
    pub account_id: Option<String>,
}

/// Runs a job now, without changing its schedule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunJob {
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RemoveJob {
    pub id: String,
}

/// One run of a heartbeat or a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunInfo {
    pub id: String,
    /// When the run ended. For a run in progress it is the start, and for a missed run the due
    /// time.
    pub at: u64,
    pub status: RunStatus,
    /// The start of the model's answer, or the reason why there is none.
    pub detail: String,
    /// The model that answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The thinking level that was used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// Input and output tokens together.
    pub tokens: u64,
}

keyword_enum! {
    /// The outcome of a run. These spellings are also used in the store.
    pub enum RunStatus {
        Running = "running",
        /// Nothing needed attention.
        Quiet = "quiet",
        /// The answer is waiting to be delivered.
        Waiting = "waiting",
        /// The answer was delivered to its target.
        Sent = "sent",
        /// The answer was not sent, because the same alert was sent within the last day.
        Repeated = "repeated",
        /// The answer was not sent, because the target is `none`, the platform refused it, or a
        /// newer answer of the same job replaced it.
        Unsent = "unsent",
        /// No model was called.
        Skipped = "skipped",
        /// The run was due while the daemon was not running.
        Missed = "missed",
        /// No model answered.
        Failed = "failed",
    }
}

/// Requests the schedule and the latest run of heartbeats.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GetHeartbeats {
    /// The default is all agents.
    pub agent: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct HeartbeatList {
    /// One for each agent, starting with the default agent.
    pub heartbeats: Vec<HeartbeatInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct HeartbeatInfo {
    pub agent: String,
    /// The interval, such as `30m`. It is absent if the heartbeat is off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every: Option<String>,
    /// When the next run is due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last: Option<RunInfo>,
}

/// Runs a heartbeat now, even outside its active hours.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunHeartbeat {
    pub agent: Option<String>,
}

/// Reads or replaces the scratch text of a heartbeat's checklist.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Scratch {
    pub agent: Option<String>,
    /// The new text. An empty string clears it.
    pub text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ScratchText {
    pub text: String,
}

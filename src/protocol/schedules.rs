//! Cron jobs and heartbeats.

use serde::{Deserialize, Serialize};

use crate::words::words;

/// Asks for a page of jobs, the next to run first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListJobs {
    /// The most to give.
    pub limit: Option<usize>,
    /// Where the page before ended.
    pub cursor: Option<String>,
}

/// A page of jobs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct JobPage {
    /// How many there are in all.
    pub total: usize,
    /// Where the next page starts, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    /// The jobs.
    pub jobs: Vec<JobInfo>,
}

/// A cron job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct JobInfo {
    /// What names it in a request.
    pub id: String,
    /// What it is called.
    pub name: String,
    /// The agent that runs it.
    pub agent: String,
    /// What the model is asked.
    pub message: String,
    /// When it is due, in a few words.
    pub schedule: String,
    /// Its own model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Its own level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<String>,
    /// Who made it: `admin`, or a person as `telegram:123`.
    pub creator: String,
    /// Where its answer goes, in a few words.
    pub target: String,
    /// When it is next due, unless it is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<u64>,
    /// Its latest runs, oldest first.
    pub runs: Vec<RunInfo>,
}

/// Adds a job, with exactly one of `at`, `every` and `cron`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AddJob {
    /// What the model is asked each time.
    pub message: String,
    /// What it is called; the start of its message unless set.
    pub name: Option<String>,
    /// Once: a time such as `2027-03-05T09:00`, or a delay such as `20m`.
    pub at: Option<String>,
    /// At an interval such as `2h`.
    pub every: Option<String>,
    /// As this five-field expression says.
    pub cron: Option<String>,
    /// The zone of `at` or `cron`; the daemon's unless set.
    pub tz: Option<String>,
    /// Its model; the agent's unless set.
    pub model: Option<String>,
    /// Its level.
    pub thinking: Option<String>,
    /// Its agent; the default one unless set.
    pub agent: Option<String>,
    /// Who gets its answer: `owner` (the default), `last`, `none`, `web` or a channel.
    pub target: Option<String>,
    /// The chat on that channel, or the web session.
    pub to: Option<String>,
    /// The bot on that channel.
    pub account_id: Option<String>,
}

/// Runs a job now, beside its schedule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunJob {
    /// Its [`JobInfo::id`].
    pub id: String,
}

/// Removes a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RemoveJob {
    /// Its [`JobInfo::id`].
    pub id: String,
}

/// What a beat or a run of a job did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunInfo {
    /// Its id.
    pub id: String,
    /// When it ended or, until then, began; when it was due, if it was missed.
    pub at: u64,
    /// What came of it.
    pub status: RunStatus,
    /// The start of what the model said, or why it said nothing.
    pub detail: String,
    /// The model that answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Its level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// The tokens that it took, in and out.
    pub tokens: u64,
}

words! {
    /// What came of a run. The store holds these words too.
    pub enum RunStatus {
        /// It has not ended.
        Running = "running",
        /// Nothing needed attention.
        Quiet = "quiet",
        /// Its words were passed on.
        Sent = "sent",
        /// The same alert was sent within the last day.
        Repeated = "repeated",
        /// It had words, and its target is `none`.
        Unsent = "unsent",
        /// No model was asked.
        Skipped = "skipped",
        /// It was due while the daemon was not running.
        Missed = "missed",
        /// No model answered.
        Failed = "failed",
    }
}

/// Asks what heartbeats last did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GetHeartbeats {
    /// The agent; all unless set.
    pub agent: Option<String>,
}

/// Heartbeats, as they stand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct HeartbeatList {
    /// One for each agent, the default one first.
    pub heartbeats: Vec<HeartbeatInfo>,
}

/// One agent's heartbeat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct HeartbeatInfo {
    /// The agent.
    pub agent: String,
    /// The time between two beats, such as `30m`, unless it is off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every: Option<String>,
    /// When the next is due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<u64>,
    /// What the latest did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last: Option<RunInfo>,
}

/// Beats now, whatever the hour.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunHeartbeat {
    /// The agent; the default one unless set.
    pub agent: Option<String>,
}

/// Asks for the scratch text of a heartbeat's checklist, or replaces it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Scratch {
    /// The agent; the default one unless set.
    pub agent: Option<String>,
    /// The new text; an empty one clears it.
    pub text: Option<String>,
}

/// A checklist's scratch text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ScratchText {
    /// The text.
    pub text: String,
}

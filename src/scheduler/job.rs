//! A cron job as it is asked for, and as it is stored.

use serde::{Deserialize, Serialize};
use thinkd_channel::Message;

use super::{Run, Schedule};
use crate::{
    config::{Interval, Target, To, Zone},
    directive::ParsedMessage,
    engine::{now_ms, read},
    present::directives,
    protocol::RunStatus,
    session::{Recipient, Requester},
    settings::{Directive, Overrides, Setting, SettingsScope},
    text::{self, single_line},
};

/// `cron/<id>`: a [`Job`].
pub(super) const PREFIX: &str = "cron/";
/// The most bytes in a job's message.
const MAX_MESSAGE: usize = 8000;
/// How many of its runs a job remembers.
const MAX_RUNS: usize = 5;
/// How long a job that will not run again stays in the list, in milliseconds.
const KEPT: u64 = 7 * 86_400_000;

/// A wish for a job. It has exactly one of `at`, `every` and `cron`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct NewJob {
    /// What it is called; the start of its message unless set.
    pub name: Option<String>,
    /// What the model is asked each time.
    pub message: String,
    /// Once: a time such as `2027-03-05T09:00`, or a delay such as `20m`.
    pub at: Option<String>,
    /// At this interval.
    pub every: Option<Interval>,
    /// As this five-field expression says.
    pub cron: Option<String>,
    /// The zone of `at` or `cron`; the machine's unless set.
    pub tz: Option<Zone>,
    /// Its model; the agent's unless set.
    pub model: Option<String>,
    /// Its thinking level.
    pub thinking: Option<String>,
    /// Its agent; the default one unless set.
    pub agent: Option<String>,
    /// Who gets its answer, as for a heartbeat.
    pub target: Option<String>,
    /// The chat on that channel.
    pub to: Option<To>,
    /// The bot on that channel.
    pub account_id: Option<String>,
}

/// A job.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    /// Its id.
    pub id: String,
    /// What it is called.
    pub name: String,
    /// The agent that runs it.
    pub agent: String,
    /// What the model is asked.
    pub message: String,
    /// When it is due.
    pub schedule: Schedule,
    /// Its model and level.
    pub overrides: Overrides,
    /// Who made it, which decides its rights and where its answer goes.
    pub creator: Creator,
    /// When it is next due, unless it is done.
    pub next: Option<u64>,
    /// Its latest runs, oldest first.
    pub runs: Vec<Run>,
}

/// Who made a job.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Creator {
    /// An admin client, which named this target.
    Admin(Target),
    /// Somebody in a conversation.
    Turn {
        /// Who they are.
        asker: Requester,
        /// Their session and chat.
        recipient: Option<Box<Recipient>>,
        /// What that turn's rights rested on.
        authority: Authority,
        /// Whether that turn had every tool.
        all_tools: bool,
    },
}

/// What somebody's rights rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Authority {
    /// Nothing.
    Guest,
    /// Being an owner, which is checked again at each run.
    Owner,
    /// An admin's token, or the config itself.
    Admin,
}

impl NewJob {
    /// Checks it for `creator`, whose settings `scope` decides.
    pub(super) fn check(self, scope: SettingsScope<'_>, creator: Creator) -> Result<Job, String> {
        let (now, message) = (now_ms(), self.message.trim());
        if message.is_empty() || message.len() > MAX_MESSAGE {
            return Err(format!("message: must have 1 to {MAX_MESSAGE} bytes"));
        }
        let (zone, least) = (self.tz.unwrap_or_default(), if scope.owner { 1000 } else { 60_000 });
        let schedule = match (self.at, self.every, self.cron) {
            (Some(when), None, None) => Schedule::at(&when, &zone, now)?,
            (None, Some(every), None) if every.ms() >= least => {
                Schedule::Every { every, from: now }
            }
            (None, Some(_), None) => {
                return Err(format!("every: must be at least {} s", least / 1000));
            }
            (None, None, Some(expression)) => Schedule::cron(&expression, zone)?,
            _ => return Err("a job needs exactly one of at, every and cron".into()),
        };
        let next = schedule.after(now).ok_or("cron: no date ever matches it")?;
        let asked = [(Setting::Model, self.model), (Setting::Thinking, self.thinking)];
        let asked: Vec<_> = asked
            .into_iter()
            .filter_map(|(setting, value)| Some(Directive::set(setting, value?)))
            .collect();
        let apply = |overrides, asked| {
            scope
                .apply(overrides, asked)
                .map_err(|refusal| directives::refusal(&refusal).to_string())
        };
        let none = Overrides::default();
        let overrides = apply(&none, &asked)?.overrides;
        let ParsedMessage::Text { text, inline, .. } =
            read(scope, &Message { text: message.into(), ..Message::default() })
        else {
            return Err(text::prompt_has_no_question().to_string());
        };
        apply(&overrides, &inline)?;
        Ok(Job {
            id: format!("{:010x}", rand::random::<u64>() >> 24),
            name: single_line(self.name.as_deref().unwrap_or(&text), 60),
            agent: scope.agent.id.clone(),
            message: message.into(),
            schedule,
            overrides,
            creator,
            next: Some(next),
            runs: Vec::new(),
        })
    }
}

impl Job {
    pub(super) fn key(id: &str) -> String {
        format!("{PREFIX}{id}")
    }

    /// When it must be looked at: to run it or, once it is done, to remove it.
    pub(super) fn wake_time(&self) -> u64 {
        self.next.unwrap_or_else(|| self.runs.last().map_or(0, |run| run.at + KEPT))
    }

    /// Remembers `run`. Its end may be noted before its start.
    pub(super) fn note(&mut self, run: &Run) {
        match self.runs.iter_mut().find(|known| known.id == run.id) {
            Some(known) if run.status != RunStatus::Running => known.clone_from(run),
            Some(_) => {}
            None => self.runs.push(run.clone()),
        }
        self.runs.drain(..self.runs.len().saturating_sub(MAX_RUNS));
    }
}
